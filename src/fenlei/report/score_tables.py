"""The baseline, ablation and per-label tables of a corpus, from the files in metrics/."""

import json
from typing import Any

from fenlei.config.params import Statistics
from fenlei.evaluation.metrics import HEADLINE
from fenlei.report.formats import Table
from fenlei.report.papers import PAPERS

Rows = dict[str, dict[str, Any]]  # a corpus's part of details.json


def how_to_read(statistics: Statistics) -> str:
    return (
        "Scores are percentages on test; settings, epochs and thresholds are chosen on dev. With several "
        "seeds a score is their mean ± standard deviation. Brackets hold a "
        f"{100 * statistics.confidence:g}% bootstrap interval, from {statistics.resamples:,} resamples of "
        "the test rows (whole dialogues), and covers the spread of the seeds. "
        "Δ is a row's micro F1 less the main model's. "
        "Its p is from a paired bootstrap test, corrected for the table's rows by Holm's method, and † marks "
        f"p below {1 - statistics.confidence:.2g}. With one seed, the test cannot see how much another "
        "would move a score."
    )


def baseline_table(corpus: str, rows: Rows, audit: dict[str, Any], statistics: Statistics) -> Table:
    models = {name: row for name, row in rows.items() if not row["variant_of"]}
    mains = [name for name in models if any(name in row["against"] for row in rows.values())]
    return _comparison(f"{corpus}: models", models, mains, audit, statistics)


def ablation_tables(corpus: str, rows: Rows, audit: dict[str, Any], statistics: Statistics) -> list[Table]:
    tables = []
    for main in dict.fromkeys(row["variant_of"] for row in rows.values() if row["variant_of"]):
        variants = {name: row for name, row in rows.items() if row["variant_of"] == main}
        table = _comparison(
            f"{corpus}: ablations of {main}", {main: rows[main]} | variants, [main], audit, statistics
        )
        own = (row["changes"] for row in variants.values() if row["model"] == main)
        full = {key: values[0] for changes in own for key, values in changes.items()}
        described = [_settings(full)] + [
            _settings(
                ({"model": row["model"]} if row["model"] != main else {})
                | {key: values[1] for key, values in row["changes"].items()}
            )
            for row in variants.values()
        ]
        for cells, settings in zip([table.header, *table.rows], ["settings", *described], strict=True):
            cells.insert(1, settings)
        tables.append(table)
    return tables


def detail_table(corpus: str, rows: Rows) -> Table:
    metrics = [metric for metric in next(iter(rows.values()))["metrics"] if metric not in HEADLINE]
    return Table(
        f"{corpus}: further metrics",
        "Precision and recall are over all pairs of row and label. A lower Hamming loss is better.",
        ["model", *metrics, "dev micro_f1", "chosen on dev"],
        [
            [
                name,
                *(
                    with_interval(row["metrics"][metric], 2 if metric == "hamming_loss" else 1)
                    for metric in metrics
                ),
                percent(row["dev_micro_f1"]),
                "; ".join(dict.fromkeys(map(_settings, row["chosen"]))),
            ]
            for name, row in rows.items()
        ],
    )


def label_table(corpus: str, rows: Rows, per_label: dict[str, dict[str, Any]]) -> Table:
    models = [name for name, row in rows.items() if not row["variant_of"]]
    return Table(
        f"{corpus}: F1 of each label",
        f"Commonest first. Precision and recall are {models[0]}'s.",
        ["label", "train", "test", "precision", "recall", *models],
        [
            [
                label,
                f"{first['train_count']:,}",
                f"{first['support']:,}",
                *(
                    percent(score if first["support"] else None, 2)
                    for score in (
                        first["precision"],
                        first["recall"],
                        *(per_label[name][label]["f1"] for name in models),
                    )
                ),
            ]
            for label, first in per_label[models[0]].items()
        ],
    )


def percent(value: float | None, decimals: int = 1) -> str:
    return "–" if value is None else f"{100 * value:.{decimals}f}"


def _comparison(
    title: str, rows: Rows, mains: list[str], audit: dict[str, Any], statistics: Statistics
) -> Table:
    first = next(iter(rows.values()))
    # With one label a row, accuracy is micro F1.
    metrics = [metric for metric in HEADLINE if first["multi_label"] or metric != "accuracy"]
    compared = [name for name, row in rows.items() if row["variant_of"]] or mains
    papers = [PAPERS[main] for main in mains if main in PAPERS and PAPERS[main].figures.keys() & compared]
    figures = {name: figure for paper in papers for name, figure in paper.figures.items()}
    header = ["model", *metrics, *(column for main in mains for column in (f"Δ to {main}", "p"))]
    cells = [
        [
            name,
            *(with_interval(row["metrics"][metric]) for metric in metrics),
            *(cell for main in mains for cell in _test(row["against"].get(main), statistics)),
            *([figures.get(name, "")] if papers else []),
        ]
        for name, row in rows.items()
    ]
    note = _conditions(rows, audit)
    if papers:
        header.append("paper (other data)")
        note += f" The last column is from other data: {', and '.join(paper.note for paper in papers)}."
    return Table(title, note, header, cells)


def _conditions(rows: Rows, audit: dict[str, Any]) -> str:
    sizes, seeds = audit["rows"], next(iter(rows.values()))["seeds"]
    note = (
        f"{sizes['train']:,} train, {sizes['dev']:,} dev and {sizes['test']:,} test rows; "
        f"{len(audit['labels'])} labels; {seeds} seed{'s' * (seeds > 1)}."
    )
    if left_out := audit["dropped"].get("over_max_rows"):
        note += f" Every model has the same subset, which leaves out {left_out:,} rows."
    by_depth: dict[int, list[str]] = {}
    for name, row in rows.items():
        if row["bert_layers"]:
            by_depth.setdefault(row["bert_layers"], []).append(name)
    for layers, names in by_depth.items():
        who = "every row" if len(names) == len(rows) else ", ".join(names)
        note += f" BERT has {layers} layer{'s' * (layers > 1)} in {who}."
    return note


def with_interval(score: dict[str, float | None], decimals: int = 1) -> str:
    if score["mean"] is None:
        return "–"
    mean, spread, low, high = (percent(score[key], decimals) for key in ("mean", "spread", "low", "high"))
    return f"{mean}{'' if score['spread'] is None else f' ± {spread}'} [{low}, {high}]"


def _test(tests: dict[str, Any] | None, statistics: Statistics) -> list[str]:
    if not tests:
        return ["", ""]
    test = tests["micro_f1"]
    difference, low, high = (
        f"{100 * test[key]:+.1f}".replace("-", "−") for key in ("difference", "low", "high")
    )
    real = test["p_holm"] < 1 - statistics.confidence
    return [f"{difference} [{low}, {high}]", f"{test['p_holm']:.3f}{' †' * real}"]


def _settings(values: dict[str, Any]) -> str:
    return (
        ", ".join(
            f"{key.rpartition('.')[2]} {value if isinstance(value, str) else json.dumps(value)}"
            for key, value in values.items()
        )
        or "no change"
    )
