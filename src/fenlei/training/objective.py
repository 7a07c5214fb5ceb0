"""What the loop asks of a model: a network that scores, and an objective that gives its loss."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from fenlei.config.settings import Training
from fenlei.text.encoding import Encoded
from fenlei.text.typos import TypoTable
from fenlei.training.devices import Batch
from fenlei.training.losses import LabelLoss


@dataclass(frozen=True)
class TrainingData:
    train: Encoded
    train_targets: csr_array
    dev: Encoded
    dev_targets: csr_array
    typos: TypoTable | None = None

    @property
    def multi_label(self) -> bool:
        return bool((self.train_targets.sum(axis=1) != 1).any())

    @property
    def always_labelled(self) -> bool:
        return bool((self.train_targets.sum(axis=1) > 0).all())


@dataclass(frozen=True)
class ParameterGroup:
    parameters: list[nn.Parameter]
    learning_rate: float
    start: float = 0.0  # the share of the steps for which it stays frozen


class Network(nn.Module):
    """Turns a batch into logits (rows × labels). It holds what prediction needs, and is what gets saved."""

    head: nn.Linear
    hyperparameters: Training

    def initialise(self, data: TrainingData, seed: int) -> None:
        """Load or pretrain the weights that training starts from."""

    def objective(self, data: TrainingData) -> Objective:
        return Objective(self, data)


class Objective(nn.Module):
    """The label loss. A subclass adds what only training needs, such as generators."""

    def __init__(self, network: Network, data: TrainingData) -> None:
        super().__init__()
        self.network = network
        settings = network.hyperparameters
        counts = torch.from_numpy(data.train_targets.sum(axis=0)).float()
        self.label_loss = LabelLoss(
            counts, data.multi_label, settings.label_weight_power, settings.focal_gamma
        )

    def initialise(self, data: TrainingData, seed: int) -> None:
        self.network.initialise(data, seed)
        # Starting at the labels' base rates saves the first steps from learning only those.
        rates = (data.train_targets.sum(axis=0) + 0.5) / (data.train_targets.shape[0] + 1)
        with torch.no_grad():
            self.network.head.bias.copy_(
                torch.from_numpy(np.log(rates / (1 - rates) if data.multi_label else rates))
            )

    def parameter_groups(self) -> list[ParameterGroup]:
        """A parameter in no group stays frozen."""
        return [ParameterGroup(list(self.parameters()), self.network.hyperparameters.learning_rate)]

    def forward(self, batch: Batch, targets: Tensor, progress: float) -> Tensor:
        """The batch's mean loss. `progress` is the share of the steps that are done."""
        return self.label_loss(self.network(batch), targets).mean()
