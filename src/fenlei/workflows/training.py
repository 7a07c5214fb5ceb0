"""From a user's file to a saved classifier."""

import logging
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout

from fenlei.classifier.classifier import Classifier
from fenlei.classifier.fitting import fit, run_key
from fenlei.classifier.folder import beside, check_replaceable
from fenlei.classifier.runs import score_held_out
from fenlei.classifier.storage import load_classifier, save_classifier
from fenlei.classifier.workers import joining_launcher
from fenlei.config.params import merge, validate
from fenlei.config.reading import Reading
from fenlei.config.sections import Training
from fenlei.corpus.reading.labelled import read_labelled
from fenlei.corpus.reading.sheet import Source
from fenlei.corpus.split import part_sizes
from fenlei.corpus.table import label_matrix, take
from fenlei.errors import FenleiError
from fenlei.evaluation.decisions import log_loss, micro_f1
from fenlei.evaluation.metrics import Outcome
from fenlei.evaluation.tables import rounded
from fenlei.models.registry import find_model
from fenlei.text.lexicon import Lexicon
from fenlei.training.devices import choose_device
from fenlei.training.progress import in_words
from fenlei.workflows.defaults import MAIN_MODELS, suited_settings
from fenlei.workflows.evaluating import headline, label_scores
from fenlei.workflows.inspecting import describe, task_of
from fenlei.workflows.options import Job, nested
from fenlei.workflows.preparing import clean_and_split, fingerprint, make_cleaner, with_parts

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

    `auto` trains the task's model and the svm, and keeps the better on dev. `settings` overrides parameters,
    as in {"encoder.layers": 6}. The result's `record` has the scores.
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
    names = list(dict.fromkeys([first, "svm"]))
    if epochs is not None and isinstance(find_model(first).own(job), Training):
        chosen = merge(chosen, {find_model(first).section: {"epochs": epochs}})
    cleaner = make_cleaner(job.clean)
    given = {part: source for part, source in (("dev", dev), ("test", test)) if source is not None}
    table = clean_and_split(with_parts(read, given), cleaner, job.split, read.sheet.grid.source)
    job = validate(Job, suited_settings(take(table, table["split"] == "train"), names, chosen))
    if any(find_model(name).reads_words(job) for name in names):
        table["words"] = cleaner.segment_all(table["text"].tolist())

    with _workbench(out) as bench:
        trained = {name: _fit_or_resume(table, name, job, cleaner.lexicon, bench) for name in names}
        on_dev = {name: _merit_on_dev(each, table) for name, each in trained.items()}
        kept = max(on_dev, key=on_dev.__getitem__) if model == "auto" else model
        # Only now, when nothing is left to choose.
        tested = take(table, table["split"] == "test")
        on_test = {name: Outcome(score_held_out(each, tested), "test") for name, each in trained.items()}
        record = {
            "task": task_of(read, task),
            "rows": part_sizes(table),
            "dev_micro_f1": {name: rounded(f1) for name, (f1, _) in on_dev.items()},
            "test": {name: headline(outcome) for name, outcome in on_test.items()},
            "per_label": label_scores(on_test[kept]),
            "fingerprint": fingerprint(read.table),
        }
        classifier = replace(trained[kept], reading=read.found_reading().lasting(), record=record)
        save_classifier(classifier, out)
    return classifier


def _merit_on_dev(classifier: Classifier, table: pd.DataFrame) -> tuple[float, float]:
    """Micro F1, and among equals the lower loss."""
    dev = take(table, table["split"] == "dev")
    truth = label_matrix(dev["labels"].dropna(), classifier.labels).astype(bool).toarray()
    scores, rule = classifier.score_cleaned(dev), classifier.rule
    return micro_f1(truth, rule.decide(scores)), -log_loss(truth, scores, rule.multi_label)


@contextmanager
def _workbench(out: Path) -> Iterator[Path]:
    """A folder for what a killed run resumes from. It goes once the model is saved."""
    bench = beside(out, "resume")
    bench.mkdir(parents=True, exist_ok=True)
    lock = FileLock(bench / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise FenleiError(
            f"another run is training into {out}. Wait for it, or choose another --out"
        ) from None
    finished = False
    try:
        yield bench
        finished = True
    finally:
        lock.release()
        if finished or not any(path.is_file() for path in bench.glob("*/**/*")):
            shutil.rmtree(bench, ignore_errors=True)


def _fit_or_resume(table: pd.DataFrame, name: str, job: Job, lexicon: Lexicon, bench: Path) -> Classifier:
    folder = bench / f"{name}-{run_key(table, name, job, lexicon, job.seeds[0])}"
    if (folder / "classifier").exists():
        log.info("resuming: %s is already trained", name)
        return load_classifier(folder / "classifier", job.device)
    classifier, _ = fit(table, name, job, lexicon, job.seeds[0], folder, partial(_announce, name, job))
    save_classifier(classifier, folder / "classifier")
    for checkpoint in folder.glob("*.pt"):
        checkpoint.unlink()
    return classifier


def _announce(name: str, job: Job, seconds: float) -> None:
    log.info("expected time for %s: about %s, or less if it stops early", name, in_words(seconds))
    if choose_device(job.device).type != "cpu":
        return
    model = find_model(name)
    own, ways = model.own(job), ["--model svm"]
    if isinstance(own, Training) and own.epochs > 1:
        ways.insert(0, f"--epochs {own.epochs // 2}")
    if "encoder" in model.sections and job.encoder.layers > 1:
        ways.insert(0, f"--set encoder.layers={job.encoder.layers // 2}")
    log.info("on this CPU, to halve that or better: %s", ", or ".join(ways))
