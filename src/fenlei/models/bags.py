"""Arithmetic on a batch of sparse rows, for the models on TF-IDF."""

import torch
from torch import Tensor
from torch.nn import functional

from fenlei.training.devices import Batch

_SMALLEST_SHARE = 1e-4


def multiply(bags: Batch, matrix: Tensor) -> Tensor:
    """Sparse (rows, n-grams) times dense (n-grams, columns)."""
    return functional.embedding_bag(
        bags["ids"],
        matrix,
        bags["offsets"],
        mode="sum",
        per_sample_weights=bags["weights"],
        include_last_offset=True,
    )


def densify(bags: Batch, feature_count: int) -> Tensor:
    """(n-grams, rows)"""
    sizes = bags["offsets"].diff()
    dense = bags["weights"].new_zeros(feature_count, len(sizes))
    dense[bags["ids"], torch.repeat_interleave(sizes)] = bags["weights"]
    return dense


def share_logits(shares: Tensor, multi_label: Tensor) -> Tensor:
    """Logits that give back these shares of a leaf's or a neighbourhood's labels."""
    return shares.logit(eps=_SMALLEST_SHARE) if multi_label else shares.clamp_min(_SMALLEST_SHARE).log()
