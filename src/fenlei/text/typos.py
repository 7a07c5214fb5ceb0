"""Homophone typos, as a pinyin keyboard makes them: the same syllable, in any tone."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from random import Random

import numpy as np

from fenlei.text.homophones import characters_by_sound
from fenlei.text.pinyin import sound_of

_VARIANTS_AN_ENTRY = 16


def mistype(text: str, rate: float, random: Random) -> str:
    """Replace each character that has a homophone, with probability `rate`."""
    return "".join(
        _homophone(character, random) if random.random() < rate else character for character in text
    )


class TypoTable:
    """Typos for text that is already encoded: each vocabulary entry has a few mistyped forms, as ids."""

    def __init__(self, vocabulary: Sequence[str], unknown_id: int, rate: float, share: float) -> None:
        self._share = share
        ids = {entry: number for number, entry in enumerate(vocabulary)}
        random = Random(0)
        self._chances = np.zeros(len(vocabulary))
        self._variants = np.zeros((len(vocabulary), _VARIANTS_AN_ENTRY), dtype=np.int64)
        for number, entry in enumerate(vocabulary):
            if places := [place for place, character in enumerate(entry) if _choices(character)[0]]:
                self._chances[number] = 1 - (1 - rate) ** len(places)
                self._variants[number] = [
                    ids.get(entry[:place] + _homophone(entry[place], random) + entry[place + 1 :], unknown_id)
                    for place in random.choices(places, k=_VARIANTS_AN_ENTRY)
                ]

    def apply(self, ids: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Mistype a share of the rows of `ids` (texts × tokens)."""
        hit = (random.random((len(ids), 1)) < self._share) & (random.random(ids.shape) < self._chances[ids])
        return np.where(hit, self._variants[ids, random.integers(_VARIANTS_AN_ENTRY, size=ids.shape)], ids)


def _homophone(character: str, random: Random) -> str:
    others, weights = _choices(character)
    return random.choices(others, cum_weights=weights)[0] if others else character


@cache
def _choices(character: str) -> tuple[list[str], list[int]]:
    counts = characters_by_sound().get(sound_of(character), {})
    others = [other for other in counts if other != character]
    return others, list(accumulate(counts[other] for other in others))
