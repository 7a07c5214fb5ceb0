"""Layers that several networks share. Padding stands at the end of a row, and `mask` is false there."""

from collections.abc import Callable
from typing import TypeGuard

import torch
from torch import Tensor, nn

from fenlei.models.gru import run_gru
from fenlei.text.nested import PADDING_ID
from fenlei.training.devices import Batch


def narrowed(vectors: Tensor) -> Tensor:
    """In 16 bits where a CPU trains in them. Autocast would cast them anew for each layer that reads them."""
    return vectors.to(torch.get_autocast_dtype("cpu")) if torch.is_autocast_enabled("cpu") else vectors


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.float().masked_fill(~mask, -torch.inf).softmax(dim=-1)


def masked_max(vectors: Tensor, mask: Tensor) -> Tensor:
    """(rows, length, size) → (rows, size)"""
    return vectors.masked_fill(~mask[..., None], -torch.inf).max(dim=1).values


def weighted_sum(weights: Tensor, vectors: Tensor) -> Tensor:
    """(rows, length) and (rows, length, size) → (rows, size)"""
    return (weights[:, None].to(vectors.dtype) @ vectors).squeeze(1)


def masked_mean(vectors: Tensor, mask: Tensor) -> Tensor:
    return weighted_sum(mask / mask.sum(dim=1, keepdim=True).clamp_min(1), vectors)


def gumbel_noise(like: Tensor) -> Tensor:
    """Added to logits, it makes their argmax a sample."""
    return -(-torch.rand_like(like).clamp_min(torch.finfo(like.dtype).tiny).log()).log()


def run_recurrent(layer: nn.RNNBase, inputs: Tensor) -> Tensor:
    """In fp32: rounding builds up along a sequence, and these layers are too small to gain from 16 bits."""
    if _has_own_kernel(layer, inputs):
        return run_gru([layer], inputs)
    with torch.autocast(inputs.device.type, enabled=False):
        return layer(inputs.float())[0]


def _has_own_kernel(layer: nn.RNNBase, inputs: Tensor) -> TypeGuard[nn.GRU]:
    return isinstance(layer, nn.GRU) and inputs.is_cpu and torch.is_grad_enabled()


class Bidirectional(nn.Module):
    """A GRU or LSTM each way, whose backward pass starts at each row's last real item.

    Packed sequences do the same, but make the GPU wait for the lengths.
    """

    def __init__(self, kind: type[nn.GRU | nn.LSTM], input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.ahead = kind(input_size, hidden_size, batch_first=True)
        self.behind = kind(input_size, hidden_size, batch_first=True)

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        if _has_own_kernel(self.behind, inputs):
            return run_gru([self.ahead, self.behind], inputs, mask)
        rows, length = mask.shape
        places = torch.arange(length, device=mask.device)
        mirrored = torch.where(mask, mask.sum(dim=1, keepdim=True) - 1 - places, places)
        order = (mirrored + length * torch.arange(rows, device=mask.device)[:, None]).flatten()

        def mirror(vectors: Tensor) -> Tensor:
            return vectors.flatten(0, 1).index_select(0, order).unflatten(0, (rows, length))

        behind = mirror(run_recurrent(self.behind, mirror(inputs)))
        return torch.cat([run_recurrent(self.ahead, inputs), behind], dim=-1)


class Convolutions(nn.ModuleList):
    """Windows of several widths over zero-padded rows: (rows, length, input) → (rows, length, `size`)"""

    def __init__(self, input_size: int, filters: int, widths: list[int]) -> None:
        super().__init__(nn.Conv1d(input_size, filters, width, padding=width - 1) for width in widths)
        self.size = filters * len(widths)

    def forward(self, inputs: Tensor) -> Tensor:
        channels = inputs.transpose(1, 2)
        # Output i is the window that starts at item i, so the inputs' mask fits it too.
        windows = [convolution(channels)[..., -inputs.shape[1] :] for convolution in self]
        return torch.cat(windows, dim=1).transpose(1, 2)


class Attention(nn.Module):
    """Pools states by how well each matches one learned vector."""

    def __init__(self, state_size: int, key_size: int) -> None:
        super().__init__()
        self.projection = nn.Linear(state_size, key_size)
        self.target = nn.Parameter(torch.randn(key_size) / key_size**0.5)

    def keys(self, states: Tensor) -> Tensor:
        return self.projection(states).tanh()

    def weights(self, states: Tensor, mask: Tensor) -> Tensor:
        return masked_softmax(self.keys(states) @ self.target, mask)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return weighted_sum(self.weights(states, mask), states)


def encode_nested(
    batch: Batch, embedding: nn.Embedding, encode: Callable[[Tensor, Tensor], Tensor]
) -> Tensor:
    """A vector for each sentence or turn, as (units, places, size). `encode` takes embeddings and a mask."""
    blocks = batch["blocks"]
    # One lookup for all blocks, since each lookup costs a gradient the size of the whole table.
    embedded = narrowed(embedding(torch.cat([block.flatten() for block in blocks])))
    pieces = embedded.split([block.numel() for block in blocks])
    vectors = [
        encode(piece.unflatten(0, block.shape), block != PADDING_ID)
        for piece, block in zip(pieces, blocks, strict=True)
    ]
    return nn.functional.embedding(batch["layout"], torch.cat(vectors))
