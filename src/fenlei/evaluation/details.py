"""Every metric of every run with its spread and interval, and the tests against the main models."""

from statistics import fmean
from typing import Any

import pandas as pd

from fenlei.config.params import Run, Statistics
from fenlei.evaluation.bootstrap import holm, interval, p_value, resample
from fenlei.evaluation.metrics import HEADLINE, Outcome
from fenlei.evaluation.tables import Results, by_corpus, rounded

Details = dict[str, dict[str, dict[str, Any]]]  # corpus → model or variant → the fields below


def details_table(results: Results, statistics: Statistics) -> Details:
    return {corpus: _corpus_details(runs, statistics) for corpus, runs in by_corpus(results).items()}


def _corpus_details(runs: Results, statistics: Statistics) -> dict[str, dict[str, Any]]:
    outcomes = {run: [Outcome(scores, "test") for scores in seeds] for run, seeds in runs.items()}
    measured = {run: pd.DataFrame([each.metrics() for each in seeds]) for run, seeds in outcomes.items()}
    resampled = resample(outcomes, statistics.resamples)

    def with_interval(values: pd.Series) -> dict[str, float | None]:
        low, high = interval(values, statistics.confidence)
        return {"low": rounded(low), "high": rounded(high)}

    details: dict[Run, dict[str, Any]] = {
        run: {
            "model": run.model,
            "variant_of": run.full.name if run.variant else None,
            "changes": _changes(runs[run.full][0].settings, seeds[0].settings) if run.variant else {},
            "bert_layers": seeds[0].settings.get("encoder", {}).get("layers"),
            "multi_label": seeds[0].rule.multi_label,
            "seeds": len(seeds),
            "chosen": [each.chosen for each in seeds if each.chosen],
            "dev_micro_f1": rounded(fmean(Outcome(each, "dev").metrics()["micro_f1"] for each in seeds)),
            "metrics": {
                metric: {"mean": rounded(values.mean()), "spread": rounded(values.std())}
                | with_interval(resampled[run][metric])
                for metric, values in measured[run].items()
            },
            "against": {},
        }
        for run, seeds in runs.items()
    }
    for main, table in _tables(list(runs)):
        for metric in HEADLINE:
            differences = [resampled[run][metric] - resampled[main][metric] for run in table]
            p_values = [p_value(each) for each in differences]
            for run, each, p, corrected in zip(table, differences, p_values, holm(p_values), strict=True):
                details[run]["against"].setdefault(main.name, {})[metric] = {
                    "difference": rounded(measured[run][metric].mean() - measured[main][metric].mean()),
                    **with_interval(each),
                    "p": rounded(p),
                    "p_holm": rounded(corrected),
                }
    return {run.name: fields for run, fields in details.items()}


def _tables(runs: list[Run]) -> list[tuple[Run, list[Run]]]:
    """Each main model with the other models, and with its own variants."""
    return [
        (main, table)
        for main in runs
        if main.is_main
        for table in (
            [run for run in runs if not run.variant and run != main],
            [run for run in runs if run.variant and run.full == main],
        )
        if table
    ]


def _changes(full: dict[str, Any], variant: dict[str, Any]) -> dict[str, list[Any]]:
    """key → the full model's value, then the variant's"""
    return {
        f"{section}.{key}": [full[section][key], value]
        for section, values in variant.items()
        if section in full
        for key, value in values.items()
        if value != full[section][key]
    }
