"""Dropping rows, and accounting for each."""

from typing import Any

import numpy as np
import pandas as pd

from fenlei.corpus.table import take


class Tally:
    """A table that loses rows only for a named reason."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table
        self._read = len(table)
        self._dropped: dict[str, int] = {}

    def drop(self, reason: str, unwanted: np.ndarray | pd.Series) -> None:
        rows = np.asarray(unwanted, dtype=bool)
        self._dropped[reason] = int(rows.sum())
        self.table = take(self.table, ~rows)

    def counts(self) -> dict[str, Any]:
        return {"read": self._read, "dropped": self._dropped, "kept": len(self.table)}
