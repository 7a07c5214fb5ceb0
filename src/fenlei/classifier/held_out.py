"""A classifier's scores on rows that it did not learn from."""

from collections.abc import Callable
from random import Random

import pandas as pd

from fenlei.classifier.classifier import Classifier
from fenlei.corpus.table import is_labelled, take
from fenlei.evaluation.scores import RunScores
from fenlei.text.encoding import DERIVED_COLUMNS
from fenlei.text.typos import mistype

# Part of the definition of typo_f1, and so not a parameter.
SCORED_TYPO_RATE = 0.15

Rewrite = Callable[[str], str]


def score_held_out(
    classifier: Classifier, table: pd.DataFrame, clean_further: Rewrite | None = None
) -> RunScores:
    """Scores for the labelled rows of a cleaned table, as they are and with typos."""
    # Typos come first, so that they are the same for every run.
    plain, mistyped = (rewritten(each, clean_further) for each in (table, with_typos(table)))
    scores = take(plain, is_labelled(plain))[["id", "session", "split", "labels"]].assign(
        scores=list(classifier.score_cleaned(plain)), typo_scores=list(classifier.score_cleaned(mistyped))
    )
    return RunScores(classifier.label_counts, classifier.rule, [], "", 0.0, scores)


def with_typos(table: pd.DataFrame) -> pd.DataFrame:
    """The same typos for every model and seed, and wherever in a file a text stands."""
    return _with_texts(table, [mistype(text, SCORED_TYPO_RATE, Random(text)) for text in table["text"]])


def rewritten(table: pd.DataFrame, rewrite: Rewrite | None) -> pd.DataFrame:
    return _with_texts(table, [rewrite(text) for text in table["text"]]) if rewrite else table


def _with_texts(table: pd.DataFrame, texts: list[str]) -> pd.DataFrame:
    return table.drop(columns=DERIVED_COLUMNS, errors="ignore").assign(text=texts)
