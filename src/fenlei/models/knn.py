"""Nearest neighbours on TF-IDF, each voting with its cosine similarity."""

import numpy as np
from scipy.sparse import csr_array
from torch import Tensor

from fenlei.models.bags import densify, multiply, share_logits
from fenlei.models.layers import weighted_sum
from fenlei.text.bags import bags
from fenlei.training.devices import Batch
from fenlei.training.estimator import Estimator
from fenlei.training.objective import TrainingData

# So that the neighbours of a text that resembles nothing still vote.
_SMALLEST_VOTE = 1e-6


class Knn(Estimator):
    searched = "neighbours"
    fitted = ("ids", "weights", "offsets", "targets", "neighbours", "multi_label")
    ids: Tensor  # with `weights` and `offsets`, the training texts
    weights: Tensor
    offsets: Tensor
    targets: Tensor
    neighbours: Tensor
    multi_label: Tensor

    def fit(self, features: csr_array, data: TrainingData, value: int, seed: int) -> None:
        self.keep(
            **bags(features),
            targets=data.train_targets.astype(np.uint8).toarray(),
            neighbours=min(value, features.shape[0]),
            multi_label=data.multi_label,
        )

    def logits(self, batch: Batch) -> Tensor:
        train = {"ids": self.ids, "weights": self.weights, "offsets": self.offsets}
        similarities = multiply(train, densify(batch, self.feature_count)).T  # rows have length 1
        votes, nearest = similarities.clamp_min(_SMALLEST_VOTE).topk(int(self.neighbours))
        shares = weighted_sum(votes / votes.sum(dim=1, keepdim=True), self.targets[nearest].float())
        return share_logits(shares, self.multi_label)
