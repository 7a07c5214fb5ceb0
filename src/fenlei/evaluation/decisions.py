"""From scores to labels, and the two figures that training selects by.

Training depends on this file and not on the metrics, so that a new metric retrains nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit, softmax

# Nearest to 0.5 first, which therefore wins a tie.
_THRESHOLDS = [step / 40 for step in sorted(range(2, 39), key=lambda step: abs(step - 20))]
_TILTS = [step / 5 for step in range(6)]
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


def lowered_for_rare_labels(
    rule: DecisionRule, scores: np.ndarray, truth: np.ndarray, counts: Sequence[int]
) -> DecisionRule:
    """A label rarer than the average has its threshold's odds multiplied by (count / average) ^ tilt.

    So dev chooses one number, for the best sum of micro and macro F1, and a label needs no dev rows.
    """
    rarity = np.log(np.minimum(np.array(counts) / np.mean(counts), 1))

    def merit(tilted: DecisionRule) -> float:
        given = tilted.decide(scores)
        return micro_f1(truth, given) + _macro_f1(truth, given)

    odds = logit(np.array(rule.thresholds))
    return max((replace(rule, thresholds=expit(odds + tilt * rarity).tolist()) for tilt in _TILTS), key=merit)


def _macro_f1(truth: np.ndarray, given: np.ndarray) -> float:
    present = truth.any(axis=0)
    hits, totals = (truth & given).sum(axis=0), truth.sum(axis=0) + given.sum(axis=0)
    return float((2 * hits[present] / totals[present]).sum() / max(present.sum(), 1))


def micro_f1(truth: np.ndarray, given: np.ndarray) -> float:
    total = np.count_nonzero(truth) + np.count_nonzero(given)
    return float(2 * np.count_nonzero(truth & given) / total) if total else 0.0


def log_loss(truth: np.ndarray, scores: np.ndarray, multi_label: bool) -> float:
    """Plain cross-entropy a row, with no weights or focal term, so that runs can be compared."""
    return abs(float(row_losses(truth, scores, multi_label).mean()))


def row_losses(truth: np.ndarray, scores: np.ndarray, multi_label: bool) -> np.ndarray:
    likelihoods = np.where(truth, scores, 1 - scores if multi_label else 1)
    return -np.log(np.maximum(likelihoods, _SMALLEST_PROBABILITY), dtype=np.float64).sum(axis=1)
