"""From a trained classifier to a small student that has learned its scores."""

import logging
import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import pandas as pd

from fenlei.classifier.classifier import Classifier
from fenlei.classifier.held_out import score_held_out
from fenlei.classifier.storage import save_classifier
from fenlei.config.params import Overrides, Split, merge, validate
from fenlei.config.reading import Reading
from fenlei.config.sections import Embedded
from fenlei.corpus.reading.labelled import LabelledFile, read_labelled
from fenlei.corpus.reading.sheet import Source
from fenlei.corpus.split import part_sizes, twin_groups
from fenlei.corpus.table import count_labels, is_labelled, take, unit_numbers
from fenlei.deploy.destination import check_destination
from fenlei.deploy.lessons import unlabelled_rows, varied_copies
from fenlei.deploy.teacher import Teacher, token_vectors
from fenlei.errors import FenleiError
from fenlei.models.registry import find_model
from fenlei.workflows.defaults import suited_settings
from fenlei.workflows.evaluating import with_speakers
from fenlei.workflows.inputs import open_inputs, open_model
from fenlei.workflows.inspecting import describe
from fenlei.workflows.options import Job, nested
from fenlei.workflows.preparing import clean_and_split, fingerprint, with_parts
from fenlei.workflows.record import held_out_fingerprint, make_record
from fenlei.workflows.workbench import fit_or_resume, workbench

log = logging.getLogger(__name__)

_COMMON: dict[str, Any] = {"typo_rate": 0.1, "typo_share": 0.25}
# A teacher's scores hold a student back from overfitting, so it needs less dropout than it would alone.
_CHARACTERS = _COMMON | {"unit": "character", "batch_size": 128, "dropout": 0.2, "token_dropout": 0.05}
_STUDENTS: dict[str, dict[str, Any]] = {
    "textcnn": _CHARACTERS | {"filters": 256, "filter_widths": [1, 2, 3], "learning_rate": 3e-3},
    "textrnn": _CHARACTERS,
    "hman": _COMMON | {"word_encoder": None},
    "hcnngru": _COMMON,
    "bert": _COMMON,
}
_BERT_STUDENT = {"layers": 2, "frozen_layers": 0}
_ENOUGH_ROWS, _MOST_COPIES = 45_000, 20
_TIMED_ROWS = 256


def distill(
    model: Classifier | str | Path,
    file: Source,
    out: str | Path,
    *,
    more: Sequence[Source] | Source = (),
    student: str | None = None,
    copies: int | None = None,
    dev: Source | None = None,
    test: Source | None = None,
    epochs: int | None = None,
    settings: Mapping[str, Any] | None = None,
    **reading: Any,
) -> Classifier:
    """Train a student of `model` on the labelled file that it learned from, and save it in the folder `out`.

    `more` has files of unlabelled text. `copies` is how many varied copies of each training text are added.
    """
    out, chosen = Path(out), nested(settings or {})
    if "clean" in chosen:
        raise FenleiError("a student cleans texts as its teacher does, so clean cannot be set")
    if copies is not None and copies < 0:
        raise FenleiError(f"copies must be 0 or more, not {copies}")
    check_destination(model, out, "student")
    teacher = open_model(model, validate(Job, chosen).device)
    name = student or ("hcnngru" if teacher.featurizer.reads_context else "textcnn")
    chosen = merge(_student_settings(name, teacher, epochs), chosen)
    job = validate(Job, chosen)

    read = read_labelled(file, validate(Reading, reading), teacher.reading, teacher.label_counts)
    log.info("%s", describe(read, None))
    read = replace(read, table=with_speakers(read.table, read, teacher))
    table = clean_and_split(with_parts(read, dev, test), teacher.cleaner, job.split, read.sheet.grid.source)
    train, held_out = take(table, table["split"] == "train"), take(table, table["split"] != "train")
    _check_labels(teacher, train, read.sheet.grid.source)
    same_test = _has_teachers_test(teacher, read, table, job.split)
    sources = [more] if isinstance(more, Source) else more
    unlabelled = _unlabelled(teacher, read, sources, table)
    if copies is None:
        copies = min(max(math.ceil((_ENOUGH_ROWS - len(unlabelled)) / len(train)) - 1, 1), _MOST_COPIES)
    varied = _apart_from(held_out, varied_copies(train, copies, Random(job.seeds[0])))
    counts = [int(is_labelled(each).sum()) for each in (train, unlabelled, varied)]
    log.info("to learn from: %d labelled texts, %d unlabelled, and %d varied copies", *counts)

    with workbench(out) as bench:
        asked = Teacher(teacher, take(table, table["split"] == "dev"), bench / "teacher")
        lessons = asked.teach(train, pd.concat([unlabelled, varied], ignore_index=True)).assign(split="train")
        job = validate(Job, suited_settings(lessons, [name], chosen))
        own = find_model(name).own(job)
        by_character = isinstance(own, Embedded) and not find_model(name).reads_words(job)
        vectors = token_vectors(teacher, own.embedding_size) if by_character else {}  # type: ignore[attr-defined]
        whole = pd.concat([lessons, held_out], ignore_index=True)
        learned = fit_or_resume(whole, name, job, teacher.cleaner.lexicon, bench, vectors)
        true_counts = count_labels(train)
        learned = replace(
            learned, label_counts={label: true_counts.get(label, 0) for label in learned.labels}
        )
        both = {name: learned, f"teacher ({teacher.name})": teacher}
        record = _record_of_both(both, table, read, job.split) | {
            "texts_a_second": {key: _rate(each, table) for key, each in both.items()},
            "teacher": {"model": teacher.name, "same_test": same_test},
        }
        classifier = replace(learned, reading=read.found_reading().lasting(), record=record)
        save_classifier(classifier, out)
    return classifier


