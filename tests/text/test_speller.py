import math
from itertools import product
from random import Random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypinyin import lazy_pinyin
from support import ROOT, as_frame, command, texts, untrained

import fenlei
from fenlei.config.params import merge
from fenlei.config.settings import Clean
from fenlei.text.cleaner import Cleaner
from fenlei.text.lexicon import Lexicon
from fenlei.text.speller import Speller
from fenlei.text.tokens import pinyinize
from fenlei.text.typos import mistype

CUT = Cleaner(Clean(), Lexicon()).cut


@pytest.fixture(scope="module")
def untaught():
    return Speller.fit([], CUT)


def test_it_undoes_homophones_in_any_tone_and_leaves_the_rest(untaught):
    assert untaught.respell("NBA总决塞:篮球教连发步消息😀") == "NBA总决赛:篮球教练发布消息😀"


def test_it_undoes_many_typos_by_its_dictionary_alone_and_spares_clean_titles(untaught):
    titles = pd.read_csv(ROOT / "data" / "sample" / "titles.csv")["text"].tolist()
    mistyped = [mistype(title, 0.15, Random(title)) for title in titles]

    def wrong(versions):
        return np.mean(np.array(list("".join(versions))) != np.array(list("".join(titles))))

    assert wrong(map(untaught.respell, mistyped)) < 0.6 * wrong(mistyped)
    assert wrong(map(untaught.respell, titles)) < 0.01


def test_a_name_from_the_training_text_or_the_user_dictionary_is_no_typo(untaught):
    assert Speller.fit(["京济公思发布消息"] * 3, CUT).respell("京济公思") == "京济公思"
    taught = Speller.fit(["经济公司"] * 1000, CUT, ["京济公思", "新款t恤", "零跑"])
    assert taught.respell("京济公思发步消西,新款t恤") == "京济公思发布消息,新款t恤"
    assert taught.respell("领跑行业,发步消西") == "领跑行业,发布消息"
    assert untaught.respell("京济公思") == "经济公司"


@pytest.mark.parametrize("text", ["我要卖车", "卖房", "全不满意", "微信支付失败", "知乎", "九局下半"])
def test_it_spares_a_clean_text_that_sounds_like_a_commoner_one(untaught, text):
    assert untaught.respell(text) == text


def test_among_typos_buying_and_selling_stay_apart():
    assert Speller.fit(["买车"] * 1000, CUT).respell("卖车,发步消西") == "卖车,发布消息"


@given(st.text("今天公思司发步布消西息ab1，😀 龘\n\0"))
def test_a_text_keeps_its_length_and_its_sounds(untaught, text):
    for before, after in zip(text, untaught.respell(text), strict=True):
        assert lazy_pinyin(before) == lazy_pinyin(after)


COSTS = {"公司": 3.1, "公私": 6.7, "司机": 4.3, "工": 5.9, "公思机": 21.3, "思": 7.7, "鸡": 4.9}


def readings(typed):
    """Every way to cut a text into words that sound like it, with its cost. Each typo costs 1 in 1,000."""
    if not typed:
        yield "", 0
        return
    firsts = [(typed[0], COSTS.get(typed[0], 18))] + [
        (word, cost + typos * math.log(1000))
        for word, cost in COSTS.items()
        if len(word) > 1 and lazy_pinyin(list(word)) == lazy_pinyin(list(typed[: len(word)]))
        if (typos := sum(map(str.__ne__, word, typed))) <= 2
    ]
    for word, cost in firsts:
        for rest, further in readings(typed[len(word) :]):
            yield word + rest, cost + further


def test_the_search_finds_what_trying_every_reading_does():
    speller, changed = Speller(COSTS, {}), 0
    for typed in map("".join, product("公工司思机鸡", repeat=4)):
        found = sorted(readings(typed), key=lambda each: each[1])
        as_typed = min(cost for text, cost in found if text == typed)
        best = [text for text, cost in found if cost < found[0][1] + 1e-9]
        assert speller.respell(typed) in (best if as_typed - found[0][1] > math.log(20 / 0.9**4) else [typed])
        changed += speller.respell(typed) != typed
    assert 100 < changed < 1200


def test_pinyin_gan_reads_a_mistyped_text_as_the_clean_one_with_or_without_ready_tokens(settings):
    def ids(table, respell):
        featurizer = untrained(texts(), "pinyin_gan", settings(pinyin_gan={"respell": respell}))[2]
        ready = table.join(pinyinize(table["text"].tolist(), featurizer.tokenizer, settings()))
        plain, from_ready = (featurizer.encode(each, np.ones(2, bool)).ids for each in (table, ready))
        np.testing.assert_array_equal(plain.values, from_ready.values)
        return plain[0].tolist(), plain[1].tolist()

    table = pd.DataFrame({"text": ["攻司发布最新消息", "公司发布最新消息"]})
    assert len({*map(tuple, ids(table, respell=True))}) == 1
    assert len({*map(tuple, ids(table, respell=False))}) == 2


def test_traditional_script_that_is_kept_is_not_respelled(settings):
    chosen = settings(pinyin_gan={"respell": True}, clean={"simplify": False})
    assert untrained(texts(), "pinyin_gan", chosen)[2].respelled("公司發佈最新消息") == "公司發佈最新消息"


def test_explain_shows_what_a_saved_model_read_and_spares_its_user_words(tiny, tmp_path):
    (dictionary := tmp_path / "words.txt").write_text("京济公思\n", encoding="utf-8")
    own = {"pinyin_gan": {"respell": True, "epochs": 1}, "clean": {"user_dictionary": str(dictionary)}}
    fenlei.train(as_frame(texts(60)), tmp_path / "model", model="pinyin_gan", settings=merge(tiny, own))
    found = fenlei.explain(tmp_path / "model", ["京济公思发步消西", "发布消息"])
    assert [each["respelled"] for each in found] == ["京济公思发布消息", None]
    assert "read as 发布消息" in command("explain", tmp_path / "model", stdin="发步消西\n").stdout
