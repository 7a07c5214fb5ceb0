"""Dropout for the CPU, where torch draws a number for each value, on one thread."""

from functools import lru_cache

import torch
from torch import Tensor, nn

_STARTS = 2**20


class Dropout(nn.Dropout):
    """Its mask is a stretch, from a random start, of one long mask that is drawn once."""

    def forward(self, inputs: Tensor) -> Tensor:
        if not (self.training and self.p and inputs.is_cpu) or torch.compiler.is_compiling():
            return super().forward(inputs)
        count, start = inputs.numel(), int(torch.randint(_STARTS, ()))
        long_mask = _long_mask(self.p, inputs.dtype, 1 << (_STARTS + count).bit_length())
        return inputs * long_mask[start : start + count].view(inputs.shape)


@lru_cache(maxsize=8)
def _long_mask(rate: float, dtype: torch.dtype, length: int) -> Tensor:
    # A generator of its own, so that a step's other draws do not depend on what is cached.
    kept = torch.rand(length, generator=torch.Generator().manual_seed(length)) >= rate
    return kept.to(dtype) / (1 - rate)
