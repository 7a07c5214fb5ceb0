"""A text as one sequence of words or characters."""

from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from fenlei.config.baselines import Flat, Tfidf
from fenlei.config.settings import Settings
from fenlei.corpus.table import only
from fenlei.files import read_json, write_json
from fenlei.text.cleaner import Cleaner
from fenlei.text.encoding import Arrays, Encoded, Featurizer, Mistype, Ragged, segmented
from fenlei.text.nested import PADDING_ID, UNKNOWN_ID, build_vocabulary, look_up


def read_units(table: pd.DataFrame, own: Flat | Tfidf, cleaner: Cleaner) -> tuple[list[str], np.ndarray]:
    """Each text up to `max_length` characters, or words with spaces between them, and which were longer."""
    most = own.max_length
    if own.unit == "character":
        return [text[:most] for text in table["text"]], (table["text"].str.len() > most).to_numpy(bool)
    texts, longer = [], []
    for document in segmented(table, cleaner):
        words = document.split(maxsplit=most)
        texts.append(" ".join(words[:most]))
        longer.append(len(words) > most)
    return texts, np.array(longer, dtype=bool)


class SequenceFeaturizer(Featurizer):
    unknown_id = UNKNOWN_ID

    def __init__(self, vocabulary: list[str], own: Flat, cleaner: Cleaner) -> None:
        self.vocabulary = vocabulary
        self._ids = {entry: number for number, entry in enumerate(vocabulary)}
        self._own = own
        self._cleaner = cleaner

    @classmethod
    def fit(cls, train: pd.DataFrame, settings: Settings, own: Flat, cleaner: Cleaner) -> Self:
        texts, _ = read_units(train, own, cleaner)
        return cls(build_vocabulary((_split(text, own) for text in texts), own), own, cleaner)

    @classmethod
    def load(cls, folder: Path, settings: Settings, own: Flat, cleaner: Cleaner) -> Self:
        return cls(read_json(folder / "vocabulary.json")["entries"], own, cleaner)

    def save(self, folder: Path) -> None:
        write_json(folder / "vocabulary.json", {"entries": self.vocabulary})

    def encode(self, table: pd.DataFrame, wanted: np.ndarray) -> Encoded:
        texts, _ = read_units(only(table, wanted), self._own, self._cleaner)
        return EncodedSequences(Ragged.of(look_up(_split(text, self._own), self._ids) for text in texts))

    @classmethod
    def cuts(cls, table: pd.DataFrame, settings: Settings, own: Flat, cleaner: Cleaner) -> np.ndarray:
        return read_units(table, own, cleaner)[1]


def _split(text: str, own: Flat) -> list[str]:
    return text.split() if own.unit == "word" else list(text)


class EncodedSequences(Encoded):
    def __init__(self, ids: Ragged) -> None:
        self.ids = ids
        self.lengths = np.diff(ids.offsets)
        self.sizes = np.ones_like(self.lengths)

    def batch(self, units: np.ndarray, mistype: Mistype | None = None) -> tuple[Arrays, np.ndarray]:
        ids, mask = self.ids.padded(units, PADDING_ID)
        return {"ids": mistype(ids) if mistype else ids, "mask": mask}, units
