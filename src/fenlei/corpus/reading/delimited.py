"""CSV, TSV and plain lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from fenlei import limits
from fenlei.corpus.reading import names
from fenlei.corpus.reading.grid import HEAD_ROWS, Grid, Row
from fenlei.corpus.reading.header import HEADER_WITHIN_ROWS
from fenlei.corpus.reading.lines import TextFile
from fenlei.errors import FenleiError

_DELIMITERS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars"}
_NO_DELIMITER = "\x1f"
_QUOTED_CELL = re.compile('"(?:[^"]|"")*+"')
_reader = partial(csv.reader, skipinitialspace=True)


def open_delimited(file: TextFile, expected: set[str], labelled: bool) -> Grid:
    """`expected` holds column names that the caller looks for."""
    csv.field_size_limit(limits.LINE_CHARACTERS)
    head, source = file.head(HEAD_ROWS), str(file.path)
    is_csv = file.path.suffix.lower() == ".csv"
    delimiter = _delimiter_of_header(head, expected)
    if delimiter is None:
        # A sentence has commas too, so in a text file without a header they count only if labels are sought.
        delimiter = _delimiter_of_rows(head, "".join(_DELIMITERS) if is_csv or labelled else "\t", labelled)
    if not delimiter:
        rows = partial(_quoted_rows, file, _NO_DELIMITER) if is_csv else partial(_literal_rows, file, None)
        return Grid(source, f"one column, {file.shown_encoding}", "line", rows, tabular=is_csv)
    literal = delimiter == "\t" and _quotes_are_text(file, head)
    rows = partial(_literal_rows if literal else _quoted_rows, file, delimiter)
    return Grid(source, f"separated by {_DELIMITERS[delimiter]}, {file.shown_encoding}", "line", rows)


def _delimiter_of_header(head: list[str], expected: set[str]) -> str | None:
    """Empty for a header of one column."""
    for line in head[:HEADER_WITHIN_ROWS]:
        for delimiter in _DELIMITERS:
            cells = [names.plain(cell) for cell in next(_reader([line], delimiter=delimiter))]
            if len(cells) > 1 and any(cell in expected or names.TEXT.fullmatch(cell) for cell in cells):
                return delimiter
    first = names.plain(head[0].strip('"')) if head else ""
    return "" if first in expected or names.TEXT.fullmatch(first) else None


def _delimiter_of_rows(head: list[str], candidates: str, labelled: bool) -> str:
    regular = {}
    for delimiter in candidates:
        if delimiter == "\t":
            widths = Counter(line.count("\t") + 1 for line in head)
        else:
            widths = Counter(map(len, _reader(head, delimiter=delimiter)))
        most = max((count for width, count in widths.items() if width > 1), default=0)
        regular[delimiter] = most / max(widths.total(), 1)
    # Texts seldom hold tabs, so fewer rows will do to show that they divide cells.
    if regular["\t"] >= (0.25 if labelled else 0.6):
        return "\t"
    best = max(regular, key=regular.__getitem__)
    return best if regular[best] >= (0.5 if labelled else 0.9) else ""


def _quotes_are_text(file: TextFile, head: list[str]) -> bool:
    """They are, unless one stands on a line that is not a whole row, as where a cell has a line break."""
    counts = Counter(line.count("\t") for line in head if "\t" in line)
    tabs = counts.most_common(1)[0][0]
    return all(line.count("\t") == tabs for line in file.lines() if '"' in line)


def _literal_rows(file: TextFile, delimiter: str | None) -> Iterator[Row]:
    for number, line in enumerate(file.lines(), start=1):
        if not delimiter:
            yield Row(number, [line])
        elif line.strip(" "):
            yield Row(number, [_unquoted(cell) for cell in line.split(delimiter)])


def _unquoted(cell: str) -> str:
    return cell.strip()[1:-1].replace('""', '"') if _QUOTED_CELL.fullmatch(cell.strip()) else cell


def _quoted_rows(file: TextFile, delimiter: str) -> Iterator[Row]:
    reader = _reader((line + "\n" for line in file.lines()), delimiter=delimiter, strict=True)
    number = 1
    try:
        for cells in reader:
            # A blank line is a row only where it could be an empty text.
            if delimiter == _NO_DELIMITER or len(cells) > 1 or "".join(cells).strip():
                yield Row(number, cells)
            number = reader.line_num + 1
    except csv.Error as error:
        raise FenleiError(
            f"{file.path}, line {number}: {error}. Check its quotes: a cell that starts with one must end "
            "with one, and double those inside"
        ) from None
