"""BERT's layers as the exporter writes them: without padding, and in int8 if asked.

A text's scores do not depend on its batch-mates. onnxruntime's own dynamic int8 takes one scale for a whole
batch, and here each token has its own.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.onnx.ops import symbolic
from transformers.models.bert.modeling_bert import BertLayer

# Without VNNI, a processor adds pairs of products in 16 bits, which 8-bit weights can overflow.
_LARGEST_WEIGHT, _LARGEST_INPUT, _ZERO = 63, 127, 128
_SMALLEST_SCALE = 1e-12


class Int8Linear(nn.Module):
    weight: Tensor
    scales: Tensor

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        scales = layer.weight.abs().amax(dim=1).clamp_min(_SMALLEST_SCALE) / _LARGEST_WEIGHT
        self.register_buffer("weight", (layer.weight.T / scales).round().to(torch.int8).contiguous())
        self.register_buffer("scales", scales)
        self.bias = layer.bias

    def forward(self, tokens: Tensor) -> Tensor:
        scales = tokens.abs().amax(dim=1) / _LARGEST_INPUT + _SMALLEST_SCALE
        zeros = torch.full_like(scales, _ZERO, dtype=torch.uint8)
        rounded = symbolic(
            "QuantizeLinear", [tokens, scales, zeros], {"axis": 0}, dtype=torch.uint8, shape=tokens.shape
        )
        product = symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            [rounded, self.weight, torch.tensor(1.0), self.scales, torch.tensor(_ZERO, dtype=torch.uint8)],
            dtype=tokens.dtype,
            shape=[tokens.shape[0], self.weight.shape[1]],
            version=1,
        )
        return product * scales[:, None] + self.bias


class Places(NamedTuple):
    """Where each head's vector stands: among the real tokens, or in texts side by side."""

    parts: tuple[Tensor, ...]  # of the queries, keys and values, each as (texts, heads, tokens)
    real: Tensor  # (real tokens, heads)
    shut: Tensor  # added to attention's scores, it hides the padding


class QuickLayer(nn.Module):
    def __init__(self, layer: BertLayer, int8: bool) -> None:
        super().__init__()
        attention = layer.attention.self
        self.head_size, size = attention.attention_head_size, attention.all_head_size
        parts = ((attention.query, self.head_size**-0.5), (attention.key, 1), (attention.value, 1))
        self.dense: nn.Module = nn.Linear(size, 3 * size)
        self.dense.load_state_dict(
            {
                name: torch.cat([getattr(part, name) * factor for part, factor in parts])
                for name in ("weight", "bias")
            }
        )
        self.merge, self.widen, self.narrow = layer.attention.output, layer.intermediate, layer.output
        if int8:
            for owner in (self, self.merge, self.widen, self.narrow):
                owner.dense = Int8Linear(owner.dense)  # type: ignore[arg-type]

    def forward(self, tokens: Tensor, places: Places) -> Tensor:
        # One lookup pads, splits and transposes.
        vectors = self.dense(tokens).view(-1, self.head_size)
        query, key, value = (functional.embedding(each, vectors) for each in places.parts)
        attended = (query @ key.mT + places.shut).softmax(dim=-1) @ value
        tokens = self.merge(functional.embedding(places.real, attended.flatten(0, 2)).flatten(1), tokens)
        return self.narrow(self.widen(tokens), tokens)


class QuickLayers(nn.Module):
    """Only attention sees texts side by side. All else works on the real tokens, end to end."""

    def __init__(self, layers: Any, int8: bool) -> None:
        super().__init__()
        self.heads = layers.layer[0].attention.self.num_attention_heads
        self.layers = nn.ModuleList(QuickLayer(layer, int8) for layer in layers.layer)

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        width, heads = states.shape[1], torch.arange(self.heads)
        texts, spots = mask.flatten(1).nonzero().split(1, dim=1)
        torch._check(texts.shape[0] > 1)
        spread = mask.flatten().long().cumsum(0).view(states.shape[:2]) - 1  # padding repeats a real token
        places = Places(
            tuple((3 * spread[:, None] + part) * self.heads + heads[:, None] for part in range(3)),
            (texts * self.heads + heads) * width + spots,
            torch.where(mask, 0.0, -torch.inf),
        )
        tokens, outputs = functional.embedding((texts * width + spots)[:, 0], states.flatten(0, 1)), []
        for layer in self.layers:
            tokens = layer(tokens, places)
            outputs.append(functional.embedding(spread, tokens))
        return tuple(outputs)
