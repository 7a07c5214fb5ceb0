"""docs/results.md, from the records in benchmarks/results."""

from pathlib import Path
from typing import Any

from targets import bert_table, tail_table, target_table

from fenlei.config.params import Statistics
from fenlei.files import read_json
from fenlei.report.audit_tables import audit_tables
from fenlei.report.formats import Table, markdown
from fenlei.report.score_tables import ablation_tables, baseline_table, how_to_read

RECORDS = Path(__file__).parent / "results"
AGAINST_BERT = RECORDS / "typos" / "against_bert.json"
PAGE = Path(__file__).parent.parent / "docs" / "results.md"
FINDINGS = Path(__file__).parent / "findings.md"


def render() -> str:
    # The defaults and the baselines first, and then the rest.
    paths = sorted(
        RECORDS.glob("*.json"),
        key=lambda path: (path.stem != "defaults", path.stem != "baselines", path.stem),
    )
    records = {path.stem: read_json(path) for path in paths}
    legends = dict.fromkeys(how_to_read(_statistics(record)) for record in records.values())
    audits = {corpus: audit for record in records.values() for corpus, audit in record["audit"].items()}
    audits |= records["baselines"]["audit"]
    blocks = [
        "# Results",
        "`benchmarks/record.py` writes this page from `benchmarks/findings.md` and the records in "
        "`benchmarks/results/`, which also hold every setting and the further metrics. "
        "[The evaluation page](evaluation.md) defines the metrics.",
        *legends,
        markdown(target_table(records["defaults"])),
        markdown(bert_table(read_json(AGAINST_BERT))),
        markdown(tail_table(records["defaults"])),
        FINDINGS.read_text(encoding="utf-8").strip(),
        *(block for name, record in records.items() for block in _section(name, record)),
        *map(markdown, audit_tables(audits)),
    ]
    return "\n\n".join(blocks) + "\n"


def _statistics(record: dict[str, Any]) -> Statistics:
    return Statistics(**record["settings"]["statistics"])


def _section(name: str, record: dict[str, Any]) -> list[str]:
    tables: list[Table] = []
    for corpus, rows in record["details"].items():
        context = (corpus, rows, record["audit"][corpus], _statistics(record))
        ablations = ablation_tables(*context)
        # A lone model already stands in its ablation table.
        if not ablations or sum(not row["variant_of"] for row in rows.values()) > 1:
            tables.append(baseline_table(*context))
        tables += ablations
    return [
        f"## The `{name}` preset",
        f"```sh\nfenlei preset {name} && dvc repro && python benchmarks/record.py {name}\n```",
        "\n".join(f"- {hardware}: {', '.join(runs)}" for hardware, runs in record["hardware"].items()),
        *(markdown(table, level=3) for table in tables),
    ]
