"""A text as a bag of n-grams, weighted by TF-IDF as scikit-learn does with `sublinear_tf`."""

from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from fenlei.config.baselines import Tfidf
from fenlei.config.settings import Settings
from fenlei.corpus.table import is_labelled, only
from fenlei.errors import FenleiError
from fenlei.files import read_json, write_json
from fenlei.text.bags import EncodedBags
from fenlei.text.cleaner import Cleaner
from fenlei.text.encoding import Encoded, Featurizer
from fenlei.text.ngrams import Ngrams, common_ngrams
from fenlei.text.sequences import read_units


class TfidfFeaturizer(Featurizer):
    def __init__(self, vocabulary: list[str], idf: np.ndarray, own: Tfidf, cleaner: Cleaner) -> None:
        self.vocabulary = vocabulary
        self._ngrams = Ngrams(vocabulary, own)
        self._idf = idf.astype(np.float32)
        self._own = own
        self._cleaner = cleaner

    @classmethod
    def fit(cls, train: pd.DataFrame, settings: Settings, own: Tfidf, cleaner: Cleaner) -> Self:
        texts, _ = read_units(train.loc[is_labelled(train)], own, cleaner)
        vocabulary, counts = common_ngrams(texts, own)
        if not vocabulary:
            raise FenleiError(
                f"no {own.unit} occurs in {own.min_count} training texts. Lower the model's min_count"
            )
        # In scikit-learn's order, on which a tree's choice among equal splits depends.
        order = sorted(range(len(vocabulary)), key=vocabulary.__getitem__)
        idf = np.log((1 + len(texts)) / (1 + counts[order])) + 1
        return cls([vocabulary[place] for place in order], idf, own, cleaner)

    @classmethod
    def load(cls, folder: Path, settings: Settings, own: Tfidf, cleaner: Cleaner) -> Self:
        saved = read_json(folder / "vocabulary.json")
        return cls(saved["ngrams"], np.array(saved["idf"]), own, cleaner)

    def save(self, folder: Path) -> None:
        write_json(
            folder / "vocabulary.json", {"ngrams": self.vocabulary, "idf": self._idf.tolist()}, indent=None
        )

    def encode(self, table: pd.DataFrame, wanted: np.ndarray) -> Encoded:
        texts, _ = read_units(only(table, wanted), self._own, self._cleaner)
        matrix = self._ngrams.count(texts)
        matrix.data = (np.log(matrix.data) + 1) * self._idf[matrix.indices]
        norms = np.sqrt(matrix.power(2).sum(axis=1, dtype=np.float64)).astype(np.float32)
        matrix.data /= np.repeat(norms, np.diff(matrix.indptr))
        return EncodedBags(matrix)

    @classmethod
    def cuts(cls, table: pd.DataFrame, settings: Settings, own: Tfidf, cleaner: Cleaner) -> np.ndarray:
        return read_units(table, own, cleaner)[1]
