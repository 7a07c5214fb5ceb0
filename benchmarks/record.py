"""Record the pipeline's current results under a name, and write docs/results.md from all records.

Usage, after `dvc repro`: python benchmarks/record.py NAME [--add]

With --add, the record keeps its other corpora, so that a long preset can be run a corpus at a time.
"""

import subprocess
import sys
from pathlib import Path
from typing import Any

from results_page import PAGE, RECORDS, render

from fenlei.config.layout import scores_folder
from fenlei.config.params import Params, load_params
from fenlei.errors import FenleiError, exit_on_error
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
        **{name: read_json(Path(f"metrics/{name}.json")) for name in ("details", "audit")},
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
