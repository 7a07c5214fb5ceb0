"""What decided a prediction, found by leaving out one piece at a time. It works for every model."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from fenlei.classifier.classifier import Classifier
from fenlei.text.cleaner import sentence_spans

# Beyond this many, neighbours are left out together, so that the time grows only with the text's length.
_MOST_PIECES = 64
_PASSAGES_SEARCHED = 3
_TURNS_SEARCHED = 32


class Piece(NamedTuple):
    turn: int
    start: int
    end: int


class Reason(NamedTuple):
    label: str
    kind: str  # word, sentence or turn
    text: str  # as cleaned
    turn: int  # counted from 1
    weight: float  # how far the label's log-odds fall without it


def find_reasons(classifier: Classifier, cleaned: pd.DataFrame, labels: Sequence[str]) -> list[Reason]:
    """For one text or dialogue: its sentences or turns, then the words in those that matter most."""
    texts = cleaned["text"].tolist()
    last = len(texts) - 1
    if last and classifier.featurizer.reads_context:
        kind, passages = "turn", [Piece(turn, 0, len(text)) for turn, text in enumerate(texts) if text]
        passages = passages[-_TURNS_SEARCHED:]
    else:
        kind, passages = "sentence", _grouped([Piece(last, *span) for span in sentence_spans(texts[last])])
    columns = [classifier.labels.index(label) for label in labels]
    found: list[tuple[str, list[Piece], np.ndarray]] = []
    if len(passages) > 1:
        weights = _weights(classifier, cleaned, passages, columns)
        found.append((kind, passages, weights))
        best = np.argsort(-weights.max(axis=1), kind="stable")[:_PASSAGES_SEARCHED]
        passages = [passages[place] for place in sorted(best)]
    if words := [word for passage in passages for word in _grouped(_words(classifier, texts, passage))]:
        found.append(("word", words, _weights(classifier, cleaned, words, columns)))
    return [
        Reason(
            label, kind, texts[piece.turn][piece.start : piece.end].strip(), piece.turn + 1, round(weight, 4)
        )
        for column, label in enumerate(labels)
        for kind, pieces, weights in found
        for weight, piece in sorted(zip(weights[:, column].tolist(), pieces, strict=True), reverse=True)
    ]


def _words(classifier: Classifier, texts: list[str], passage: Piece) -> list[Piece]:
    words = classifier.cleaner.cut(texts[passage.turn][passage.start : passage.end])
    spans = pairwise(accumulate(map(len, words), initial=passage.start))
    return [
        Piece(passage.turn, *span)
        for word, span in zip(words, spans, strict=True)
        if any(map(str.isalnum, word))
    ]


def _grouped(pieces: list[Piece]) -> list[Piece]:
    size = max(1, -(-len(pieces) // _MOST_PIECES))
    groups = (pieces[start : start + size] for start in range(0, len(pieces), size))
    return [group[0]._replace(end=group[-1].end) for group in groups]


def _weights(
    classifier: Classifier, cleaned: pd.DataFrame, pieces: list[Piece], columns: list[int]
) -> np.ndarray:
    """Pieces × labels."""
    texts = cleaned["text"].tolist()
    variants = list(texts)
    for turn, start, end in pieces:
        variants += [*texts[:turn], texts[turn][:start] + texts[turn][end:], *texts[turn + 1 :]]
    copies = np.arange(len(pieces) + 1)
    table = cleaned.drop(columns="words", errors="ignore").iloc[np.tile(np.arange(len(texts)), len(copies))]
    sessions = np.repeat(copies, len(texts)).astype(str)
    logits = classifier.logits(table.reset_index(drop=True).assign(text=variants, session=sessions))
    # Log-odds, because a probability near 1 hardly moves.
    odds = logits[:, columns]
    if not classifier.rule.multi_label:
        rivals = [logsumexp(np.delete(logits, column, axis=1), axis=1) for column in columns]
        odds = odds - np.stack(rivals, axis=1)
    return odds[0] - odds[1:]
