"""Timing fenlei's own training steps."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from harness import Figures

from fenlei.classifier.fitting import prepare
from fenlei.config.params import validate
from fenlei.config.settings import Settings
from fenlei.text.lexicon import Lexicon
from fenlei.training.batching import training_batches
from fenlei.training.devices import choose_device, choose_precision, keeping_memory, repeatable
from fenlei.training.objective import Network, TrainingData
from fenlei.training.stepper import Stepper


class Setup(NamedTuple):
    settings: Settings
    network: Network
    data: TrainingData
    batches: list[np.ndarray]  # of a real epoch. The first `warm_up` are not timed
    warm_up: int

    @property
    def timed_rows(self) -> int:
        return self.data.train.output_count(np.concatenate(self.batches[self.warm_up :]))


def set_up(table: pd.DataFrame, model: str, overrides: dict[str, Any], steps: int, warm_up: int = 2) -> Setup:
    settings = validate(Settings, overrides)
    classifier, data = prepare(table, model, settings, Lexicon(), seed=0)
    batches = training_batches(
        data.train, classifier.network.hyperparameters.batch_size, np.random.default_rng(0)
    )
    return Setup(settings, classifier.network, data, batches[: warm_up + steps], warm_up)


def time_fenlei(setup: Setup) -> Figures:
    """As the loop runs a step in mid-training, with BERT thawed."""
    device, random = choose_device(setup.settings.device), np.random.default_rng(0)
    objective = setup.network.objective(setup.data)
    objective.initialise(setup.data, seed=0)
    with repeatable(device.type == "cpu"), keeping_memory(device):
        stepper = Stepper(objective, setup.data, device, choose_precision(setup.settings.precision, device))
        return time_steps(setup, setup.batches, lambda units: stepper.step(units, 0.5, random))


def time_steps(setup: Setup, batches: Sequence[Any], step: Callable[[Any], Any]) -> Figures:
    for batch in batches[: setup.warm_up]:
        step(batch)
    started = now()
    for batch in batches[setup.warm_up :]:
        step(batch)
    return rate(setup, now() - started)


def rate(setup: Setup, seconds: float) -> Figures:
    figures: Figures = {"rate": round(setup.timed_rows / seconds, 2)}
    if choose_device(setup.settings.device).type == "cuda":
        figures |= {
            "gpu": torch.cuda.get_device_name(),
            "gpu_peak_mb": round(torch.cuda.max_memory_reserved() / 1e6),
        }
    return figures


def now() -> float:
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter()
