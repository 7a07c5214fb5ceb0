"""What in a corpus could make its scores mislead. It counts, and quotes no text."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from fenlei.corpus.split import part_sizes, twin_groups
from fenlei.corpus.table import PARTS, count_labels, is_labelled, take
from fenlei.evaluation.tables import rounded

Cuts = Callable[[pd.DataFrame], np.ndarray]  # which rows a model's length limit cuts
_LENGTHS = {"shortest": 0, "median": 0.5, "p95": 0.95, "longest": 1}


def audit_corpus(table: pd.DataFrame, dropped: dict[str, int], cuts: dict[str, Cuts]) -> dict[str, Any]:
    """Of the labelled rows of a split table. Texts are compared as the split does, but turn by turn."""
    rows = take(table, is_labelled(table))
    rows["twins"] = twin_groups(rows.assign(session=""))
    parts = {part: rows[rows["split"] == part] for part in PARTS}
    label_sets = rows.groupby("twins")["labels"].transform("nunique")
    counts = {part: count_labels(each) for part, each in parts.items()}
    lengths = rows["text"].str.len()
    return {
        "dropped": {reason: count for reason, count in dropped.items() if count},
        "rows": part_sizes(rows),
        "dialogues": rows.loc[rows["session"] != "", "session"].nunique(),
        "duplicates": int(rows["twins"].duplicated().sum()),
        "conflicts": int((label_sets > 1).sum()),
        "overlap": {
            f"{later}_in_{earlier}": int(parts[later]["twins"].isin(parts[earlier]["twins"]).sum())
            for earlier, later in combinations(PARTS, 2)
        },
        "characters": {name: round(lengths.quantile(share)) for name, share in _LENGTHS.items()},
        "labels_a_row": rounded(rows["labels"].map(len).mean()),
        "labels": {
            label: {part: counts[part].get(label, 0) for part in PARTS} for label in count_labels(rows)
        },
        "cut": {model: rounded(cut(rows).mean()) for model, cut in cuts.items()},
    }
