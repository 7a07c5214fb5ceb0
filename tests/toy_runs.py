"""Made-up raw scores, for the tests of evaluation and the report."""

from itertools import compress

import numpy as np
import pandas as pd

from fenlei.evaluation.decisions import DecisionRule
from fenlei.evaluation.scores import Epoch, RunScores

COUNTS = {"财经": 50, "體育": 30, "科技": 10, "$宠物^_$": 2}
SIGMOID = DecisionRule([0.5] * 4, at_least_one=False)


def run_of(labels, scores, rule, typo_scores=None, sessions=""):
    typo_scores = scores if typo_scores is None else typo_scores
    rows = pd.DataFrame({"labels": labels, "scores": list(scores), "typo_scores": list(typo_scores)})
    parts = [rows.assign(split=part, id=part + rows.index.astype(str)) for part in ("dev", "test")]
    table = pd.concat([part.assign(session=sessions) for part in parts], ignore_index=True)
    return RunScores(COUNTS, rule, [Epoch(1, 1.0, 1.0, 0.5)], "CPU", 1.0, table)


def random_run(seed, multi_label):
    random = np.random.default_rng(seed)
    truth = (
        random.random((200, 4)) < 0.3 if multi_label else np.eye(4, dtype=bool)[random.integers(4, size=200)]
    )
    scores, typo_scores = (
        np.clip(0.3 * truth + 0.7 * random.random(truth.shape), 0.01, 0.99) for _ in range(2)
    )
    if not multi_label:
        scores /= scores.sum(axis=1, keepdims=True)
    labels = [tuple(compress(COUNTS, row)) for row in truth]
    return (
        run_of(labels, scores, SIGMOID if multi_label else DecisionRule(), typo_scores),
        truth,
        scores,
        typo_scores,
    )


def run_that_is_right(right, sessions=""):
    """One label a row, given rightly where `right` is true."""
    scores = np.eye(4)[np.where(right, 0, 1)]
    return run_of([("财经",)] * len(right), scores, DecisionRule(), sessions=sessions)
