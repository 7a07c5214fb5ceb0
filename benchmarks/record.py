"""Record the pipeline's current results under a name, and write docs/results.md from all records.

Usage, after `dvc repro`: python benchmarks/record.py NAME [--add]

With --add, the record keeps its other corpora, so that a long preset can be run a corpus at a time.
"""

import subprocess
import sys
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from results_page import PAGE, RECORDS, render

from fenlei.classifier.storage import load_classifier
from fenlei.config.layout import model_folder, scores_folder
from fenlei.config.params import Params, Run, load_params
from fenlei.errors import FenleiError, exit_on_error
from fenlei.evaluation.details import details_table
from fenlei.evaluation.scores import RunScores
from fenlei.files import read_json, write_json
from fenlei.models.registry import find_model


def collect(params: Params) -> dict[str, Any]:
    hardware: dict[str, list[str]] = {}
    sections = {"seeds", "split", "statistics", "clean", "decisions"}
    for run in params.listed_runs():
        sections.update(find_model(run.model).sections)
        for seed in params.seeds:
            hardware.setdefault(read_json(scores_folder(run, seed) / "run.json")["hardware"], []).append(
                run.name
            )
    return {
        "hardware": {name: list(dict.fromkeys(runs)) for name, runs in hardware.items()},
        "corpora": params.model_dump(exclude_defaults=True)["corpora"],
        "settings": params.model_dump(include=sections),
        "untuned": untuned_metrics(params),
        **{name: read_json(Path(f"metrics/{name}.json")) for name in ("details", "audit")},
    }


def untuned_metrics(params: Params) -> dict[str, dict[str, Any]]:
    """corpus → multi-label main model or blend → its metrics, had its uncalibrated scores been cut at 0.5"""
    results: dict[Run, list[RunScores]] = {}
    for run, seed in product(params.listed_runs(), params.seeds):
        if (run.is_main or run.blended) and (
            scores := RunScores.load(scores_folder(run, seed))
        ).rule.multi_label:
            classifier = load_classifier(model_folder(run, seed), "cpu")
            calibration = (classifier.blend or classifier).calibration
            rule = calibration.moved(replace(scores.rule, thresholds=[0.5] * len(scores.label_counts)))
            results.setdefault(run, []).append(replace(scores, rule=rule))
    return {
        corpus: {name: row["metrics"] for name, row in rows.items()}
        for corpus, rows in details_table(results, params.statistics).items()
    }


def joined(earlier: dict[str, Any], record: dict[str, Any]) -> dict[str, Any]:
    """With the earlier record's other corpora."""
    shared = earlier["settings"].keys() & record["settings"].keys()
    if differing := sorted(key for key in shared if earlier["settings"][key] != record["settings"][key]):
        raise FenleiError(f"the record was made with other settings for {', '.join(differing)}")
    hardware = earlier["hardware"] | {
        name: list(dict.fromkeys(earlier["hardware"].get(name, []) + runs))
        for name, runs in record["hardware"].items()
    }
    return {key: earlier[key] | record[key] for key in record} | {"hardware": hardware}


def main(name: str, add: bool) -> None:
    if subprocess.run([sys.executable, "-m", "dvc", "status", "--quiet"]).returncode:
        raise FenleiError("the metrics do not match params.yaml and the code. Run `dvc repro` first")
    path, record = RECORDS / f"{name}.json", collect(load_params())
    write_json(path, joined(read_json(path), record) if add else record)
    PAGE.write_text(render(), encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[2:] not in ([], ["--add"]):
        sys.exit(__doc__)
    with exit_on_error():
        main(sys.argv[1], add=len(sys.argv) > 2)
