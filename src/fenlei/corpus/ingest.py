"""From a corpus's entry in params.yaml to its table of examples."""

import lzma
import tarfile
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pandas as pd

from fenlei.config.params import Corpus
from fenlei.config.reading import Reading
from fenlei.corpus.catalogue import CATALOGUE, PublicCorpus
from fenlei.corpus.fetch import fetch, own_file
from fenlei.corpus.reading.labelled import read_labelled
from fenlei.corpus.split import twin_groups
from fenlei.corpus.table import count_labels, is_labelled, make_table, unit_numbers
from fenlei.corpus.tally import Tally
from fenlei.errors import FenleiError

# The pinyin paper keeps titles with one to three labels.
_MOST_LABELS_A_ROW = 3
_DAMAGE = (ValueError, KeyError, EOFError, zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error)


def ingest(name: str, corpus: Corpus, data_folder: Path) -> Tally:
    if corpus.file:
        tally = _ingest_own(name, own_file(data_folder, corpus.file), corpus)
    elif name in CATALOGUE:
        tally = _ingest_public(CATALOGUE[name])
    else:
        raise FenleiError(
            f"corpora.{name} has no `file`, and is none of the public corpora: {', '.join(CATALOGUE)}"
        )
    if not is_labelled(tally.table).any():
        raise FenleiError(f"{corpus.file or name} has no labelled rows")
    if corpus.max_rows:
        tally.drop("over_max_rows", _beyond(tally.table, corpus.max_rows))
    return tally


def _ingest_own(name: str, path: Path, corpus: Corpus) -> Tally:
    try:
        return Tally(read_labelled(path, corpus).table)
    except FenleiError as error:
        if " --" not in str(error):
            raise
        keys = ", ".join(Reading.model_fields)
        raise FenleiError(
            f"{error}\nIn params.yaml such options are keys of corpora.{name}: {keys}"
        ) from None


def _ingest_public(corpus: PublicCorpus) -> Tally:
    paths = [fetch(file) for file in corpus.files]
    remedy = f"Delete {', '.join(map(str, paths))}, and get it again from {corpus.files[0].url}"
    try:
        tally = Tally(make_table(corpus.read(paths)))
    except _DAMAGE as error:
        raise FenleiError(f"the corpus is damaged ({error!r}). {remedy}") from None
    if corpus.rows and len(tally.table) not in corpus.rows:
        expected = f"{corpus.rows[0]:,}" + (f" to {corpus.rows[-1]:,}" if len(corpus.rows) > 1 else "")
        raise FenleiError(f"the corpus has {len(tally.table):,} rows, not {expected}. {remedy}")
    if corpus.distinct:
        compared = tally.table.assign(text=twin_groups(tally.table))
        tally.drop("duplicate", compared.duplicated(list(corpus.distinct)))
    if corpus.top_labels:
        common = set(list(count_labels(tally.table))[: corpus.top_labels])
        labels = tally.table["labels"].map(lambda names: tuple(name for name in names if name in common))
        tally.table["labels"] = labels
        tally.drop("outside_top_labels", ~labels.map(len).between(1, _MOST_LABELS_A_ROW))
    return tally


def _beyond(table: pd.DataFrame, max_rows: int) -> np.ndarray:
    """The rows left out of a random sample of whole units. A corpus's own dev and test sets stay whole."""
    units = unit_numbers(table)
    optional = ~table["split"].isin(["dev", "test"]).to_numpy()
    sizes = np.bincount(units, weights=optional)
    order = np.random.default_rng(0).permutation(len(sizes))
    return optional & np.isin(units, order[np.cumsum(sizes[order]) > max_rows])
