"""Turn the raw scores of the runs that params.yaml lists into tables and plots."""

from pathlib import Path

from common import run_stage
from results import listed_results

from fenlei.config.params import Params
from fenlei.evaluation import tables
from fenlei.evaluation.details import details_table
from fenlei.evaluation.plots import write_plots
from fenlei.files import write_json


def main(params: Params) -> None:
    results = listed_results(params)
    write_json(Path("metrics/summary.json"), tables.summary_table(results))
    write_json(Path("metrics/ablation.json"), tables.ablation_table(results))
    write_json(Path("metrics/dev.json"), tables.dev_table(results))
    write_json(Path("metrics/per_label.json"), tables.per_label_scores(results))
    write_json(Path("metrics/details.json"), details_table(results, params.statistics))
    write_plots(results, Path("plots"))


if __name__ == "__main__":
    run_stage(main)
