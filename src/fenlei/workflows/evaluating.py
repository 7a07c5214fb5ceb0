"""A classifier's scores on a user's labelled file."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fenlei.classifier.classifier import Classifier
from fenlei.classifier.held_out import score_held_out
from fenlei.classifier.predictions import confidences
from fenlei.config.params import validate
from fenlei.config.reading import Reading
from fenlei.corpus.reading.labelled import LabelledFile, read_labelled
from fenlei.corpus.reading.sheet import Source
from fenlei.corpus.table import PARTS, is_labelled, take
from fenlei.errors import FenleiError
from fenlei.evaluation.metrics import HEADLINE, Outcome
from fenlei.evaluation.tables import DECIMALS, rounded
from fenlei.workflows.inputs import check_speakers, open_model
from fenlei.workflows.inspecting import describe_columns
from fenlei.workflows.outputs import PREDICTED, check_output, writing_sheet
from fenlei.workflows.preparing import fingerprint

log = logging.getLogger(__name__)

_MIN_CONFIDENCES = (0.0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
_MISTAKE_COLUMNS = [PREDICTED, "sureness_of_mistake"]


def evaluate(
    model: Classifier | str | Path,
    file: Source,
    *,
    part: str | None = None,
    min_confidence: float | None = None,
    mistakes: str | Path | None = None,
    device: str = "auto",
    **reading: Any,
) -> dict[str, Any]:
    """Score a classifier on a labelled file. Of a file with a split column, `part` is test unless told.

    `mistakes` names a spreadsheet for the rows whose labels the model disputes, surest first.
    """
    if mistakes:
        check_output(Path(mistakes), file, _MISTAKE_COLUMNS[-1:])
    classifier = open_model(model, device)
    usual = classifier.reading.model_copy(
        update={"unlabelled": "skip" if classifier.rule.at_least_one else "none"}
    )
    read = read_labelled(file, validate(Reading, reading), usual, classifier.label_counts)
    log.info("%s", describe_columns(read.sheet, read.roles))
    table = with_speakers(_rows_of_part(read, part), read, classifier)
    if classifier.record.get("fingerprint") == fingerprint(table):
        log.warning("the model was trained on this file, so these scores flatter it")

    cleaned = classifier.cleaned(table.assign(split="test"))
    outcome, labelled = Outcome(score_held_out(classifier, cleaned), "test"), is_labelled(table)
    per_label = label_scores(outcome)
    unseen = {
        label: row["support"] for label, row in per_label.items() if label not in classifier.label_counts
    }
    if unseen:
        log.warning(
            "the model never saw %d of these labels, whose %d examples count as misses: %s",
            len(unseen),
            sum(unseen.values()),
            ", ".join(list(unseen)[:10]),
        )
    if mistakes:
        _write_mistakes(outcome, read, Path(mistakes))
    levels = sorted({*_MIN_CONFIDENCES, min_confidence or 0.0})
    return {
        **{name: rounded(value) for name, value in outcome.metrics().items()},
        "loss": rounded(outcome.loss()),
        "rows": int(labelled.sum()),
        "unlabelled": int((~labelled & (table["session"] == "")).sum()),
        "cut": int(classifier.cut(cleaned.loc[labelled]).sum()),
        "unseen_labels": unseen,
        "automation": [_automation(outcome, level) for level in levels],
        "per_label": per_label,
    }


def headline(outcome: Outcome) -> dict[str, float | None]:
    metrics = outcome.metrics()
    return {name: rounded(metrics[name]) for name in HEADLINE}


def label_scores(outcome: Outcome) -> dict[str, dict[str, Any]]:
    return outcome.per_label().round(DECIMALS).set_index("label").to_dict("index")  # type: ignore[return-value]


def _rows_of_part(file: LabelledFile, part: str | None) -> pd.DataFrame:
    table, source = file.table, file.sheet.grid.source
    if part not in (None, "all", *PARTS):
        raise FenleiError(f"there is no part {part!r}: choose from {', '.join(PARTS)}, all")
    part = part or ("test" if (table["split"] == "test").any() else "all")
    if part == "all":
        return table
    rows = take(table, table["split"] == part)
    if not is_labelled(rows).any():
        raise FenleiError(f"{source} has no labelled rows whose split is {part}")
    log.info("scoring the rows whose split is %s. --part chooses others", part)
    return rows


def with_speakers(table: pd.DataFrame, file: LabelledFile, classifier: Classifier) -> pd.DataFrame:
    speakers = classifier.speakers
    if file.roles.speaker:
        check_speakers(table["speaker"], classifier, file.sheet.grid.source)
    elif speakers:
        return table.assign(speaker=np.where(is_labelled(table), speakers[0], speakers[:2][-1]))
    return table


def _automation(outcome: Outcome, level: float) -> dict[str, float | None]:
    """What is left to the model if rows below this confidence go to a person."""
    scores = outcome.run.matrix(outcome.part)
    automatic = (
        confidences(scores, outcome.given[:, : scores.shape[1]], outcome.run.rule.multi_label) >= level
    )
    truth, given = outcome.truth[automatic], outcome.given[automatic]
    return {
        "min_confidence": level,
        "automatic": rounded(automatic.mean()),
        "precision": rounded((truth & given).sum() / given.sum()) if given.any() else None,
        "accuracy": rounded((truth == given).all(axis=1).mean()) if automatic.any() else None,
    }


def _write_mistakes(outcome: Outcome, file: LabelledFile, path: Path) -> None:
    mistakes, sheet = outcome.confident_mistakes(len(outcome.rows)), file.sheet
    numbers = set(map(int, mistakes["id"]))
    cells = {row.number: row.cells for row in sheet.rows() if row.number in numbers}
    with writing_sheet(path, [sheet.grid.unit, *sheet.names], _MISTAKE_COLUMNS) as write:
        for number, given, sureness in zip(
            map(int, mistakes["id"]), mistakes["given"], mistakes["sureness"], strict=True
        ):
            write([number, *cells[number], "|".join(given), round(float(sureness), DECIMALS)])
    log.info("%s lists the %d rows whose labels the model disputes, surest first", path, len(mistakes))
