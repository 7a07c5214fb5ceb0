"""Excel and OpenDocument workbooks."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from fenlei import limits
from fenlei.corpus.reading import names
from fenlei.corpus.reading.grid import Grid, Row
from fenlei.corpus.reading.header import HEADER_WITHIN_ROWS
from fenlei.errors import FenleiError

_LAST_CELL = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,7})"')


def open_workbook(path: Path, wanted: str | None, expected: set[str]) -> Grid:
    try:
        if zipfile.is_zipfile(path):
            _check_size(path)
        # By content, since a workbook's suffix is often wrong.
        with path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        load = partial(book.get_sheet_by_name, load_merged_cells=True)
        if wanted:
            return _grid(path, load(_sheet_name(path, book.sheet_names, wanted)))
        sheets = (
            load(sheet.name)
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        )
        grids = {sheet.name: _grid(path, sheet) for sheet in sheets if sheet.start}
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise FenleiError(
            f"{path} is damaged, has a password or is no workbook ({error}). If it is an archive, unpack it"
        ) from None
    if not grids:
        raise FenleiError(f"{path} has no rows")
    likely = [grid for grid in grids.values() if len(grids) == 1 or _has_text_column(grid, expected)]
    if len(likely) != 1:
        raise FenleiError(f"{path} has the sheets {', '.join(grids)}. Choose one with --sheet")
    return likely[0]


def _check_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()), path)
        for name in archive.namelist():
            if not name.startswith("xl/worksheets/"):
                continue
            # calamine holds a sheet as one rectangle, so a stray cell in a far corner would take all memory.
            with archive.open(name) as stream:
                corner = _LAST_CELL.search(stream.read(4096))
            if corner:
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
                if columns * int(corner[2]) > limits.SHEET_CELLS:
                    raise FenleiError(
                        f"{path}: a sheet reaches to {(corner[1] + corner[2]).decode()}, past the limit of "
                        f"{limits.SHEET_CELLS:,} cells. Delete its unused rows and columns"
                    )


def _sheet_name(path: Path, sheets: list[str], wanted: str) -> str:
    if (place := names.find(wanted, sheets)) is None:
        raise FenleiError(f"{path} has no sheet {wanted!r}. Its sheets are {', '.join(sheets)}")
    return sheets[place]


def _has_text_column(grid: Grid, expected: set[str]) -> bool:
    cells = (names.plain(cell) for row in grid.head()[:HEADER_WITHIN_ROWS] for cell in row.cells)
    return any(cell in expected or names.is_text(cell) for cell in cells)


def _grid(path: Path, sheet: CalamineSheet) -> Grid:
    # From A1, so that numbers are those that a person sees.
    table = sheet.to_python(skip_empty_area=False) if sheet.start else []
    # A label or a session that is merged down the rows holds for each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for cells in table[top + 1 : bottom + 1]:
            if left < len(cells) and any(cell != "" for cell in cells):
                cells[left] = table[top][left]

    def rows() -> Iterator[Row]:
        return (Row(number, cells) for number, cells in enumerate(table, start=1))

    return Grid(str(path), f"sheet {sheet.name}", "row", rows)
