"""A prediction for each row of a file or line of a pipe, in order."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from fenlei.classifier.classifier import Classifier
from fenlei.classifier.predictions import Prediction
from fenlei.config.params import validate
from fenlei.config.reading import Reading
from fenlei.corpus.reading.sheet import Source
from fenlei.corpus.table import Example, make_table
from fenlei.errors import FenleiError
from fenlei.files import replacing
from fenlei.workflows.inputs import Inputs, Item, check_speakers, open_inputs, open_model
from fenlei.workflows.outputs import JSON_LINES, PREDICTED, SHEETS, check_output, json_line, writing_sheet

log = logging.getLogger(__name__)

Answer = dict[str, Any]


@dataclass(frozen=True)
class Predictions:
    """Made as they are read, so only once: loop over them, or `save` them."""

    classifier: Classifier
    source: Source | None
    inputs: Inputs
    top_k: int | None
    min_confidence: float | None

    def __iter__(self) -> Iterator[Answer]:
        return (answer for portion in self.portions() for _, answer in portion)

    def portions(self) -> Iterator[list[tuple[Item, Answer]]]:
        rows = cut = unsure = 0
        for items in self.inputs.portions:
            predictions = classify_items(self.classifier, items, self.top_k)
            answers = [answer_of(each, self.min_confidence) for each in predictions]
            rows += len(answers)
            cut += sum(answer["cut"] for answer in answers)
            unsure += sum(answer.get("review", False) for answer in answers)
            yield list(zip(items, answers, strict=True))
        if cut:
            log.warning("%d of %d texts were longer than the model reads, and are marked as cut", cut, rows)
        if self.min_confidence is not None:
            log.info("%d of %d rows are marked for review", unsure, rows)

    def save(self, out: str | Path) -> None:
        """A .csv, .tsv or .xlsx file keeps the input's columns. A .jsonl file has a JSON line a row."""
        path = Path(out)
        check_predictions_file(path, self.source)
        if path.suffix.lower() in JSON_LINES:
            with replacing(path) as draft, draft.open("w", encoding="utf-8") as stream:
                stream.writelines(map(json_line, self))
            return
        marks = ["cut"] + ["review"] * (self.min_confidence is not None)
        added = [PREDICTED, "predicted_scores", "confidence", *marks]
        with writing_sheet(path, self.inputs.names, added) as write:
            for portion in self.portions():
                for item, answer in portion:
                    scores = [round(answer["scores"][label], 4) for label in answer["labels"]]
                    shown = scores[0] if len(scores) == 1 else "|".join(map(str, scores))
                    ours = ["|".join(answer["labels"]), shown, round(answer["confidence"], 4)]
                    write([*item.cells, *ours, *(answer[mark] for mark in marks)])


def answer_of(prediction: Prediction, min_confidence: float | None) -> Answer:
    if min_confidence is None:
        return vars(prediction)
    return vars(prediction) | {"review": prediction.confidence < min_confidence}


def predict(
    model: Classifier | str | Path,
    file: Source | BinaryIO,
    *,
    out: str | Path | None = None,
    top_k: int | None = None,
    min_confidence: float | None = None,
    device: str = "auto",
    **reading: Any,
) -> Predictions:
    """Predict each row of a file or a DataFrame. Loop over the result, or give `out` to have it saved."""
    if min_confidence is not None and not 0 <= min_confidence <= 1:
        raise FenleiError(f"min_confidence is from 0 to 1, not {min_confidence}")
    source = None if hasattr(file, "read1") else file
    classifier = open_model(model, device)
    inputs = open_inputs(file, classifier, validate(Reading, reading))
    predictions = Predictions(classifier, source, inputs, top_k, min_confidence)  # type: ignore[arg-type]
    if out:
        predictions.save(out)
    return predictions


def check_predictions_file(path: Path, source: Source | None) -> None:
    check_output(path, source, ("cut", "review"), SHEETS + JSON_LINES)


def classify_items(classifier: Classifier, items: list[Item], top_k: int | None) -> list[Prediction]:
    dialogues: dict[str, list[int]] = defaultdict(list)
    alone: list[int] = []
    for place, item in enumerate(items):
        (dialogues[item.session] if item.session else alone).append(place)
    rows = (row for place in alone for row in classifier.rows_of(items[place].text, items[place].where))
    found = dict(zip(alone, classifier.classify_table(make_table(rows), top_k), strict=True))
    if not dialogues:
        return list(found.values())

    check_speakers((item.speaker for item in items), classifier, items[0].where)
    # Without speakers, each turn is read as the labelled speaker's, as a list of turns is. That takes one
    # pass for the odd turns and one for the even.
    speakers = [] if any(item.speaker for item in items) else classifier.speakers[:2]
    passes = len(speakers) or 1
    for first in range(passes):
        turns, wanted = [], []
        for session, places in dialogues.items():
            for turn, place in enumerate(places):
                item, offset = items[place], (turn - first) % passes
                speaker = speakers[offset] if speakers else item.speaker
                turns.append(
                    Example(str(place), str(item.text), None if offset else (), session, turn, speaker)
                )
                wanted += [] if offset else [place]
        found.update(zip(wanted, classifier.classify_table(make_table(turns), top_k), strict=True))
    return [found[place] for place in range(len(items))]
