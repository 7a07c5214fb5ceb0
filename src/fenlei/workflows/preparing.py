"""From a user's files to one cleaned and split table."""

import hashlib
import logging
from pathlib import Path

import pandas as pd

from fenlei.config.params import Split
from fenlei.config.settings import Clean
from fenlei.corpus.fetch import fetch
from fenlei.corpus.reading.labelled import LabelledFile, read_labelled
from fenlei.corpus.reading.sheet import Source
from fenlei.corpus.sources import HIT_STOP_WORDS
from fenlei.corpus.split import part_sizes, split_table
from fenlei.corpus.table import count_labels, is_labelled
from fenlei.errors import FenleiError
from fenlei.text.clean_table import drop_unusable
from fenlei.text.cleaner import Cleaner
from fenlei.text.lexicon import Lexicon
from fenlei.workflows.inspecting import describe_columns

log = logging.getLogger(__name__)

_REASONS = {
    "empty": "with no text",
    "only_digits_or_symbols": "of only digits or symbols",
    "twin_in_test": "that test has too",
    "twin_in_dev": "that dev has too",
}


def make_cleaner(settings: Clean) -> Cleaner:
    dictionary, stop_words = (
        Path(name) if name else None for name in (settings.user_dictionary, settings.stop_words)
    )
    if settings.stop_words == "hit":
        stop_words = fetch(HIT_STOP_WORDS)
    return Cleaner(settings, Lexicon.from_files(dictionary, stop_words, settings))


def with_parts(file: LabelledFile, dev: Source | None, test: Source | None) -> pd.DataFrame:
    """The main file's table, with those of the files that are given as dev or test."""
    tables = [file.table]
    for part, source in (("dev", dev), ("test", test)):
        if source is None:
            continue
        own = read_labelled(source, file.reading, file.found_reading().lasting(), file.label_counts)
        log.info("%s: %s", part, describe_columns(own.sheet, own.roles))
        sessions = own.table["session"]
        sessions = sessions.where(sessions == "", f"{part}-" + sessions)
        tables.append(own.table.assign(id=f"{part}-" + own.table["id"], session=sessions, split=part))
    return pd.concat(tables, ignore_index=True)


def clean_and_split(table: pd.DataFrame, cleaner: Cleaner, split: Split, source: str) -> pd.DataFrame:
    cleaned = drop_unusable(table, cleaner)
    _require_classes(cleaned.table, source)
    try:
        divided = split_table(cleaned.table, split)
    except FenleiError as error:
        raise FenleiError(f"{source}: {error}. Add rows, or give --dev and --test") from None
    dropped = cleaned.counts()["dropped"] | divided.counts()["dropped"]
    if reasons := [f"{dropped[key]:,} {words}" for key, words in _REASONS.items() if dropped.get(key)]:
        log.info("rows left out: %s", ", ".join(reasons))
    log.info(", ".join(f"{part} {rows:,}" for part, rows in part_sizes(divided.table).items()))
    return divided.table


def fingerprint(table: pd.DataFrame) -> str:
    """Tells whether another file has the same texts."""
    return hashlib.sha256("\0".join(table["text"]).encode()).hexdigest()[:16]


def _require_classes(table: pd.DataFrame, source: str) -> None:
    counts = count_labels(table)
    if not is_labelled(table).any():
        raise FenleiError(
            f"{source}: no labelled row has a text with letters in it. Check the column, with --text"
        )
    if len(counts) < 2:
        raise FenleiError(
            f"{source}: a classifier needs two labels or more, and the only one is {list(counts)}"
        )
    if max(counts.values()) == 1:
        raise FenleiError(
            f"{source}: no label has more than one example, so there are too few rows to learn from. "
            "Add rows, or check the column, with --labels"
        )
