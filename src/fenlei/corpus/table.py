"""The one table of examples that every reader yields and every stage passes on."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

PARTS = ("train", "dev", "test")
PART_NAMES = {
    **dict.fromkeys(("train", "training", "训练", "训练集"), "train"),
    **dict.fromkeys(("dev", "val", "valid", "validation", "验证", "验证集"), "dev"),
    **dict.fromkeys(("test", "testing", "测试", "测试集"), "test"),
}
TAUGHT = "taught"  # in a student's table: a teacher's score for each label that it does not rule out
Labels = tuple[str, ...]
_ZERO_WIDTH = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))


class Example(NamedTuple):
    """A row. A dialogue's rows stand together, oldest first."""

    id: str
    text: str
    labels: Labels | None  # None is "not labelled", as for a context turn; () is "no label applies"
    session: str = ""
    turn: int = 0
    speaker: str = ""
    split: str = ""  # one of PARTS, where it is fixed


def make_table(examples: Iterable[Example]) -> pd.DataFrame:
    return pd.DataFrame(list(examples), columns=list(Example._fields))


def label_set(names: Iterable[str]) -> Labels:
    return tuple(sorted({name.translate(_ZERO_WIDTH).strip() for name in names} - {""}))


def write_table(table: pd.DataFrame, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    table.to_parquet(path, index=False)


def read_table(path: Path) -> pd.DataFrame:
    table = pd.read_parquet(path)
    if "labels" in table:
        labels = [None if names is None else tuple(names) for names in table["labels"]]
        table["labels"] = pd.Series(labels, dtype=object)
    return table


def take(table: pd.DataFrame, wanted: np.ndarray | pd.Series) -> pd.DataFrame:
    return table.loc[wanted].reset_index(drop=True)


def only(table: pd.DataFrame, wanted: np.ndarray) -> pd.DataFrame:
    """For reading. Copying one text's table would take as long as a small model does to score it."""
    return table if wanted.all() else table.loc[wanted]


def is_labelled(table: pd.DataFrame) -> np.ndarray:
    return pd.notna(table["labels"].to_numpy())


def unit_starts(table: pd.DataFrame) -> np.ndarray:
    """Whether each row starts a unit: a dialogue, or a text that stands alone."""
    sessions = table["session"]
    return ((sessions == "") | (sessions != sessions.shift())).to_numpy(dtype=bool)


def unit_numbers(table: pd.DataFrame) -> np.ndarray:
    return np.cumsum(unit_starts(table)) - 1


def count_labels(table: pd.DataFrame) -> dict[str, int]:
    """How many rows have each label, commonest first."""
    counts = Counter(name for labels in table["labels"] for name in labels or ())
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def label_matrix(rows: Iterable[Labels | None], names: Sequence[str]) -> csr_array:
    """Sparse rows × labels. A label that is not in `names` is left out."""
    columns = {name: column for column, name in enumerate(names)}
    found = [[columns[name] for name in labels or () if name in columns] for labels in rows]
    offsets = np.cumsum([0, *map(len, found)])
    indices = np.fromiter((column for row in found for column in row), dtype=np.int64)
    return csr_array((np.ones(len(indices), np.float32), indices, offsets), shape=(len(found), len(names)))


def taught_matrix(table: pd.DataFrame, names: Sequence[str]) -> csr_array | None:
    """The teacher's scores of the labelled rows, if the table has any."""
    if TAUGHT not in table:
        return None
    rows, known = table.loc[is_labelled(table), TAUGHT].tolist(), set(names)
    matrix = label_matrix(map(tuple, rows), names)
    matrix.data[:] = [score for row in rows for name, score in row.items() if name in known]
    return matrix
