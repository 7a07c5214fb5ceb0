"""Iterative stratification (Sechidis et al. 2011) of groups of rows.

The usual library takes a dense matrix of single rows, and cannot promise every label to the first part.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array


def stratify(label_counts: csr_array, sizes: np.ndarray, shares: Sequence[float], seed: int) -> np.ndarray:
    """Give each group a part, so that each part gets its share of every label and of the rows.

    `label_counts` is groups × labels. Part 0 gets every label at least once.
    """
    totals = label_counts.sum(axis=0)
    offsets, labels, counts = (
        array.tolist() for array in (label_counts.indptr, label_counts.indices, label_counts.data)
    )
    rarest = _rarest_labels(label_counts, totals)
    order = np.random.default_rng(seed).permutation(len(sizes))
    # Rare labels go first, while every part still has room for them.
    order = order[np.argsort(rarest[order], kind="stable")]
    by_rarity = np.argsort(totals, kind="stable").tolist()

    labels_owed = [(share * totals).tolist() for share in shares]
    rows_owed = [0.0 for _ in shares]
    # For each label that part 0 still lacks, how many groups could yet give it.
    chances = Counter(labels)
    parts = np.zeros(len(sizes), dtype=np.int64)
    for group, rank, size in zip(order.tolist(), rarest[order].tolist(), sizes[order].tolist(), strict=True):
        span = slice(offsets[group], offsets[group + 1])
        rows_owed = [owed + share * size for owed, share in zip(rows_owed, shares, strict=True)]
        if any(chances[label] == 1 for label in labels[span]):
            part = 0
        elif rank < len(by_rarity):
            # What a part is owed of this label decides. Rows owed settle the fractions, which would
            # otherwise always fall to the largest part.
            needs = [
                (owed[by_rarity[rank]] // 1, rows) for owed, rows in zip(labels_owed, rows_owed, strict=True)
            ]
            part = needs.index(max(needs))
        else:
            part = rows_owed.index(max(rows_owed))
        parts[group] = part
        rows_owed[part] -= size
        for label, count in zip(labels[span], counts[span], strict=True):
            labels_owed[part][label] -= count
            chances[label] = chances[label] - 1 if part else 0
    return parts


def _rarest_labels(label_counts: csr_array, totals: np.ndarray) -> np.ndarray:
    """The rank of each group's rarest label. A group with no label ranks last."""
    ranks = np.argsort(np.argsort(totals, kind="stable"))
    rarest = np.full(label_counts.shape[0], len(totals))
    groups, labels = label_counts.nonzero()
    np.minimum.at(rarest, groups, ranks[labels])
    return rarest
