"""BERT's tokens, each with its syllable."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from tokenizers import Encoding, Tokenizer

from fenlei.config.params import override
from fenlei.config.settings import Settings
from fenlei.corpus.table import only
from fenlei.files import read_json, write_json
from fenlei.text.cleaner import Cleaner
from fenlei.text.encoding import Arrays, Encoded, Featurizer, Mistype, Ragged
from fenlei.text.pinyin import NO_SYLLABLE, pack, read_phrases, spell, syllable_of
from fenlei.text.pretrained import pretrained_architecture, pretrained_tokenizer

# The tokenizer reads a whole text before it truncates, so long texts are cut first, with room to spare.
_CHARACTERS_A_TOKEN = 16
_FEW_TEXTS, _TEXTS_A_CALL = 4, 16_384
_PIECE = re.compile("[\u4e00-\u9fff]|[^\u4e00-\u9fff]+")


def pinyinize(texts: Sequence[str], tokenizer: Tokenizer, settings: Settings) -> pd.DataFrame:
    """For each text, `token_ids`, and `pinyin` with one syllable a token, joined by spaces."""
    token_ids, pinyin = _read(texts, tokenizer, settings)
    return pd.DataFrame({"token_ids": pd.Series(token_ids, dtype=object), "pinyin": pinyin})


def _read(
    texts: Sequence[str], tokenizer: Tokenizer, settings: Settings
) -> tuple[list[np.ndarray], list[str]]:
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # "[SEP]" in a text stays text
    most, by_phrase = settings.encoder.max_length - 2, settings.pinyin.reading == "phrase"
    first, last = tokenizer.encode("").ids
    # Each distinct piece is tokenised once, which is several times quicker than each text.
    in_pieces = len(texts) > _FEW_TEXTS and not by_phrase and _stops_at_characters(tokenizer)
    divide = _PIECE.findall if in_pieces else lambda text: [text]
    heads = (divide(text[: settings.encoder.max_length * _CHARACTERS_A_TOKEN])[: 2 * most] for text in texts)
    token_ids, pinyin = [], []
    while chunk := list(islice(heads, _TEXTS_A_CALL)):
        pieces = list(set(chain.from_iterable(chunk)))
        encodings = dict(zip(pieces, _encodings(pieces, tokenizer), strict=True))
        ids = {piece: encoding.ids for piece, encoding in encodings.items()}
        sounds = {
            piece: _syllables(piece, encoding.offsets, by_phrase) for piece, encoding in encodings.items()
        }
        for text in chunk:
            tokens = islice(chain.from_iterable(map(ids.__getitem__, text)), most)
            syllables = islice(chain.from_iterable(map(sounds.__getitem__, text)), most)
            token_ids.append(np.array([first, *tokens, last], dtype=np.int32))
            pinyin.append(" ".join([NO_SYLLABLE, *syllables, NO_SYLLABLE]))
    return token_ids, pinyin


def _encodings(pieces: list[str], tokenizer: Tokenizer) -> list[Encoding]:
    if len(pieces) > _FEW_TEXTS:
        return tokenizer.encode_batch(pieces, add_special_tokens=False)
    # Waking the tokenizer's threads would take longer than the work.
    return [tokenizer.encode(piece, add_special_tokens=False) for piece in pieces]


def _stops_at_characters(tokenizer: Tokenizer) -> bool:
    """Whether no token runs across a Chinese character, as in BERT's own tokenizer."""
    added = (token.content for token in tokenizer.get_added_tokens_decoder().values())
    return getattr(tokenizer.normalizer, "handle_chinese_chars", False) and all(map(str.isascii, added))


def _syllables(text: str, spans: list[tuple[int, int]], by_phrase: bool) -> list[str]:
    # By offsets and not by tokens, so that a rare character keeps its sound under [UNK].
    if not by_phrase:
        return [syllable_of(text[start:end]) for start, end in spans]
    readings = read_phrases(text)
    return [readings[start] if end - start == 1 else NO_SYLLABLE for start, end in spans]


