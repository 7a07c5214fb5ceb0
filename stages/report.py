"""Write the report: one HTML page, and its tables in Markdown and LaTeX."""

from pathlib import Path

from common import log, run_stage
from results import listed_results, split_examples

from fenlei.config.params import Params
from fenlei.report.page import write_report


def main(params: Params) -> None:
    folder = Path("reports")
    write_report(
        listed_results(params), split_examples, params.statistics, Path("metrics"), Path("plots"), folder
    )
    log.info("open %s", folder / "report.html")


if __name__ == "__main__":
    run_stage(main)
