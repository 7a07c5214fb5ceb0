"""The parts of the report that quote the corpus."""

from dataclasses import dataclass

import pandas as pd

from fenlei.corpus.table import unit_starts
from fenlei.evaluation.metrics import Outcome
from fenlei.evaluation.scores import AttendedSentence, RunScores

_MISTAKES = 10
_CHARACTERS_QUOTED = 160


@dataclass(frozen=True)
class Mistake:
    before: str  # the turn before, in a dialogue
    text: str
    labels: tuple[str, ...]
    given: tuple[str, ...]
    sureness: float


@dataclass(frozen=True)
class AttentionMap:
    labels: tuple[str, ...]
    given: tuple[str, ...]
    sentences: list[AttendedSentence]


def mistakes(run: RunScores, table: pd.DataFrame) -> list[Mistake]:
    texts = table.assign(before=table["text"].shift().mask(unit_starts(table), ""))[["id", "before", "text"]]
    worst = Outcome(run, "test").confident_mistakes(_MISTAKES).merge(texts, on="id")
    return [
        Mistake(_quote(row["before"]), _quote(row["text"]), row["labels"], row["given"], row["sureness"])
        for row in worst.to_dict("records")
    ]


def attention_maps(run: RunScores) -> list[AttentionMap]:
    outcome = Outcome(run, "test")
    return [
        AttentionMap(labels, outcome.given_labels(row), run.attention[name])
        for row, (name, labels) in enumerate(zip(outcome.rows["id"], outcome.rows["labels"], strict=True))
        if name in run.attention
    ]


def _quote(text: str) -> str:
    return text if len(text) <= _CHARACTERS_QUOTED else text[: _CHARACTERS_QUOTED - 1] + "…"
