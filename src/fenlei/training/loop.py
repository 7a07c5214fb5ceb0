"""The one training loop."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from fenlei.config.settings import Settings
from fenlei.errors import FenleiError
from fenlei.evaluation.decisions import log_loss, micro_f1, probabilities, tune_rule
from fenlei.evaluation.scores import Epoch
from fenlei.training import team
from fenlei.training.batching import training_batches
from fenlei.training.checkpoints import Checkpoints, RunState
from fenlei.training.devices import choose_device, choose_precision, describe, keeping_memory, repeatable
from fenlei.training.forecast import seconds_an_epoch
from fenlei.training.objective import Network, Objective, TrainingData
from fenlei.training.progress import progress_bar
from fenlei.training.stepper import Stepper

log = logging.getLogger(__name__)

# Reading a loss waits for the GPU, so losses are read together.
_STEPS_BETWEEN_READS = 20


@dataclass(frozen=True)
class Trained:
    history: list[Epoch]
    hardware: str
    seconds: float
    chosen: dict[str, float] = field(default_factory=dict)  # settings that dev decided


def train(
    network: Network,
    data: TrainingData,
    settings: Settings,
    seed: int,
    checkpoint: Path | None = None,
    announce: Callable[[float], None] | None = None,
) -> Trained:
    """Leave `network` with the weights of its best epoch on dev. `checkpoint` is a folder to resume from."""
    device = choose_device(settings.device)
    precision = choose_precision(settings.precision, device)
    hardware = describe(device, precision) + f", {team.size()} processes" * (team.size() > 1)
    log.info("training on %s", hardware)
    history: list[Epoch] = []
    seconds = 0.0
    # On a CPU deterministic kernels cost next to nothing.
    with repeatable(settings.deterministic or device.type == "cpu"), keeping_memory(device):
        for phase, objective in enumerate([network.objective(data), *network.later_objectives(data)]):
            path = checkpoint / f"phase{phase}.pt" if checkpoint else None
            stepper = Stepper(objective, data, device, precision)
            state = _run_phase(stepper, data, seed, Checkpoints(path, settings.checkpoint_seconds), announce)
            network.load_state_dict(state.best_weights)
            history += [replace(epoch, epoch=len(history) + epoch.epoch) for epoch in state.history]
            seconds += state.seconds
    return Trained(history, hardware, seconds)


def _run_phase(
    stepper: Stepper,
    data: TrainingData,
    seed: int,
    checkpoints: Checkpoints,
    announce: Callable[[float], None] | None,
) -> RunState:
    network, limits = stepper.objective.network, stepper.objective.hyperparameters
    with progress_bar(team.is_leader()) as show:
        started = time.monotonic()
        if state := checkpoints.restore(stepper):
            log.info("resuming in epoch %d, after step %d", len(state.history) + 1, state.step)
        else:
            _initialise(stepper.objective, data, seed)
            state = RunState()
        started -= state.seconds
        if announce:
            announce(seconds_an_epoch(stepper, data) * (limits.epochs - len(state.history)))

        def save() -> None:
            total = torch.stack([weights.detach().sum() for weights in stepper.objective.parameters()]).sum()
            _require_finite(total.item(), "a weight")
            state.seconds = time.monotonic() - started
            checkpoints.save(stepper, state)

        while len(state.history) < limits.epochs:
            train_loss = _run_epoch(stepper, data, state, seed, checkpoints.is_due, save, show)
            # torch picks kernels by this flag, and a run resumed just here has it off.
            network.requires_grad_(False)
            with stepper.in_its_precision():
                dev_loss, dev_f1 = check_dev(network, data)
            epoch = Epoch(len(state.history) + 1, train_loss, dev_loss, dev_f1)
            log.info("epoch %d: train loss %.4f, dev loss %.4f, dev micro F1 %.4f", *vars(epoch).values())
            state.history.append(epoch)
            state.step, state.loss_sum = 0, 0.0
            if state.best is epoch:
                state.best_weights = _copy_of_weights(network)
            elif epoch.epoch - state.best.epoch >= limits.patience:
                log.info("stopping early: epoch %d is still the best", state.best.epoch)
                break
            if epoch.epoch < limits.epochs and checkpoints.is_cheap():
                save()

    state.seconds = time.monotonic() - started
    return state


def _initialise(objective: Objective, data: TrainingData, seed: int) -> None:
    if team.is_leader():
        objective.initialise(data, seed)
    if team.size() > 1:
        objective.load_state_dict(team.from_leader(_copy_of_weights(objective) if team.is_leader() else {}))


def _copy_of_weights(module: nn.Module) -> dict[str, Tensor]:
    return {key: value.to("cpu", copy=True) for key, value in module.state_dict().items()}


def _run_epoch(
    stepper: Stepper,
    data: TrainingData,
    state: RunState,
    seed: int,
    save_is_due: Callable[[], bool],
    save: Callable[[], None],
    show: Callable[[float, str], None],
) -> float:
    settings = stepper.objective.hyperparameters
    epoch = len(state.history)
    step_size = settings.batch_size * settings.accumulation
    steps = training_batches(data.train, step_size, np.random.default_rng([seed, epoch]))
    unread: list[Tensor] = []
    status = f"epoch {epoch + 1}/{settings.epochs}"
    loss = ""
    while state.step < len(steps):
        # Mid-step, so that neither the first step nor the last has a learning rate of 0.
        progress = (epoch + (state.step + 0.5) / len(steps)) / settings.epochs
        random = np.random.default_rng([seed, epoch, state.step + 1])
        unread.append(stepper.step(steps[state.step], progress, random))
        state.step += 1
        saving = save_is_due()
        if saving or len(unread) == _STEPS_BETWEEN_READS or state.step == len(steps):
            for value in torch.stack(unread).tolist():
                state.loss_sum += value
            unread.clear()
            _require_finite(state.loss_sum, f"the loss in epoch {epoch + 1}, by step {state.step},")
            loss = f"  loss {state.loss_sum / state.step:.4f}"
        if saving:
            save()
        show(progress, status + loss)
    return state.loss_sum / len(steps)


def check_dev(network: Network, data: TrainingData) -> tuple[float, float]:
    """The loss on dev, and micro F1 at the best threshold."""
    scores = probabilities(network.logits_of(data.dev), data.multi_label)
    _require_finite(float(scores.sum()), "a score on dev")
    truth = data.dev_targets.astype(bool).toarray()
    rule = tune_rule(scores, truth, data.multi_label, data.always_labelled)
    return log_loss(truth, scores, data.multi_label), micro_f1(truth, rule.decide(scores))


def _require_finite(value: float, what: str) -> None:
    if not math.isfinite(value):
        raise FenleiError(
            f"training stopped: {what} became NaN or infinite. "
            "Lower the model's learning_rate, or set precision to fp32"
        )
