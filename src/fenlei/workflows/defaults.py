"""The models and settings that suit a file, from its size, lengths and labels."""

import math
from typing import Any

import numpy as np
import pandas as pd

from fenlei.config.baselines import Flat, Tfidf
from fenlei.config.params import Overrides, merge, override
from fenlei.config.reading import Task
from fenlei.config.sections import Embedded, Training
from fenlei.config.settings import Hcnngru, Hman, Settings
from fenlei.corpus.table import count_labels, is_labelled
from fenlei.models.registry import find_model
from fenlei.text.cleaner import sentence_spans
from fenlei.text.pretrained import encoder_size

MAIN_MODELS: dict[Task, str] = {"short": "pinyin_gan", "document": "hman", "dialogue": "hcnngru"}

_CHARACTERS_A_WORD = 1.6
_FEW_ROWS = 2000
# Fewer optimiser steps than these leave a model half trained, however small the file.
_STEPS_FOR_BERT, _STEPS_FROM_SCRATCH = 120, 400
# A label that is off in nearly every row is learned far more slowly than a class under softmax.
_MULTI_LABEL_SPEED_UP = 5
# BERT's own rate there. The higher one unsettles a deep encoder.
_SHALLOW_LAYERS, _SHALLOW_RATE, _DEEP_RATE = 6, 3e-4, 1.2e-4
_WORD2VEC_CHARACTERS = 20_000_000
_LINEAR_WEIGHTS = 100_000_000


def suited_settings(train: pd.DataFrame, names: list[str], chosen: Overrides) -> Overrides:
    """Overrides for these models. The user's own, `chosen`, win."""
    settings = override(Settings(), {key: chosen[key] for key in chosen if key in Settings.model_fields})
    suited: Overrides = {}
    for name in names:
        model = find_model(name)
        own = model.own(settings)
        values = _lengths(train, own)
        if isinstance(own, Training):
            values |= _schedule(train, own, model.on_bert)
        if model.on_bert:
            suited["encoder"] = _encoder(train, settings, name)
            if (train["labels"].dropna().map(len) != 1).any():
                rate = _SHALLOW_RATE if suited["encoder"]["layers"] <= _SHALLOW_LAYERS else _DEEP_RATE
                suited["encoder"] |= {"learning_rate": rate, "thaw_at": 0.0}
                values["learning_rate"] = _MULTI_LABEL_SPEED_UP * own.learning_rate  # type: ignore[attr-defined]
            # The longest batch decides the memory.
            pieces = 2 ** max(0, math.ceil(math.log2(suited["encoder"]["max_length"] / 128)))
            if pieces > 1 and "batch_size" not in chosen.get(model.section, {}):
                values |= {"batch_size": max(values["batch_size"] // pieces, 1), "accumulation": pieces}
        if isinstance(own, Hman):
            values["word_encoder"] = settings.encoder.name
        suited[model.section] = values
    return merge(suited, chosen)


def _encoder(train: pd.DataFrame, settings: Settings, model: str) -> dict[str, Any]:
    layers, positions = encoder_size(settings.encoder.name)
    turns = 1 + settings.bert_context.turns if model == "bert_context" else 1
    # A token is a character or more. Batches are only as wide as their texts, so room to spare is free.
    length = max(64, _covering(train["text"].str.len() + 2, 0.99, 16) * turns)
    return {
        "layers": min(settings.encoder.layers, layers),
        "frozen_layers": "half",
        "max_length": min(length, positions),
    }


def _lengths(train: pd.DataFrame, own: Any) -> dict[str, Any]:
    characters = train["text"].str.len()
    if isinstance(own, Hman):
        longest = own.max_words * _CHARACTERS_A_WORD
        sentences = [
            sum(math.ceil((end - start) / longest) for start, end in sentence_spans(text))
            for text in train["text"]
        ]
        return {"max_sentences": _within(_covering(sentences, 0.95, 10), own.max_sentences, 120)}
    if isinstance(own, Hcnngru | Flat):
        return {"max_length": _within(_covering(characters, 0.99, 10), own.max_length, 2000)}
    if isinstance(own, Tfidf):  # its own length limit is ample
        return {"max_vocabulary": min(own.max_vocabulary, _LINEAR_WEIGHTS // len(count_labels(train)))}
    return {}


def _schedule(train: pd.DataFrame, own: Training, on_bert: bool) -> dict[str, Any]:
    # A dialogue model's batch counts context turns too.
    rows = len(train) if isinstance(own, Hcnngru) else int(is_labelled(train).sum())
    batch_size = max(own.batch_size // 2, 1) if rows < _FEW_ROWS else own.batch_size
    steps, most = (_STEPS_FOR_BERT, 10) if on_bert else (_STEPS_FROM_SCRATCH, 50)
    epochs = _within(math.ceil(steps * batch_size / rows), own.epochs, most)
    values = {"batch_size": batch_size, "epochs": epochs, "patience": max(own.patience, epochs // 2)}
    if isinstance(own, Embedded):
        passes = _WORD2VEC_CHARACTERS // max(int(train["text"].str.len().sum()), 1)
        values["word2vec_epochs"] = _within(passes, own.word2vec_epochs, 30)
    return values


def _covering(lengths: Any, share: float, step: int) -> int:
    return step * math.ceil(np.quantile(lengths, share) / step)


def _within(value: int, least: int, most: int) -> int:
    return max(least, min(value, most))
