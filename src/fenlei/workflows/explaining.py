"""Which words, sentences or turns decided each prediction."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from fenlei.classifier.classifier import Classifier, Input
from fenlei.config.params import validate
from fenlei.config.reading import Reading
from fenlei.corpus.reading.sheet import Source
from fenlei.corpus.table import make_table
from fenlei.text.respelled import RespellingFeaturizer
from fenlei.workflows.inputs import Item, open_inputs, open_model, with_context
from fenlei.workflows.occlusion import find_reasons


def explain(
    model: Classifier | str | Path,
    texts: list[Input] | Source | BinaryIO,
    *,
    device: str = "auto",
    **reading: Any,
) -> Iterator[dict[str, Any]]:
    """For each of a list of texts, or each row of a file, its prediction and the `reasons` for its labels."""
    classifier = open_model(model, device)
    portions: Iterable[list[Item]]
    if isinstance(texts, list | tuple):
        portions = [[Item(f"texts[{number}]", [], text) for number, text in enumerate(texts)]]
    else:
        portions = open_inputs(texts, classifier, validate(Reading, reading)).portions
    found = (each for items in portions for each in with_context(items, classifier))
    return (explained(classifier, make_table(classifier.rows_of(*each))) for each in found)


def explained(classifier: Classifier, table: pd.DataFrame) -> dict[str, Any]:
    """For the rows of one text or dialogue."""
    (prediction,) = classifier.classify_table(table)
    cleaned, featurizer = classifier.cleaned(table), classifier.featurizer
    reasons = find_reasons(classifier, cleaned, prediction.labels) if prediction.labels else []
    typed = cleaned["text"].iloc[-1]
    meant = featurizer.respelled(typed) if isinstance(featurizer, RespellingFeaturizer) else typed
    return {
        "text": table["text"].iloc[-1],
        "respelled": None if meant == typed else meant,
        **vars(prediction),
        "reasons": [each._asdict() for each in reasons],
    }
