"""From a saved classifier to one that needs only onnxruntime."""

import logging
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from fenlei.classifier.classifier import Classifier, Input
from fenlei.classifier.graph import Graph
from fenlei.classifier.storage import save_classifier
from fenlei.config.params import validate
from fenlei.config.reading import Reading
from fenlei.corpus.reading.labelled import read_labelled
from fenlei.corpus.reading.sheet import Source
from fenlei.corpus.table import make_table
from fenlei.deploy.agreement import compare
from fenlei.deploy.conversion import EXPORTABLE, to_onnx
from fenlei.deploy.destination import check_destination
from fenlei.errors import FenleiError
from fenlei.files import PROJECT
from fenlei.models.encoder import BertNetwork
from fenlei.workflows.inputs import open_inputs, open_model, with_context

log = logging.getLogger(__name__)

_CHECKED_TEXTS, _READ_TEXTS, _SAMPLE_DOCUMENTS = 500, 20_000, 4
_FEWEST_FOR_INT8 = 100


def export(
    model: Classifier | str | Path,
    out: str | Path,
    *,
    data: Source | None = None,
    int8: bool = True,
    **reading: Any,
) -> Classifier:
    """Save a classifier as ONNX in the folder `out`, once it has been checked against the original.

    `data` has texts for that check, with or without labels. By default the sample's are used.
    """
    out = Path(out)
    check_destination(model, out, "export")
    original = open_model(model, "cpu")
    if isinstance(original.network, Graph):
        raise FenleiError("this classifier is exported already")
    if original.model not in EXPORTABLE:
        raise FenleiError(
            f"{original.model} cannot be exported: only {', '.join(EXPORTABLE)} can. "
            "Serve it as it is, or export a student from `fenlei distill`"
        )
    texts = _sample_texts() if data is None else _texts_in(data, original, validate(Reading, reading))
    classifier = checked_export(original, texts, int8)
    save_classifier(classifier, out)
    return classifier


def checked_export(original: Classifier, texts: list[tuple[Input, str]], int8: bool) -> Classifier[Graph]:
    """Each text comes with where it stands, for messages."""
    chosen = np.unique(np.linspace(0, len(texts) - 1, _CHECKED_TEXTS).astype(int))
    table = original.cleaned(make_table(row for place in chosen for row in original.rows_of(*texts[place])))
    log.info("checking against the original on %d texts", len(chosen))
    expected = original.score_cleaned(table)

    if blend := original.blend:
        blend = replace(blend, partner=_converted(blend.partner, "fp32"))

    def attempt(precision: str) -> tuple[Classifier[Graph], Any]:
        converted = replace(_converted(original, precision), blend=blend)
        agreement = compare(expected, converted.score_cleaned(table), original.rule)
        record = original.record | {"export": {"precision": precision, **agreement._asdict()}}
        return replace(converted, record=record), agreement

    # The other networks are small, and int8 would not make them quicker.
    if int8 and isinstance(original.network, BertNetwork):
        if len(chosen) < _FEWEST_FOR_INT8:
            log.info("int8 is left out: it takes %d texts to show that it holds", _FEWEST_FOR_INT8)
        else:
            converted, agreement = attempt("int8")
            if agreement.holds:
                return converted
            log.info("int8 is left out: %s", agreement)
    converted, agreement = attempt("fp32")
    if not agreement.is_exact:
        raise FenleiError(f"the export differs from the original, so it was not saved: {agreement}")
    return converted


def _converted(classifier: Classifier, precision: str) -> Classifier[Graph]:
    return replace(classifier, network=Graph(to_onnx(classifier, precision)))


def _texts_in(data: Source, classifier: Classifier, reading: Reading) -> list[tuple[Input, str]]:
    inputs = open_inputs(data, classifier, reading)
    found = chain.from_iterable(with_context(items, classifier) for items in inputs.portions)
    if texts := list(islice(((text, where) for text, where in found if text), _READ_TEXTS)):
        return texts
    raise FenleiError(f"{inputs.source} has no texts")


def _sample_texts() -> list[tuple[Input, str]]:
    titles, documents, dialogues = (
        read_labelled(PROJECT / "data" / "sample" / f"{name}.csv", Reading()).table
        for name in ("titles", "documents", "dialogues")
    )
    texts: list[Input] = [*titles["text"][: _CHECKED_TEXTS * 4 // 5], *documents["text"][:_SAMPLE_DOCUMENTS]]
    texts += [turns.tolist() for _, turns in dialogues.groupby("session")["text"]]
    return [(text, f"sample {number}") for number, text in enumerate(texts[:_CHECKED_TEXTS])]
