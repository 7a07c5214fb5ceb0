"""The tables over all runs. Each figure is a mean over the seeds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

import pandas as pd

from fenlei.config.params import Run
from fenlei.evaluation.metrics import HEADLINE, Outcome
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
    ablated = {run.full for run in results if run.variant}
    return _table(results, (run for run in results if run.variant or run in ablated), "test")


def _table(results: Results, runs: Iterable[Run], part: str) -> Table:
    table: Table = {}
    for run in runs:
        outcomes = [Outcome(scores, part) for scores in results[run]]
        means = pd.DataFrame([each.metrics() for each in outcomes]).mean()
        row = {metric: means[metric] for metric in HEADLINE}
        if part == "dev":
            row["loss"] = fmean(each.loss() for each in outcomes)
        table.setdefault(run.corpus, {})[run.name] = {metric: rounded(value) for metric, value in row.items()}
    return table


def rounded(value: float, decimals: int = DECIMALS) -> float | None:
    return None if pd.isna(value) else round(float(value), decimals) + 0.0  # never -0.0


def leading_runs(runs: Results) -> list[Run]:
    """The runs of a corpus that are shown in depth: its main models', or else its first baseline's."""
    return [run for run in runs if run.is_main] or list(runs)[:1]


def by_corpus(results: Results) -> dict[str, Results]:
    corpora = dict.fromkeys(run.corpus for run in results)
    return {corpus: {run: results[run] for run in results if run.corpus == corpus} for corpus in corpora}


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
