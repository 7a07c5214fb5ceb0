"""What a classifier is asked about: a file's rows or a pipe's lines, a portion at a time."""

import json
import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from fenlei.classifier.classifier import Classifier, Input
from fenlei.classifier.storage import load_classifier
from fenlei.config.reading import Reading
from fenlei.corpus.reading.columns import Roles, cell_of, find_roles
from fenlei.corpus.reading.grid import HEAD_ROWS, Row
from fenlei.corpus.reading.labelled import session_of
from fenlei.corpus.reading.lines import line_blocks
from fenlei.corpus.reading.sheet import Sheet, Source, open_sheet
from fenlei.errors import FenleiError
from fenlei.workflows.inspecting import describe_columns

log = logging.getLogger(__name__)

_PIPE = "standard input"
_PORTION_ROWS, _PORTION_CHARACTERS, _PORTION_SCORES = 2048, 1_000_000, 500_000


class Item(NamedTuple):
    where: str
    cells: list[Any]  # the whole row, to be written out again
    text: Input
    session: str = ""
    speaker: str = ""


@dataclass(frozen=True)
class Inputs:
    source: str  # for messages
    names: list[str]
    portions: Iterator[list[Item]]  # no dialogue is divided between two


def open_model(model: Classifier | str | Path, device: str) -> Classifier:
    return model if isinstance(model, Classifier) else load_classifier(model, device)


def open_inputs(source: Source | BinaryIO, classifier: Classifier, reading: Reading) -> Inputs:
    if hasattr(source, "read1"):
        return Inputs(_PIPE, ["text"], _piped(source, classifier, reading))  # type: ignore[arg-type]
    sheet = open_sheet(source, reading, classifier.reading, labelled=False)  # type: ignore[arg-type]
    head = list(islice(sheet.rows(), HEAD_ROWS))
    if not head:
        return Inputs(sheet.grid.source, sheet.names, iter([]))
    roles = find_roles(sheet, head, reading, classifier.reading, labelled=False)
    log.info("%s", describe_columns(sheet, roles))
    if classifier.featurizer.reads_context and classifier.reading.session and not roles.session:
        log.warning("no session column was found, so rows are not each other's context. --session names one")
    names = sheet.names if sheet.has_header else [_unnamed(place, roles) for place in range(len(sheet.names))]
    return Inputs(sheet.grid.source, names, _from_sheet(sheet, roles, classifier))


def with_context(items: list[Item], classifier: Classifier) -> Iterator[tuple[Input, str]]:
    """Each item as a text, or as the last turn of its dialogue so far, with where it stands."""
    dialogues: dict[str, list[dict[str, str]]] = {}
    for item in items:
        if not item.session:
            yield item.text, item.where
            continue
        speaker = {"speaker": item.speaker} if item.speaker in classifier.speakers else {}
        dialogues.setdefault(item.session, []).append({"text": str(item.text), **speaker})
        yield list(dialogues[item.session]), item.where


def check_speakers(speakers: Iterable[str], classifier: Classifier, where: str) -> None:
    """One more speaker now and then is harmless. Other names for all of them are not."""
    found, known = set(speakers) - {""}, classifier.speakers
    if found and known and not found.intersection(known):
        raise FenleiError(
            f"{where}: the speakers are {', '.join(sorted(found)[:5])}, "
            f"and the model knows {', '.join(known[:5])}"
        )


def _unnamed(place: int, roles: Roles) -> str:
    return "text" if [column.place for column in roles.text] == [place] else f"column_{place + 1}"


def _from_sheet(sheet: Sheet, roles: Roles, classifier: Classifier) -> Iterator[list[Item]]:
    in_context = bool(roles.session) and classifier.featurizer.reads_context
    # Dialogues may be interleaved, so a portion can end only where none is still open.
    ends = {cell_of(row, roles.session): row.number for row in sheet.rows()} if in_context else {}
    most_rows = _rows_a_portion(classifier)
    portion: list[Item] = []
    characters = open_until = 0
    for row in sheet.rows():
        item = _item(sheet, roles, row, in_context)
        portion.append(item)
        characters += len(item.text)
        if item.session:
            open_until = max(open_until, ends[item.session])
        if row.number >= open_until and (len(portion) >= most_rows or characters >= _PORTION_CHARACTERS):
            yield portion
            portion, characters = [], 0
    if portion:
        yield portion


def _item(sheet: Sheet, roles: Roles, row: Row, in_context: bool) -> Item:
    where, first = sheet.grid.where(row.number), row.cells[roles.text[0].place]
    if isinstance(first, list) and len(roles.text) == 1 and not in_context:
        return Item(where, row.cells, first or "")
    text = roles.text_of(row, sheet)
    if not in_context or not (text or cell_of(row, roles.session)):
        return Item(where, row.cells, text)
    return Item(where, row.cells, text, session_of(sheet, row, roles), cell_of(row, roles.speaker))


def _piped(stream: BinaryIO, classifier: Classifier, reading: Reading) -> Iterator[list[Item]]:
    if reading.text or reading.session:
        raise FenleiError(f"{_PIPE} has a text a line, and no columns. To read a table, name its file")
    done, most_rows = 0, _rows_a_portion(classifier)
    for lines in line_blocks(stream, _PIPE, reading.encoding or "utf_8", strict=not reading.encoding):
        items = [
            Item(f"{_PIPE}, line {number}", [line], _text_or_turns(line, classifier))
            for number, line in enumerate(lines, start=done + 1)
        ]
        done += len(lines)
        for start in range(0, len(items), most_rows):
            yield items[start : start + most_rows]


def _text_or_turns(line: str, classifier: Classifier) -> Input:
    """A line such as `[微笑]你好` or `[1]` is only a text."""
    if not line.lstrip().startswith(("[", "{")):
        return line
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return line
    if isinstance(value, list):
        return value if value and all(isinstance(turn, str | dict) for turn in value) else line
    texts = [value[name] for name in classifier.reading.text if isinstance(value.get(name), str)]
    return "\n".join(texts) if texts else value.get("text", line)


def _rows_a_portion(classifier: Classifier) -> int:
    return min(_PORTION_ROWS, _PORTION_SCORES // len(classifier.label_counts))
