"""Every model's training and prediction, on titles and on long articles."""

from functools import partial
from typing import Any

import pandas as pd
from harness import Figures, compare
from material import corpus
from steps import now, set_up, time_fenlei

from fenlei.classifier.fitting import fit, prepare
from fenlei.config.params import merge
from fenlei.config.sections import Embedded, Training
from fenlei.config.settings import Settings
from fenlei.models.registry import MODELS
from fenlei.text.lexicon import Lexicon

_INPUTS = {"titles": partial(corpus, "toutiao", 4000), "articles": partial(corpus, "fudan", 400)}
_PREDICTED_CHARACTERS, _PREDICTED_ROWS = 200_000, 256


def every_model(kind: str) -> Figures:
    table = _INPUTS[kind]()
    return {"models": {name: _measure(name, table) for name in MODELS}}


def _measure(name: str, table: pd.DataFrame) -> Figures:
    """Examples a second: in a network's steps or a whole search over its one setting, and from raw texts."""
    own = MODELS[name].own(Settings())
    overrides: dict[str, Any] = {"device": "cpu", "encoder": {"layers": 2}, "hman": {"word_encoder": None}}
    if isinstance(own, Embedded):
        overrides = merge(overrides, {MODELS[name].section: {"word2vec_epochs": 0}})
    if isinstance(own, Training):
        setup = set_up(table, name, overrides, steps=2, warm_up=1)
        training = time_fenlei(setup)["rate"]
        classifier, _ = prepare(table.groupby("split").head(100), name, setup.settings, Lexicon(), seed=0)
    else:
        started = now()
        classifier, _ = fit(table, name, Settings(), Lexicon(), seed=0)
        training = (table["split"] == "train").sum() / (now() - started)
    texts = (
        table.loc[table["text"].str.len().cumsum() <= _PREDICTED_CHARACTERS, "text"]
        .head(_PREDICTED_ROWS)
        .tolist()
    )
    classifier.predict(texts[:1])
    started = now()
    classifier.predict(texts)
    return {"training": round(training, 1), "predicting": round(len(texts) / (now() - started), 1)}


if __name__ == "__main__":
    contenders = {kind: partial(every_model, kind) for kind in _INPUTS}
    compare("every_model", contenders, repeats=1, prepare=lambda: [make() for make in _INPUTS.values()])
