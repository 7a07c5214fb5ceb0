"""One run of an experiment: train, save, and score dev and test with the saved classifier."""

from pathlib import Path
from random import Random

import pandas as pd

from fenlei.classifier.classifier import Classifier
from fenlei.classifier.fitting import fit, run_key
from fenlei.classifier.storage import load_classifier, save_classifier
from fenlei.config.settings import Settings
from fenlei.corpus.table import is_labelled, take
from fenlei.evaluation.scores import RunScores
from fenlei.text.encoding import DERIVED_COLUMNS
from fenlei.text.lexicon import Lexicon
from fenlei.text.typos import mistype

# Part of the definition of typo_f1, and so not a parameter.
SCORED_TYPO_RATE = 0.15


def train_and_score(
    table: pd.DataFrame,
    model: str,
    settings: Settings,
    lexicon: Lexicon,
    seed: int,
    folder: Path,
    resume_folder: Path,
) -> RunScores:
    checkpoint = resume_folder / f"{model}-{run_key(table, model, settings, lexicon, seed)}.pt"
    classifier, trained = fit(table, model, settings, lexicon, seed, checkpoint)
    save_classifier(classifier, folder)
    # Loaded back, so that the scores are those of what a user gets.
    classifier = load_classifier(folder, settings.device)
    scored = [_score_part(classifier, take(table, table["split"] == part)) for part in ("dev", "test")]
    checkpoint.unlink(missing_ok=True)
    return RunScores(
        classifier.label_counts,
        classifier.rule,
        trained.history,
        trained.hardware,
        trained.seconds,
        pd.concat(scored, ignore_index=True),
    )


def with_typos(table: pd.DataFrame) -> pd.DataFrame:
    """The same typos for every model and seed: each row's follow from its id."""
    texts = [
        mistype(text, SCORED_TYPO_RATE, Random(row))
        for row, text in zip(table["id"], table["text"], strict=True)
    ]
    return table.drop(columns=DERIVED_COLUMNS, errors="ignore").assign(text=texts)


def _score_part(classifier: Classifier, part: pd.DataFrame) -> pd.DataFrame:
    return take(part, is_labelled(part))[["id", "session", "split", "labels"]].assign(
        scores=list(classifier.score_cleaned(part)),
        typo_scores=list(classifier.score_cleaned(with_typos(part))),
    )
