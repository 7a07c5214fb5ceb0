"""How far an export's predictions are from the original's. It takes no labels."""

from typing import NamedTuple

import numpy as np

from fenlei.evaluation.decisions import DecisionRule
from fenlei.evaluation.tables import DECIMALS

_FEWEST_SAME, _MOST_F1_LOST, _MOST_MEAN_CHANGE = 0.95, 0.002, 0.03
_ROUNDING = 0.001


class Agreement(NamedTuple):
    texts: int
    same_labels: float  # a share of the texts
    f1_lost: float  # micro F1, if the original's calibrated scores are the labels' true chances
    mean_change: float  # of each text's most changed score
    largest_change: float

    @property
    def holds(self) -> bool:
        """Near-ties may fall the other way, since that costs nothing."""
        return (
            self.same_labels >= _FEWEST_SAME
            and self.f1_lost <= _MOST_F1_LOST
            and self.mean_change <= _MOST_MEAN_CHANGE
        )

    @property
    def is_exact(self) -> bool:
        return self.largest_change <= _ROUNDING

    def __str__(self) -> str:
        return (
            f"{self.same_labels:.1%} of {self.texts} texts keep their labels, which should cost "
            f"{100 * max(self.f1_lost, 0):.2f} points of F1, "
            f"and scores move by {self.mean_change:.4f} on average"
        )


def compare(original: np.ndarray, exported: np.ndarray, rule: DecisionRule) -> Agreement:
    """Both are scores, as texts × labels."""
    before, after = rule.decide(original), rule.decide(exported)
    changes = np.abs(original - exported).max(axis=1)

    def expected_f1(given: np.ndarray) -> float:
        return 2 * original[given].sum() / (original.sum() + given.sum())

    same = (before == after).all(axis=1).mean()
    figures = (same, expected_f1(before) - expected_f1(after), changes.mean(), changes.max())
    return Agreement(len(original), *(round(float(each), DECIMALS) for each in figures))
