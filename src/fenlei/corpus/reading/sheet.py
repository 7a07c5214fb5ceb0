"""A file in any format, as rows under named columns."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from fenlei.config.reading import Reading
from fenlei.corpus.reading import names
from fenlei.corpus.reading.delimited import open_delimited
from fenlei.corpus.reading.fasttext import is_fasttext, open_fasttext
from fenlei.corpus.reading.folders import open_folder
from fenlei.corpus.reading.frames import open_frame, open_parquet
from fenlei.corpus.reading.grid import HEAD_ROWS, Grid, Row, as_text, filled_width
from fenlei.corpus.reading.header import find_header
from fenlei.corpus.reading.lines import TextFile
from fenlei.corpus.reading.records import is_json, open_json
from fenlei.corpus.reading.workbook import open_workbook
from fenlei.errors import FenleiError

Source = str | Path | pd.DataFrame | pd.Series
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Sheet:
    grid: Grid
    names: list[str]  # 1, 2, ... where there is no header
    has_header: bool
    header_number: int = 0

    def rows(self) -> Iterator[Row]:
        """The rows under the header, each as wide as it."""
        width = len(self.names)
        for number, cells in self.grid.rows():
            if number <= self.header_number:
                continue
            if len(cells) > width and filled_width(cells) > width:
                raise self.too_wide(number, width)
            yield Row(number, cells if len(cells) == width else (cells + [""] * width)[:width])

    def too_wide(self, number: int, width: int) -> FenleiError:
        return FenleiError(
            f"{self.grid.where(number)}: more cells than the {width} columns. Put quotes around a cell that "
            "contains the separator, or give the further column a name"
        )


def open_sheet(source: Source, reading: Reading, usual: Reading, labelled: bool) -> Sheet:
    """`usual` is how a model's training file was read. `labelled` says that labels are needed."""
    columns = (name for each in (reading, usual) for name in (*each.text, *each.labels, each.session))
    expected = {names.plain(name) for name in columns if name and not name.isdecimal()}
    grid = _open_grid(source, reading, expected, labelled)
    if grid.names is not None:
        return Sheet(grid, grid.names, has_header=True)
    head = grid.head()
    header = find_header(grid, head, expected, reading.header)
    if grid.unit == "row":  # a workbook's cell cannot spill over into the next
        width = max((len(row.cells) for row in head), default=1)
    elif header:
        width = len(header.cells)
    else:
        widths = Counter(filled_width(row.cells) for row in head if filled_width(row.cells) > 1)
        width = widths.most_common(1)[0][0] if widths else 1
    if not header:
        return Sheet(grid, [str(number + 1) for number in range(width)], has_header=False)
    return Sheet(grid, [as_text(cell) for cell in header.cells[:width]], True, header.number)


def _open_grid(source: Source, reading: Reading, expected: set[str], labelled: bool) -> Grid:
    if isinstance(source, pd.Series):
        source = source.to_frame("text")
    if isinstance(source, pd.DataFrame):
        return open_frame(source)
    if not isinstance(source, str | Path):
        raise FenleiError(f"give a file's path or a DataFrame, not a {type(source).__name__}")
    path = Path(source)
    if path.is_dir():
        return open_folder(path, reading.encoding)
    if not path.is_file():
        raise FenleiError(
            f"{path} is a pipe or a device, not a file" if path.exists() else f"there is no file {path}"
        )
    with path.open("rb") as stream:
        start = stream.read(4)
    if start in _WORKBOOK_STARTS:
        return open_workbook(path, reading.sheet, expected)
    if start == b"PAR1":
        return open_parquet(path)
    file = TextFile.open(path, reading.encoding)
    if is_json(file):
        return open_json(file)
    head = file.head(HEAD_ROWS)
    return open_fasttext(file, head) if is_fasttext(head) else open_delimited(file, expected, labelled)
