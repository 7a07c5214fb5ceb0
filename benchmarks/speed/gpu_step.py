"""Twelve layers of BERT on a CUDA GPU, in batches of 32 texts of 32 tokens.

It needs no download and no DVC: the weights and the texts are random.
"""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from harness import Figures, compare
from steps import Setup, set_up, time_fenlei

from fenlei.corpus.table import Example, make_table
from fenlei.training.devices import choose_device

_DEVICE, _LAYERS, _SIZE, _STEPS = "cuda", 12, 768, 60
_WARM_UP, _VOCABULARY = 5, 21_128
_CHARACTERS = [chr(code) for code in range(0x4E00, 0x4E00 + 4000)]


def measure(model: str, trainer: dict[str, Any] | None = None, **overrides: Any) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        setup = _set_up(Path(folder), model, overrides)
        if trainer is None:
            return time_fenlei(setup)
        from trainer import time_trainer

        return time_trainer(setup, tuned=True, **trainer)


def _set_up(folder: Path, model: str, overrides: dict[str, Any]) -> Setup:
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *_CHARACTERS]
    tokens += [f"unused{number}" for number in range(_VOCABULARY - len(tokens))]
    BertTokenizer({token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    config = BertConfig(
        vocab_size=_VOCABULARY, hidden_size=_SIZE, intermediate_size=4 * _SIZE, num_hidden_layers=_LAYERS
    )
    BertForMaskedLM(config).save_pretrained(folder)
    random, rows = np.random.default_rng(0), 32 * (_WARM_UP + _STEPS)
    table = make_table(
        Example(
            str(row),
            "".join(random.choice(_CHARACTERS, 30)),
            (str(row % 28),),
            split="train" if row else "dev",
        )
        for row in range(rows + 1)
    )
    encoder = {"name": str(folder), "layers": _LAYERS, "max_length": 32, "train_embeddings": True}
    return set_up(table, model, {"device": _DEVICE, "encoder": encoder} | overrides, _STEPS, _WARM_UP)


_PAPERS_POOL = {"generator_share": 1.0}
CONTENDERS = {
    "bert": lambda: measure("bert"),
    "bert, compiled": lambda: measure("bert", compile=True),
    "tuned Trainer": lambda: measure("bert", trainer={}),
    "tuned Trainer, compiled": lambda: measure("bert", trainer={"torch_compile_mode": "reduce-overhead"}),
    "pinyin_gan": lambda: measure("pinyin_gan", pinyin_gan=_PAPERS_POOL),
    "pinyin_gan, compiled": lambda: measure("pinyin_gan", pinyin_gan=_PAPERS_POOL, compile=True),
}

if __name__ == "__main__":
    compare("gpu_step", CONTENDERS, repeats=1, prepare=lambda: choose_device(_DEVICE))
