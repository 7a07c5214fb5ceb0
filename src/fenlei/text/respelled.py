"""BERT's tokens for a text whose homophone typos have been undone."""

from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from fenlei.config.settings import PinyinGan, Settings
from fenlei.text.cleaner import Cleaner
from fenlei.text.speller import Speller
from fenlei.text.tokens import TokenFeaturizer

# A Chinese character is a token, so what lies beyond this many a token is seldom read.
_CHARACTERS_A_TOKEN = 2


def _respells(settings: Settings, own: PinyinGan) -> bool:
    """The dictionary is in simplified script, so it would take traditional characters for typos."""
    return own.respell and settings.clean.simplify


class RespellingFeaturizer(TokenFeaturizer):
    speller: Speller | None = None

    @classmethod
    def fit(cls, train: pd.DataFrame, settings: Settings, own: PinyinGan, cleaner: Cleaner) -> Self:
        featurizer = super().fit(train, settings, own, cleaner)
        if _respells(settings, own):
            heads = (text[: featurizer._reach] for text in train["text"])
            featurizer.speller = Speller.fit(heads, cleaner.cut, cleaner.lexicon.user_words)
        return featurizer

    @classmethod
    def load(cls, folder: Path, settings: Settings, own: PinyinGan, cleaner: Cleaner) -> Self:
        featurizer = super().load(folder, settings, own, cleaner)
        if _respells(settings, own):
            featurizer.speller = Speller.load(folder / "spelling.json", cleaner.lexicon.user_words)
        return featurizer

    def save(self, folder: Path) -> None:
        super().save(folder)
        if self.speller:
            self.speller.save(folder / "spelling.json")

    def respelled(self, text: str) -> str:
        return self.speller.respell(text[: self._reach]) + text[self._reach :] if self.speller else text

    def tokens_of(self, rows: pd.DataFrame) -> tuple[list[np.ndarray], list[str]]:
        if not self.speller:
            return super().tokens_of(rows)
        typed = rows["text"].tolist()
        meant = list(map(self.respelled, typed))
        if "token_ids" not in rows:
            return self.read(meant)
        token_ids, pinyin = super().tokens_of(rows)
        changed = [row for row, text in enumerate(typed) if text != meant[row]]
        for row, ids, syllables in zip(changed, *self.read([meant[row] for row in changed]), strict=True):
            token_ids[row], pinyin[row] = ids, syllables
        return token_ids, pinyin

    @property
    def _reach(self) -> int:
        return _CHARACTERS_A_TOKEN * self.settings.encoder.max_length
