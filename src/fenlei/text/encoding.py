"""What every way of turning a cleaned table into network inputs has in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from fenlei.config.settings import Settings
from fenlei.text.cleaner import Cleaner

Arrays = dict[str, Any]  # name → an array, or a list of arrays
Mistype = Callable[[np.ndarray], np.ndarray]

# Columns that follow from `text`. A featurizer uses them where a stage has made them, and makes them if not.
DERIVED_COLUMNS = ["words", "token_ids", "pinyin"]


@dataclass(frozen=True)
class Ragged:
    """Sequences of different lengths, end to end in one array."""

    values: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(cls, sequences: Iterable[Sequence[int]]) -> Self:
        listed = list(sequences)
        return cls(np.fromiter(chain.from_iterable(listed), np.int64), np.cumsum([0, *map(len, listed)]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> np.ndarray:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def lengths(self, rows: np.ndarray) -> np.ndarray:
        return self.offsets[rows + 1] - self.offsets[rows]

    def padded(self, rows: np.ndarray, fill: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """The rows as a matrix as wide as their longest, and where it holds real values."""
        lengths = self.lengths(rows)
        mask = np.arange(lengths.max()) < lengths[:, None]
        matrix = np.full(mask.shape, fill, dtype=np.int64)
        matrix[mask] = self.values[(self.offsets[rows, None] + np.arange(mask.shape[1]))[mask]]
        return matrix, mask


class Encoded(ABC):
    """A table, encoded once. Batches are made of units: texts, or whole dialogues."""

    ids: Ragged  # every encoded sequence: a text, a sentence or a turn
    sizes: np.ndarray  # how much of a batch each unit takes
    lengths: np.ndarray  # units of like length are batched together

    @abstractmethod
    def batch(self, units: np.ndarray, mistype: Mistype | None = None) -> tuple[Arrays, np.ndarray]:
        """A network's inputs, and for each of its outputs which of the wanted rows it scores."""

    def training_batch(
        self, units: np.ndarray, mistype: Mistype | None, random: np.random.Generator
    ) -> tuple[Arrays, np.ndarray]:
        """`batch`, with whatever else is left to chance in training."""
        return self.batch(units, mistype)

    def output_count(self, units: np.ndarray) -> int:
        return len(units)


class Featurizer(ABC):
    """A model's vocabulary, and its way of encoding."""

    vocabulary: list[str]
    unknown_id: int
    reads_context = False  # whether earlier turns count

    @classmethod
    @abstractmethod
    def fit(cls, train: pd.DataFrame, settings: Settings, own: Any, cleaner: Cleaner) -> Self:
        """`own` is the model's section of `settings`."""

    @classmethod
    @abstractmethod
    def load(cls, folder: Path, settings: Settings, own: Any, cleaner: Cleaner) -> Self: ...

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @abstractmethod
    def encode(self, table: pd.DataFrame, wanted: np.ndarray) -> Encoded:
        """Encode a cleaned table, to score the rows where `wanted` is true. Other rows are context."""

    @classmethod
    @abstractmethod
    def cuts(cls, table: pd.DataFrame, settings: Settings, own: Any, cleaner: Cleaner) -> np.ndarray:
        """Whether the length limit cuts each row's text."""

    def cuts_once_fitted(
        self, table: pd.DataFrame, settings: Settings, own: Any, cleaner: Cleaner
    ) -> np.ndarray:
        """`cuts`, with nothing but what a saved model holds."""
        return self.cuts(table, settings, own, cleaner)

    @classmethod
    def reads_words(cls, own: Any) -> bool:
        return getattr(own, "unit", None) == "word"


def segmented(table: pd.DataFrame, cleaner: Cleaner) -> Iterable[str]:
    return table["words"] if "words" in table else cleaner.segment_all(table["text"].tolist())
