"""A linear layer that predicts through oneDNN. MKL, torch's own choice, is half as fast on AMD's CPUs."""

import torch
from torch import Tensor, nn


class Dense(nn.Linear):
    @classmethod
    def sharing(cls, layer: nn.Linear) -> "Dense":
        dense = cls(layer.in_features, layer.out_features, device="meta")
        dense.weight, dense.bias = layer.weight, layer.bias
        return dense

    def forward(self, input: Tensor) -> Tensor:
        if not _suits_onednn(input):
            return super().forward(input)
        rows = input.flatten(0, -2)
        padded = nn.functional.pad(rows, (0, 0, 0, _rounded_up(len(rows)) - len(rows)))
        return super().forward(padded.to_mkldnn()).to_dense()[: len(rows)].unflatten(0, input.shape[:-1])


def _rounded_up(count: int) -> int:
    """To one of eight sizes a doubling. oneDNN keeps a kernel for each shape, so many shapes fill memory."""
    step = max(8, 1 << max(count.bit_length() - 4, 0))
    return count + -count % step


def _suits_onednn(vectors: Tensor) -> bool:
    return (
        not torch.compiler.is_compiling()  # an export needs the plain operator
        and torch.is_inference_mode_enabled()
        and vectors.is_cpu
        and not torch.is_autocast_enabled("cpu")
        and torch.backends.mkl.is_available()
        and torch.backends.mkldnn.is_available()
    )
