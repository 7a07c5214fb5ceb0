"""Documents as sentences of words."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from fenlei.config.settings import Hman, Settings
from fenlei.corpus.table import only
from fenlei.files import read_json, write_json
from fenlei.text.cleaner import Cleaner
from fenlei.text.encoding import Arrays, Encoded, Featurizer, Mistype, Ragged, segmented
from fenlei.text.nested import UNKNOWN_ID, EncodedNested, build_vocabulary, look_up


class DocumentFeaturizer(Featurizer):
    unknown_id = UNKNOWN_ID

    def __init__(self, vocabulary: list[str], settings: Hman, cleaner: Cleaner) -> None:
        self.vocabulary = vocabulary
        self._ids = {word: number for number, word in enumerate(vocabulary)}
        self._settings = settings
        self._cleaner = cleaner

    @classmethod
    def fit(cls, train: pd.DataFrame, settings: Settings, own: Hman, cleaner: Cleaner) -> Self:
        documents = _documents(train, own, cleaner)
        sentences = (sentence for document in documents for sentence in document)
        return cls(build_vocabulary(sentences, own), own, cleaner)

    @classmethod
    def load(cls, folder: Path, settings: Settings, own: Hman, cleaner: Cleaner) -> Self:
        return cls(read_json(folder / "vocabulary.json")["words"], own, cleaner)

    def save(self, folder: Path) -> None:
        write_json(folder / "vocabulary.json", {"words": self.vocabulary})

    def encode(self, table: pd.DataFrame, wanted: np.ndarray) -> Encoded:
        sentences: list[list[int]] = []
        members = []
        for document in self.read(only(table, wanted)):
            members.append(range(len(sentences), len(sentences) + len(document)))
            sentences.extend(look_up(sentence, self._ids) for sentence in document)
        return EncodedDocuments(Ragged.of(sentences), Ragged.of(members), self._settings)

    @classmethod
    def reads_words(cls, own: Hman) -> bool:
        return True

    def read(self, table: pd.DataFrame) -> Iterator[list[list[str]]]:
        """The sentences of each text that the model reads, as words."""
        return _documents(table, self._settings, self._cleaner)

    @classmethod
    def cuts(cls, table: pd.DataFrame, settings: Settings, own: Hman, cleaner: Cleaner) -> np.ndarray:
        beyond = (
            next(islice(_sentences(document, own.max_words), own.max_sentences, None), None)
            for document in segmented(table, cleaner)
        )
        return np.array([sentence is not None for sentence in beyond], dtype=bool)


class EncodedDocuments(EncodedNested):
    def __init__(self, ids: Ragged, members: Ragged, settings: Hman) -> None:
        super().__init__(ids, members)
        self._share, self._most = settings.sampled_share, settings.sampled_sentences

    def training_batch(
        self, units: np.ndarray, mistype: Mistype | None, random: np.random.Generator
    ) -> tuple[Arrays, np.ndarray]:
        """A sample of each document's sentences, in their order. It cannot be learned by heart."""
        members, present = self.members.padded(units)
        counts = np.minimum(np.ceil(self._share * present.sum(axis=1, keepdims=True)), self._most or np.inf)
        # Early sentences are likelier, since they tend to name the subject.
        lots = random.random(present.shape) * (1 + np.log1p(np.arange(present.shape[1])))
        drawn = np.where(present, lots, np.inf).argsort(axis=1).argsort(axis=1) < counts
        places = np.argsort(~drawn, axis=1, kind="stable")[:, : int(counts.max())]
        members, present = (np.take_along_axis(each, places, axis=1) for each in (members, drawn))
        return self.laid_out(members, present, mistype), units


def _documents(table: pd.DataFrame, settings: Hman, cleaner: Cleaner) -> Iterator[list[list[str]]]:
    for document in segmented(table, cleaner):
        yield list(islice(_sentences(document, settings.max_words), settings.max_sentences))


def _sentences(document: str, max_words: int) -> Iterator[list[str]]:
    """A long sentence goes on as another, so that text without punctuation is not lost."""
    for line in document.split("\n"):
        words = line.split()
        for start in range(0, max(len(words), 1), max_words):
            yield words[start : start + max_words]
