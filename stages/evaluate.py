"""Turn the raw scores of the runs that params.yaml lists into tables and plots."""

from pathlib import Path

from common import run_stage, scores_folder

from fenlei.config.params import Params
from fenlei.errors import FenleiError
from fenlei.evaluation import tables
from fenlei.evaluation.plots import write_plots
from fenlei.evaluation.scores import RunScores
from fenlei.files import write_json


def main(params: Params) -> None:
    results = {
        run: [RunScores.load(scores_folder(run, seed)) for seed in params.seeds]
        for run in params.listed_runs()
    }
    if not results:
        raise FenleiError("params.yaml: runs lists no corpus, so there is nothing to evaluate")
    write_json(Path("metrics/summary.json"), tables.summary_table(results))
    write_json(Path("metrics/ablation.json"), tables.ablation_table(results))
    write_json(Path("metrics/dev.json"), tables.dev_table(results))
    write_json(Path("metrics/per_label.json"), tables.per_label_scores(results))
    write_plots(results, Path("plots"))


if __name__ == "__main__":
    run_stage(main)
