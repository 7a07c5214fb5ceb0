"""Counting n-grams as scikit-learn's CountVectorizer does, in arrays and so several times as fast.

An n-gram stands as a 64-bit hash of its units. Two of a million share one with a chance of 1 in 30 million.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from fenlei.config.baselines import Tfidf

_SPACES = re.compile(r"\s\s+")
_CHARACTERS_A_PORTION = 2_000_000


class _Found(NamedTuple):
    """Every n-gram of some texts."""

    keys: np.ndarray
    rows: np.ndarray
    starts: np.ndarray  # among the units of all these texts
    sizes: np.ndarray


class Ngrams:
    def __init__(self, vocabulary: list[str], own: Tfidf) -> None:
        self.vocabulary = vocabulary
        self._own = own
        _, codes, lengths = _units(vocabulary, own)
        keys, starts = np.zeros(len(vocabulary), np.uint64), np.cumsum(lengths) - lengths
        for place in range(own.longest_ngram):
            longer = lengths > place
            keys[longer] = _extended(keys[longer], codes[starts[longer] + place])
        self._columns = pd.Index(keys)

    def count(self, texts: Sequence[str]) -> csr_array:
        """Texts × vocabulary."""
        matrices = []
        for portion in _portions(texts):
            found = _find(*_units(portion, self._own)[1:], self._own)
            columns = self._columns.get_indexer(pd.Index(found.keys))
            known = columns >= 0
            places = found.rows[known].astype(np.int32), columns[known].astype(np.int32)
            shape = len(portion), len(self.vocabulary)
            matrices.append(csr_array((np.ones(known.sum(), np.float32), places), shape=shape))
        return vstack(matrices, format="csr")


def common_ngrams(texts: Sequence[str], own: Tfidf) -> tuple[list[str], np.ndarray]:
    """The commonest n-grams of those in `min_count` texts, and how many texts have each."""
    portions, merged = list(_portions(texts)), []
    for number, portion in enumerate(portions):
        found = _find(*_units(portion, own)[1:], own)
        places, keys = pd.factorize(found.keys)
        by_text = csr_array(
            (np.ones(len(places), np.int32), (found.rows, places)), shape=(len(portion), len(keys))
        )
        example = np.empty(len(keys), np.int64)
        example[places] = np.arange(len(places))
        counts = {"total": np.bincount(places), "texts": np.bincount(by_text.indices)}
        where = {"portion": np.int32(number), "start": found.starts[example], "size": found.sizes[example]}
        merged.append(pd.DataFrame(counts | where, index=keys).astype({"total": np.int32, "texts": np.int32}))
    table = pd.concat(merged)
    ways = dict.fromkeys(table.columns, "first") | {"total": "sum", "texts": "sum"}
    table = table.groupby(level=0, sort=False).agg(ways)
    table = (
        table[table["texts"] >= own.min_count]
        .nlargest(own.max_vocabulary, "total")
        .sort_values("portion", kind="stable")
    )

    vocabulary: list[str] = []
    for number, portion in enumerate(portions):
        units, rows = _units(portion, own)[0], table[table["portion"] == number]
        pieces = (
            units[start : start + size] for start, size in zip(rows["start"], rows["size"], strict=True)
        )
        vocabulary += map(" ".join, pieces) if own.unit == "word" else map(str, pieces)
    return vocabulary, table["texts"].to_numpy()


def _portions(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    portions = np.cumsum([len(text) for text in texts]) // _CHARACTERS_A_PORTION
    bounds = [0, *(np.flatnonzero(np.diff(portions)) + 1).tolist(), len(texts)]
    return (texts[start:end] for start, end in pairwise(bounds))


def _units(texts: Sequence[str], own: Tfidf) -> tuple[Sequence[str], np.ndarray, np.ndarray]:
    """All the texts' characters or words end to end, a number for each, and how many each text has."""
    if own.unit == "character":
        plain = [_SPACES.sub(" ", text) for text in texts]
        joined = "".join(plain)
        codes = np.frombuffer(joined.encode("utf-32-le"), np.uint32).astype(np.uint64) + np.uint64(1)
        return joined, codes, np.array([len(text) for text in plain], dtype=np.int64)
    split = [text.split() for text in texts]
    words = [word for text in split for word in text]
    codes = pd.util.hash_array(np.array(words, dtype=object))
    return words, codes, np.array([len(text) for text in split], dtype=np.int64)


def _find(codes: np.ndarray, lengths: np.ndarray, own: Tfidf) -> _Found:
    rows, starts = (
        np.repeat(np.arange(len(lengths), dtype=np.int32), lengths),
        np.arange(len(codes), dtype=np.int32),
    )
    room, keys = np.repeat(np.cumsum(lengths), lengths) - starts, np.zeros(len(codes), np.uint64)
    found = []
    for size in range(1, own.longest_ngram + 1):
        keys = _extended(keys[: max(len(codes) - size + 1, 0)], codes[size - 1 :])
        fits = np.flatnonzero(room >= size)
        found.append((keys[fits], rows[fits], starts[fits], np.full(len(fits), size, np.int16)))
    return _Found(*map(np.concatenate, zip(*found, strict=True)))


def _extended(keys: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """pandas mixes an integer's bits one to one."""
    return pd.util.hash_array(keys + codes, categorize=False)
