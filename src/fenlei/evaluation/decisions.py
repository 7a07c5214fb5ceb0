"""From scores to labels, and the two figures that training selects by.

Training depends on this file and not on the metrics, so that a new metric retrains nothing.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

# Nearest to 0.5 first, which therefore wins a tie.
_THRESHOLDS = [step / 40 for step in sorted(range(2, 39), key=lambda step: abs(step - 20))]
_SMALLEST_PROBABILITY = 1e-7


@dataclass(frozen=True)
class DecisionRule:
    thresholds: list[float] | None = None  # one a label; None picks the single best label
    at_least_one: bool = True

    @property
    def multi_label(self) -> bool:
        return self.thresholds is not None

    def decide(self, scores: np.ndarray) -> np.ndarray:
        """Rows × labels, true where a label is given."""
        given = (
            np.zeros(scores.shape, bool) if self.thresholds is None else scores >= np.array(self.thresholds)
        )
        if self.at_least_one:
            empty = np.flatnonzero(~given.any(axis=1))
            given[empty, scores[empty].argmax(axis=1)] = True
        return given


def probabilities(logits: np.ndarray, multi_label: bool) -> np.ndarray:
    return expit(logits) if multi_label else softmax(logits, axis=-1)


def tune_rule(scores: np.ndarray, truth: np.ndarray, multi_label: bool, at_least_one: bool) -> DecisionRule:
    """The common threshold with the best micro F1. One for each label would overfit the rare ones."""
    if not multi_label:
        return DecisionRule()
    rules = (DecisionRule([threshold] * scores.shape[1], at_least_one) for threshold in _THRESHOLDS)
    return max(rules, key=lambda rule: micro_f1(truth, rule.decide(scores)))


def micro_f1(truth: np.ndarray, given: np.ndarray) -> float:
    total = np.count_nonzero(truth) + np.count_nonzero(given)
    return float(2 * np.count_nonzero(truth & given) / total) if total else 0.0


def log_loss(truth: np.ndarray, scores: np.ndarray, multi_label: bool) -> float:
    """Plain cross-entropy a row, with no weights or focal term, so that runs can be compared."""
    likelihoods = np.where(truth, scores, 1 - scores if multi_label else 1)
    return abs(float(np.log(np.maximum(likelihoods, _SMALLEST_PROBABILITY), dtype=np.float64).sum())) / len(
        truth
    )
