"""Twelve layers of BERT on titles, all trained, in batches of 32 on the CPU."""

from typing import Any

import numpy as np
import torch
from harness import Figures, compare
from material import corpus
from steps import Setup, now, set_up, time_fenlei

from fenlei.corpus.table import take
from fenlei.training.devices import choose_precision

_STEPS, _WARM_UP = 16, 8


def titles(model: str, **overrides: Any) -> Setup:
    table = corpus("toutiao")
    # Whole batches of 32, since the Trainer cannot vary their size.
    place = (table["split"] == "train").cumsum()
    table = take(table, (table["split"] != "train") | (place <= place.max() // 32 * 32))
    return set_up(
        table, model, {"device": "cpu", "encoder": {"train_embeddings": True}} | overrides, _STEPS, _WARM_UP
    )


def trainer(tuned: bool) -> Figures:
    from trainer import time_trainer

    return time_trainer(titles("bert"), tuned)


def multiply_limit() -> Figures:
    """The rate if a step were only its matrix products, at the best speed that the machine multiplies."""
    setup, precision = titles("bert"), choose_precision("auto", torch.device("cpu"))
    left, right = torch.randn(2048, 768, dtype=precision), torch.randn(768, 3072, dtype=precision)
    product, seconds = left @ right, []
    for _ in range(30):
        started = now()
        torch.mm(left, right, out=product)
        seconds.append(now() - started)
    operations_a_second = 2 * left.numel() * right.shape[1] / min(seconds)
    weights = sum(
        each.numel() for name, each in setup.network.named_parameters() if ".layer." in name and each.ndim > 1
    )
    tokens = setup.data.train.lengths[np.concatenate(setup.batches[setup.warm_up :])].mean()
    # A multiplication and an addition for each weight and token: once forward, and twice backward.
    return {
        "rate": round(operations_a_second / (6 * weights * tokens), 2),
        "gflops": round(operations_a_second / 1e9),
    }


if __name__ == "__main__":
    compare(
        "bert_step",
        {
            "bert": lambda: time_fenlei(titles("bert")),
            "tuned Trainer": lambda: trainer(tuned=True),
            "default Trainer": lambda: trainer(tuned=False),
            "pinyin_gan": lambda: time_fenlei(titles("pinyin_gan")),
            "multiply limit": multiply_limit,
        },
        prepare=lambda: corpus("toutiao"),
    )
