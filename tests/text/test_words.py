import jieba
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

from fenlei.text.words import Segmenter

PLAIN = Segmenter([])


@pytest.mark.parametrize("user_words", [{}, {"新能源车企": None, "中文文本": 50000, "5g-a": None}])
def test_the_words_are_jiebas(user_words):
    reference, segmenter = jieba.Tokenizer(), Segmenter(user_words.items())
    for word, count in user_words.items():
        reference.add_word(word, count)
    texts = ["新能源车企做中文文本分类", "骑士4-0横扫,1.5t的c++涨了3.5%,5g-a和a_b.c#"]
    for name in ("titles", "documents", "dialogues"):
        texts += pd.read_csv(ROOT / "data" / "sample" / f"{name}.csv")["text"].tolist()
    for text in texts:
        assert segmenter.cut(text) == reference.lcut(text)


@given(st.text("中文分类a1.-%_ \n😀𠀀"))
def test_the_words_join_to_the_text(text):
    assert "".join(PLAIN.cut(text)) == text
