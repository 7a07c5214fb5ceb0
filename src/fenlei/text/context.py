"""BERT's tokens for a turn, followed by the turns before it."""

import numpy as np
import pandas as pd

from fenlei.corpus.table import unit_starts
from fenlei.text.encoding import Encoded
from fenlei.text.tokens import TokenFeaturizer, pinyinize


class ContextFeaturizer(TokenFeaturizer):
    """[CLS] turn [SEP] the turn before [SEP] ... Newest first, so that the length limit cuts the oldest."""

    reads_context = True

    def encode(self, table: pd.DataFrame, wanted: np.ndarray) -> Encoded:
        most, turns = self.settings.encoder.max_length, self.settings.bert_context.turns
        tokens = pinyinize(table["text"].tolist(), self.tokenizer, self.settings)
        ids, syllables = tokens["token_ids"].tolist(), [text.split() for text in tokens["pinyin"]]
        firsts = np.maximum.accumulate(np.where(unit_starts(table), np.arange(len(table)), 0))
        joined_ids, joined_pinyin = [], []
        for row in np.flatnonzero(wanted):
            earlier = range(row - 1, max(firsts[row], row - turns) - 1, -1)
            joined_ids.append(np.concatenate([ids[row], *(ids[turn][1:] for turn in earlier)])[:most])
            sounds = syllables[row] + [sound for turn in earlier for sound in syllables[turn][1:]]
            joined_pinyin.append(" ".join(sounds[:most]))
        joined = pd.DataFrame({"token_ids": pd.Series(joined_ids, dtype=object), "pinyin": joined_pinyin})
        return super().encode(joined, np.ones(len(joined), dtype=bool))
