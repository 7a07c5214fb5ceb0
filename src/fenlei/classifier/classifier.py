"""A trained model with everything that it needs to predict."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fenlei.config.settings import Settings
from fenlei.corpus.table import Example, is_labelled, make_table
from fenlei.errors import FenleiError
from fenlei.evaluation.decisions import DecisionRule
from fenlei.text.cleaner import Cleaner
from fenlei.text.dialogues import DialogueFeaturizer
from fenlei.text.encoding import Featurizer
from fenlei.training.objective import Network
from fenlei.training.scoring import score

Turn = str | Mapping[str, str]  # a text, or {"text": ..., "speaker": ...}
Input = str | Sequence[Turn]  # a text, or a dialogue whose last turn is to be classified


@dataclass(frozen=True, repr=False)
class Classifier:
    model: str
    settings: Settings
    label_counts: dict[str, int]  # in train, in the order of the network's outputs
    rule: DecisionRule
    cleaner: Cleaner
    featurizer: Featurizer
    network: Network

    @property
    def labels(self) -> list[str]:
        return list(self.label_counts)

    def predict(self, texts: Iterable[Input]) -> list[list[str]]:
        """The labels of each text, best first."""
        scores, labels = self.predict_proba(texts), self.labels
        return [
            [labels[column] for column in sorted(np.flatnonzero(given), key=lambda column: -row[column])]
            for row, given in zip(scores, self.rule.decide(scores), strict=True)
        ]

    def predict_proba(self, texts: Iterable[Input]) -> np.ndarray:
        """Texts × labels, from 0 to 1. The columns follow `labels`."""
        if isinstance(texts, str | Mapping | pd.DataFrame):
            raise FenleiError(f"pass a list of texts, not a {type(texts).__name__}")
        table = make_table(row for number, item in enumerate(texts) for row in self._rows(number, item))
        if table.empty:
            return np.zeros((0, len(self.label_counts)), dtype=np.float32)
        return self.score_cleaned(table.assign(text=self.cleaner.clean_all(table["text"].tolist())))

    def score_cleaned(self, table: pd.DataFrame) -> np.ndarray:
        """Scores for the labelled rows of a cleaned table. Its other rows are context."""
        return score(self.network, self.featurizer.encode(table, is_labelled(table)), self.rule.multi_label)

    def _rows(self, number: int, item: Input) -> Iterator[Example]:
        turns = [item] if isinstance(item, str) else item
        if not isinstance(turns, Sequence) or not turns:
            raise FenleiError(f"texts[{number}] is neither a text nor a list of turns: {item!r}")
        speakers = self.featurizer.speakers if isinstance(self.featurizer, DialogueFeaturizer) else []
        # Unless told, the last turn is the labelled speaker's, and the two main speakers alternate.
        alternating = speakers[:2] or [""]
        for place, turn in enumerate(turns):
            from_end = len(turns) - 1 - place
            fields = turn if isinstance(turn, Mapping) else {"text": turn}
            text, speaker = (
                fields.get("text"),
                fields.get("speaker", alternating[from_end % len(alternating)]),
            )
            if not isinstance(text, str):
                raise FenleiError(f"texts[{number}] has a turn without a text: {turn!r}")
            if speakers and speaker not in speakers:
                raise FenleiError(
                    f"texts[{number}]: the speaker {speaker!r} is none of {', '.join(speakers)}"
                )
            yield Example(f"{number}-{place}", text, None if from_end else (), str(number), place, speaker)
