"""What the loop asks of a model: a network that scores, and an objective that gives its loss."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from fenlei.config.sections import Training
from fenlei.errors import FenleiError
from fenlei.text.encoding import Arrays, Encoded
from fenlei.text.typos import TypoTable
from fenlei.training import team
from fenlei.training.batching import scoring_batches
from fenlei.training.devices import Batch, to_batch
from fenlei.training.losses import LabelLoss


@dataclass(frozen=True)
class TrainingData:
    labels: list[str]  # commonest first, as the targets' columns stand
    train: Encoded
    train_targets: csr_array
    dev: Encoded
    dev_targets: csr_array
    typos: TypoTable | None = None
    taught: csr_array | None = None  # a teacher's scores for train, which then stand in for its targets
    vectors: dict[int, np.ndarray] | None = None  # a teacher's embeddings, by id

    @property
    def multi_label(self) -> bool:
        return bool((self.train_targets.sum(axis=1) != 1).any())

    @property
    def always_labelled(self) -> bool:
        return bool((self.train_targets.sum(axis=1) > 0).all())

    @property
    def most_labels(self) -> int:
        return int(self.train_targets.sum(axis=1).max())


@dataclass(frozen=True)
class ParameterGroup:
    parameters: list[nn.Parameter]
    learning_rate: float
    start: float = 0.0  # the share of the steps for which it stays frozen


class Network(nn.Module):
    """Turns a batch into logits (rows × labels). It holds what prediction needs, and is what gets saved."""

    head: nn.Linear
    hyperparameters: Training

    @property
    def device(self) -> torch.device:
        return next(chain(self.parameters(), self.buffers())).device

    @property
    def scoring_batch_size(self) -> int:
        return self.hyperparameters.batch_size

    @torch.inference_mode()
    def logits_of(self, data: Encoded) -> np.ndarray:
        """Wanted rows × labels."""
        self.eval()
        rows, logits, device = [], [], self.device
        for units in scoring_batches(data, self.scoring_batch_size)[team.rank() :: team.size()]:
            arrays, scored = data.batch(units)
            rows.append(scored)
            try:
                logits.append(self(to_batch(arrays, device)))
            except torch.OutOfMemoryError:
                raise FenleiError(
                    "the GPU ran out of memory. Free some of it, or set the device to cpu"
                ) from None
        rows, logits = team.gather(rows), team.gather([torch.cat(logits).float().cpu()] if logits else [])
        return torch.cat(logits).numpy()[np.argsort(np.concatenate(rows))]

    def initialise(self, data: TrainingData, seed: int) -> None:
        """Load or pretrain the weights that training starts from."""

    def objective(self, data: TrainingData) -> Objective:
        return Objective(self, data)

    def later_objectives(self, data: TrainingData) -> list[Objective]:
        """Further phases of training. Each starts from the best weights of the one before."""
        return []

    def own_rates(self) -> tuple[list[nn.Parameter], list[ParameterGroup]]:
        """The parameters that do not take the model's learning rate, and groups for those that learn."""
        return [], []


class Objective(nn.Module):
    """The label loss. A subclass adds what only training needs, such as generators."""

    def __init__(self, network: Network, data: TrainingData) -> None:
        super().__init__()
        self.network = network
        self.hyperparameters = settings = network.hyperparameters
        counts = torch.from_numpy(data.train_targets.sum(axis=0)).float()
        self.label_loss = LabelLoss(
            counts, data.multi_label, settings.label_weight_power, settings.focal_gamma
        )

    def initialise(self, data: TrainingData, seed: int) -> None:
        self.network.initialise(data, seed)
        self.start_at_base_rates(data)

    def start_at_base_rates(self, data: TrainingData) -> None:
        """This saves the first steps from learning only how common each label is."""
        rates = (data.train_targets.sum(axis=0) + 0.5) / (data.train_targets.shape[0] + 1)
        with torch.no_grad():
            self.network.head.bias.copy_(
                torch.from_numpy(np.log(rates / (1 - rates) if data.multi_label else rates))
            )

    def parameter_groups(self) -> list[ParameterGroup]:
        """A parameter in no group stays frozen."""
        parameters, groups = self.network.own_rates()
        apart = set(parameters)
        rest = [each for each in self.parameters() if each not in apart]
        return [ParameterGroup(rest, self.hyperparameters.learning_rate), *groups]

    def label_inputs(self, rows: np.ndarray) -> Arrays:
        """What the batch needs to know of these training rows' labels, beyond their targets."""
        return {}

    def forward(self, batch: Batch, targets: Tensor, progress: float) -> Tensor:
        """The batch's mean loss. `progress` is the share of the steps that are done."""
        return self.label_loss(self.network(batch), targets).mean()
