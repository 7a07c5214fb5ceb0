"""Writing the report."""

from base64 import b64encode
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from fenlei.config.params import Statistics
from fenlei.evaluation.tables import Results, by_corpus, leading_runs
from fenlei.files import read_json
from fenlei.report import examples, score_tables
from fenlei.report.audit_tables import audit_tables
from fenlei.report.formats import latex_document, markdown_document

_CURVES = ("curves", "hman_and_han", "ablation_curves")


def write_report(
    results: Results,
    read_corpus: Callable[[str], pd.DataFrame],
    statistics: Statistics,
    metrics: Path,
    plots: Path,
    folder: Path,
) -> None:
    details, audits, per_label = (
        read_json(metrics / f"{name}.json") for name in ("details", "audit", "per_label")
    )
    sections: list[dict[str, Any]] = []
    for corpus, runs in by_corpus(results).items():
        rows, audit, table, leading = details[corpus], audits[corpus], read_corpus(corpus), leading_runs(runs)
        label_plots = [f"{run.name}_{kind}" for run in leading for kind in ("frequency_f1", "confusion")]
        sections.append(
            {
                "corpus": corpus,
                "tables": [
                    score_tables.baseline_table(corpus, rows, audit, statistics),
                    *score_tables.ablation_tables(corpus, rows, audit, statistics),
                ],
                "details": score_tables.detail_table(corpus, rows),
                "labels": score_tables.label_table(corpus, rows, per_label[corpus]),
                "curves": _pictures(plots / corpus, list(_CURVES)),
                "label_plots": _pictures(plots / corpus, label_plots),
                "mistakes": {run.name: examples.mistakes(runs[run][0], table) for run in leading},
                "attention": {
                    run.name: examples.attention_maps(seeds[0])
                    for run, seeds in runs.items()
                    if seeds[0].attention and not run.variant
                },
            }
        )

    introduction, audit_section = score_tables.how_to_read(statistics), audit_tables(audits)
    tables = [
        table for each in sections for table in (*each["tables"], each["details"], each["labels"])
    ] + audit_section
    templates = Environment(
        loader=PackageLoader("fenlei.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("page.html").render(
        introduction=introduction, sections=sections, audit=audit_section, zip=zip
    )
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in {
        "report.html": page,
        "tables.md": markdown_document(introduction, tables),
        "tables.tex": latex_document(introduction, tables),
    }.items():
        (folder / name).write_text(text, encoding="utf-8")


def _pictures(folder: Path, names: list[str]) -> dict[str, str]:
    paths = {name: folder / f"{name}.png" for name in names}
    return {name: b64encode(path.read_bytes()).decode() for name, path in paths.items() if path.exists()}
