"""The tables over all runs. Each figure is a mean over the seeds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from fenlei.config.params import Run
from fenlei.evaluation.metrics import Outcome
from fenlei.evaluation.scores import RunScores

Results = Mapping[Run, Sequence[RunScores]]
Table = dict[str, dict[str, dict[str, float | None]]]  # corpus → model or variant → metric → value
DECIMALS = 4


def summary_table(results: Results) -> Table:
    return _table(results, (run for run in results if not run.variant), "test")


def dev_table(results: Results) -> Table:
    return _table(results, (run for run in results if not run.variant), "dev")


def ablation_table(results: Results) -> Table:
    """The full model's row, under its own name, comes from its own run."""
    ablated = {Run(run.corpus, run.model) for run in results if run.variant}
    return _table(results, (run for run in results if run.variant or run in ablated), "test")


def _table(results: Results, runs: Iterable[Run], part: str) -> Table:
    table: Table = {}
    for run in runs:
        outcomes = [Outcome(scores, part) for scores in results[run]]
        rows = [each.metrics() | ({"loss": each.loss()} if part == "dev" else {}) for each in outcomes]
        table.setdefault(run.corpus, {})[run.name] = {
            str(metric): None if pd.isna(value) else round(value, DECIMALS)
            for metric, value in pd.DataFrame(rows).mean().items()
        }
    return table


def label_table(seeds: Sequence[RunScores]) -> pd.DataFrame:
    rows = pd.concat(Outcome(scores, "test").per_label() for scores in seeds)
    return rows.groupby(["label", "train_count", "support"], sort=False).mean().round(DECIMALS).reset_index()


def curve_table(seeds: Sequence[RunScores]) -> pd.DataFrame:
    """An epoch's figures are means over the seeds that reached it."""
    epochs = pd.DataFrame([asdict(epoch) for scores in seeds for epoch in scores.history])
    return epochs.groupby("epoch").mean().round(DECIMALS).reset_index()


def per_label_scores(results: Results) -> dict[str, dict[str, Any]]:
    """corpus → model or variant → label → its counts and scores on test"""
    nested: dict[str, dict[str, Any]] = {}
    for run, seeds in results.items():
        nested.setdefault(run.corpus, {})[run.name] = label_table(seeds).set_index("label").to_dict("index")
    return nested
