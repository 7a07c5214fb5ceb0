"""Every metric of every run with its spread and interval, and the tests against the main models."""

from statistics import fmean
from typing import Any

import pandas as pd

from fenlei.config.params import Run, Statistics
from fenlei.config.settings import Settings
from fenlei.evaluation import tables
from fenlei.evaluation.bootstrap import holm, interval, p_value, resample
from fenlei.evaluation.metrics import HEADLINE, Outcome
from fenlei.evaluation.tables import Results, by_corpus, leading_runs

Details = dict[str, dict[str, dict[str, Any]]]  # corpus → model or variant → the fields below


def details_table(results: Results, statistics: Statistics) -> Details:
    return {corpus: _corpus_details(runs, statistics) for corpus, runs in by_corpus(results).items()}


def _corpus_details(runs: Results, statistics: Statistics) -> dict[str, dict[str, Any]]:
    outcomes = {run: [Outcome(scores, "test") for scores in seeds] for run, seeds in runs.items()}
    measured = {run: pd.DataFrame([each.metrics() for each in seeds]) for run, seeds in outcomes.items()}
    resampled = resample(outcomes, statistics.resamples)

    details: dict[Run, dict[str, Any]] = {
        run: {
            "model": run.model,
            "variant_of": run.full.name if run.variant else None,
            "changes": _changes(run, runs) if run.variant else {},
            "bert_layers": seeds[0].settings.get("encoder", {}).get("layers"),
            "multi_label": seeds[0].rule.multi_label,
            "seeds": len(seeds),
            "chosen": [each.chosen for each in seeds if each.chosen],
            "dev_micro_f1": _rounded(fmean(Outcome(each, "dev").metrics()["micro_f1"] for each in seeds)),
            "metrics": {
                metric: summary(values, resampled[run][metric], statistics)
                for metric, values in measured[run].items()
            },
            "against": {},
        }
        for run, seeds in runs.items()
    }
    for main, table in _comparisons(runs):
        for metric in HEADLINE:
            differences = [resampled[run][metric] - resampled[main][metric] for run in table]
            p_values = [p_value(each) for each in differences]
            for run, each, p, corrected in zip(table, differences, p_values, holm(p_values), strict=True):
                details[run]["against"].setdefault(main.name, {})[metric] = {
                    "difference": _rounded(measured[run][metric].mean() - measured[main][metric].mean()),
                    **_bounds(each, statistics),
                    "p": _rounded(p),
                    "p_holm": _rounded(corrected),
                }
    return {run.name: fields for run, fields in details.items()}


def summary(seeds: pd.Series, resampled: pd.Series, statistics: Statistics) -> dict[str, float | None]:
    return {"mean": _rounded(seeds.mean()), "spread": _rounded(seeds.std())} | _bounds(resampled, statistics)


def _bounds(resampled: pd.Series, statistics: Statistics) -> dict[str, float | None]:
    low, high = interval(resampled, statistics.confidence)
    return {"low": _rounded(low), "high": _rounded(high)}


def _comparisons(runs: Results) -> list[tuple[Run, list[Run]]]:
    """Each main model with the other models, and with its own variants."""
    return [
        (main, table)
        for main in leading_runs(runs)
        for table in (
            [run for run in runs if not run.variant and run != main],
            [run for run in runs if run.variant and run.full == main],
        )
        if table
    ]


def _changes(variant: Run, runs: Results) -> dict[str, list[Any]]:
    """key → its value in the variant's own model, then in the variant"""
    plain = Run(variant.corpus, variant.model)
    before = Settings().model_dump() | runs[plain if plain in runs else variant.full][0].settings
    was, now = (_as_trained(each) for each in (before, runs[variant][0].settings))
    return {key: [was[key], value] for key, value in now.items() if value != was[key]}


def _as_trained(settings: dict[str, Any]) -> dict[str, Any]:
    sections = {name: values for name, values in settings.items() if isinstance(values, dict)}
    flat = {f"{name}.{key}": value for name, values in sections.items() for key, value in values.items()}
    if "pinyin_gan.generators" in flat:
        flat["pinyin_gan.generators"] = min(flat["pinyin_gan.generators"], flat["encoder.layers"])
    return flat


def _rounded(value: float) -> float | None:
    """Finer than the other files, since the report rounds these again."""
    return tables.rounded(value, 6)
