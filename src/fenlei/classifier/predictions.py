"""What a classifier says of a text."""

from dataclasses import dataclass

import numpy as np

from fenlei.errors import FenleiError
from fenlei.evaluation.decisions import DecisionRule


@dataclass(frozen=True)
class Prediction:
    labels: list[str]  # best first
    scores: dict[str, float]  # for every label, best first
    confidence: float  # the chance that the model's own choice of labels is exactly right
    cut: bool  # whether the length limit left some of the text unread


def confidences(scores: np.ndarray, given: np.ndarray, multi_label: bool) -> np.ndarray:
    return np.where(given, scores, 1 - scores).prod(axis=1) if multi_label else scores.max(axis=1)


def make_predictions(
    scores: np.ndarray,
    labels: list[str],
    rule: DecisionRule,
    empty: np.ndarray,
    cut: np.ndarray,
    top_k: int | None,
) -> list[Prediction]:
    if top_k is not None and top_k < 1:
        raise FenleiError(f"top_k must be 1 or more, not {top_k}")
    given = rule.decide(scores)
    sureness = confidences(scores, given, rule.multi_label) * ~empty
    order = np.argsort(-scores, axis=1, kind="stable")
    chosen = np.arange(len(labels)) < top_k if top_k else np.take_along_axis(given, order, axis=1)
    chosen = chosen & ~empty[:, None]
    names = np.array(labels, dtype=object)[order]
    ranked = np.take_along_axis(scores, order, axis=1).astype(np.float64).round(6).tolist()
    return [
        Prediction(row[wanted].tolist(), dict(zip(row, values, strict=True)), round(sure, 6), was_cut)
        for row, wanted, values, sure, was_cut in zip(
            names, chosen, ranked, sureness.tolist(), cut.tolist(), strict=True
        )
    ]
