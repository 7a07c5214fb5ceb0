"""One optimiser step. Nothing in it waits for the GPU."""

from functools import partial

import numpy as np
import torch
from torch import Tensor

from fenlei.config.sections import Training
from fenlei.training import team
from fenlei.training.devices import to_batch, to_tensor
from fenlei.training.objective import Objective, TrainingData


def rate_factor(progress: float, start: float, settings: Training) -> float:
    """The share of its full learning rate for a group that thaws at `start`. Each has its own warm-up."""
    if progress < start:
        return 0.0
    peak = start + settings.warmup * (1 - start)
    if progress < peak:
        return (progress - start) / (peak - start)
    return (1 - progress) / (1 - peak) if settings.schedule == "linear" else 1.0


class Stepper:
    def __init__(
        self, objective: Objective, data: TrainingData, device: torch.device, precision: torch.dtype
    ) -> None:
        self.objective = objective.to(device).requires_grad_(False)
        self._data = data
        self._device = device
        self._precision = precision
        self._settings = objective.hyperparameters
        # Biases and norms, which are vectors, get no weight decay.
        groups = [
            {
                "params": [each for each in group.parameters if (each.ndim > 1) == is_matrix],
                "weight_decay": self._settings.weight_decay if is_matrix else 0.0,
                "full_rate": group.learning_rate,
                "start": group.start,
            }
            for group in objective.parameter_groups()
            for is_matrix in (True, False)
        ]
        self.optimiser = torch.optim.AdamW([group for group in groups if group["params"]], fused=True)
        self.scaler = torch.amp.GradScaler(device.type, enabled=precision == torch.float16)

    def step(self, units: np.ndarray, progress: float, random: np.random.Generator) -> Tensor:
        """Learn from these units, in `accumulation` pieces, and return their mean loss on the device."""
        total = self._backward(units, progress, random)
        team.sum_gradients(self.objective.parameters(), total)
        self.scaler.unscale_(self.optimiser)
        self._clip()
        self.scaler.step(self.optimiser)
        self.scaler.update()
        self.optimiser.zero_grad()
        return total

    def rehearse(self, units: np.ndarray, random: np.random.Generator) -> None:
        """Do the work of a late step, learn nothing from it, and wait for the device."""
        self._backward(units, 0.999, random).item()
        self.optimiser.zero_grad()

    def in_its_precision(self) -> torch.autocast:
        mixed = self._precision != torch.float32
        # A cached cast made under no_grad would cut its weight off from the gradient in a later pass.
        return torch.autocast(self._device.type, self._precision, mixed, cache_enabled=False)

    def _backward(self, units: np.ndarray, progress: float, random: np.random.Generator) -> Tensor:
        # All chance in a step follows from `random`, so a resumed run has no random state to restore.
        if team.size() > 1:
            random = random.spawn(team.size())[team.rank()]
        torch.manual_seed(int(random.integers(2**63)))
        self._follow_schedule(progress)
        self.objective.train()
        data, device = self._data, self._device
        mistype = partial(data.typos.apply, random=random) if data.typos else None
        own, weight = units[team.rank() :: team.size()], 1 / data.train.output_count(units)
        if not len(own):  # it must still have gradients to add
            own, weight = units[:1], 0.0
        pieces = np.array_split(own, min(self._settings.accumulation, len(own)))
        batches = [data.train.training_batch(piece, mistype, random) for piece in pieces]

        wanted = data.train_targets if data.taught is None else data.taught
        total = torch.zeros((), device=device)
        for arrays, rows in batches:
            targets = to_tensor(wanted[rows].toarray(), device)
            batch = to_batch(arrays | self.objective.label_inputs(rows), device)
            with self.in_its_precision():
                loss = self.objective(batch, targets, progress) * (len(rows) * weight)
            self.scaler.scale(loss).backward()
            total += loss.detach()
        return total

    def _clip(self) -> None:
        parameters, limit = list(self.objective.parameters()), self._settings.clip_norm
        norm = torch.nn.utils.get_total_norm([each.grad for each in parameters if each.grad is not None])
        if self._device.type == "cpu":  # fused AdamW divides by this in its own pass. On MPS it may not
            self.optimiser.grad_scale = (norm / limit).clamp_min(1)  # type: ignore[attr-defined]
        else:
            torch.nn.utils.clip_grads_with_norm_(parameters, limit, norm)

    def _follow_schedule(self, progress: float) -> None:
        for group in self.optimiser.param_groups:
            group["lr"] = group["full_rate"] * rate_factor(progress, group["start"], self._settings)
            for parameter in group["params"]:
                parameter.requires_grad_(progress >= group["start"])
