"""What a command measured, as a saved classifier keeps it."""

from typing import Any

import pandas as pd

from fenlei.config.params import Split
from fenlei.corpus.reading.labelled import LabelledFile
from fenlei.corpus.split import part_sizes
from fenlei.evaluation.metrics import Outcome
from fenlei.evaluation.scores import RunScores
from fenlei.workflows.evaluating import headline, label_scores
from fenlei.workflows.inspecting import task_of
from fenlei.workflows.preparing import fingerprint


def make_record(
    scores: dict[str, RunScores],
    kept: str,
    table: pd.DataFrame,
    read: LabelledFile,
    split: Split,
    task: str | None = None,
) -> dict[str, Any]:
    """It measures on test, so call it only when nothing is left to choose."""
    on_test = {name: Outcome(each, "test") for name, each in scores.items()}
    return {
        "task": task_of(read, task),
        "rows": part_sizes(table),
        "dev_micro_f1": {name: headline(Outcome(each, "dev"))["micro_f1"] for name, each in scores.items()},
        "test": {name: headline(outcome) for name, outcome in on_test.items()},
        "per_label": label_scores(on_test[kept]),
        "fingerprint": fingerprint(read.table),
        "held_out_fingerprint": held_out_fingerprint(table),
        "split": split.model_dump(),
    }


def held_out_fingerprint(table: pd.DataFrame) -> str:
    """Tells whether a record's scores are for this table's dev and test."""
    rows = table.loc[table["split"] != "train", ["split", "session", "speaker", "text", "labels"]]
    return fingerprint(pd.DataFrame({"text": list(map(repr, rows.itertuples(index=False)))}))
