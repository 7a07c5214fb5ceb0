"""Reading a user's CSV or TSV file."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from fenlei.corpus.table import PARTS, Example, label_set
from fenlei.errors import FenleiError
from fenlei.files import read_text

MAX_CELL_CHARACTERS = 1_000_000
_HEADER_WITHIN_LINES = 20
_COLUMNS = ("text", "labels", "session", "speaker", "split")
_BARS = re.compile("[|｜]")
_PUNCTUATION = re.compile("[,，、;；]")
_QUOTED_CELL = re.compile('"(?:[^"]|"")*+"')


def read_delimited(path: Path, label_separator: str | None = None) -> list[Example]:
    """Read the columns text and labels, and session, speaker and split where the file has them."""
    units: dict[str | int, list[Example]] = defaultdict(list)
    rows = list(_rows(path))
    separator = re.compile(re.escape(label_separator)) if label_separator else _find_separator(path, rows)
    for line, cells in rows:
        session, part = cells.get("session", ""), cells.get("split", "").lower()
        if "session" in cells and not session:
            raise FenleiError(f"{path}, line {line}: the session is empty. Every turn needs one")
        if part and part not in PARTS:
            raise FenleiError(f"{path}, line {line}: split is {part!r}, not train, dev or test")
        turns = units[session or line]
        if turns and turns[0].split != part:
            raise FenleiError(f"{path}, line {line}: session {session} has turns in different splits")
        labels = label_set(separator.split(cells["labels"])) or None
        turns.append(
            Example(str(line), cells["text"], labels, session, len(turns), cells.get("speaker", ""), part)
        )
    return [example for turns in units.values() for example in turns]


def _find_separator(path: Path, rows: list[tuple[int, dict[str, str]]]) -> re.Pattern[str]:
    """Punctuation may join labels (财经、科技) or be part of one (农、林、牧、渔业)."""
    lines = {cells["labels"]: line for line, cells in reversed(rows)}
    if any(map(_BARS.search, lines)):
        return _BARS
    joined = [cell for cell in lines if _PUNCTUATION.search(cell)]
    # Pieces that are labels also stand alone in other rows.
    doubtful = [
        cell for cell in joined if not any(name in lines for name in label_set(_PUNCTUATION.split(cell)))
    ]
    if 2 * len(doubtful) > len(joined):
        cell = min(doubtful, key=lines.__getitem__)
        raise FenleiError(
            f"{path}, line {lines[cell]}: is {cell!r} one label or several? Set the corpus's label_separator "
            "to the mark that joins labels, or to '|' if none does"
        )
    return _PUNCTUATION


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that is not empty, with the line on which it starts."""
    lines = list(io.StringIO(read_text(path), newline=None))
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    line = 1
    try:
        header_line, delimiter, header = _find_header(path, lines)
        body = lines[header_line:]
        tabs = lines[header_line - 1].count("\t")
        if delimiter == "\t" and all(each.count("\t") == tabs for each in body if each.strip()):
            body = [_protect_quotes(each) for each in body]
        reader = csv.reader(body, delimiter=delimiter, strict=True, skipinitialspace=True)
        line = header_line + 1
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells[len(header) :]):
                raise FenleiError(
                    f"{path}, line {line}: more cells than the {len(header)} columns. "
                    f"Put quotes around a cell that contains {delimiter!r}"
                )
            if any(cells):
                yield line, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise FenleiError(
            f"{path}, line {line}: {error}. Check its quotes; a cell holds {MAX_CELL_CHARACTERS:,} "
            "characters at most"
        ) from None


def _protect_quotes(line: str) -> str:
    """In a file with a whole row on every line, a quote is text unless it encloses its cell."""
    cells = (cell.strip() for cell in line.split("\t"))
    return "\t".join(
        cell if _QUOTED_CELL.fullmatch(cell) else '"' + cell.replace('"', '""') + '"' for cell in cells
    )


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:_HEADER_WITHIN_LINES], start=1):
        for delimiter in ",\t;":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [cell.strip().lower() for cell in cells]
            if "text" in names and "labels" in names:
                if repeated := [name for name in _COLUMNS if names.count(name) > 1]:
                    raise FenleiError(f"{path}, line {number}: two columns are named {repeated[0]}")
                # Spreadsheets pad a row with empty cells, which would hide a row that spills over.
                while not names[-1]:
                    names.pop()
                return number, delimiter, names
    raise FenleiError(
        f"{path}: none of the first {_HEADER_WITHIN_LINES} lines is a header with the columns text and labels"
    )
