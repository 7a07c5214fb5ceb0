"""Asking a teacher about many texts, as quickly as it can answer, and once only."""

import hashlib
import logging
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from fenlei.classifier.classifier import Classifier
from fenlei.corpus.table import Example, is_labelled, take, unit_numbers
from fenlei.deploy.lessons import taught
from fenlei.files import replacing
from fenlei.models.encoder import BertNetwork
from fenlei.models.word_vectors import main_directions
from fenlei.text.tokens import TokenFeaturizer
from fenlei.training.progress import progress_bar

log = logging.getLogger(__name__)

_UNITS_A_PORTION = 2048
_ROWS_WORTH_EXPORTING = 3000


class Teacher:
    """Its scores are kept in `folder`, for a run that is killed."""

    def __init__(self, classifier: Classifier, dev: pd.DataFrame, folder: Path) -> None:
        self._classifier = classifier
        self._dev = dev
        self._folder = folder
        self._identity = classifier.logits(dev.head(32)).round(2).tobytes()

    def teach(self, labelled: pd.DataFrame, unlabelled: pd.DataFrame) -> pd.DataFrame:
        """Both cleaned tables as one, with targets."""
        portions = [
            (portion.reset_index(drop=True), has_truth)
            for table, has_truth in ((labelled, True), (unlabelled, False))
            for _, portion in table.groupby(unit_numbers(table) // _UNITS_A_PORTION)
        ]
        many, done = len(labelled) + len(unlabelled) >= _ROWS_WORTH_EXPORTING, []
        with progress_bar() as show:
            for portion, has_truth in portions:
                done.append(taught(portion, self._logits(portion, many), self._classifier, has_truth))
                show(len(done) / len(portions), "the teacher scores the texts")
        return pd.concat(done, ignore_index=True)

    def _logits(self, portion: pd.DataFrame, many: bool) -> np.ndarray:
        rows = pd.util.hash_pandas_object(portion[list(Example._fields)].astype(str)).to_numpy()
        path = self._folder / f"{hashlib.sha256(self._identity + rows.tobytes()).hexdigest()[:16]}.npy"
        if not path.exists():
            logits = (self._quickest if many else self._classifier).logits(portion)
            with replacing(path) as draft, draft.open("wb") as stream:
                np.save(stream, logits)
        return np.load(path)

    @cached_property
    def _quickest(self) -> Classifier:
        network = self._classifier.network
        if not isinstance(network, BertNetwork) or network.device.type != "cpu":
            return self._classifier
        if not all(map(find_spec, ("onnxscript", "onnxruntime"))):
            log.info("with fenlei[export], the teacher would score several times as fast")
            return self._classifier
        from fenlei.deploy.exporting import checked_export

        texts = take(self._dev, is_labelled(self._dev))["text"]
        return checked_export(
            self._classifier, [(text, str(row)) for row, text in enumerate(texts)], int8=True
        )


def token_vectors(classifier: Classifier, size: int) -> dict[str, np.ndarray]:
    """The embeddings of a teacher on BERT, along their main directions. Others have none to give."""
    network, featurizer = classifier.network, classifier.featurizer
    if not isinstance(network, BertNetwork) or not isinstance(featurizer, TokenFeaturizer):
        return {}
    rows = [row for row, token in enumerate(featurizer.vocabulary) if len(token) == 1]
    vectors = network.bert.embeddings.word_embeddings.weight.detach().cpu().numpy()[rows]
    if size > min(vectors.shape):
        return {}
    return dict(
        zip((featurizer.vocabulary[row] for row in rows), main_directions(vectors, size), strict=True)
    )
