"""The metrics of one run on one part."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from fenlei.corpus.table import count_labels, label_matrix
from fenlei.evaluation.decisions import log_loss
from fenlei.evaluation.scores import RunScores

HEADLINE = ("micro_f1", "macro_f1", "tail_f1", "accuracy", "typo_f1")
_RANKS = (1, 3, 5)


@dataclass(frozen=True)
class Outcome:
    """A label that the model never saw gets a column too, and counts as a miss."""

    run: RunScores
    part: str

    @cached_property
    def rows(self) -> pd.DataFrame:
        return self.run.table[self.run.table["split"] == self.part]

    @cached_property
    def labels(self) -> list[str]:
        return list(self.run.label_counts | count_labels(self.rows))

    @cached_property
    def truth(self) -> np.ndarray:
        return label_matrix(self.rows["labels"], self.labels).astype(bool).toarray()

    @cached_property
    def given(self) -> np.ndarray:
        return self._decide("scores")

    def given_labels(self, row: int) -> tuple[str, ...]:
        return tuple(compress(self.labels, self.given[row]))

    def _decide(self, column: str) -> np.ndarray:
        return self._widen(self.run.rule.decide(self.run.matrix(self.part, column)))

    def _widen(self, matrix: np.ndarray) -> np.ndarray:
        return np.pad(matrix, ((0, 0), (0, len(self.labels) - matrix.shape[1])))

    def per_label(self) -> pd.DataFrame:
        hits, support, given = (
            rows.sum(axis=0) for rows in (self.truth & self.given, self.truth, self.given)
        )
        return pd.DataFrame(
            {
                "label": self.labels,
                "train_count": [self.run.label_counts.get(label, 0) for label in self.labels],
                "support": support,
                "precision": hits / np.maximum(given, 1),
                "recall": hits / np.maximum(support, 1),
                "f1": 2 * hits / np.maximum(support + given, 1),
            }
        )

    def metrics(self) -> dict[str, float]:
        once_each = np.ones((1, len(self.rows)))
        return {name: float(values[0]) for name, values in self.weighted_metrics(once_each).items()}

    def weighted_metrics(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        """Each metric for each row of `weights`, which says how often each example counts.

        Means over labels leave out those with no example, and are NaN if that leaves none.
        """
        hits, support, given = (weights @ matrix for matrix in self._by_label)
        sums = {name: weights @ column for name, column in self._by_row.items()}
        rows, right, wanted, offered = (each.sum(axis=1) for each in (weights, hits, support, given))
        f1, present = _share(2 * hits, support + given), support > 0
        # Labels stand commonest first, so the rarer half is the second.
        tail = present & (np.arange(len(self.labels)) >= (len(self.run.label_counts) + 1) // 2)
        return {
            "micro_f1": _share(2 * right, wanted + offered),
            "macro_f1": _share((f1 * present).sum(axis=1), present.sum(axis=1), np.nan),
            "tail_f1": _share((f1 * tail).sum(axis=1), tail.sum(axis=1), np.nan),
            "accuracy": sums["exact"] / rows,
            "typo_f1": _share(2 * sums["typo_hits"], wanted + sums["typo_given"]),
            "precision": _share(right, offered),
            "recall": _share(right, wanted),
            "tail_recall": _share((_share(hits, support) * tail).sum(axis=1), tail.sum(axis=1), np.nan),
            "hamming_loss": (wanted + offered - 2 * right) / (rows * len(self.labels)),
            **{f"precision_at_{k}": sums[f"top{k}"] / (rows * k) for k in _RANKS if f"top{k}" in sums},
        }

    @cached_property
    def _by_label(self) -> list[csr_array]:
        return [csr_array(each, dtype=float) for each in (self.truth & self.given, self.truth, self.given)]

    @cached_property
    def _by_row(self) -> dict[str, np.ndarray]:
        mistyped = self._decide("typo_scores")
        ranking = np.argsort(-self.run.matrix(self.part), axis=1, kind="stable")[:, : max(_RANKS)]
        found = np.take_along_axis(self.truth, ranking, axis=1).cumsum(axis=1)
        return {
            "exact": (self.truth == self.given).all(axis=1),
            "typo_hits": (self.truth & mistyped).sum(axis=1),
            "typo_given": mistyped.sum(axis=1),
            **{f"top{k}": found[:, k - 1] for k in _RANKS if k <= found.shape[1]},
        }

    def confident_mistakes(self, count: int) -> pd.DataFrame:
        """The wrong rows, surest first: by the score of a label wrongly given, or the doubt of one missed."""
        scores = self._widen(self.run.matrix(self.part))
        missed = self.truth & ~self.given & self.run.rule.multi_label
        sureness = np.maximum(scores * (self.given & ~self.truth), (1 - scores) * missed).max(axis=1)
        wrong = np.flatnonzero(~self._by_row["exact"])
        worst = wrong[np.argsort(-sureness[wrong], kind="stable")[:count]]
        given = [self.given_labels(row) for row in worst]
        listed = self.rows.iloc[worst][["id", "labels"]].reset_index(drop=True)
        return listed.assign(given=pd.Series(given, dtype=object), sureness=sureness[worst])

    def loss(self) -> float:
        return log_loss(self.truth, self._widen(self.run.matrix(self.part)), self.run.rule.multi_label)

    def confusion(self) -> np.ndarray:
        """True labels × (given labels, then "none").

        A missed label is shared among the labels wrongly given to its row, so a row sums to its support.
        """
        missed = (self.truth & ~self.given).astype(np.float32)
        wrong = self.given & ~self.truth
        blame = np.column_stack([wrong, ~wrong.any(axis=1)]).astype(np.float32)
        counts = missed.T @ (blame / blame.sum(axis=1, keepdims=True))
        np.fill_diagonal(counts, (self.truth & self.given).sum(axis=0))
        return counts


def _share(part: np.ndarray, whole: np.ndarray, of_nothing: float = 0.0) -> np.ndarray:
    return np.divide(part, whole, out=np.full(whole.shape, of_nothing), where=whole > 0)
