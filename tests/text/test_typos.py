from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypinyin import lazy_pinyin
from support import texts, untrained

from fenlei.text.typos import TypoTable, mistype


@given(st.text("今天银行的工人公司能给ab1，😀 龘"), st.integers())
def test_only_chinese_characters_change_and_they_keep_their_sound(text, seed):
    for before, after in zip(text, mistype(text, 0.5, Random(seed)), strict=True):
        assert lazy_pinyin(before) == lazy_pinyin(after)


@pytest.mark.parametrize("rate", [0, 0.15, 1])
def test_the_rate_is_the_share_of_characters_replaced(rate):
    text = "今天公司发布最新消息" * 500
    changed = np.mean([a != b for a, b in zip(text, mistype(text, rate, Random(0)), strict=True)])
    assert changed == pytest.approx(rate, abs=0.015)


def test_encoded_typos_reach_their_share_of_texts_and_spare_other_entries():
    table = TypoTable(["<pad>", "<unk>", "他", "她", "nba", "银行"], unknown_id=1, rate=1, share=0.5)
    typed = table.apply(np.tile([2, 4, 5, 0], (2000, 1)), np.random.default_rng(0))
    assert set(typed[:, 0]) == {1, 2, 3}
    assert (set(typed[:, 1]), set(typed[:, 2]), set(typed[:, 3])) == ({4}, {1, 5}, {0})
    assert np.mean(typed[:, 0] != 2) == pytest.approx(0.5, abs=0.04)


def test_a_mistyped_token_brings_its_own_syllable(settings):
    _, data, featurizer = untrained(texts(), "pinyin_gan", settings())
    arrays, _ = data.train.batch(
        np.arange(1), lambda ids: np.full_like(ids, featurizer.vocabulary.index("攻"))
    )
    spelled = arrays["spellings"][arrays["syllables"]].astype(np.uint8)
    assert {bytes(row).rstrip(b"\0") for row in spelled[0]} == {b"gong1"}
