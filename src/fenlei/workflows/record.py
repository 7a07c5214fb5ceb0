"""What a command measured, as a saved classifier keeps it."""

from typing import Any

import pandas as pd

from fenlei.classifier.classifier import Classifier
from fenlei.classifier.held_out import score_held_out
from fenlei.config.params import Split
from fenlei.corpus.reading.labelled import LabelledFile
from fenlei.corpus.split import part_sizes
from fenlei.corpus.table import label_matrix, take
from fenlei.evaluation.decisions import log_loss, micro_f1
from fenlei.evaluation.metrics import Outcome
from fenlei.evaluation.tables import rounded
from fenlei.workflows.evaluating import headline, label_scores
from fenlei.workflows.inspecting import task_of
from fenlei.workflows.preparing import fingerprint

Merit = tuple[float, float]


def merit_on_dev(classifier: Classifier, table: pd.DataFrame) -> Merit:
    """Micro F1, and among equals the lower loss."""
    dev = take(table, table["split"] == "dev")
    truth = label_matrix(dev["labels"].dropna(), classifier.labels).astype(bool).toarray()
    scores, rule = classifier.score_cleaned(dev), classifier.rule
    return micro_f1(truth, rule.decide(scores)), -log_loss(truth, scores, rule.multi_label)


def make_record(
    classifiers: dict[str, Classifier],
    on_dev: dict[str, Merit],
    kept: str,
    table: pd.DataFrame,
    read: LabelledFile,
    split: Split,
    task: str | None = None,
) -> dict[str, Any]:
    """It scores test, so call it only when nothing is left to choose."""
    tested = take(table, table["split"] == "test")
    on_test = {name: Outcome(score_held_out(each, tested), "test") for name, each in classifiers.items()}
    return {
        "task": task_of(read, task),
        "rows": part_sizes(table),
        "dev_micro_f1": {name: rounded(f1) for name, (f1, _) in on_dev.items()},
        "test": {name: headline(outcome) for name, outcome in on_test.items()},
        "per_label": label_scores(on_test[kept]),
        "fingerprint": fingerprint(read.table),
        "split": split.model_dump(),
    }
