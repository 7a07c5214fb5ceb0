"""Texts as sparse rows of weights."""

import numpy as np
from scipy.sparse import csr_array

from fenlei.text.encoding import Arrays, Encoded, Mistype, Ragged


class EncodedBags(Encoded):
    def __init__(self, matrix: csr_array) -> None:
        self.matrix = matrix  # texts × n-grams
        self.ids = Ragged(matrix.indices, matrix.indptr)
        self.lengths = np.diff(matrix.indptr)
        self.sizes = np.ones_like(self.lengths)

    def batch(self, units: np.ndarray, mistype: Mistype | None = None) -> tuple[Arrays, np.ndarray]:
        return bags(self.matrix[units]), units


def bags(matrix: csr_array) -> Arrays:
    """Sparse rows end to end, as torch's embedding_bag takes them."""
    return {
        "ids": matrix.indices.astype(np.int64),
        "weights": matrix.data,
        "offsets": matrix.indptr.astype(np.int64),
    }
