"""A trained model with everything that it needs to predict."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import pandas as pd

from fenlei.classifier.calibration import Calibration
from fenlei.classifier.predictions import Prediction, make_predictions
from fenlei.config.reading import Reading
from fenlei.config.settings import Settings
from fenlei.corpus.table import Example, is_labelled, make_table, only
from fenlei.errors import FenleiError
from fenlei.evaluation.decisions import DecisionRule, probabilities
from fenlei.limits import check_text
from fenlei.models.registry import find_model
from fenlei.text.cleaner import Cleaner
from fenlei.text.dialogues import DialogueFeaturizer
from fenlei.text.encoding import Encoded, Featurizer

Turn = str | Mapping[str, str]  # a text, or {"text": ..., "speaker": ...}
Input = str | Sequence[Turn]  # a text, or a dialogue whose last turn is to be classified


class Scorer(Protocol):
    """A network in torch, or an exported one."""

    def logits_of(self, data: Encoded) -> np.ndarray: ...


@dataclass(frozen=True)
class Blend:
    """A second classifier with the same labels, whose calibrated logits are mixed in."""

    partner: "Classifier"
    share: float  # the partner's
    calibration: Calibration = field(default_factory=Calibration)  # of the mixture

    def mix(self, own: np.ndarray, partners: np.ndarray) -> np.ndarray:
        return self.calibration.apply((1 - self.share) * own + self.share * partners)


@dataclass(frozen=True, repr=False)
class Classifier[AnyScorer: Scorer]:
    model: str
    settings: Settings
    label_counts: dict[str, int]  # in train, in the order of the network's outputs
    rule: DecisionRule
    cleaner: Cleaner
    featurizer: Featurizer
    network: AnyScorer
    calibration: Calibration = field(default_factory=Calibration)
    reading: Reading = field(default_factory=Reading)  # how its training file was read
    record: dict[str, Any] = field(default_factory=dict)  # what `fenlei train` measured
    blend: Blend | None = None  # `rule` is then for the mixture

    def __repr__(self) -> str:
        return f"<Classifier {self.name}, {len(self.label_counts)} labels>"

    @property
    def name(self) -> str:
        """The model's, or both of a blend's, as in hman+svm."""
        return f"{self.model}+{self.blend.partner.model}" if self.blend else self.model

    @property
    def labels(self) -> list[str]:
        return list(self.label_counts)

    @property
    def speakers(self) -> list[str]:
        """The usually labelled one first."""
        return self.featurizer.speakers if isinstance(self.featurizer, DialogueFeaturizer) else []

    def predict(self, texts: Iterable[Input], top_k: int | None = None) -> list[list[str]]:
        """The labels of each text, best first. An empty text gets none."""
        return [prediction.labels for prediction in self.classify(texts, top_k)]

    def predict_proba(self, texts: Iterable[Input]) -> np.ndarray:
        """Texts × labels, from 0 to 1. The columns follow `labels`."""
        return self.score_cleaned(self.cleaned(self.table_of(texts)))

    def classify(self, texts: Iterable[Input], top_k: int | None = None) -> list[Prediction]:
        """Each text's labels and scores, the confidence in them, and whether the text was cut."""
        return self.classify_table(self.table_of(texts), top_k)

    def classify_table(self, table: pd.DataFrame, top_k: int | None = None) -> list[Prediction]:
        """Predictions for the labelled rows of a table. Its other rows are context."""
        wanted, cleaned = is_labelled(table), self.cleaned(table)
        empty = np.array([not text.strip() for text in table["text"].tolist()], dtype=bool)[wanted]
        scores, cut = self.score_cleaned(cleaned), self.cut(only(cleaned, wanted))
        return make_predictions(scores, self.labels, self.rule, empty, cut, top_k)

    def cleaned(self, table: pd.DataFrame) -> pd.DataFrame:
        texts = self.cleaner.clean_all(table["text"].tolist())
        table = table.assign(text=texts)
        return table.assign(words=self.cleaner.segment_all(texts)) if self._reads_words else table

    def cut(self, cleaned: pd.DataFrame) -> np.ndarray:
        if cleaned.empty:
            return np.zeros(0, dtype=bool)
        own = find_model(self.model).own(self.settings)
        return self.featurizer.cuts_once_fitted(cleaned, self.settings, own, self.cleaner)

    def score_cleaned(self, table: pd.DataFrame) -> np.ndarray:
        """Scores for the labelled rows of a cleaned table. Its other rows are context."""
        return probabilities(self.logits(table), self.rule.multi_label)

    def logits(self, cleaned: pd.DataFrame) -> np.ndarray:
        wanted = is_labelled(cleaned)
        if not wanted.any():
            return np.zeros((0, len(self.label_counts)), np.float32)
        own = self.calibration.apply(self.network.logits_of(self.featurizer.encode(cleaned, wanted)))
        return self.blend.mix(own, self.blend.partner.logits(cleaned)) if self.blend else own

    def table_of(self, texts: Iterable[Input]) -> pd.DataFrame:
        if isinstance(texts, str | Mapping | pd.DataFrame) or not isinstance(texts, Iterable):
            raise FenleiError(f"pass a list of texts, not a {type(texts).__name__}")
        return make_table(
            row for number, item in enumerate(texts) for row in self.rows_of(item, f"texts[{number}]")
        )

    def rows_of(self, item: Input, where: str) -> Iterator[Example]:
        """`where` names the item in messages, and tells it from its neighbours."""
        turns = [item] if isinstance(item, str) else item
        if not isinstance(turns, Sequence) or not turns:
            raise FenleiError(f"{where} is neither a text nor a list of turns: {item!r:.80}")
        # Unless told, the last turn is the labelled speaker's, and the two main speakers alternate.
        speakers = self.speakers
        alternating = speakers[:2] or [""]
        for place, turn in enumerate(turns):
            from_end = len(turns) - 1 - place
            fields = turn if isinstance(turn, Mapping) else {"text": turn}
            text, speaker = fields.get("text"), alternating[from_end % len(alternating)]
            if not isinstance(text, str):
                raise FenleiError(f"{where} has a turn without a text: {turn!r:.80}")
            check_text(len(text), where)
            if speakers and (speaker := fields.get("speaker", speaker)) not in speakers:
                raise FenleiError(f"{where}: the speaker {speaker!r} is none of {', '.join(speakers)}")
            # A table cannot hold half of an emoji's surrogate pair.
            text = text.encode(errors="replace").decode()
            yield Example(str(place), text, None if from_end else (), where, place, speaker)

    @property
    def _reads_words(self) -> bool:
        return find_model(self.model).reads_words(self.settings)
