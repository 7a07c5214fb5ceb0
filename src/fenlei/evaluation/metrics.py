"""The metrics of one run on one part."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from fenlei.corpus.table import count_labels, label_matrix
from fenlei.evaluation.decisions import log_loss, micro_f1
from fenlei.evaluation.scores import RunScores


@dataclass(frozen=True)
class Outcome:
    """A label that the model never saw gets a column too, and counts as a miss."""

    run: RunScores
    part: str

    @cached_property
    def _rows(self) -> pd.DataFrame:
        return self.run.table[self.run.table["split"] == self.part]

    @cached_property
    def labels(self) -> list[str]:
        return list(self.run.label_counts | count_labels(self._rows))

    @cached_property
    def truth(self) -> np.ndarray:
        return label_matrix(self._rows["labels"], self.labels).astype(bool).toarray()

    @cached_property
    def given(self) -> np.ndarray:
        return self._decide("scores")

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
        """Means over labels leave out those with no example here, and are NaN if that leaves none."""
        labels = self.per_label()
        present = labels[labels["support"] > 0]
        # Labels stand commonest first, so the rarer half is the second.
        tail = present[present.index >= (len(self.run.label_counts) + 1) // 2]
        return {
            "micro_f1": micro_f1(self.truth, self.given),
            "macro_f1": float(present["f1"].mean()),
            "tail_f1": float(tail["f1"].mean()),
            "accuracy": float((self.truth == self.given).all(axis=1).mean()),
            "typo_f1": micro_f1(self.truth, self._decide("typo_scores")),
        }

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
