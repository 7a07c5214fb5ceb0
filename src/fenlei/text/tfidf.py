"""A text as a bag of n-grams, weighted by TF-IDF."""

from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer

from fenlei.config.baselines import Tfidf
from fenlei.config.settings import Settings
from fenlei.corpus.table import is_labelled
from fenlei.errors import FenleiError
from fenlei.files import read_json, write_json
from fenlei.text.bags import EncodedBags
from fenlei.text.cleaner import Cleaner
from fenlei.text.encoding import Encoded, Featurizer
from fenlei.text.sequences import read_units


class TfidfFeaturizer(Featurizer):
    def __init__(self, vectorizer: TfidfVectorizer, own: Tfidf, cleaner: Cleaner) -> None:
        self.vocabulary = sorted(vectorizer.vocabulary_, key=vectorizer.vocabulary_.__getitem__)
        self._vectorizer = vectorizer
        self._own = own
        self._cleaner = cleaner

    @classmethod
    def fit(cls, train: pd.DataFrame, settings: Settings, own: Tfidf, cleaner: Cleaner) -> Self:
        texts, _ = read_units(train.loc[is_labelled(train)], own, cleaner)
        vectorizer = _vectorizer(own, min_df=own.min_count, max_features=own.max_vocabulary)
        try:
            return cls(vectorizer.fit(texts), own, cleaner)
        except ValueError:
            raise FenleiError(
                f"no {own.unit} occurs in {own.min_count} training texts. Lower the model's min_count"
            ) from None

    @classmethod
    def load(cls, folder: Path, settings: Settings, own: Tfidf, cleaner: Cleaner) -> Self:
        saved = read_json(folder / "vocabulary.json")
        vectorizer = _vectorizer(own, vocabulary=saved["ngrams"])
        vectorizer.idf_ = np.array(saved["idf"], dtype=np.float32)
        return cls(vectorizer, own, cleaner)

    def save(self, folder: Path) -> None:
        write_json(
            folder / "vocabulary.json", {"ngrams": self.vocabulary, "idf": self._vectorizer.idf_.tolist()}
        )

    def encode(self, table: pd.DataFrame, wanted: np.ndarray) -> Encoded:
        texts, _ = read_units(table.loc[wanted], self._own, self._cleaner)
        return EncodedBags(csr_array(self._vectorizer.transform(texts)))

    @classmethod
    def cuts(cls, table: pd.DataFrame, settings: Settings, own: Tfidf, cleaner: Cleaner) -> np.ndarray:
        return read_units(table, own, cleaner)[1]


def _vectorizer(own: Tfidf, **options: Any) -> TfidfVectorizer:
    # The default pattern would drop words of one character, which Chinese is full of.
    units = {"token_pattern": r"\S+"} if own.unit == "word" else {"analyzer": "char"}
    return TfidfVectorizer(
        ngram_range=(1, own.longest_ngram),
        lowercase=False,
        sublinear_tf=True,
        dtype=np.float32,
        **units,
        **options,
    )
