"""Dividing a corpus into train, dev and test."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from fenlei.config.params import Split
from fenlei.corpus.stratify import stratify
from fenlei.corpus.table import PARTS, count_labels, is_labelled, label_matrix, unit_numbers, unit_starts
from fenlei.corpus.tally import Tally
from fenlei.errors import FenleiError


def split_table(table: pd.DataFrame, settings: Split) -> Tally:
    """Fill the `split` column. A corpus's own dev and test sets stay; what it lacks comes out of train."""
    groups = twin_groups(table) if settings.group_duplicates else unit_numbers(table)
    tally = Tally(table.assign(group=groups))
    shares = {"train": 1 - settings.dev - settings.test, "dev": settings.dev, "test": settings.test}
    for part in ("test", "dev"):
        current = tally.table
        own = current["split"] == part
        if own.any():
            del shares[part]
            twins = current["group"].isin(current.loc[own, "group"])
            tally.drop(f"twin_in_{part}", twins & ~own)

    table = tally.table
    free = ~table["split"].isin(["dev", "test"])
    if free.any():
        table.loc[free, "split"] = _assign_parts(table[free], shares, settings.seed)
    tally.table = table.drop(columns="group")
    for part, rows in part_sizes(table).items():
        if rows == 0:
            raise FenleiError(
                f"{len(table)} rows are too few to split: {part} would be empty, because train gets "
                "every label and equal texts stay together"
            )
    return tally


def part_sizes(table: pd.DataFrame) -> dict[str, int]:
    """Labelled rows in each part."""
    parts = table.loc[is_labelled(table), "split"]
    return {part: int((parts == part).sum()) for part in PARTS}


def twin_groups(table: pd.DataFrame) -> np.ndarray:
    """A number for each row, shared by equal texts. A dialogue is compared as a whole."""
    texts = ["".join(text.split()) for text in table["text"]]
    bounds = [*np.flatnonzero(unit_starts(table)).tolist(), len(table)]
    numbers: dict[tuple[str, ...], int] = {}
    groups = [numbers.setdefault(tuple(texts[start:end]), len(numbers)) for start, end in pairwise(bounds)]
    return np.repeat(groups, np.diff(bounds))


def _assign_parts(table: pd.DataFrame, shares: dict[str, float], seed: int) -> np.ndarray:
    groups, _ = pd.factorize(table["group"])
    membership = csr_array((np.ones(len(table)), (groups, np.arange(len(table)))))
    label_counts = membership @ label_matrix(table["labels"], list(count_labels(table)))
    sizes = np.bincount(groups, weights=is_labelled(table))
    total = sum(shares.values())
    parts = stratify(label_counts, sizes, [share / total for share in shares.values()], seed)
    return np.array(list(shares))[parts[groups]]
