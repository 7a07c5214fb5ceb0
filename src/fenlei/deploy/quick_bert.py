"""BERT's layers as the exporter writes them: without padding, and in int8 if asked.

A text's scores do not depend on its batch-mates. onnxruntime's own dynamic int8 takes one scale for a whole
batch, and here each token has its own.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.onnx.ops import symbolic
from transformers.models.bert.modeling_bert import BertLayer

from fenlei.models.encoder import Layers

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


class QuickLayer(nn.Module):
    def __init__(self, layer: BertLayer, int8: bool) -> None:
        super().__init__()
        attention = layer.attention.self
        parts = (attention.query, attention.key, attention.value)
        self.heads = attention.num_attention_heads
        self.dense: nn.Module = nn.Linear(parts[0].in_features, 3 * parts[0].out_features)
        self.dense.load_state_dict(
            {name: torch.cat([getattr(part, name) for part in parts]) for name in ("weight", "bias")}
        )
        self.merge, self.widen, self.narrow = layer.attention.output, layer.intermediate, layer.output
        if int8:
            for owner in (self, self.merge, self.widen, self.narrow):
                owner.dense = Int8Linear(owner.dense)  # type: ignore[arg-type, union-attr]

    def forward(self, tokens: Tensor, real: Tensor, spread: Tensor, shut: Tensor) -> Tensor:
        padded = functional.embedding(spread, self.dense(tokens)).unflatten(2, (3, self.heads, -1))
        query, key, value = padded.permute(2, 0, 3, 1, 4).unbind()
        attended = (query @ key.mT * query.shape[-1] ** -0.5 + shut).softmax(dim=-1) @ value
        attended = functional.embedding(real, attended.transpose(1, 2).flatten(2).flatten(0, 1))
        tokens = self.merge(attended, tokens)
        return self.narrow(self.widen(tokens), tokens)


class QuickLayers(nn.Module):
    """Only attention sees texts side by side. All else works on the real tokens, end to end."""

    def __init__(self, layers: Layers, int8: bool) -> None:
        super().__init__()
        self.layers = nn.ModuleList(QuickLayer(layer, int8) for layer in layers.layer)  # type: ignore[arg-type]

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        real = mask.flatten().nonzero()[:, 0]
        torch._check(real.shape[0] > 1)
        spread = mask.flatten().long().cumsum(0).view(states.shape[:2]) - 1
        shut = torch.where(mask, 0.0, -torch.inf)
        tokens, outputs = functional.embedding(real, states.flatten(0, 1)), []
        for layer in self.layers:
            tokens = layer(tokens, real, spread, shut)
            outputs.append(functional.embedding(spread, tokens))
        return tuple(outputs)
