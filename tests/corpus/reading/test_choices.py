"""Where a file leaves a doubt or is wrong, the message names the cause and the option."""

import io
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fenlei
from fenlei import limits
from fenlei.config.reading import Reading
from fenlei.corpus.reading.labelled import read_labelled
from fenlei.corpus.reading.lines import line_blocks

LONG = [
    "我买的电饭煲三天了还没发货",
    "发票抬头写错了能不能重开",
    "收到的衣服有破洞想要退掉",
    "快递显示签收但我没有收到",
]


def saved(folder, content, name="data.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def rows(header, pattern):
    return (
        header
        + "\n"
        + "".join(pattern.format(text=text, other=text[::-1], n=n % 2) + "\n" for n, text in enumerate(LONG))
    )


@pytest.mark.parametrize(
    ("content", "option", "settled", "labels"),
    [
        (
            rows("内容,一级分类,二级分类", "{text},甲{n},乙{n}"),
            "--labels",
            {"labels": "二级分类"},
            ["乙0", "乙1"],
        ),
        (rows("内容,渠道,部门", "{text},甲{n},乙{n}"), "--labels", {"labels": 2}, ["甲0", "甲1"]),
        (rows("内容,渠道,急,贵", "{text},甲{n},{n},1"), "--labels", {"labels": "3-4"}, ["贵", "急"]),
        (
            rows("顾客说,客服说,标签", "{text},{other},甲{n}"),
            "--text",
            {"text": "顾客说,客服说"},
            ["甲0", "甲1"],
        ),
        ("退货,售后\n好,夸奖\n不错,夸奖\n", "--no-header", {"header": False}, ["夸奖", "售后"]),
        ("退货,售后\n好,夸奖\n不错,夸奖\n", "--header", {"header": True}, ["夸奖"]),
        (rows("text,label", "{text},农、林业"), "--label-sep", {"label_separator": "|"}, ["农、林业"]),
        (
            rows("text,label", "{text},甲").encode("gbk") + b"\xff,\xd2\xd2\n",
            "--encoding",
            {"encoding": "gbk"},
            ["甲", "乙"],
        ),
    ],
    ids=range(8),
)
def test_a_doubt_names_the_option_that_settles_it(tmp_path, content, option, settled, labels):
    path = saved(tmp_path, content)
    with pytest.raises(fenlei.FenleiError, match=rf"data\.csv.*{option}"):
        fenlei.inspect(path)
    assert list(fenlei.inspect(path, **settled)["labels"]) == labels


def tickets(header):
    """Each column's kind follows its name: p is prose, t a short title, c a few values, b 0/1, y 是/否."""
    kinds = {
        "p": lambda n: f"{LONG[n % 4]}第{n}次",
        "t": lambda n: f"标题，{n}号",
        "c": lambda n: "甲乙丙"[n % 3],
        "b": lambda n: n % 2,
        "y": lambda n: "是否"[n % 2],
    }
    return pd.DataFrame({each[:-1]: [kinds[each[-1]](n) for n in range(60)] for each in header.split()})


@pytest.mark.parametrize(
    ("header", "text", "labels"),
    [
        ("客户原话p 客服回复p 分类c", "客户原话", "分类"),
        ("故障现象t 解决方案p 故障类别c", "故障现象", "故障类别"),
        ("内容p 办结内容p 原因描述p 类别c", "内容", "类别"),
        ("标题t 客户诉求p 类别c", "标题 客户诉求", "类别"),
        ("subjectt bodyp statusc labelc", "subject body", "label"),
        ("内容p 类型c 标注结果c", "内容", "标注结果"),
        ("内容p 客户类型c 投诉类型c", "内容", "投诉类型"),
        ("主题t 内容p 归属部门c", "主题 内容", "归属部门"),
        ("内容p 主题c", "内容", "主题"),
        ("留言主题t 留言详情p 一级标签c", "留言主题 留言详情", "一级标签"),
        ("内容p 划分c 问题类型c predicted_labelsc", "内容", "问题类型"),
    ],
)
def test_a_tickets_columns_get_their_roles(header, text, labels):
    found = read_labelled(tickets(header), Reading()).found_reading()
    assert (found.text, found.labels) == (text.split(), [labels])


@pytest.mark.parametrize(
    ("header", "option"),
    [
        ("内容p 跟进内容p 类别c", "--text"),
        ("标题t 顾客说p 类别c", "--text"),
        ("内容p 客户类别c 所属板块c", "--labels"),
        ("内容p 退货b 物流b 是否回访y", "--labels"),
    ],
)
def test_columns_in_doubt_are_not_guessed(header, option):
    with pytest.raises(fenlei.FenleiError, match=option):
        fenlei.inspect(tickets(header))


def test_a_short_first_example_is_not_taken_for_a_header(tmp_path):
    with pytest.raises(fenlei.FenleiError, match="--no-header"):
        fenlei.inspect(saved(tmp_path, rows("今天天气如何,天气", "{text},售后")))


def test_a_session_on_only_its_first_turn_is_not_ignored(tmp_path):
    with pytest.raises(fenlei.FenleiError, match="line 3: the session is empty"):
        fenlei.inspect(
            saved(tmp_path, "会话ID,角色,内容,意图\n1,顾客,退货,退\n,客服,好的,\n2,顾客,发票,票\n")
        )


def test_two_sheets_of_data_need_a_choice(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx", engine="openpyxl") as book:
        for month in ("一月", "二月"):
            pd.DataFrame({"内容": LONG, "类别": month}).to_excel(book, sheet_name=month, index=False)
    with pytest.raises(fenlei.FenleiError, match=r"一月, 二月.*--sheet"):
        fenlei.inspect(tmp_path / "book.xlsx")
    for sheet in ("二月", 2):
        assert fenlei.inspect(tmp_path / "book.xlsx", sheet=sheet)["labels"] == {"二月": 4}


def test_a_label_that_is_also_a_columns_name_makes_no_header(tmp_path):
    content = "".join(
        f"{text}\t{label}\n" for text, label in zip(LONG, ["问题", "评论", "问题", "分类"], strict=True)
    )
    assert fenlei.inspect(saved(tmp_path, content, "data.txt"))["labels"] == {"问题": 2, "评论": 1, "分类": 1}


def test_rows_without_a_label_are_set_aside_unless_they_mean_none(tmp_path):
    path = saved(tmp_path, "text,label\n好,甲\n一般,\n坏,乙\n")
    aside, none = fenlei.inspect(path), fenlei.inspect(path, unlabelled="none")
    assert (aside["rows"], aside["unlabelled"], aside["multi_label"]) == (2, 1, False)
    assert (none["rows"], none["unlabelled"], none["multi_label"]) == (3, 0, True)


def test_a_speaker_who_is_never_labelled_stays_context(tmp_path):
    path = saved(tmp_path, "会话ID,角色,内容,意图\n1,顾客,退货,退\n1,客服,好的,\n1,顾客,嗯,\n")
    assert read_labelled(path, Reading(unlabelled="none")).table["labels"].tolist() == [("退",), None, ()]


def test_length_and_sessions_decide_the_task_unless_told(tmp_path):
    assert fenlei.inspect(pd.DataFrame({"text": ["长" * 300], "label": "甲"}))["task"] == "document"
    path = saved(tmp_path, rows("单子,内容,标签", "a{n},{text},甲"))
    assert fenlei.inspect(path)["task"] == "short"
    assert fenlei.inspect(path, session=1)["task"] == "dialogue"
    assert fenlei.inspect(path, session=1, task="short")["task"] == "short"
    with pytest.raises(fenlei.FenleiError, match="--session"):
        fenlei.inspect(path, task="dialogue")


def test_a_mark_inside_a_label_stays_where_another_joins_them(tmp_path):
    content = "text\tlabels\n甲\t金融业,农、林业\n乙\t金融业\n丙\t教育,金融业\n丁\t农、林业\n"
    assert fenlei.inspect(saved(tmp_path, content))["labels"] == {"金融业": 3, "农、林业": 2, "教育": 1}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "好", "label": "甲"}\n\n{"text": "坏",\n', "line 3: not JSON"),
        ("a.json", '[\n{"text": "好", "label": "甲"},\n{"text" "坏"}]', "line 3: not JSON"),
        ("a.json", "[" * 100_000, "too deep"),
        ("a.json", '[{"text": "好", "label": {"name": "甲"}}]', "record 1: a label is an object"),
        ("a.json", '[{"text": ["一", "二"], "label": "甲"}]', "record 1: .*session column"),
        ("a.csv", "text,甲,乙,丙\n好,1,0,1\n坏,0,1,1\n行,0,2,1\n", "line 4: 乙 is '2'"),
        ("a.txt", "\n".join(LONG), "no column holds labels.*tab"),
        ("a.txt", f"甲\t{LONG[0]}\n甲\t{LONG[1]}\n{LONG[2]}\n乙\t{LONG[3]}\n", "line 3: .*one cell"),
        ("a.xlsx", b"PK\x03\x04 and no more", "damaged"),
        ("a.xls", b"\xd0\xcf\x11\xe0 and no more", "damaged"),
        ("a.parquet", b"PAR1 and no more", "damaged"),
        ("a.csv", ("text,label\n" + "很好,甲\n" * 200_000).encode() + b"\xff,a\n", "line 200002 is damaged"),
        ("a.txt", "长" * 9_000_000, "line 1 .*1,000,000"),
        ("a.csv", "text,label\n" + "".join(f"好,{n}\n" for n in range(5001)), "5,001 different labels"),
    ],
    ids=range(14),
)
def test_bad_input_names_the_place_and_the_cause(tmp_path, name, content, message):
    with pytest.raises(fenlei.FenleiError, match=rf"{name}.*{message}"):
        fenlei.inspect(saved(tmp_path, content, name))


