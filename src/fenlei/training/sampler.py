"""Choosing which fakes the discriminator sees."""

import math

import torch
from torch import Tensor

from fenlei.config.settings import Sampler

# 0.3 * 10 is a hair over 3 in floating point, and must still round up to 3.
_SLACK = 1e-4


class DifficultyAwareSampler:
    """Keeps the share of a pool of fakes that looks least real, which is the easiest to spot."""

    def __init__(self, settings: Sampler) -> None:
        self.settings = settings

    def ratio(self, progress: float) -> float:
        """The share kept, once `progress` (0 to 1) of the steps are done. It falls to `easy_ratio`."""
        settings = self.settings
        falls = math.floor(progress / settings.decay_every + _SLACK)
        return settings.easy_ratio + max(0.0, settings.start_extra - settings.decay * falls)

    def __call__(self, scores: Tensor, usable: Tensor, progress: float) -> tuple[Tensor, Tensor]:
        """Indices into the pool, and which of them count.

        How many fakes are usable is known only on the device. So this returns as many indices as a wholly
        usable pool would give, and marks the share of the usable ones.
        """
        ratio, clip = self.ratio(progress), self.settings.score_clip
        # Shuffled first, so that ties from clipping favour no generator.
        shuffled = torch.rand_like(scores).argsort()
        keys = scores.clamp(clip, 1 - clip) if self.settings.mode == "easiest" else torch.zeros_like(scores)
        ranking = keys.masked_fill(~usable, math.inf)[shuffled].argsort(stable=True)
        chosen = shuffled[ranking[: max(1, math.ceil(ratio * len(scores) - _SLACK))]]
        return chosen, torch.arange(len(chosen), device=scores.device) < ratio * usable.sum() - _SLACK
