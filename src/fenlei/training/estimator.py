"""Models that are fitted in one go, and the choice of their one setting on dev."""

import logging
import math
import time
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_array
from torch import Tensor

from fenlei.config.sections import Section
from fenlei.config.settings import Settings
from fenlei.evaluation.decisions import log_loss, probabilities
from fenlei.text.bags import EncodedBags
from fenlei.text.encoding import Featurizer
from fenlei.training.devices import Batch, describe
from fenlei.training.loop import Trained, check_dev
from fenlei.training.objective import Network, TrainingData

log = logging.getLogger(__name__)

_LOG_SCALES = (math.log(1e-4), math.log(1e2))


class _Attempt(NamedTuple):
    merit: tuple[float, float]
    value: float
    state: dict[str, Tensor]


class Estimator(Network):
    """scikit-learn fits it, and plain tensors hold the result.

    So a saved one needs no pickle, and does not depend on the release of scikit-learn that fitted it.
    """

    searched: ClassVar[str]  # the key of its section that lists values to try
    fitted: ClassVar[tuple[str, ...]]  # the tensors that `fit` keeps
    scale: Tensor

    def __init__(self, settings: Settings, own: Section, featurizer: Featurizer, label_count: int) -> None:
        super().__init__()
        self.candidates: Sequence[float] = getattr(own, self.searched)
        self.feature_count = len(featurizer.vocabulary)
        self.label_count = label_count
        self.keep(scale=np.float32(1))

    @property
    def scoring_batch_size(self) -> int:
        return 128

    def fit(self, features: csr_array, data: TrainingData, value: Any, seed: int) -> None:
        """Learn with this value of the searched key, and `keep` the result."""
        raise NotImplementedError

    def logits(self, batch: Batch) -> Tensor:
        raise NotImplementedError

    def forward(self, batch: Batch) -> Tensor:
        return self.scale * self.logits(batch)

    def keep(self, **arrays: Any) -> None:
        for name, array in arrays.items():
            self.register_buffer(name, torch.from_numpy(np.array(array, order="C")))

    def load_state_dict(self, state: Mapping[str, Any], strict: bool = True, assign: bool = False) -> Any:
        """The shapes follow from the fit, so they come with the values."""
        for name in ("scale", *self.fitted):
            self.register_buffer(name, state[name])

    def train_on(self, data: TrainingData, seed: int) -> Trained:
        """Keep the value that does best on dev, judged as a network's epochs are."""
        assert isinstance(data.train, EncodedBags)
        features, started = data.train.matrix, time.monotonic()

        def attempt(value: float) -> _Attempt:
            self.fit(features, data, value, seed)
            self._fit_scale(data)
            loss, f1 = check_dev(self, data)
            log.info("%s %s: dev loss %.4f, dev micro F1 %.4f", self.searched, value, loss, f1)
            return _Attempt((f1, -loss), value, self.state_dict())

        best = max(map(attempt, self.candidates), key=lambda each: each.merit)
        self.load_state_dict(best.state)
        hardware = describe(torch.device("cpu"), torch.float32)
        return Trained([], hardware, time.monotonic() - started, {self.searched: best.value})

    def _fit_scale(self, data: TrainingData) -> None:
        """Margins are too flat for the thresholds to choose among, and Bayes's log-odds far too steep."""
        self.keep(scale=np.float32(1))
        logits, truth = self.logits_of(data.dev), data.dev_targets.astype(bool).toarray()

        def loss(log_scale: float) -> float:
            return log_loss(
                truth, probabilities(math.exp(log_scale) * logits, data.multi_label), data.multi_label
            )

        self.keep(scale=np.float32(math.exp(minimize_scalar(loss, bounds=_LOG_SCALES).x)))
