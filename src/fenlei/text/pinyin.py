"""Toned syllables, such as zhong1, for Chinese characters."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from pypinyin import Style, lazy_pinyin
from pypinyin.constants import PHRASES_DICT, PINYIN_DICT
from pypinyin.contrib.tone_convert import to_tone3

NO_SYLLABLE = "_"
SYLLABLE_SLOTS = 8
SYMBOLS = 128  # a syllable is spelled in ASCII, with 0 in its empty slots


@cache
def syllable_of(character: str) -> str:
    """The commonest reading of one Chinese character. Anything else has none."""
    return read_phrases(character)[0] if len(character) == 1 else NO_SYLLABLE


def sound_of(character: str) -> str:
    """Its syllable without the tone, which is all that a pinyin keyboard is told."""
    return syllable_of(character).rstrip("12345")


def read_phrases(text: str) -> list[str]:
    """One syllable for each character, read from its phrase."""
    syllables = lazy_pinyin(text, Style.TONE3, errors=_one_each, neutral_tone_with_five=True)
    # pypinyin adds the neutral tone to the stand-in for a character that it cannot read.
    return [NO_SYLLABLE if NO_SYLLABLE in syllable else syllable.replace("ê", "e") for syllable in syllables]


def every_syllable() -> list[str]:
    """All that `read_phrases` can give."""
    readings = {reading for listed in PINYIN_DICT.values() for reading in listed.split(",")}
    readings.update(reading for phrase in PHRASES_DICT.values() for listed in phrase for reading in listed)
    return sorted({to_tone3(each, neutral_tone_with_five=True).replace("ê", "e") for each in readings})


def _one_each(unreadable: str) -> Any:  # pypinyin documents a list here, but its stubs say str
    # By default pypinyin joins a run of other characters into one item.
    return [NO_SYLLABLE] * len(unreadable)


def pack(syllables: Sequence[str]) -> np.ndarray:
    """Each syllable's eight slots as one integer, so that no table of syllables need be saved."""
    return np.array(syllables, dtype=f"S{SYLLABLE_SLOTS}").view(np.int64)


def spell(packed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct syllables' symbols (syllables × slots), and which of them each item is.

    Row 0 is always NO_SYLLABLE.
    """
    other = pack([NO_SYLLABLE])
    distinct = np.setdiff1d(packed, other)
    rows = np.where(packed == other, 0, np.searchsorted(distinct, packed) + 1)
    symbols = np.concatenate([other, distinct]).view(np.uint8).reshape(-1, SYLLABLE_SLOTS)
    return symbols.astype(np.int64), rows
