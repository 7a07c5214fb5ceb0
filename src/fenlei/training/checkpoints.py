"""The state of an unfinished run, kept so that a killed one goes on."""

import logging
import pickle
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from fenlei.evaluation.scores import Epoch
from fenlei.files import replacing
from fenlei.training import team
from fenlei.training.stepper import Stepper

log = logging.getLogger(__name__)

_FIRST_COST_SECONDS = 0.05


@dataclass
class RunState:
    history: list[Epoch] = field(default_factory=list)
    step: int = 0  # within the current epoch
    loss_sum: float = 0.0  # over those steps
    seconds: float = 0.0
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    @property
    def best(self) -> Epoch:
        """The loss breaks ties, so there is a best epoch even when F1 stays at 0."""
        return max(self.history, key=lambda epoch: (epoch.dev_micro_f1, -epoch.dev_loss))


class Checkpoints:
    def __init__(self, path: Path | None, interval_seconds: float) -> None:
        self._path = path
        self._interval = interval_seconds
        self._saved_at = time.monotonic()
        self._cost = _FIRST_COST_SECONDS

    def is_cheap(self) -> bool:
        """Whether a checkpoint now would add only a few percent to the time."""
        return self._path is not None and time.monotonic() - self._saved_at >= 30 * self._cost

    def is_due(self) -> bool:
        return self._path is not None and time.monotonic() - self._saved_at >= self._interval

    def save(self, stepper: Stepper, state: RunState) -> None:
        if self._path is None:
            return
        started = time.monotonic()
        contents = {
            "weights": stepper.objective.state_dict(),
            "optimiser": stepper.optimiser.state_dict(),
            "scaler": stepper.scaler.state_dict(),
            "state": state,
        }
        # Through a Python file, a full disk is an OSError that says so.
        with replacing(self._path) as draft, draft.open("wb") as stream:
            try:
                torch.save(contents, stream)
            except RuntimeError as error:  # torch then fails to close its archive, and reports that
                raise error.__context__ or error from None
        self._saved_at = time.monotonic()
        self._cost = self._saved_at - started

    def restore(self, stepper: Stepper) -> RunState | None:
        if (contents := team.from_leader(self._read())) is None:
            return None
        stepper.objective.load_state_dict(contents["weights"])
        stepper.optimiser.load_state_dict(contents["optimiser"])
        if contents["scaler"]:  # empty if the run began on hardware that needs no scaler
            stepper.scaler.load_state_dict(contents["scaler"])
        return contents["state"]

    def _read(self) -> dict[str, Any] | None:
        if self._path is None or not self._path.exists():
            return None
        try:
            with torch.serialization.safe_globals([RunState, Epoch]):
                return torch.load(self._path, map_location="cpu", weights_only=True)
        except (RuntimeError, EOFError, OSError, pickle.UnpicklingError):
            log.warning("%s is damaged, so training starts again", self._path)
            return None
