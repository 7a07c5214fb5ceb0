"""The loss on the labels."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class LabelLoss(nn.Module):
    """Binary cross-entropy for several labels and softmax cross-entropy for one, weighted and focal."""

    weights: Tensor

    def __init__(self, counts: Tensor, multi_label: bool, weight_power: float, focal_gamma: float) -> None:
        super().__init__()
        self.multi_label = multi_label
        self.focal_gamma = focal_gamma
        weights = counts**-weight_power
        # Scaled to leave the loss about its unweighted size: every row has a term for each label, or one.
        mean = weights.mean() if multi_label else (weights * counts).sum() / counts.sum()
        self.register_buffer("weights", weights / mean, persistent=False)

    def forward(self, logits: Tensor, targets: Tensor) -> Tensor:
        """The loss of each row. Both arguments are rows × labels."""
        if self.multi_label:
            surprise = functional.binary_cross_entropy_with_logits(logits.float(), targets, reduction="none")
            return (self.focus(surprise) * self.weights).sum(-1)
        surprise = -functional.log_softmax(logits.float(), dim=-1)
        return (self.focus(surprise) * self.weights * targets).sum(-1)

    def all_off(self, targets: Tensor) -> Tensor:
        """Targets that give no label. Softmax cannot say "none", so there it is "no preference"."""
        return torch.full_like(targets, 0 if self.multi_label else 1 / targets.shape[-1])

    def focus(self, surprise: Tensor) -> Tensor:
        if not self.focal_gamma:
            return surprise
        # The floor keeps the gradient finite at a perfect answer when gamma is below 1.
        return (-torch.expm1(-surprise)).clamp_min(1e-12) ** self.focal_gamma * surprise


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    """Zero where nothing has weight. Unlike selecting by a mask, it does not wait for the GPU."""
    return (values * weights).sum() / weights.sum().clamp_min(1)
