"""How long training will take, from a few steps that change nothing."""

import time

import numpy as np

from fenlei.training.batching import training_batches
from fenlei.training.objective import TrainingData
from fenlei.training.stepper import Stepper

_SHARES_OF_LENGTH = (1 / 6, 1 / 2, 5 / 6)
_SCORING_SHARE = 1 / 3  # of a step's cost: it has no backward pass


def seconds_an_epoch(stepper: Stepper, data: TrainingData) -> float:
    """The real first steps would mislead, since BERT is frozen for them."""
    settings, random = stepper.objective.hyperparameters, np.random.default_rng(0)
    steps = training_batches(data.train, settings.batch_size * settings.accumulation, random)
    steps.sort(key=lambda units: data.train.lengths[units].max())
    stepper.rehearse(steps[0], random)  # the first pays for setting up kernels
    started = time.monotonic()
    for share in _SHARES_OF_LENGTH:
        stepper.rehearse(steps[int(share * len(steps))], random)
    training = (time.monotonic() - started) / len(_SHARES_OF_LENGTH) * len(steps)
    return training * (1 + _SCORING_SHARE * data.dev.sizes.sum() / data.train.sizes.sum())
