"""Seq2Set (Yang et al. 2019): SGM, then policy gradient on F1, which ignores the labels' order."""

import torch
from torch import Tensor

from fenlei.config import baselines
from fenlei.config.settings import Settings
from fenlei.models.layers import gumbel_noise
from fenlei.models.sgm import Sgm
from fenlei.text.encoding import Featurizer
from fenlei.training.devices import Batch
from fenlei.training.objective import Objective, TrainingData


class Seq2Set(Sgm):
    def __init__(
        self, settings: Settings, own: baselines.Sgm, featurizer: Featurizer, label_count: int
    ) -> None:
        super().__init__(settings, own, featurizer, label_count)
        self.reinforcement = own.model_copy(update=settings.seq2set.model_dump())

    def later_objectives(self, data: TrainingData) -> list[Objective]:
        return [SelfCritical(self, data)]


class SelfCritical(Objective):
    """A sampled set grows likelier by as much as its F1 beats the greedy set's."""

    network: Seq2Set

    def __init__(self, network: Seq2Set, data: TrainingData) -> None:
        super().__init__(network, data)
        self.hyperparameters = network.reinforcement
        self._steps = data.most_labels

    def initialise(self, data: TrainingData, seed: int) -> None:
        """It goes on from the best weights of the first phase."""

    def forward(self, batch: Batch, targets: Tensor, progress: float) -> Tensor:
        self.network.eval()  # the greedy set is the one that prediction would give, without dropout
        with torch.no_grad():
            greedy, _ = self.roll_out(batch, sampling=False)
        self.network.train()
        sampled, log_chance = self.roll_out(batch, sampling=True)
        return ((set_f1(greedy, targets) - set_f1(sampled, targets)) * log_chance).mean()

    def roll_out(self, batch: Batch, sampling: bool) -> tuple[Tensor, Tensor]:
        """The labels written for each text, and the log of that sequence's chance."""
        memory, decoding = self.network.start(batch)
        picks = []
        for _ in range(self._steps):
            log_chances, decoding = self.network.step(memory, decoding)
            symbols = (log_chances + gumbel_noise(log_chances) if sampling else log_chances).argmax(dim=-1)
            picks.append(log_chances.gather(1, symbols[:, None]))
            decoding = self.network.write(decoding, symbols, log_chances)
        return decoding.written[:, :-1], torch.cat(picks, dim=1).sum(dim=1)


def set_f1(given: Tensor, targets: Tensor) -> Tensor:
    """Each row's F1. Giving nothing where nothing applies is right."""
    total = given.sum(dim=1) + targets.sum(dim=1)
    return torch.where(total > 0, 2 * (given * targets).sum(dim=1) / total.clamp_min(1), 1.0)
