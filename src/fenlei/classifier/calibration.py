"""Making a score mean what it says: of the labels scored 0.9, nine in ten are right."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit

from fenlei.config.settings import Decisions
from fenlei.evaluation.decisions import DecisionRule, lowered_for_rare_labels, probabilities, tune_rule

_LOG_SCALES = np.linspace(-7, 3.5, 22)
# A weak prior, or a few dev rows at chance would make every score the same.
_LOG_SCALE_SPREAD = 3
_MOST_CELLS = 1_000_000
_FLOOR = 1e-9  # so that a few wild logits cannot decide the fit


@dataclass(frozen=True)
class Calibration:
    """The same rising line for every label's logit, so it changes no ranking and no decision."""

    scale: float = 1.0
    shift: float = 0.0

    def apply(self, logits: np.ndarray) -> np.ndarray:
        return self.scale * logits + self.shift

    def moved(self, rule: DecisionRule) -> DecisionRule:
        """The rule that decides on calibrated scores as `rule` does on raw ones."""
        if rule.thresholds is None:
            return rule
        thresholds = probabilities(self.apply(logit(np.array(rule.thresholds, np.float32))), multi_label=True)
        return replace(rule, thresholds=thresholds.tolist())


def fit_decisions(
    logits: np.ndarray,
    truth: np.ndarray,
    counts: Sequence[int],
    settings: Decisions,
    multi_label: bool,
    at_least_one: bool,
) -> tuple[DecisionRule, Calibration]:
    """From dev's logits. The rule is for calibrated scores, and `counts` are the labels' in train."""
    calibration = fit_calibration(logits, truth, multi_label)
    if not multi_label:
        return DecisionRule(), calibration
    if settings.thresholds == "half":
        rule = DecisionRule([0.5] * len(counts), at_least_one)
    else:
        rule = tune_rule(probabilities(logits, multi_label), truth, multi_label, at_least_one)
    rule = calibration.moved(rule)
    if settings.thresholds == "by_rarity":
        scores = probabilities(calibration.apply(logits), multi_label)
        rule = lowered_for_rare_labels(rule, scores, truth, counts)
    return rule, calibration


def fit_calibration(logits: np.ndarray, truth: np.ndarray, multi_label: bool) -> Calibration:
    """A temperature for softmax, and Platt's scaling for sigmoid.

    As in Platt's method, one mistake is imagined, so that a small dev set without any gives no certainty.
    """
    from scipy.optimize import minimize  # prediction is spared its import

    step = truth.size // _MOST_CELLS + 1
    logits, right = logits[::step].astype(np.float64), truth[::step]
    yes, no = int(right.sum()), int((~right).sum())
    if multi_label:
        targets = np.where(right, (yes + 1) / (yes + 2), 1 / (no + 2))
    else:
        targets = np.full(len(right), (len(right) + 1) / (len(right) + 2))

    def line(point: np.ndarray) -> Calibration:
        return Calibration(float(np.exp(point[0])), float(point[1]) if multi_label else 0.0)

    def loss(point: np.ndarray) -> float:
        scores = probabilities(line(point).apply(logits), multi_label)
        chances = scores if multi_label else (scores * right).sum(axis=1)
        likelihood = targets * np.log(chances + _FLOOR) + (1 - targets) * np.log(1 - chances + _FLOOR)
        return point[0] ** 2 / (2 * _LOG_SCALE_SPREAD**2) - float(likelihood.sum())

    # The floor leaves flat stretches, on which a search alone would stall.
    start = min((np.array([log_scale, 0.0]) for log_scale in _LOG_SCALES), key=loss)
    options = {
        "initial_simplex": start + np.array([[0, 0], [-0.3, 0], [0, 0.3]]),
        "xatol": 1e-3,
        "fatol": 1e-3,
    }
    bounds = [(_LOG_SCALES[0] - 1, _LOG_SCALES[-1]), (-10, 10)]
    return line(minimize(loss, start, method="Nelder-Mead", bounds=bounds, options=options).x)
