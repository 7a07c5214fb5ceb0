"""What a run leaves for evaluation: its raw scores on dev and test, and how training went."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from fenlei.corpus.table import read_table, write_table
from fenlei.evaluation.decisions import DecisionRule
from fenlei.files import read_json, write_json


@dataclass(frozen=True)
class Epoch:
    epoch: int
    train_loss: float
    dev_loss: float
    dev_micro_f1: float


class AttendedSentence(NamedTuple):
    weight: float
    words: list[str]
    word_weights: list[float]


@dataclass(frozen=True)
class RunScores:
    label_counts: dict[str, int]  # in train, in the order of the scores' columns
    rule: DecisionRule
    history: list[Epoch]
    hardware: str
    training_seconds: float
    table: pd.DataFrame  # id, session, split, labels, scores, typo_scores
    settings: dict[str, Any] = field(default_factory=dict)  # the sections that the model read
    chosen: dict[str, float] = field(default_factory=dict)  # settings that dev decided
    attention: dict[str, list[AttendedSentence]] = field(default_factory=dict)  # for a few test rows, by id

    def matrix(self, part: str, column: str = "scores") -> np.ndarray:
        return np.stack(self.table.loc[self.table["split"] == part, column].tolist())

    def save(self, folder: Path) -> None:
        write_table(self.table, folder / "scores.parquet")
        write_json(
            folder / "run.json",
            {
                "label_counts": self.label_counts,
                "rule": asdict(self.rule),
                "history": [asdict(epoch) for epoch in self.history],
                "hardware": self.hardware,
                "training_seconds": self.training_seconds,
                "settings": self.settings,
                "chosen": self.chosen,
                "attention": self.attention,
            },
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        saved = read_json(folder / "run.json")
        saved["rule"] = DecisionRule(**saved["rule"])
        saved["history"] = [Epoch(**epoch) for epoch in saved["history"]]
        saved["attention"] = {
            name: [AttendedSentence(*sentence) for sentence in sentences]
            for name, sentences in saved["attention"].items()
        }
        return cls(**saved, table=read_table(folder / "scores.parquet"))
