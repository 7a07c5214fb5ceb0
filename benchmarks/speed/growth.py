"""Every stage's time and memory, with ten times the rows and with fifty times the labels."""

from functools import partial

from harness import Figures, compare
from material import titles_file
from stage_times import DATA_STAGES, run_stages

_SIZES = [(50_000, 20), (500_000, 20), (50_000, 1000)]
_STAGES = [
    *DATA_STAGES,
    "run_settings",
    "train titles/textcnn 0",
    "train titles/svm 0",
    "evaluate",
    "audit",
    "report",
]
# Small models, so that what grows with the data is not hidden by the arithmetic.
_PARAMS = {
    "device": "cpu",
    "baselines": ["titles/textcnn", "titles/svm"],
    "textcnn": {
        "epochs": 1,
        "batch_size": 256,
        "word2vec_epochs": 0,
        "unit": "character",
        "embedding_size": 16,
        "filters": 16,
    },
    "svm": {"cost": [0.3], "longest_ngram": 1},
}


def stages(rows: int, labels: int) -> Figures:
    return run_stages(titles_file(rows, labels), _STAGES, **_PARAMS)


if __name__ == "__main__":
    compare(
        "growth",
        {f"{rows:,} rows, {labels:,} labels": partial(stages, rows, labels) for rows, labels in _SIZES},
        repeats=1,
        prepare=lambda: [titles_file(*size) for size in _SIZES],
    )