def test_a_missing_column_lists_those_there_are(tmp_path):
    with pytest.raises(fenlei.FenleiError, match=r"no column '正文'.*1 text, 2 label"):
        fenlei.inspect(saved(tmp_path, "text,label\n好,甲\n"), text="正文")


def test_a_workbook_past_a_limit_is_refused_unread(tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "text", "x"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("fenlei.corpus.reading.workbook.CalamineWorkbook", None)
        book.save(tmp_path / "a.xlsx")
        with pytest.raises(fenlei.FenleiError, match="XFD1000000"):
            fenlei.inspect(tmp_path / "a.xlsx")
        monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
        with pytest.raises(fenlei.FenleiError, match="unpacks to more"):
            fenlei.inspect(tmp_path / "a.xlsx")


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
@pytest.mark.parametrize("start", ["plain ascii,a\n", "很好的商品,a\n"])
def test_a_large_files_encoding_is_found_wherever_its_chinese_starts(tmp_path, monkeypatch, encoding, start):
    monkeypatch.setattr("fenlei.files._SAMPLE_BYTES", 4096)
    content = "text,label\n" + start * 1000 + "".join(f"{text},物流\n" for text in LONG * 100)
    assert fenlei.inspect(saved(tmp_path, content.encode(encoding)))["labels"] == {"a": 1000, "物流": 400}


def test_half_an_emoji_does_not_stop_a_json_file(tmp_path):
    path = saved(
        tmp_path, json.dumps([{"text": "好\ud83d", "label": "甲"}, {"text": "😀", "label": "甲"}]), "a.json"
    )
    assert read_labelled(path, Reading()).table["text"].tolist() == ["好?", "😀"]


class Trickle(io.BytesIO):
    def read1(self, size):
        return self.read(self.step)


@given(
    st.text("中a😀\r\n\u2028\x0b"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030"]),
    st.integers(1, 9),
)
def test_lines_are_pythons_own_however_the_bytes_arrive(text, encoding, step):
    stream = Trickle(text.encode(encoding))
    stream.step = step
    blocks = line_blocks(stream, "pipe", encoding.removesuffix("-sig"), strict=True)
    assert [line for block in blocks for line in block] == [
        line.removesuffix("\n") for line in io.StringIO(text, newline=None)
    ]


@given(
    st.text('text,label\t;"\n[]{}:中文01', max_size=60), st.sampled_from([".csv", ".txt", ".json", ".jsonl"])
)
def test_any_text_is_read_or_refused_with_a_message(tmp_path_factory, content, suffix):
    path = saved(tmp_path_factory.mktemp("any"), content, "data" + suffix)
    try:
        assert fenlei.inspect(path)["labels"]
    except fenlei.FenleiError as error:
        assert str(path) in str(error)