class TokenFeaturizer(Featurizer):
    def __init__(self, tokenizer: Tokenizer, architecture: dict[str, Any], settings: Settings) -> None:
        self.tokenizer = tokenizer
        self.architecture = architecture
        self.settings = settings
        ids = tokenizer.get_vocab()
        self.vocabulary = [tokenizer.id_to_token(number) or "" for number in range(max(ids.values()) + 1)]
        self.unknown_id = ids["[UNK]"]
        self.mask_id = ids["[MASK]"]
        self.separator_id = ids["[SEP]"]

    @classmethod
    def fit(cls, train: pd.DataFrame, settings: Settings, own: Any, cleaner: Cleaner) -> Self:
        architecture = pretrained_architecture(settings.encoder)
        return cls(pretrained_tokenizer(settings.encoder.name), architecture, settings)

    @classmethod
    def load(cls, folder: Path, settings: Settings, own: Any, cleaner: Cleaner) -> Self:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        return cls(tokenizer, read_json(folder / "encoder.json"), settings)

    def save(self, folder: Path) -> None:
        # Through Python, a full disk is an OSError that says so.
        (folder / "tokenizer.json").write_text(self.tokenizer.to_str(), encoding="utf-8")
        write_json(folder / "encoder.json", self.architecture)

    @cached_property
    def syllables_by_id(self) -> np.ndarray:
        return pack([syllable_of(token) for token in self.vocabulary])

    def read(self, texts: Sequence[str]) -> tuple[list[np.ndarray], list[str]]:
        return _read(texts, self.tokenizer, self.settings)

    def tokens_of(self, rows: pd.DataFrame) -> tuple[list[np.ndarray], list[str]]:
        if "token_ids" in rows:
            return rows["token_ids"].tolist(), rows["pinyin"].tolist()
        return self.read(rows["text"].tolist())

    def encode(self, table: pd.DataFrame, wanted: np.ndarray) -> Encoded:
        token_ids, pinyin = self.tokens_of(only(table, wanted))
        # Arrow splits the syllables without making a Python string for each.
        syllables = pc.split_pattern(pa.array(pinyin, pa.large_string()), " ")
        listed = syllables.flatten().dictionary_encode()
        offsets = syllables.offsets.to_numpy().astype(np.int64)
        return EncodedTokens(
            Ragged(np.concatenate(token_ids), offsets),
            Ragged(pack(listed.dictionary.to_pylist())[listed.indices.to_numpy()], offsets),
            self,
        )

    @classmethod
    def cuts(cls, table: pd.DataFrame, settings: Settings, own: Any, cleaner: Cleaner) -> np.ndarray:
        return _overflows(table, pretrained_tokenizer(settings.encoder.name), settings)

    def cuts_once_fitted(
        self, table: pd.DataFrame, settings: Settings, own: Any, cleaner: Cleaner
    ) -> np.ndarray:
        return _overflows(table, self.tokenizer, settings)


def _overflows(table: pd.DataFrame, tokenizer: Tokenizer, settings: Settings) -> np.ndarray:
    most, lengths = settings.encoder.max_length, np.array([len(text) for text in table["text"].tolist()])
    # A token is a character or more, and [CLS] and [SEP] take two places.
    cut = lengths > most - 2
    if not cut.any():
        return cut
    longer = override(settings, {"encoder": {"max_length": most + 1}})
    token_ids, _ = _read(table.loc[cut, "text"].tolist(), tokenizer, longer)
    cut[cut] = [len(ids) > most for ids in token_ids]
    return cut | (lengths > most * _CHARACTERS_A_TOKEN)


class EncodedTokens(Encoded):
    def __init__(self, ids: Ragged, syllables: Ragged, featurizer: TokenFeaturizer) -> None:
        self.ids = ids
        self._syllables = syllables
        self._featurizer = featurizer
        self.lengths = np.diff(ids.offsets)
        self.sizes = np.ones_like(self.lengths)

    def batch(self, units: np.ndarray, mistype: Mistype | None = None) -> tuple[Arrays, np.ndarray]:
        ids, mask = self.ids.padded(units)
        packed, _ = self._syllables.padded(units, fill=pack([NO_SYLLABLE])[0])
        if mistype:
            typed = mistype(ids)
            ids, packed = typed, np.where(typed == ids, packed, self._featurizer.syllables_by_id[typed])
        spellings, syllables = spell(packed)
        return {"ids": ids, "mask": mask, "spellings": spellings, "syllables": syllables}, units
