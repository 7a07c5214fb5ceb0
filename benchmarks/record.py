"""Record the pipeline's current results under a name, and write docs/results.md from all records.

Usage, after `dvc repro`: python benchmarks/record.py NAME
"""

import subprocess
import sys
from pathlib import Path
from typing import Any

from results_page import PAGE, RECORDS, render

from fenlei.config.params import Params, load_params
from fenlei.errors import FenleiError, exit_on_error
from fenlei.evaluation.scores import RunScores
from fenlei.files import read_json, write_json
from fenlei.models.registry import find_model


def collect(params: Params) -> dict[str, Any]:
    summary, ablation, dev = (
        read_json(Path(f"metrics/{name}.json")) for name in ("summary", "ablation", "dev")
    )
    runs = []
    for run in params.listed_runs():
        seeds = [
            RunScores.load(Path("data/scores", run.corpus, run.name, f"seed{seed}")) for seed in params.seeds
        ]
        runs.append(
            vars(run)
            | {
                "test": (ablation if run.variant else summary)[run.corpus][run.name],
                "dev": dev[run.corpus].get(run.name),
                "labels": len(seeds[0].label_counts),
                "epochs": [len(seed.history) for seed in seeds],
                "training_seconds": [seed.training_seconds for seed in seeds],
                "hardware": sorted({seed.hardware for seed in seeds}),
            }
        )
    settings = params.model_dump(include={"seeds", "split"})
    for run in params.listed_runs():
        settings |= find_model(run.model).own_settings(params)
    rows = {
        corpus: {
            stage: read_json(Path("metrics/rows", corpus, f"{stage}.json"))
            for stage in ("ingest", "clean", "split")
        }
        for corpus in params.corpora
    }
    return {"runs": runs, "rows": rows, "settings": settings}


def main(name: str) -> None:
    if subprocess.run([sys.executable, "-m", "dvc", "status", "--quiet"]).returncode:
        raise FenleiError("the metrics do not match params.yaml and the code. Run `dvc repro` first")
    write_json(RECORDS / f"{name}.json", collect(load_params()))
    PAGE.write_text(render(), encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with exit_on_error():
        main(sys.argv[1])
