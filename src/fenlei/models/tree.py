"""Decision trees on TF-IDF: CART splits by Gini impurity, and "ID3" by entropy."""

import numpy as np
import torch
from scipy.sparse import csr_array
from sklearn.tree import DecisionTreeClassifier
from torch import Tensor

from fenlei.errors import FenleiError
from fenlei.limits import TREE_CELLS
from fenlei.models.bags import densify, share_logits
from fenlei.training.devices import Batch
from fenlei.training.estimator import Estimator
from fenlei.training.objective import TrainingData


class Cart(Estimator):
    criterion = "gini"
    searched = "leaf_size"
    fitted = ("branches", "feature", "threshold", "shares", "multi_label")
    branches: Tensor  # (nodes, 2): the child at or below the threshold, and the one above; -1 at a leaf
    feature: Tensor
    threshold: Tensor
    shares: Tensor  # (nodes, labels): each label's share of the training rows in a leaf
    multi_label: Tensor

    def fit(self, features: csr_array, data: TrainingData, value: int, seed: int) -> None:
        targets = data.train_targets
        if targets.shape[0] * targets.shape[1] > TREE_CELLS:
            raise FenleiError(
                "a tree keeps every label's share at every node, so rows × labels is limited to "
                f"{TREE_CELLS:,}. Choose another model, or set max_rows"
            )
        model = DecisionTreeClassifier(
            criterion=self.criterion, min_samples_leaf=value, random_state=seed % 2**32
        )
        tree = model.fit(features, targets.toarray() if data.multi_label else targets.indices).tree_
        leaves = model.apply(features)
        members = csr_array(
            (1 / tree.n_node_samples[leaves], (leaves, np.arange(len(leaves)))),
            shape=(tree.node_count, len(leaves)),
        )
        self.keep(
            branches=np.column_stack([tree.children_left, tree.children_right]),
            feature=tree.feature.clip(0),
            threshold=tree.threshold.astype(np.float32),
            shares=(members @ targets).toarray().astype(np.float32),
            multi_label=data.multi_label,
        )

    def logits(self, batch: Batch) -> Tensor:
        dense = densify(batch, self.feature_count)
        rows = torch.arange(dense.shape[1], device=dense.device)
        nodes = torch.zeros_like(rows)
        while (self.branches[nodes, 0] >= 0).any():
            children = self.branches[nodes, (dense[self.feature[nodes], rows] > self.threshold[nodes]).long()]
            nodes = torch.where(children < 0, nodes, children)
        return share_logits(self.shares[nodes], self.multi_label)


class Id3(Cart):
    criterion = "entropy"
