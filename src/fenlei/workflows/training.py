"""From a user's file to a saved classifier."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from fenlei.classifier.blending import blended
from fenlei.classifier.classifier import Classifier
from fenlei.classifier.folder import check_replaceable
from fenlei.classifier.held_out import score_held_out
from fenlei.classifier.storage import save_classifier
from fenlei.classifier.workers import joining_launcher
from fenlei.config.params import BLENDED_WITH, merge, validate
from fenlei.config.reading import Reading
from fenlei.config.sections import Training
from fenlei.corpus.reading.labelled import read_labelled
from fenlei.corpus.reading.sheet import Source
from fenlei.corpus.table import take
from fenlei.models.registry import find_model
from fenlei.training.devices import choose_device
from fenlei.workflows.defaults import MAIN_MODELS, suited_settings
from fenlei.workflows.inspecting import describe, task_of
from fenlei.workflows.options import Job, nested
from fenlei.workflows.preparing import clean_and_split, make_cleaner, with_parts
from fenlei.workflows.record import make_record
from fenlei.workflows.workbench import fit_or_resume, workbench

log = logging.getLogger(__name__)


@joining_launcher()
def train(
    file: Source,
    out: str | Path,
    *,
    model: str = "auto",
    dev: Source | None = None,
    test: Source | None = None,
    epochs: int | None = None,
    task: str | None = None,
    settings: Mapping[str, Any] | None = None,
    **reading: Any,
) -> Classifier:
    """Train on a file or a DataFrame, and save the classifier in the folder `out`.

    `auto` trains the task's model and the svm, and blends them where that pays on dev. `settings` overrides
    parameters, as in {"encoder.layers": 6}. The result's `record` has the scores.
    """
    out, chosen = Path(out), nested(settings or {})
    job = validate(Job, chosen)
    if model != "auto":
        find_model(model)
    choose_device(job.device)
    check_replaceable(out)

    read = read_labelled(file, validate(Reading, reading))
    log.info("%s", describe(read, task))
    first = MAIN_MODELS[task_of(read, task)] if model == "auto" else model
    names = list(dict.fromkeys([first, BLENDED_WITH]))
    if epochs is not None and isinstance(find_model(first).own(job), Training):
        chosen = merge(chosen, {find_model(first).section: {"epochs": epochs}})
    cleaner = make_cleaner(job.clean)
    table = clean_and_split(with_parts(read, dev, test), cleaner, job.split, read.sheet.grid.source)
    job = validate(Job, suited_settings(take(table, table["split"] == "train"), names, chosen))
    if any(find_model(name).reads_words(job) for name in names):
        table["words"] = cleaner.segment_all(table["text"].tolist())

    with workbench(out) as bench:
        trained = {name: fit_or_resume(table, name, job, cleaner.lexicon, bench) for name in names}
        held_out, kept = take(table, table["split"] != "train"), trained[first]
        scores = {name: score_held_out(each, held_out) for name, each in trained.items()}
        if model == "auto":
            kept, scored = blended(kept, trained[BLENDED_WITH], (scores[first], scores[BLENDED_WITH]))
            scores = {kept.name: scored} | scores
        record = make_record(scores, kept.name, table, read, job.split, task)
        classifier = replace(kept, reading=read.found_reading().lasting(), record=record)
        save_classifier(classifier, out)
    return classifier
