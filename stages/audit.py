"""Count each corpus's repeats, leaks, labels and lengths."""

from pathlib import Path

from common import run_stage
from results import listed_results, split_examples

from fenlei.config.layout import row_counts_file
from fenlei.config.params import Params
from fenlei.evaluation.audit import audit_corpus
from fenlei.evaluation.tables import by_corpus
from fenlei.files import read_json, write_json


def main(params: Params) -> None:
    runs, audits = by_corpus(listed_results(params)), {}
    for corpus in params.corpora:
        stages = (read_json(row_counts_file(stage, corpus)) for stage in ("ingest", "clean", "split"))
        dropped = {reason: count for counts in stages for reason, count in counts["dropped"].items()}
        audits[corpus] = audit_corpus(split_examples(corpus), dropped, runs.get(corpus, {}))
    write_json(Path("metrics/audit.json"), audits)


if __name__ == "__main__":
    run_stage(main)
