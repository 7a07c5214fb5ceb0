"""Nearest neighbours on TF-IDF, each voting with its cosine similarity."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from fenlei.models.bags import densify, multiply, share_logits
from fenlei.text.bags import bags
from fenlei.text.encoding import Ragged
from fenlei.training.devices import Batch
from fenlei.training.estimator import Estimator
from fenlei.training.objective import TrainingData

# So that the neighbours of a text that resembles nothing still vote.
_SMALLEST_VOTE = 1e-6


class Knn(Estimator):
    searched = "neighbours"
    fitted = ("ids", "weights", "offsets", "labels", "neighbours", "multi_label")
    ids: Tensor  # with `weights` and `offsets`, the training texts
    weights: Tensor
    offsets: Tensor
    labels: Tensor  # (texts, most labels of one): columns, and `label_count` where there are fewer
    neighbours: Tensor
    multi_label: Tensor

    def fit(self, features: csr_array, data: TrainingData, value: int, seed: int) -> None:
        self.keep(
            **bags(features),
            labels=_listed(data.train_targets),
            neighbours=min(value, features.shape[0]),
            multi_label=data.multi_label,
        )

    def logits(self, batch: Batch) -> Tensor:
        train = {"ids": self.ids, "weights": self.weights, "offsets": self.offsets}
        similarities = multiply(train, densify(batch, self.feature_count)).T  # rows have length 1
        votes, nearest = similarities.clamp_min(_SMALLEST_VOTE).topk(int(self.neighbours))
        labels = self.labels[nearest]
        votes = (votes / votes.sum(dim=1, keepdim=True))[..., None].expand_as(labels)
        shares = votes.new_zeros(len(votes), self.label_count + 1)
        return share_logits(
            shares.scatter_add(1, labels.flatten(1), votes.flatten(1))[:, :-1], self.multi_label
        )

    def load_state_dict(self, state: Mapping[str, Any], strict: bool = True, assign: bool = False) -> Any:
        if "targets" in state:  # format 1 has a column for every label
            state = {**state, "labels": torch.from_numpy(_listed(csr_array(state["targets"].numpy())))}
        return super().load_state_dict(state)


def _listed(targets: csr_array) -> np.ndarray:
    return Ragged(targets.indices, targets.indptr).padded(np.arange(targets.shape[0]), fill=targets.shape[1])[
        0
    ]
