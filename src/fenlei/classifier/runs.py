"""One run of an experiment: train, save, and score dev and test with the saved classifier."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from random import Random

import pandas as pd

from fenlei.classifier.attention import attention_maps
from fenlei.classifier.classifier import Classifier
from fenlei.classifier.fitting import fit, run_key
from fenlei.classifier.storage import load_classifier, save_classifier
from fenlei.config.reading import Reading
from fenlei.config.settings import Settings
from fenlei.corpus.table import is_labelled, take
from fenlei.evaluation.scores import RunScores
from fenlei.models.registry import find_model
from fenlei.text.encoding import DERIVED_COLUMNS
from fenlei.text.lexicon import Lexicon
from fenlei.text.typos import mistype
from fenlei.training.loop import Trained

# Part of the definition of typo_f1, and so not a parameter.
SCORED_TYPO_RATE = 0.15
_ATTENTION_MAPS = 3

Rewrite = Callable[[str], str]


def train_and_score(
    table: pd.DataFrame,
    model: str,
    settings: Settings,
    lexicon: Lexicon,
    seed: int,
    folder: Path,
    resume_folder: Path,
    clean_further: Rewrite | None = None,
    reading: Reading | None = None,
) -> RunScores:
    """`clean_further` is cleaning that this run does and the corpus has not had."""
    checkpoint = resume_folder / f"{model}-{run_key(table, model, settings, lexicon, seed)}"
    classifier, trained = fit(_rewritten(table, clean_further), model, settings, lexicon, seed, checkpoint)
    save_classifier(replace(classifier, reading=reading or Reading()), folder)
    # Loaded back, so that the scores are those of what a user gets.
    scores = _score_run(load_classifier(folder, settings.device), trained, table, clean_further)
    shutil.rmtree(checkpoint, ignore_errors=True)
    return scores


def score_held_out(
    classifier: Classifier, table: pd.DataFrame, clean_further: Rewrite | None = None
) -> RunScores:
    """Scores for the labelled rows of a cleaned table, as they are and with typos."""
    # Typos come first, so that they are the same for every run.
    plain, mistyped = (_rewritten(each, clean_further) for each in (table, with_typos(table)))
    scores = take(plain, is_labelled(plain))[["id", "session", "split", "labels"]].assign(
        scores=list(classifier.score_cleaned(plain)), typo_scores=list(classifier.score_cleaned(mistyped))
    )
    return RunScores(classifier.label_counts, classifier.rule, [], "", 0.0, scores)


def _score_run(
    classifier: Classifier, trained: Trained, table: pd.DataFrame, clean_further: Rewrite | None = None
) -> RunScores:
    held_out = take(table, table["split"] != "train")
    tested = take(held_out, is_labelled(held_out) & (held_out["split"] == "test"))
    shown = _rewritten(tested.drop_duplicates("labels").head(_ATTENTION_MAPS), clean_further)
    return replace(
        score_held_out(classifier, held_out, clean_further),
        history=trained.history,
        hardware=trained.hardware,
        training_seconds=round(trained.seconds, 1),
        settings=find_model(classifier.model).own_settings(classifier.settings),
        chosen=trained.chosen,
        attention=attention_maps(classifier, shown),
    )


def with_typos(table: pd.DataFrame) -> pd.DataFrame:
    """The same typos for every model and seed, and wherever in a file a text stands."""
    return _with_texts(table, [mistype(text, SCORED_TYPO_RATE, Random(text)) for text in table["text"]])


def _rewritten(table: pd.DataFrame, rewrite: Rewrite | None) -> pd.DataFrame:
    return _with_texts(table, [rewrite(text) for text in table["text"]]) if rewrite else table


def _with_texts(table: pd.DataFrame, texts: list[str]) -> pd.DataFrame:
    return table.drop(columns=DERIVED_COLUMNS, errors="ignore").assign(text=texts)
