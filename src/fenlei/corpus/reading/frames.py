"""Parquet files and pandas tables."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from fenlei.corpus.reading.grid import Grid, Row
from fenlei.errors import FenleiError
from fenlei.limits import check_unpacked

_ROWS_A_BATCH = 1024


def open_parquet(path: Path) -> Grid:
    def rows() -> Iterator[Row]:
        number = 0
        try:
            with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
                for batch in file.iter_batches(_ROWS_A_BATCH):
                    for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                        number += 1
                        yield Row(number, list(cells))
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise FenleiError(f"{path} is damaged after row {number}: {error}") from None

    try:
        with pq.ParquetFile(path) as file:
            names, groups = file.schema_arrow.names, map(file.metadata.row_group, range(file.num_row_groups))
            check_unpacked(sum(group.total_byte_size for group in groups), path)
    except (pa.ArrowException, OSError) as error:
        raise FenleiError(f"{path} is damaged: {error}") from None
    return Grid(str(path), "Parquet", "row", rows, names)


def open_frame(frame: pd.DataFrame) -> Grid:
    def rows() -> Iterator[Row]:
        for number, cells in enumerate(frame.itertuples(index=False, name=None), start=1):
            yield Row(number, [_plain(cell) for cell in cells])

    return Grid("the DataFrame", "pandas", "row", rows, [str(name) for name in frame.columns])


def _plain(cell: Any) -> Any:
    if isinstance(cell, np.ndarray | np.generic):
        return cell.tolist()
    return list(cell) if isinstance(cell, tuple | set) else None if cell is pd.NA else cell
