"""Write the report: one HTML page, and its tables in Markdown and LaTeX."""

from pathlib import Path

import pandas as pd
from common import log, run_stage
from results import listed_results

from fenlei.config.layout import stage_folder
from fenlei.config.params import Params
from fenlei.corpus.table import read_table
from fenlei.report.page import write_report


def main(params: Params) -> None:
    folder = Path("reports")
    write_report(
        listed_results(params), split_examples, params.statistics, Path("metrics"), Path("plots"), folder
    )
    log.info("open %s", folder / "report.html")


def split_examples(corpus: str) -> pd.DataFrame:
    return read_table(stage_folder("split", corpus) / "examples.parquet")


if __name__ == "__main__":
    run_stage(main)