def _record_of_both(
    both: dict[str, Classifier], table: pd.DataFrame, read: LabelledFile, split: Split
) -> dict[str, Any]:
    """A teacher takes minutes to score, so its own record serves where that is of the same rows."""
    (name, student), (title, teacher) = both.items()
    held_out, known = take(table, table["split"] != "train"), teacher.record
    scores = {name: score_held_out(student, held_out)}
    if known.get("held_out_fingerprint") != held_out_fingerprint(table) or "export" in known:
        return make_record(scores | {title: score_held_out(teacher, held_out)}, name, table, read, split)
    recorded = {key: {title: known[key][teacher.name]} for key in ("dev_micro_f1", "test")}
    return merge(make_record(scores, name, table, read, split), recorded)


def _student_settings(name: str, teacher: Classifier, epochs: int | None) -> Overrides:
    if name not in _STUDENTS:
        raise FenleiError(f"there is no student {name!r}: choose from {', '.join(_STUDENTS)}")
    settings = {
        "clean": teacher.settings.clean.model_dump(),
        "split": teacher.record.get("split", {}),
        name: _STUDENTS[name] | ({} if epochs is None else {"epochs": epochs}),
    }
    if name == "bert":
        settings["encoder"] = {"name": teacher.settings.encoder.name, **_BERT_STUDENT}
    return settings


def _check_labels(teacher: Classifier, train: pd.DataFrame, source: str) -> None:
    if unknown := [label for label in count_labels(train) if label not in teacher.label_counts]:
        raise FenleiError(f"{source} has labels that the teacher never saw: {', '.join(unknown[:5])}")
    if not teacher.rule.multi_label and (train["labels"].dropna().map(len) != 1).any():
        raise FenleiError(f"the teacher gives a text one label, and rows of {source} have none or several")


def _has_teachers_test(teacher: Classifier, read: LabelledFile, table: pd.DataFrame, split: Split) -> bool:
    """Whether the teacher cannot have learned from the test rows. A file's own test part is trusted."""
    record = teacher.record
    if record.get("fingerprint") != fingerprint(read.table):
        return bool((read.table["split"] == "test").any())
    if (record["rows"], record.get("split")) != (part_sizes(table), split.model_dump()):
        raise FenleiError(
            "the teacher had other dev and test rows, so its scores would be too high. "
            "Give --dev, --test and any split settings as they were given to `fenlei train`"
        )
    return True


def _unlabelled(
    teacher: Classifier, read: LabelledFile, sources: Sequence[Source], known: pd.DataFrame
) -> pd.DataFrame:
    """The labelled file's own rows without a label, and the other files'."""
    own = take(read.table, ~is_labelled(read.table) & (read.table["session"] == ""))
    tables = [own.assign(labels=pd.Series([()] * len(own), dtype=object))]
    for number, source in enumerate(sources):
        inputs = open_inputs(source, teacher, Reading())
        tables.append(unlabelled_rows(chain.from_iterable(inputs.portions), teacher, f"more {number}"))
        if not (count := int(is_labelled(tables[-1]).sum())):
            raise FenleiError(f"{inputs.source} has no texts")
        log.info("%d texts to score, and %d turns of context", count, len(tables[-1]) - count)
    table = pd.concat([each for each in tables if len(each)] or [own], ignore_index=True)
    table["text"] = teacher.cleaner.clean_all(table["text"].tolist())
    new = _apart_from(known, take(table, (table["text"] != "") | (table["session"] != "")))
    if len(new) < len(table):
        log.info("%d unlabelled rows are left out as empty or as repeats", len(table) - len(new))
    return new


def _apart_from(known: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Each text or dialogue once, and none that is known. So nothing held out is learned from."""
    both = pd.concat([known, table], ignore_index=True)
    groups, units = twin_groups(both), unit_numbers(both)
    first_units = units[np.unique(groups, return_index=True)[1]]
    return take(table, (units == first_units[groups])[len(known) :])


def _rate(classifier: Classifier, table: pd.DataFrame) -> float:
    tested = take(table, table["split"] == "test")
    timed = take(tested, unit_numbers(tested) < _TIMED_ROWS)
    started = time.perf_counter()
    return round(len(classifier.classify_table(timed)) / (time.perf_counter() - started), 1)
