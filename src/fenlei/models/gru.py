"""A GRU for the CPU, where torch builds one from small operations and differentiates each at every step.

It computes what nn.GRU does, with nn.GRU's weights. Its tensors are (length, features, rows), so that each
gate of each step is one piece of memory.
"""

from typing import Any

import torch
from torch import Tensor, nn

# Added to the update gate, it keeps the state as it is.
_SHUT = 1e4


def run_gru(layer: nn.GRU, inputs: Tensor, backward_over: Tensor | None = None) -> Tensor:
    """(rows, length, input) → (rows, length, state). Given a mask, it runs from each row's last real item."""
    weights = (layer.weight_ih_l0, layer.bias_ih_l0, layer.weight_hh_l0, layer.bias_hh_l0)
    return _Gru.apply(inputs, backward_over, *weights)


class _Gru(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        inputs: Tensor,
        mask: Tensor | None,
        w_in: Tensor,
        b_in: Tensor,
        w_state: Tensor,
        b_state: Tensor,
    ) -> Tensor:
        (rows, length, _), size = inputs.shape, w_state.shape[1]
        gates = torch.baddbmm(b_in[:, None], w_in.expand(length, -1, -1), inputs.permute(1, 2, 0))
        reset, update, new = gates.split(size, dim=1)
        if mask is not None:
            update += _SHUT * ~mask.T[:, None]
        recalled = torch.empty_like(gates)  # what the state adds to each gate
        states = inputs.new_zeros(length + 1, size, rows)
        before, after = (states[:-1], states[1:]) if mask is None else (states[1:], states[:-1])
        both, bias = slice(2 * size), b_state[:, None]
        steps = list(
            zip(
                before,
                after,
                recalled,
                recalled[:, both],
                recalled[:, 2 * size :],
                gates[:, both],
                reset,
                update,
                new,
                strict=True,
            )
        )
        for state, following, added, to_both, to_new, both_gates, r, z, n in (
            steps if mask is None else steps[::-1]
        ):
            torch.addmm(bias, w_state, state, out=added)
            both_gates.add_(to_both).sigmoid_()
            torch.lerp(n.addcmul_(r, to_new).tanh_(), state, z, out=following)
        context.save_for_backward(inputs, w_in, w_state, gates, recalled, before)
        context.ran_backward = mask is not None
        return after.permute(2, 0, 1)

    @staticmethod
    def backward(context: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        inputs, w_in, w_state, gates, recalled, before = context.saved_tensors
        size = w_state.shape[1]
        reset, update, new = gates.split(size, dim=1)
        # How each gate's sum moves the state. These need no loop, and the loop only scales them.
        through_new = torch.ops.aten.tanh_backward(1 - update, new)
        slopes = torch.empty_like(gates)
        by_reset, by_update, by_new = slopes.split(size, dim=1)
        by_reset.copy_(torch.ops.aten.sigmoid_backward(through_new * recalled[:, 2 * size :], reset))
        by_update.copy_(torch.ops.aten.sigmoid_backward(before - new, update))
        torch.mul(through_new, reset, out=by_new)

        totals = outer.permute(1, 2, 0).clone(memory_format=torch.contiguous_format)
        steps = list(zip(totals, slopes, slopes.unflatten(1, (3, size)), update, strict=True))
        steps, back = steps if context.ran_backward else steps[::-1], w_state.T
        for (total, slope, by_gate, z), earlier in zip(
            steps, [*(each[0] for each in steps[1:]), None], strict=True
        ):
            by_gate.mul_(total)
            if earlier is not None:
                earlier.addcmul_(total, z).addmm_(back, slope)
        for_state = (slopes @ before.mT).sum(dim=0), slopes.sum(dim=(0, 2))
        torch.mul(through_new, totals, out=by_new)  # the input's part of `new` passes no reset gate
        for_inputs = torch.bmm(slopes.mT, w_in.expand(len(slopes), -1, -1)).transpose(0, 1)
        return (
            for_inputs,
            None,
            (slopes @ inputs.transpose(0, 1)).sum(dim=0),
            slopes.sum(dim=(0, 2)),
            *for_state,
        )
