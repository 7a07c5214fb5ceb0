"""Read a corpus into the table of examples."""

from pathlib import Path

from common import report_rows, run_stage

from fenlei.config.layout import stage_folder
from fenlei.config.params import Params
from fenlei.corpus.ingest import ingest
from fenlei.corpus.table import write_table


def main(params: Params, corpus: str) -> None:
    tally = ingest(corpus, params.corpora[corpus], Path(params.data_folder))
    write_table(tally.table, stage_folder("ingest", corpus) / "examples.parquet")
    report_rows("ingest", corpus, tally.counts())


if __name__ == "__main__":
    run_stage(main)
