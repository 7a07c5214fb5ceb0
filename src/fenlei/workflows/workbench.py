"""Training for a command, so that the same command resumes after a kill."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from fenlei.classifier.classifier import Classifier
from fenlei.classifier.fitting import Vectors, fit, run_key
from fenlei.classifier.folder import beside
from fenlei.classifier.storage import load_classifier, save_classifier
from fenlei.config.sections import Training
from fenlei.corpus.table import TAUGHT
from fenlei.errors import FenleiError
from fenlei.models.registry import find_model
from fenlei.text.lexicon import Lexicon
from fenlei.training.devices import choose_device
from fenlei.training.progress import in_words
from fenlei.workflows.options import Job

log = logging.getLogger(__name__)


@contextmanager
def workbench(out: Path) -> Iterator[Path]:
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


def fit_or_resume(
    table: pd.DataFrame, name: str, job: Job, lexicon: Lexicon, bench: Path, vectors: Vectors | None = None
) -> Classifier:
    folder = bench / f"{name}-{run_key(table, name, job, lexicon, job.seeds[0])}"
    if (folder / "classifier").exists():
        log.info("resuming: %s is already trained", name)
        return load_classifier(folder / "classifier", job.device)
    classifier, _ = fit(
        table,
        name,
        job,
        lexicon,
        job.seeds[0],
        folder,
        partial(_announce, name, job, TAUGHT in table),
        vectors,
    )
    save_classifier(classifier, folder / "classifier")
    for checkpoint in folder.glob("*.pt"):
        checkpoint.unlink()
    return classifier


def _announce(name: str, job: Job, taught: bool, seconds: float) -> None:
    log.info("expected time for %s: about %s, or less if it stops early", name, in_words(seconds))
    if choose_device(job.device).type != "cpu":
        return
    model = find_model(name)
    own, ways = model.own(job), [] if taught else ["--model svm"]
    if isinstance(own, Training) and own.epochs > 1:
        ways.insert(0, f"--epochs {own.epochs // 2}")
    if model.on_bert and job.encoder.layers > 1:
        ways.insert(0, f"--set encoder.layers={job.encoder.layers // 2}")
    if ways:
        log.info("on this CPU, to halve that or better: %s", ", or ".join(ways))
