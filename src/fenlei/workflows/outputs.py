"""Files for people and programs. Each appears whole, and replaces only an earlier one of its kind."""

import csv
import json
import math
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, time
from pathlib import Path
from typing import Any

import xlsxwriter
from python_calamine import CalamineError, CalamineWorkbook
from xlsxwriter.exceptions import FileCreateError

from fenlei.config.reading import Reading
from fenlei.corpus.reading.grid import as_text
from fenlei.corpus.reading.sheet import Source, open_sheet
from fenlei.errors import FenleiError
from fenlei.files import replacing

Write = Callable[[Sequence[Any]], None]
PREDICTED = "predicted_labels"
SHEETS, JSON_LINES = (".csv", ".tsv", ".xlsx"), (".jsonl", ".json")

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")
_EXCEL_ROWS, _EXCEL_CHARACTERS, _EXCEL_DIGITS = 1_048_576, 32_767, 15


def check_output(
    path: Path, source: Source | None, endings: Sequence[str], kinds: Sequence[str] = SHEETS
) -> None:
    """An earlier output is known by our columns, the last of which is one of `endings`."""
    if path.suffix.lower() not in kinds:
        raise FenleiError(f"{path}: the name must end in {' or '.join(kinds)}")
    if not path.exists():
        return
    if isinstance(source, str | Path) and Path(source).exists() and path.samefile(source):
        raise FenleiError(f"{path} is the input. Choose another name for the output")
    if not path.is_file() or (path.stat().st_size and not _is_earlier_output(path, endings)):
        raise FenleiError(
            f"{path} exists and is not this command's output, so it is left alone. Choose another name"
        )


def _is_earlier_output(path: Path, endings: Sequence[str]) -> bool:
    try:
        if path.suffix.lower() in JSON_LINES:
            with path.open(encoding="utf-8") as stream:
                columns = list(json.loads(stream.readline(1 << 20)))
            return columns[:3] == ["labels", "scores", "confidence"] and columns[-1] in endings
        if path.suffix.lower() == ".xlsx" and len(CalamineWorkbook.from_path(path).sheet_names) > 1:
            return False
        columns = [name.rstrip("_") for name in open_sheet(path, Reading(header=True), Reading(), True).names]
        return PREDICTED in columns and columns[-1] in endings
    except (FenleiError, CalamineError, ValueError, TypeError):
        return False


def json_line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) + "\n"


@contextmanager
def writing_sheet(path: Path, kept: Sequence[str], added: Sequence[str]) -> Iterator[Write]:
    """Yield `write(cells)` for a table with the input's columns, then ours."""
    header = list(kept)
    for name in added:
        while name in header:
            name += "_"
        header.append(name)
    writing = _writing_workbook if path.suffix.lower() == ".xlsx" else _writing_csv
    with replacing(path) as draft, writing(draft, path) as write:
        write(header)
        yield write


@contextmanager
def _writing_csv(draft: Path, path: Path) -> Iterator[Write]:
    # Without the BOM, Excel reads UTF-8 as the system's own code page.
    with draft.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.writer(stream, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
        yield lambda cells: writer.writerow(map(_csv_cell, cells))


def _csv_cell(cell: Any) -> str:
    text = cell if isinstance(cell, str) else as_text(cell)
    # CSV has no other way to say "this is text" than a leading apostrophe.
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


@contextmanager
def _writing_workbook(draft: Path, path: Path) -> Iterator[Write]:
    with tempfile.TemporaryDirectory() as scratch:
        book = xlsxwriter.Workbook(
            draft, {"constant_memory": True, "tmpdir": scratch, "remove_timezone": True}
        )
        book.use_zip64()
        sheet, row = book.add_worksheet(), 0
        sheet.freeze_panes(1, 0)
        formats = {
            kind: book.add_format({"num_format": pattern})
            for kind, pattern in {
                "date": "yyyy-mm-dd",
                "time": "hh:mm:ss",
                "datetime": "yyyy-mm-dd hh:mm:ss",
            }.items()
        }

        def write(cells: Sequence[Any]) -> None:
            nonlocal row
            if row == _EXCEL_ROWS:
                raise FenleiError(f"{path}: a sheet holds {_EXCEL_ROWS:,} rows at most. Write a .csv file")
            for column, cell in enumerate(cells):
                if isinstance(cell, bool):
                    sheet.write_boolean(row, column, cell)
                elif isinstance(cell, int | float) and abs(cell) < 10**_EXCEL_DIGITS and math.isfinite(cell):
                    sheet.write_number(row, column, cell)
                elif isinstance(cell, date | time) and type(cell).__name__ in formats:
                    sheet.write_datetime(row, column, cell, formats[type(cell).__name__])
                elif text := cell if isinstance(cell, str) else as_text(cell):
                    _write_text(sheet, row, column, text, path)
            row += 1

        try:
            yield write
        except BaseException:
            sheet._opt_close()
            raise
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


def _write_text(sheet: Any, row: int, column: int, text: str, path: Path) -> None:
    if len(text) > _EXCEL_CHARACTERS:
        raise FenleiError(
            f"{path}, row {row + 1}: a cell holds {_EXCEL_CHARACTERS:,} characters at most. Write a .csv file"
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take it for its own rich-text markup, and write it unescaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
