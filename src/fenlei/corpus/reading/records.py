"""JSON and JSON Lines."""

import json
import math
import re
from collections.abc import Callable, Iterator
from typing import Any

from fenlei.corpus.reading.grid import Grid, Row
from fenlei.corpus.reading.lines import TextFile
from fenlei.errors import FenleiError

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_Records = Callable[[], Iterator[tuple[int, Any]]]


def is_json(file: TextFile) -> bool:
    if file.path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        return True
    first = file.head(1)
    return bool(first) and first[0].lstrip().startswith("{") and _is_whole(first[0])


def open_json(file: TextFile) -> Grid:
    source, head = str(file.path), file.head(2, longest=math.inf)
    # People save JSON Lines as .json too.
    if (
        file.path.suffix.lower() in (".jsonl", ".ndjson")
        or not head
        or (len(head) > 1 and _is_whole(head[0]))
    ):

        def lines() -> Iterator[tuple[int, Any]]:
            for number, line in enumerate(file.lines(), start=1):
                if line.strip():
                    yield number, parse(line, source, number)

        return _grid(source, f"JSON Lines, {file.shown_encoding}", "line", lines)
    records = _records_in(parse("\n".join(file.lines(math.inf)), source, 1), source)
    return _grid(source, f"JSON, {file.shown_encoding}", "record", lambda: enumerate(records, start=1))


def parse(text: str, source: str, first_line: int) -> Any:
    try:
        value = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise FenleiError(f"{source}, line {first_line + error.lineno - 1}: not JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise FenleiError(
            f"{source}, line {first_line}: the JSON is too deep, or a number too long"
        ) from None
    if _SURROGATE.search(text):  # half an emoji, as cut-off posts have, cannot be written out again
        return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return value


def _is_whole(line: str) -> bool:
    try:
        parse(line, "", 1)
    except FenleiError:
        return False
    return True


def _records_in(document: Any, source: str) -> list[Any]:
    """A list of records, an object that wraps one or that numbers them, or an object of columns."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    wrapped = [
        key for key, value in document.items() if value and isinstance(value, list) and _objects(value)
    ]
    if len(wrapped) > 1:
        raise FenleiError(f"{source} has several lists of records ({', '.join(wrapped)}). Give each a file")
    if wrapped:
        return document[wrapped[0]]
    inner = [value for value in values if isinstance(value, dict)]
    if len(inner) == 1 and any(isinstance(value, list) for value in inner[0].values()):
        return _records_in(inner[0], source)
    if _objects(values):
        # pandas writes {"text": {"0": ..., "1": ...}}.
        if not all(key.isdecimal() for column in values for key in column):
            return values
        index = dict.fromkeys(key for column in values for key in column)
        return [{name: column.get(key) for name, column in document.items()} for key in index]
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(document, cells, strict=True)) for cells in zip(*values, strict=True)]
    return [document]


def _objects(values: list[Any]) -> bool:
    return all(isinstance(value, dict) for value in values)


def _grid(source: str, format: str, unit: str, records: _Records) -> Grid:
    """A record that is no object is a text, or a dialogue's turns."""

    def objects() -> Iterator[tuple[int, dict[str, Any]]]:
        return ((number, each if isinstance(each, dict) else {"text": each}) for number, each in records())

    # Any record may bring a new key.
    names = list(dict.fromkeys(key for _, record in objects() for key in record))

    def rows() -> Iterator[Row]:
        return (Row(number, [record.get(name) for name in names]) for number, record in objects())

    return Grid(source, format, unit, rows, names)
