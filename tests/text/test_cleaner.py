import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fenlei.config.settings import Clean
from fenlei.corpus.table import Example, make_table
from fenlei.errors import FenleiError
from fenlei.text.clean_table import clean_table
from fenlei.text.cleaner import Cleaner
from fenlei.text.lexicon import Lexicon
from fenlei.text.normalise import normalise

CLEANER = Cleaner(Clean(), Lexicon())


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("详见https://example.com/a?b=1&c=2，谢谢", "详见 ,谢谢"),
        ("看www.example.cn就知道", "看 就知道"),
        ("ｈｔｔｐ：／／ｅｘａｍｐｌｅ．ｃｏｍ很好", "很好"),
        ("回复@小明：同意 @Tom_1说得对 @小红", "回复 同意 说得对"),
        ("@客服我的快递还没到", "@客服我的快递还没到"),
        ("@客服快递没到 急", "@客服快递没到 急"),
        ("你好 @客服快递没到", "你好 @客服快递没到"),
        ("@客服我的快递还没到:单号1", "@客服我的快递还没到:单号1"),
        ("赞//@一只爱睡觉的猫:好看", "赞// 好看"),
        ("@客服小王 怎么办", "怎么办"),
        ("写信到me@example.com", "写信到me@example.com"),
        ('<p class="a">第一段</p><P>第<b>二</b>段<br/></P>', "第一段\n第二段"),
        ("<script>if (a<b) x=1</script><style>p>b{}</style>正文<!-- 注释 -->", "正文"),
        ("<三体>和<iPhone>，3<5且a>b", "<三体>和<iphone>,3<5且a>b"),
        ("甲&amp;乙&nbsp;&#x4e19; R&region", "甲&乙 丙 r&region"),
        ("零\u200b宽\x00字\ufeff符\x08", "零宽字符"),
        ("ＮＢＡ　２０２４！“好”", 'nba 2024!"好"'),
        ("這個軟體很難用", "这个软体很难用"),
        ("⼈⼯智能", "人工智能"),
        ("  甲\t乙 \r\n\r\n 丙 ", "甲 乙\n丙"),
    ],
)
def test_plain_form(text, plain):
    assert normalise(text, Clean()) == plain


@pytest.mark.parametrize(
    ("step", "text"),
    [
        ("strip_html", "<b>粗</b>"),
        ("strip_urls", "见http://example.com"),
        ("strip_mentions", "@小明 你好"),
        ("fold_width", "１２"),
        ("lowercase", "NBA"),
        ("simplify", "漢語"),
    ],
)
def test_each_step_can_be_turned_off(step, text):
    assert normalise(text, Clean(**{step: False})) == text != normalise(text, Clean())


@given(st.text(st.characters() | st.sampled_from("<>&#;@:/ \n中。\x1c\ud800")))
def test_any_text_comes_out_storable_and_without_controls(text):
    plain = CLEANER.clean(text)
    assert plain.encode().decode() == plain == plain.strip()
    assert all(unicodedata.category(character) != "Cc" for character in plain.replace("\n", ""))


@given(st.text("天气很好银行股票ab12，。！ \n"))
def test_segmenting_loses_only_punctuation(text):
    cleaned = CLEANER.clean(text)
    assert "".join(CLEANER.segment(cleaned).split()) == "".join(filter(str.isalnum, cleaned))


def test_sentences_end_at_marks_and_line_breaks_but_not_at_decimal_points():
    segmented = CLEANER.segment(CLEANER.clean("利润增长3.5%。股价，上涨！\n结束"))
    assert segmented.split("\n") == ["利润 增长 3.5%", "股价 上涨", "结束"]


def test_user_dictionary_and_stop_words(tmp_path):
    (tmp_path / "words.txt").write_bytes("云原生数据库 \t 50\n\n大Ｖ号 n\n".encode("gbk"))
    (tmp_path / "stop.txt").write_text("的\n。\n了\n", encoding="utf-8-sig")
    cleaner = Cleaner(Clean(), Lexicon.from_files(tmp_path / "words.txt", tmp_path / "stop.txt", Clean()))
    cleaned = cleaner.clean("大V号的目的。云原生数据库来了")
    assert cleaned == "大v号目的。云原生数据库来"
    assert cleaner.segment(cleaned) == "大v号 目的\n云原生数据库 来"
    assert "云原生数据库" not in CLEANER.segment(cleaned)


def test_a_bad_dictionary_line_is_named(tmp_path):
    (tmp_path / "words.txt").write_text("好词\n两个 词语\n", encoding="utf-8")
    with pytest.raises(FenleiError, match=r"words\.txt, line 2"):
        Lexicon.from_files(tmp_path / "words.txt", None, Clean())


def test_every_dropped_row_is_counted_and_turns_and_test_rows_stay():
    rows = [("正常", ("x",)), ("没标签", None), ("<br>", ("x",)), ("123！😀", ("x",)), ("666", ("x",))]
    examples = [
        Example(f"{kind}{number}", text, labels, **fields)
        for kind, fields in {"plain": {}, "turn": {"session": "s"}, "test": {"split": "test"}}.items()
        for number, (text, labels) in enumerate(rows)
    ]
    tally = clean_table(make_table(examples), CLEANER)
    assert tally.counts() == {
        "read": 15,
        "dropped": {"unlabelled": 1, "empty": 1, "only_digits_or_symbols": 2},
        "kept": 11,
    }
    assert tally.table["id"].tolist() == ["plain0", *(row.id for row in examples[5:])]


def test_several_processes_give_the_same_words_in_order(monkeypatch):
    cleaner = Cleaner(Clean(), Lexicon({"云原生数据库": None}))
    texts = [f"第{number}个云原生数据库" for number in range(7)]
    alone = cleaner.segment_all(texts)
    monkeypatch.setattr("fenlei.text.cleaner._CHARACTERS_A_PROCESS", 1)
    monkeypatch.setattr("fenlei.text.cleaner.cpu_count", lambda: 2)
    assert cleaner.segment_all(texts) == alone
