"""One run of an experiment: train, save, and score dev and test with the saved classifier."""

import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd

from fenlei.classifier.attention import attention_maps
from fenlei.classifier.classifier import Classifier
from fenlei.classifier.fitting import fit, run_key
from fenlei.classifier.held_out import Rewrite, rewritten, score_held_out
from fenlei.classifier.storage import load_classifier, save_classifier
from fenlei.config.reading import Reading
from fenlei.config.settings import Settings
from fenlei.corpus.table import is_labelled, take
from fenlei.evaluation.scores import RunScores
from fenlei.models.registry import find_model
from fenlei.text.lexicon import Lexicon
from fenlei.training.loop import Trained

_ATTENTION_MAPS = 3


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
    classifier, trained = fit(rewritten(table, clean_further), model, settings, lexicon, seed, checkpoint)
    save_classifier(replace(classifier, reading=reading or Reading()), folder)
    # Loaded back, so that the scores are those of what a user gets.
    scores = _score_run(load_classifier(folder, settings.device), trained, table, clean_further)
    shutil.rmtree(checkpoint, ignore_errors=True)
    return scores


def _score_run(
    classifier: Classifier, trained: Trained, table: pd.DataFrame, clean_further: Rewrite | None = None
) -> RunScores:
    held_out = take(table, table["split"] != "train")
    tested = take(held_out, is_labelled(held_out) & (held_out["split"] == "test"))
    shown = rewritten(tested.drop_duplicates("labels").head(_ATTENTION_MAPS), clean_further)
    return replace(
        score_held_out(classifier, held_out, clean_further),
        history=trained.history,
        hardware=trained.hardware,
        training_seconds=round(trained.seconds, 1),
        settings=find_model(classifier.model).own_settings(classifier.settings),
        chosen=trained.chosen,
        attention=attention_maps(classifier, shown),
    )
