"""Cleaning texts and cutting them into sentences and words, alike in training and prediction."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import pairwise
from typing import Any

from joblib import Parallel, cpu_count, delayed

from fenlei.config.settings import Clean
from fenlei.text.lexicon import Lexicon
from fenlei.text.normalise import normalise
from fenlei.text.words import Segmenter

_SENTENCE_END = re.compile(r"[。!?;！？；\n]|\.(?=\s)")
# Below this, starting a process costs more than it saves.
_CHARACTERS_A_PROCESS = 2_500_000


class Cleaner:
    def __init__(self, settings: Clean, lexicon: Lexicon) -> None:
        self.settings = settings
        self.lexicon = lexicon
        self._stop_words = frozenset(word for word in lexicon.stop_words if not _is_punctuation(word))

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker process builds its own segmenter, which cannot be pickled.
        return Cleaner, (self.settings, self.lexicon)

    def clean(self, text: str) -> str:
        return self.drop_stop_words(normalise(text, self.settings))

    def drop_stop_words(self, text: str) -> str:
        if not self._stop_words:
            return text
        return "".join(word for word in self._segmenter.cut(text) if word not in self._stop_words).strip()

    def cut(self, cleaned: str) -> list[str]:
        """Words and the marks between them, which join to the text again."""
        return self._segmenter.cut(cleaned)

    def segment(self, cleaned: str) -> str:
        """A sentence a line, with spaces between its words and no punctuation."""
        sentences = (
            " ".join(word for word in self._segmenter.cut(sentence) if not _is_punctuation(word))
            for sentence in _SENTENCE_END.split(cleaned)
        )
        return "\n".join(filter(None, sentences))

    def clean_all(self, texts: Sequence[str]) -> list[str]:
        return _map_texts(self.clean, texts)

    def segment_all(self, cleaned: Sequence[str]) -> list[str]:
        return _map_texts(self.segment, cleaned)

    @cached_property
    def _segmenter(self) -> Segmenter:
        return Segmenter(self.lexicon.user_words.items())


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, its closing mark included."""
    bounds = pairwise([0, *(mark.end() for mark in _SENTENCE_END.finditer(text)), len(text)])
    return [(start, end) for start, end in bounds if any(map(str.isalnum, text[start:end]))]


def _is_punctuation(word: str) -> bool:
    return not word.isalnum() and all(map(_is_mark, word))


@cache
def _is_mark(character: str) -> bool:
    return character.isspace() or unicodedata.category(character).startswith("P")


def _map_texts(change: Callable[[str], str], texts: Sequence[str]) -> list[str]:
    processes = min(len(texts), sum(map(len, texts)) // _CHARACTERS_A_PROCESS)
    if processes < 2 or (processes := min(processes, cpu_count())) < 2:
        return _apply(change, texts)
    changed = [""] * len(texts)
    shares = Parallel(processes)(
        delayed(_apply)(change, texts[first::processes]) for first in range(processes)
    )
    for first, share in enumerate(shares):
        changed[first::processes] = share
    return changed


def _apply(change: Callable[[str], str], texts: Sequence[str]) -> list[str]:
    return [change(text) for text in texts]
