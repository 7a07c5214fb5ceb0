"""The raw scores, as evaluate and report read them."""

from fenlei.config.layout import scores_folder
from fenlei.config.params import Params
from fenlei.errors import FenleiError
from fenlei.evaluation.scores import RunScores
from fenlei.evaluation.tables import Results


def listed_results(params: Params) -> Results:
    """Those that params.yaml lists, since data/scores may hold stale ones too."""
    if not params.listed_runs():
        raise FenleiError("params.yaml: runs and baselines list no corpus, so there is nothing to evaluate")
    return {
        run: [RunScores.load(scores_folder(run, seed)) for seed in params.seeds]
        for run in params.listed_runs()
    }
