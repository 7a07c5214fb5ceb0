"""GUDN (Wang et al. 2022): in training, the names of a text's labels guide its features."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from fenlei.config import baselines
from fenlei.config.settings import Settings
from fenlei.models.encoder import BertNetwork
from fenlei.text.encoding import Arrays, Ragged
from fenlei.text.normalise import normalise
from fenlei.text.tokens import TokenFeaturizer
from fenlei.training.devices import Batch
from fenlei.training.objective import Objective, TrainingData


class Gudn(BertNetwork):
    def __init__(
        self, settings: Settings, own: baselines.Gudn, featurizer: TokenFeaturizer, label_count: int
    ) -> None:
        super().__init__(settings, featurizer)
        self.hyperparameters = own
        self.pooled_layers = min(own.pooled_layers, self.bert.config.num_hidden_layers)
        self.dropout = nn.Dropout(own.dropout)
        self.projection = nn.Linear(self.pooled_layers * self.bert.config.hidden_size, own.feature_size)
        self.head = nn.Linear(own.feature_size, label_count)

    def objective(self, data: TrainingData) -> Objective:
        return GuidedObjective(self, data)

    def features(self, ids: Tensor, mask: Tensor) -> Tensor:
        layers = self.layers(mask, input_ids=ids)[-self.pooled_layers :]
        return self.projection(self.dropout(torch.cat([states[:, 0] for states in layers], dim=-1)))

    def forward(self, batch: Batch) -> Tensor:
        return self.head(self.features(batch["ids"], batch["mask"]))


class GuidedObjective(Objective):
    network: Gudn

    def __init__(self, network: Gudn, data: TrainingData) -> None:
        super().__init__(network, data)
        names = [normalise(label, network.settings.clean) for label in data.labels]
        rows = Ragged(data.train_targets.indices, data.train_targets.indptr)
        joined = [",".join(names[label] for label in sorted(rows[row])) for row in range(len(rows))]
        # Few sets of labels occur, so each is encoded once a batch, however many texts have it.
        self._set_of_row, sets = pd.factorize(pd.Series(joined))
        self._sets = network.featurizer.encode(pd.DataFrame({"text": sets}), np.ones(len(sets), bool)).ids

    def label_inputs(self, rows: np.ndarray) -> Arrays:
        sets, places = np.unique(self._set_of_row[rows], return_inverse=True)
        ids, mask = self._sets.padded(sets)
        return {"name_ids": ids, "name_mask": mask, "name_places": places}

    def forward(self, batch: Batch, targets: Tensor, progress: float) -> Tensor:
        network = self.network
        texts = network.features(batch["ids"], batch["mask"])
        names = functional.embedding(
            batch["name_places"], network.features(batch["name_ids"], batch["name_mask"])
        )
        from_texts, from_names = (self.label_loss(network.head(each), targets) for each in (texts, names))
        return (from_texts + from_names).mean() + functional.mse_loss(texts.float(), names.float())
