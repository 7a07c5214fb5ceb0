"""Dev F1 against time on toutiao: six layers of BERT, 3,000 titles to train on, and the whole of dev."""

import logging
from typing import Any

import pandas as pd
from harness import Figures, compare
from material import corpus
from steps import now, set_up

from fenlei.classifier.fitting import fit
from fenlei.config.params import merge, validate
from fenlei.config.settings import Settings
from fenlei.corpus.table import take
from fenlei.text.lexicon import Lexicon
from fenlei.workflows.defaults import suited_settings

_ROWS = 3000
_COMMON: dict[str, Any] = {"device": "cpu", "encoder": {"layers": 6}}


def subset() -> pd.DataFrame:
    table = corpus("toutiao")
    chosen = table[table["split"] == "train"].sample(_ROWS, random_state=0).index
    return take(table, (table["split"] == "dev") | table.index.isin(chosen))


def ours(model: str, **overrides: Any) -> Figures:
    """With the defaults of `fenlei train`. `curve` has the seconds and the dev F1 after each epoch."""
    table, ends = subset(), []
    settings = suited_settings(table[table["split"] == "train"], [model], merge(_COMMON, overrides))

    class Clock(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.getMessage().startswith(("training on", "epoch")):
                ends.append(now())

    logging.getLogger("fenlei").addHandler(Clock())
    logging.getLogger("fenlei").setLevel(logging.INFO)
    _, trained = fit(table, model, validate(Settings, settings), Lexicon(), seed=0)
    return _curve(ends[0], ends[1:], [epoch.dev_micro_f1 for epoch in trained.history])


def trainer() -> Figures:
    """At 5e-5, the highest rate that BERT's authors advise, with a warm-up."""
    from trainer import examples, make_trainer

    setup = set_up(subset(), "bert", _COMMON, steps=0)
    data, ends, scores = setup.data, [], []

    def measure(prediction: Any) -> dict[str, float]:
        ends.append(now())
        scores.append(float((prediction.predictions.argmax(axis=1) == prediction.label_ids).mean()))
        return {"f1": scores[-1]}

    arguments = {
        "train_sampling_strategy": "group_by_length",
        "num_train_epochs": 3,
        "learning_rate": 5e-5,
        "warmup_steps": 0.1,
        "weight_decay": 0.01,
        "eval_strategy": "epoch",
        "per_device_eval_batch_size": 32,
    }
    peer = make_trainer(
        setup,
        tuned=True,
        arguments=arguments,
        train_dataset=examples(data.train, data.train_targets, range(_ROWS)),
        eval_dataset=examples(data.dev, data.dev_targets, data.dev.lengths.argsort()),
        compute_metrics=measure,
    )
    started = now()
    peer.train()
    return _curve(started, ends, scores)


def _curve(started: float, ends: list[float], scores: list[float]) -> Figures:
    return {"curve": [[round(end - started, 1), round(f1, 4)] for end, f1 in zip(ends, scores, strict=True)]}


if __name__ == "__main__":
    compare(
        "time_to_f1",
        {
            "tuned Trainer": trainer,
            "bert": lambda: ours("bert"),
            "bert, one epoch": lambda: ours("bert", bert={"epochs": 1}),
            "pinyin_gan, one epoch": lambda: ours("pinyin_gan", pinyin_gan={"epochs": 1}),
        },
        repeats=1,
        prepare=subset,
    )
