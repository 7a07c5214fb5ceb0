"""The peer for BERT: transformers' Trainer."""

import tempfile
from typing import Any

import numpy as np
import torch
from harness import Figures
from steps import Setup, now, rate
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    Trainer,
    TrainerCallback,
    TrainingArguments,
)

from fenlei.text.encoding import Encoded
from fenlei.training.devices import choose_device, choose_precision


def examples(encoded: Encoded, targets: Any, rows: Any) -> list[dict[str, Any]]:
    return [{"input_ids": encoded.ids[row].tolist(), "labels": int(targets.indices[row])} for row in rows]


def make_trainer(setup: Setup, tuned: bool, arguments: dict[str, Any], **parts: Any) -> Any:
    """Tuned, it has 16 bits wherever fenlei would take them, and the fused optimiser."""
    encoder, device = setup.settings.encoder, choose_device(setup.settings.device)
    precision = choose_precision("auto", device)
    if tuned:
        sixteen_bits = {"bf16": precision == torch.bfloat16, "fp16": precision == torch.float16}
        arguments = sixteen_bits | {"optim": "adamw_torch_fused", "logging_nan_inf_filter": False} | arguments
    torch.manual_seed(0)
    model = AutoModelForSequenceClassification.from_pretrained(
        encoder.name, num_labels=len(setup.data.labels), num_hidden_layers=encoder.layers
    )
    common = TrainingArguments(
        tempfile.gettempdir(),
        per_device_train_batch_size=setup.network.hyperparameters.batch_size,
        use_cpu=device.type == "cpu",
        save_strategy="no",
        disable_tqdm=True,
        **arguments,
    )
    return Trainer(model, common, processing_class=AutoTokenizer.from_pretrained(encoder.name), **parts)


def time_trainer(setup: Setup, tuned: bool, **arguments: Any) -> Figures:
    """On fenlei's examples. Tuned, it gets the same batches of like length; by default they are mixed."""
    data, times = setup.data, []
    warm_up, timed = (
        np.concatenate(part) for part in (setup.batches[: setup.warm_up], setup.batches[setup.warm_up :])
    )
    rows = [*warm_up, *(timed if tuned else np.random.default_rng(0).permutation(timed))]

    class Clock(TrainerCallback):
        def on_step_end(self, args: Any, state: Any, control: Any, **more: Any) -> None:
            if state.global_step in (setup.warm_up, len(setup.batches)):
                times.append(now())

    arguments |= {"num_train_epochs": 1, "train_sampling_strategy": "sequential"}
    dataset = examples(data.train, data.train_targets, rows)
    make_trainer(setup, tuned, arguments, train_dataset=dataset, callbacks=[Clock()]).train()
    return rate(setup, times[1] - times[0])
