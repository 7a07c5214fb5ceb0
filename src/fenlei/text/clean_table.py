"""Cleaning a whole corpus."""

from typing import Any

import pandas as pd

from fenlei.corpus.table import is_labelled
from fenlei.corpus.tally import Tally
from fenlei.text.cleaner import Cleaner
from fenlei.text.normalise import has_letters


def clean_table(table: pd.DataFrame, cleaner: Cleaner) -> Tally:
    """Clean `text`, add `words`, and drop what cannot be learned from."""
    tally = drop_unusable(table, cleaner)
    tally.table["words"] = cleaner.segment_all(tally.table["text"].tolist())
    return tally


def drop_unusable(table: pd.DataFrame, cleaner: Cleaner) -> Tally:
    """The same without `words`, which takes most of the time and only some models read."""
    tally = Tally(table.assign(text=cleaner.clean_all(table["text"].tolist())))

    def drop(reason: str, unwanted: Any) -> None:
        # A missing turn would change its dialogue, and a missing test row the published benchmark.
        tally.drop(reason, unwanted & (tally.table["session"] == "") & (tally.table["split"] != "test"))

    drop("unlabelled", ~is_labelled(tally.table))
    drop("empty", tally.table["text"] == "")
    if cleaner.settings.drop_letterless:
        drop("only_digits_or_symbols", ~tally.table["text"].map(has_letters).astype(bool))
    return tally
