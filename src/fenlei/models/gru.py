"""A GRU for the CPU, where torch builds one from small operations and differentiates each at every step.

It computes what nn.GRU does, with nn.GRU's weights. Its tensors are (length, ways, features, rows), so
that a step's work lies together in memory.
"""

from typing import Any

import torch
from torch import Tensor

# Added to the update gate, it keeps the state as it is.
_SHUT = 1e4


def run_gru(layers: list[Any], inputs: Tensor, mask: Tensor | None = None) -> Tensor:
    """(rows, length, input) → (rows, length, states). A second layer runs back from each row's end."""
    # The inputs' part of every gate at every step is one product, for which 16 bits will do.
    by_step = inputs.transpose(0, 1)
    from_inputs = torch.cat([layer.weight_ih_l0 for layer in layers]) @ by_step.flatten(0, 1).T
    with torch.autocast("cpu", enabled=False):
        weights = (
            torch.stack([getattr(layer, name) for layer in layers])
            for name in ("bias_ih_l0", "weight_hh_l0", "bias_hh_l0")
        )
        return _Gru.apply(from_inputs.view(len(layers), -1, *by_step.shape[:2]), mask, *weights)


class _Gru(torch.autograd.Function):
    """The directions advance together, so the second one's steps are stored in reverse."""

    @staticmethod
    def forward(
        context: Any, from_inputs: Tensor, mask: Tensor | None, b_in: Tensor, w_state: Tensor, b_state: Tensor
    ) -> Tensor:
        (ways, _, length, rows), size = from_inputs.shape, w_state.shape[2]
        gates = _in_step_order(from_inputs.permute(2, 0, 1, 3), w_state.dtype).add_(b_in[..., None])
        reset, update, new = gates.split(size, dim=2)
        if mask is not None:
            update[:, 1] += _SHUT * ~mask.T.flip(0)[:, None]
        recalled = torch.empty_like(gates)  # what the state adds to each gate
        states = gates.new_zeros(length + 1, ways, size, rows)
        both, bias = slice(2 * size), b_state[..., None]
        by_step = (states[:-1], states[1:], recalled, recalled[:, :, both], recalled[:, :, 2 * size :])
        for state, following, added, to_both, to_new, both_gates, r, z, n in zip(
            *by_step, gates[:, :, both], reset, update, new, strict=True
        ):
            torch.baddbmm(bias, w_state, state, out=added)
            both_gates.add_(to_both).sigmoid_()
            torch.lerp(n.addcmul_(r, to_new).tanh_(), state, z, out=following)
        context.save_for_backward(w_state, gates, recalled, states[:-1])
        return _in_step_order(states[1:], from_inputs.dtype).flatten(1, 2).permute(2, 0, 1).contiguous()

    @staticmethod
    def backward(context: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        w_state, gates, recalled, before = context.saved_tensors
        size = w_state.shape[2]
        reset, update, new = gates.split(size, dim=2)
        # How each gate's sum moves the state. These need no loop, and the loop only scales them.
        through_new = torch.ops.aten.tanh_backward(1 - update, new)
        slopes = torch.empty_like(gates)
        by_reset, by_update, by_new = slopes.split(size, dim=2)
        torch.ops.aten.sigmoid_backward(through_new * recalled[:, :, 2 * size :], reset, grad_input=by_reset)
        torch.ops.aten.sigmoid_backward(before - new, update, grad_input=by_update)
        torch.mul(through_new, reset, out=by_new)

        totals = _in_step_order(outer.permute(1, 2, 0).unflatten(1, (-1, size)), w_state.dtype)
        steps = list(zip(totals, slopes, slopes.unflatten(2, (3, size)), update, before, strict=True))
        for_state = torch.zeros_like(w_state)
        for place in reversed(range(len(steps))):
            total, slope, by_gate, z, state = steps[place]
            by_gate.mul_(total[:, None])
            for_state.baddbmm_(slope, state.mT)
            if place:
                steps[place - 1][0].addcmul_(total, z).baddbmm_(w_state.mT, slope)
        for_state_bias = slopes.sum(dim=3).sum(dim=0)
        torch.mul(through_new, totals, out=by_new)  # the input's part of `new` passes no reset gate
        for_inputs = outer.new_empty(*slopes.shape[1:3], len(slopes), slopes.shape[3])
        _copy_by_way(for_inputs.permute(2, 0, 1, 3), slopes)
        return for_inputs, None, slopes.sum(dim=3).sum(dim=0), for_state, for_state_bias


def _in_step_order(values: Tensor, dtype: torch.dtype) -> Tensor:
    return _copy_by_way(torch.empty(values.shape, dtype=dtype), values)


def _copy_by_way(target: Tensor, values: Tensor) -> Tensor:
    """Both are (length, ways, …). The second way is turned round."""
    target[:, 0] = values[:, 0]
    if values.shape[1] > 1:
        target[:, 1] = values[:, 1].flip(0)
    return target
