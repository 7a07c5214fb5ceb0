"""docs/results.md, from the records in benchmarks/results."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from fenlei.files import read_json

RECORDS = Path(__file__).parent / "results"
PAGE = Path(__file__).parent.parent / "docs" / "results.md"

_METRICS = ("micro_f1", "macro_f1", "tail_f1", "accuracy", "typo_f1")
_INTRODUCTION = """\
# Results

`benchmarks/record.py` writes this page from the records in `benchmarks/results/`. Scores are percentages on
test, as [the pipeline page](pipeline.md#metrics) defines them. Epochs and thresholds are chosen on dev. The
tables have no intervals: a score on a test set of 1,000 rows is uncertain by about two points either way.
"""
_NOTES = {
    "sample": "The sample is model-written and model-labelled, and its test parts are tiny. These scores "
    "show that the pipeline works, not what the methods are worth: a few rows move them by points.",
}


def render() -> str:
    sections = [_section(path.stem, read_json(path)) for path in sorted(RECORDS.glob("*.json"))]
    return "\n".join([_INTRODUCTION, *sections])


def _section(name: str, record: dict[str, Any]) -> str:
    runs = record["runs"]
    hardware = "; ".join(sorted({each for run in runs for each in run["hardware"]}))
    labels = {run["corpus"]: run["labels"] for run in runs}
    blocks = [
        f"## The `{name}` preset",
        _NOTES.get(name),
        f"```sh\nfenlei preset {name} && dvc repro && python benchmarks/record.py {name}\n```",
        f"Hardware: {hardware}. Seeds: {', '.join(map(str, record['settings']['seeds']))}.",
        _table(["corpus", "model", *_METRICS, "dev micro_f1", "epochs", "training"], map(_scores_row, runs)),
        _table(
            ["corpus", "labels", "rows read", "dropped", "train", "dev", "test"],
            (_corpus_row(corpus, labels.get(corpus), stages) for corpus, stages in record["rows"].items()),
        ),
        "<details><summary>Settings</summary>",
        _table(
            ["section", "values"],
            ([key, _values(values)] for key, values in record["settings"].items() if key != "seeds"),
        ),
        "</details>",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _scores_row(run: dict[str, Any]) -> list[str]:
    return [
        run["corpus"],
        f"{run['model']}, {run['variant']}" if run["variant"] else run["model"],
        *(_percent(run["test"][metric]) for metric in _METRICS),
        _percent(run["dev"] and run["dev"]["micro_f1"]),
        f"{mean(run['epochs']):g}",
        f"{mean(run['training_seconds']) / 60:.1f} min",
    ]


def _corpus_row(corpus: str, labels: int | None, stages: dict[str, Any]) -> list[str]:
    dropped = [
        f"{rows:,} {reason}" for stage in stages.values() for reason, rows in stage["dropped"].items() if rows
    ]
    parts = (f"{stages['split'][part]:,}" for part in ("train", "dev", "test"))
    return [corpus, str(labels or "–"), f"{stages['ingest']['read']:,}", ", ".join(dropped) or "none", *parts]


def _percent(value: float | None) -> str:
    return "–" if value is None else f"{100 * value:.2f}"


def _values(section: dict[str, Any]) -> str:
    return ", ".join(
        f"{key} {value if isinstance(value, str) else json.dumps(value)}" for key, value in section.items()
    )


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))
