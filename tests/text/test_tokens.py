import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypinyin.constants import PINYIN_DICT
from pypinyin.contrib.tone_convert import to_tone3
from support import texts, untrained

from fenlei.errors import FenleiError
from fenlei.text.pinyin import pack, read_phrases, spell
from fenlei.text.pretrained import pretrained_architecture, pretrained_tokenizer
from fenlei.text.tokens import pinyinize

MIXED = st.text(
    st.sampled_from("中文银行走长的龘𠀀兙〇iphone12 ,。😀\n\u0301é[]") | st.characters(codec="utf-8"),
    max_size=40,
)


@pytest.fixture(scope="module")
def tokenizer(tiny_bert):
    return pretrained_tokenizer(str(tiny_bert))


def aligned(text, tokenizer, settings):
    """A text alone is tokenised whole, and one among many piece by piece."""
    row, among_many = (pinyinize([text] * count, tokenizer, settings).iloc[0] for count in (1, 10))
    assert among_many["token_ids"].tolist() == row["token_ids"].tolist()
    assert among_many["pinyin"] == row["pinyin"]
    return list(zip(map(tokenizer.id_to_token, row["token_ids"]), row["pinyin"].split(" "), strict=True))


@pytest.mark.parametrize("reading", ["character", "phrase"])
def test_syllables_follow_tokens_through_latin_digits_emoji_and_rare_characters(tokenizer, settings, reading):
    assert aligned("iphone 12中😀龘nba的", tokenizer, settings(pinyin={"reading": reading})) == [
        ("[CLS]", "_"),
        ("i", "_"),
        ("##phone", "_"),
        ("1", "_"),
        ("##2", "_"),
        ("中", "zhong1"),
        ("[UNK]", "_"),
        ("[UNK]", "da2"),
        ("nba", "_"),
        ("的", "de5"),
        ("[SEP]", "_"),
    ]


def test_phrase_reading_tells_the_two_sounds_of_a_character_apart(tokenizer, settings):
    def sounds(reading):
        pairs = aligned("a银行,行走", tokenizer, settings(pinyin={"reading": reading}))
        return [syllable for token, syllable in pairs if token == "行"]

    assert sounds("character") == ["xing2", "xing2"]
    assert sounds("phrase") == ["hang2", "xing2"]


@given(text=MIXED, reading=st.sampled_from(["character", "phrase"]))
def test_every_token_has_one_of_its_own_readings(tokenizer, settings, text, reading):
    pairs = aligned(text, tokenizer, settings(pinyin={"reading": reading}, encoder={"max_length": 16}))
    assert len(pairs) <= 16
    for token, syllable in pairs:
        if token != "[UNK]":
            readings = PINYIN_DICT.get(ord(token), "") if len(token) == 1 else ""
            allowed = [to_tone3(each, neutral_tone_with_five=True) for each in readings.split(",")]
            assert syllable in (allowed if readings else ["_"])


@given(MIXED)
def test_phrase_reading_gives_one_syllable_a_character(text):
    assert len(read_phrases(text)) == len(text)


def test_a_special_token_in_a_text_stays_text(tokenizer, settings):
    assert [token for token, _ in aligned("中[SEP]文", tokenizer, settings())].count("[SEP]") == 1


def test_every_known_syllable_fits_its_slots_and_spells_back():
    one_of_each = {readings.split(",")[0]: chr(code) for code, readings in PINYIN_DICT.items()}
    syllables = read_phrases(" ".join(one_of_each.values()))
    symbols, rows = spell(pack(syllables))
    assert [bytes(row.astype(np.uint8)).rstrip(b"\0").decode() for row in symbols[rows]] == syllables
    assert len(symbols) == len(set(syllables)) > 1300
    assert rows[syllables.index("_")] == 0


@pytest.mark.parametrize("key", ["layers", "max_length"])
def test_asking_more_than_the_encoder_has_names_the_key(settings, key):
    with pytest.raises(FenleiError, match=f"encoder.{key}"):
        pretrained_architecture(settings(encoder={key: 100}).encoder)


def test_an_encoder_that_cannot_be_opened_names_the_remedies(tmp_path):
    with pytest.raises(FenleiError, match=r"(?s)encoder\.name.*HF_ENDPOINT"):
        pretrained_tokenizer(str(tmp_path))


def test_an_encoder_without_its_vocabulary_is_refused(tiny_bert, tmp_path):
    folder = shutil.copytree(
        tiny_bert, tmp_path / "bert", ignore=shutil.ignore_patterns("tokenizer*", "vocab*")
    )
    with pytest.raises(FenleiError, match="no Chinese tokens"):
        pretrained_tokenizer(str(folder))


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json", "config.json"])
def test_a_damaged_encoder_gets_one_message(tiny_bert, tmp_path, settings, name):
    folder = shutil.copytree(tiny_bert, tmp_path / "bert")
    (folder / name).write_text("{}")
    with pytest.raises(FenleiError, match=r"encoder\.name"):
        untrained(texts(12), "pinyin_gan", settings(encoder={"name": str(folder)}))
