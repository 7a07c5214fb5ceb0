import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fenlei.config.reading import Reading
from fenlei.corpus.reading.labelled import read_labelled
from fenlei.errors import FenleiError

CLEAN = "text,labels\n新能源车销量大涨,汽车|财经\n这个球员状态不错,体育\n编号不能变,01|NA\n还没有标注,\n"
ROWS = [
    ("新能源车销量大涨", ("汽车", "财经")),
    ("这个球员状态不错", ("体育",)),
    ("编号不能变", ("01", "NA")),
    ("还没有标注", None),
]


def read(folder, content, label_separator=None):
    path = folder / "data.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_labelled(path, Reading(label_separator=label_separator)).table.itertuples())


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("gbk"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("|", "｜"),
        CLEAN.replace("text,labels", "Text,LABELS"),
        CLEAN.replace("\n", "\n\n,\n"),
        CLEAN.replace("\n", ",,\n"),
        "三月标注结果\n\n" + CLEAN,
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, content):
    assert [(row.text, row.labels) for row in read(tmp_path, content)] == ROWS


@given(
    st.lists(st.text('中文a1,;"\n |', min_size=1).map(str.strip).filter(bool), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
)
def test_what_a_csv_writer_wrote_comes_back(tmp_path_factory, texts, delimiter):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows(
        [("labels", "text"), *(("类别", text) for text in texts)]
    )
    assert [row.text for row in read(tmp_path_factory.mktemp("csv"), stream.getvalue())] == texts


def test_interleaved_dialogues_are_gathered_in_order(tmp_path):
    rows = read(tmp_path, "session,speaker,text,labels\na,顾客,一,x\nb,顾客,二,y\na,客服,三,\n")
    assert [(row.session, row.turn, row.text, row.labels) for row in rows] == [
        ("a", 0, "一", ("x",)),
        ("a", 1, "三", None),
        ("b", 0, "二", ("y",)),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("text,labels\n好,\n", "no labelled rows"),
        ("text,labels,Text\n好,x,坏\n", "line 1: two columns are named text"),
        ("text,labels\n好,x\n你好,世界,y\n", "line 3: more cells than the 2 columns"),
        ("text,labels,,\n好,x,,\n你好,世界,y,\n", "line 3: more cells than the 2 columns"),
        ('text,labels\n好,x\n"没有结尾,y\n再一行,z\n', "line 3: .*quotes"),
        ("text,labels,split\n好,x,train\n好,x,final\n", "line 3: split is 'final'"),
        ("session,text,labels\na,好,x\n,好,y\n", "line 3: the session is empty"),
        ("session,text,labels,split\na,好,x,train\na,好,y,test\n", "line 3: session a"),
        ("text,labels\n" + "长" * 1_000_001 + ",x\n", "line 2: .*1,000,000"),
        (CLEAN.encode() + b"\xff\x81\xff\xff\n", "damaged"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_bad_input_names_the_file_and_the_cause(tmp_path, content, message):
    with pytest.raises(FenleiError, match=rf"data\.csv.*{message}"):
        read(tmp_path, content)


@pytest.mark.parametrize("mark", ",，、;；")
def test_punctuation_joins_labels_that_also_stand_alone(tmp_path, mark):
    rows = read(tmp_path, f"text\tlabels\n甲\t财经{mark} 科技\n乙\t科技\n")
    assert [row.labels for row in rows] == [("科技", "财经"), ("科技",)]


def test_a_label_with_punctuation_inside_is_never_split_unasked(tmp_path):
    content = "text,labels\n放贷款,金融业\n种水稻,农、林、牧、渔业\n"
    with pytest.raises(FenleiError, match=r"line 3: is '农、林、牧、渔业' one label.*--label-sep"):
        read(tmp_path, content)
    assert read(tmp_path, content, "|")[1].labels == ("农、林、牧、渔业",)
    assert read(tmp_path, content + "农贷,金融业|农、林、牧、渔业\n")[1].labels == ("农、林、牧、渔业",)
    assert len(read(tmp_path, content, "、")[1].labels) == 4


def test_stray_quotes_in_a_tab_separated_file_are_text(tmp_path):
    texts = ['"开头引号', "第二行", '结尾"', '"三体"好看吗']
    assert [
        row.text for row in read(tmp_path, "text\tlabels\n" + "".join(f"{text}\t书\n" for text in texts))
    ] == texts
