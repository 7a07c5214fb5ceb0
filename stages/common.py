"""What every stage script does first."""

import logging
import sys
from collections.abc import Callable
from typing import Any

from fenlei.config.layout import row_counts_file
from fenlei.config.params import load_params
from fenlei.errors import FenleiError, exit_on_error
from fenlei.files import write_json
from fenlei.models.registry import find_model

log = logging.getLogger("fenlei")


def run_stage(stage: Callable[..., None]) -> None:
    """Check all of params.yaml, then call the stage with it and the command's arguments."""
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    with exit_on_error():
        params = load_params()
        for run in params.baseline_runs():
            try:
                find_model(run.model)
            except FenleiError as error:
                raise FenleiError(f"params.yaml: baselines: {error}") from None
        if params.device not in ("auto", "cpu"):
            # A missing GPU is reported before hours of downloading and cleaning, not after.
            from fenlei.training.devices import choose_device

            choose_device(params.device)
        stage(params, *sys.argv[1:])


def report_rows(stage: str, corpus: str, counts: dict[str, Any]) -> None:
    write_json(row_counts_file(stage, corpus), counts)
    log.info("%s: %s", corpus, ", ".join(f"{name} {count}" for name, count in counts.items()))
