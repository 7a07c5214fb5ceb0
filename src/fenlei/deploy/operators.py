"""Stand-ins for the layers that ONNX has one quick operator for, or that fold into a table.

They hold a trained layer's weights, and mean something only to the exporter.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.onnx.ops import symbolic_multi_out

from fenlei.models.pinyin_embedding import PinyinEmbedding
from fenlei.text.pinyin import SYLLABLE_SLOTS, SYMBOLS, every_syllable, pack, spell


class Recurrent(nn.Module):
    """torch's own translation fixes the length of the example."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.size, self.is_gru = layer.hidden_size, isinstance(layer, nn.GRU)
        onnx_order = [1, 0, 2] if self.is_gru else [0, 3, 1, 2]

        def gates(values: Tensor) -> Tensor:
            return values.unflatten(0, (-1, self.size))[onnx_order].flatten(0, 1)[None]

        self.input_weight = nn.Parameter(gates(layer.weight_ih_l0))
        self.state_weight = nn.Parameter(gates(layer.weight_hh_l0))
        self.bias = nn.Parameter(torch.cat([gates(layer.bias_ih_l0), gates(layer.bias_hh_l0)], dim=1))

    def forward(self, inputs: Tensor) -> tuple[Tensor]:
        (states,) = symbolic_multi_out(
            "GRU" if self.is_gru else "LSTM",
            [inputs.transpose(0, 1), self.input_weight, self.state_weight, self.bias],
            {"hidden_size": self.size} | ({"linear_before_reset": 1} if self.is_gru else {}),
            dtypes=[inputs.dtype],
            shapes=[[inputs.shape[1], 1, inputs.shape[0], self.size]],
        )
        return (states.squeeze(1).transpose(0, 1),)


class PinyinLookup(nn.Module):
    """The pinyin network's vector for every syllable that there is."""

    keys: Tensor

    def __init__(self, network: PinyinEmbedding) -> None:
        super().__init__()
        spellings = torch.from_numpy(spell(pack(every_syllable()))[0])
        self.vectors = nn.Parameter(network(spellings))
        self.register_buffer("keys", _keys(spellings))

    def forward(self, spellings: Tensor) -> Tensor:
        # With no match, the row is 0: the vector for what has no syllable.
        rows = (_keys(spellings)[:, None] == self.keys).int().argmax(dim=1)
        return functional.embedding(rows, self.vectors)


def _keys(spellings: Tensor) -> Tensor:
    # Piece by piece, since onnxruntime may sum integers as doubles.
    keys = spellings[:, 0]
    for slot in range(1, SYLLABLE_SLOTS):
        keys = keys * SYMBOLS + spellings[:, slot]
    return keys
