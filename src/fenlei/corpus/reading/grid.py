"""What every format is read into: rows of cells, with no meaning yet."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

HEAD_ROWS = 1000


class Row(NamedTuple):
    number: int  # the line, row or record on which it starts
    cells: list[Any]


@dataclass(frozen=True)
class Grid:
    source: str
    format: str
    unit: str  # what a row's number counts
    rows: Callable[[], Iterator[Row]]  # each call starts again, so that no file need be held whole
    names: list[str] | None = None  # where the format has them; otherwise a row may be a header
    tabular: bool = True  # false for plain lines, whose first is rarely a header

    def where(self, number: int) -> str:
        return f"{self.source}, {self.unit} {number}"

    def head(self) -> list[Row]:
        """The first rows that are not empty, as text."""
        rows = (Row(number, [as_text(cell) for cell in cells]) for number, cells in self.rows())
        return list(islice((row for row in rows if any(row.cells)), HEAD_ROWS))


def as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))  # a workbook has no integers
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str) if cell else ""
    return str(cell)


def filled_width(cells: list[Any]) -> int:
    """Spreadsheets pad a row with empty cells."""
    return next((width for width in range(len(cells), 0, -1) if as_text(cells[width - 1])), 0)
