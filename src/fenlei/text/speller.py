"""Undoing homophone typos: of all the words that sound like a text, the likeliest to have been meant."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path
from typing import Self

from fenlei.files import read_json, write_json
from fenlei.text.homophones import characters_by_sound, dictionary_words
from fenlei.text.pinyin import NO_SYLLABLE, sound_of

_CHINESE = re.compile("[\u4e00-\u9fff]+")
_LONGEST_WORD, _MOST_OWN_WORDS, _LEAST_IN_DICTIONARY = 5, 200_000, 10
# How much the dictionary counts, the training text's words, and its pairs of words.
_DICTIONARY, _WORDS, _PAIRS = 0.5, 0.5, 0.3
# Taken off each count, since what was seen once is rarer than that suggests.
_DISCOUNT = 0.7
# A mistyped text has this share of typos. A keyboard offers even a rare homophone now and then.
_TYPO_RATE, _RAREST_OFFER, _MOST_TYPOS_A_WORD = 0.1, 0.01, 2
_UNKNOWN_CHARACTER = 18.0
# Most texts are clean: the odds against a mistyped one, as a cost.
_DOUBT = math.log(20)
# Replacing one of these by mistake would turn the meaning round.
_TAKEN_AS_MEANT = frozenset("买卖不没未无非别")
_HIDDEN = "\0"


class _Sounds(dict[int, int]):
    """For str.translate: a character becomes the first that was seen with its sound."""

    def __init__(self) -> None:
        self._first: dict[str, int] = {}

    def __missing__(self, code: int) -> int:
        sound = sound_of(chr(code))
        self[code] = code if sound == NO_SYLLABLE else self._first.setdefault(sound, code)
        return self[code]


def _chances(counts: Iterable[tuple[str, int]], weight: float, discount: float) -> dict[str, float]:
    return {
        word: weight * (count - discount)
        for word, count in counts
        if count > discount and len(word) <= _LONGEST_WORD and _CHINESE.fullmatch(word)
    }


class Speller:
    """A noisy channel over single words. A cost is the negative logarithm of a probability."""

    def __init__(
        self, costs: dict[str, float], offers: dict[str, float], user_words: Iterable[str] = ()
    ) -> None:
        self._costs = costs
        self._offers = offers  # each character's share among those with its sound
        self._user_words = frozenset(user_words)
        self._user_lengths = set(map(len, self._user_words))
        self._sounds = _Sounds()
        self._alike: dict[str, list[str]] = defaultdict(list)
        for word in costs:
            self._alike[word.translate(self._sounds)].append(word)

    @classmethod
    def fit(
        cls, texts: Iterable[str], cut: Callable[[str], list[str]], user_words: Iterable[str] = ()
    ) -> Self:
        """The training text teaches it names and terms, which it would otherwise take for typos."""
        words: Counter[str] = Counter()
        pairs: Counter[str] = Counter()
        for text in texts:
            for run in map(cut, _CHINESE.findall(text)):
                words.update(run)
                pairs.update(map("".join, pairwise(run)))
        dictionary, total = dictionary_words(), max(words.total(), 1)
        known = (entry for entry in dictionary.items() if entry[1] >= _LEAST_IN_DICTIONARY)
        chances = Counter(_chances(known, _DICTIONARY / sum(dictionary.values()), discount=0))
        chances.update(_chances(words.most_common(_MOST_OWN_WORDS), _WORDS / total, _DISCOUNT))
        chances.update(_chances(pairs.most_common(_MOST_OWN_WORDS), _PAIRS / total, discount=1))
        offers = {
            character: round(count / sum(counts.values()), 3)
            for counts in characters_by_sound().values()
            for character, count in counts.items()
        }
        return cls(
            {word: round(-math.log(chance), 1) for word, chance in chances.items()}, offers, user_words
        )

    @classmethod
    def load(cls, path: Path, user_words: Iterable[str] = ()) -> Self:
        return cls(**read_json(path), user_words=user_words)

    def save(self, path: Path) -> None:
        write_json(path, {"costs": self._costs, "offers": self._offers}, indent=None)

    def respell(self, text: str) -> str:
        """The text itself, unless it is likelier to be a mistyped one. The length stays."""
        gain = -_DOUBT

        def respelled(run: re.Match[str]) -> str:
            nonlocal gain
            meant, saved = self._best_reading(run[0])
            gain += saved + len(meant) * math.log(1 - _TYPO_RATE)
            return meant

        meant = _CHINESE.sub(respelled, self._without_user_words(text))
        if gain <= 0:
            return text
        return "".join(typed if each == _HIDDEN else each for typed, each in zip(text, meant, strict=True))

    def _without_user_words(self, text: str) -> str:
        shown = list(text)
        for length in self._user_lengths:
            for start in range(len(text) - length + 1):
                if text[start : start + length] in self._user_words:
                    shown[start : start + length] = _HIDDEN * length
        return "".join(shown)

    def _best_reading(self, typed: str) -> tuple[str, float]:
        """By Viterbi's search, with how much less it costs than the characters as they stand."""
        sounds, costs = typed.translate(self._sounds), self._costs
        best, plain, last_words = [0.0], [0.0], [""]
        for end, word in enumerate(typed, start=1):
            # One character alone says too little to be replaced.
            alone = costs.get(word, _UNKNOWN_CHARACTER)
            least, least_plain = best[-1] + alone, plain[-1] + alone
            for start in range(max(end - _LONGEST_WORD, 0), end - 1):
                for candidate in self._alike.get(sounds[start:end], ()):
                    if candidate == typed[start:end]:
                        least_plain = min(least_plain, plain[start] + costs[candidate])
                    if (cost := best[start] + costs[candidate]) < least and (
                        cost := cost + self._mistyping(candidate, typed[start:end])
                    ) < least:
                        least, word = cost, candidate
            best.append(least)
            plain.append(least_plain)
            last_words.append(word)
        words, end = [], len(typed)
        while end:
            words.append(last_words[end])
            end -= len(last_words[end])
        return "".join(reversed(words)), plain[-1] - best[-1]

    def _mistyping(self, meant: str, typed: str) -> float:
        offers = self._offers
        typos = [(wanted, got) for wanted, got in zip(meant, typed, strict=True) if wanted != got]
        if len(typos) > _MOST_TYPOS_A_WORD or any(got in _TAKEN_AS_MEANT for _, got in typos):
            return math.inf
        shares = (offers.get(got, 0) / (1 + _RAREST_OFFER - offers.get(wanted, 0)) for wanted, got in typos)
        return -sum(math.log(max(share, _RAREST_OFFER) * _TYPO_RATE) for share in shares)
