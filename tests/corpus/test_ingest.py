"""Each public corpus, read from a few rows of our own in its format."""

import io
import json
import tarfile
import zipfile
from dataclasses import replace

import pandas as pd
import pytest

from fenlei.config.params import Corpus
from fenlei.corpus.catalogue import CATALOGUE
from fenlei.corpus.ingest import ingest
from fenlei.errors import FenleiError


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Ingests a named corpus whose files have the given contents."""
    monkeypatch.setenv("FENLEI_CORPORA", str(tmp_path))

    def run(name, *contents, max_rows=None, **changes):
        files = [replace(file, sha256=None) for file in CATALOGUE[name].files]
        monkeypatch.setitem(CATALOGUE, name, replace(CATALOGUE[name], files=files, rows=None, **changes))
        for file, content in zip(files, contents, strict=True):
            (tmp_path / file.name).parent.mkdir(exist_ok=True)
            (tmp_path / file.name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return ingest(name, Corpus(max_rows=max_rows), tmp_path)

    return run


def rows(tally, *more):
    return list(tally.table[["text", "labels", *more]].itertuples(index=False, name=None))


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def tarred(members, compression):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode=f"w:{compression}") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return stream.getvalue()


def test_divorce_uses_its_dev_set_as_test(read):
    assert rows(read("divorce", "二人育有一女\t子女,抚养\n", "分割房产\t财产"), "split") == [
        ("二人育有一女", ("子女", "抚养"), "train"),
        ("分割房产", ("财产",), "test"),
    ]


def test_a_malformed_line_is_named(read):
    with pytest.raises(FenleiError, match=r"train\.txt, line 2"):
        read("divorce", "好\tx\n没有标签\n", "好\tx")


def test_toutiao_takes_the_title_alone_and_each_row_once(read):
    shared = "1_!_103_!_news_sports_!_球队\x0c夺冠\u2028了_!_关键词\n"
    tally = read("toutiao", shared, shared + "2_!_104_!_news_finance_!_股市收涨_!_")
    assert rows(tally) == [("球队\x0c夺冠\u2028了", ("news_sports",)), ("股市收涨", ("news_finance",))]
    assert tally.counts() == {"read": 3, "dropped": {"duplicate": 1}, "kept": 2}


def test_the_full_toutiao_is_a_zip(read):
    archive = zipped({"toutiao_cat_data.txt": "1_!_1_!_stock_!_涨停_!_\n", "__MACOSX/._x": b"\xff"})
    assert rows(read("toutiao_full", archive)) == [("涨停", ("stock",))]


def test_a_damaged_archive_says_where_to_get_another(read):
    with pytest.raises(FenleiError, match=r"damaged.*https://"):
        read("toutiao_full", b"<html>")


def test_tnews(read):
    files = {
        f"tnews_public/{part}.json": json.dumps({"label": "1", "label_desc": "news_edu", "sentence": text})
        for part, text in (("train", "开学了"), ("test", "放假了"))
    }
    assert rows(read("tnews", zipped(files)), "split") == [
        ("开学了", ("news_edu",), "train"),
        ("放假了", ("news_edu",), "test"),
    ]


def test_toutiao_multilabel_keeps_one_to_three_of_the_commonest_top_classes(read):
    labels = ["a/x,a/y,b", "a,b,c,d", "c,d,rare", "rarer"]
    content = "".join(f"{n}|,|{names}|,|标题{n}|,|词|,|\n" for n, names in enumerate(labels)).encode()
    expected = [("标题0", ("a", "b")), ("标题2", ("c", "d"))]
    assert rows(read("toutiao_multilabel", content, top_labels=4)) == expected
    parts = [zipped({"part": content[start : start + 40]}) for start in range(0, 200, 40)]
    assert rows(read("toutiao_multilabel_full", *parts, top_labels=4)) == expected


def test_baike(read):
    def line(qid, category):
        return (
            json.dumps({"qid": qid, "category": category, "title": "怎么重装", "desc": "", "answer": "略"})
            + "\n"
        )

    tally = read("baike_full", line("q1", "电脑/网络-系统"), line("q2", ""))
    assert rows(tally) == [("怎么重装", ("电脑/网络",))]
    assert rows(read("baike", "label,ques\n教育,怎么 学 英语\n")) == [("怎么学英语", ("教育",))]


ARTICLES = {
    "C3-Art/C3-Art01.txt": "【分 类 名】文艺\r\n【 正  文 】\r\n绘画的历\r\n史很长。".encode("gbk"),
    "C3-Art/C3-Art02.txt": "【分 类 名】美术\r\n【 正  文 】\r\n  绘画的历史 很长。".encode("gbk"),
    "C11-Space/C11.com卫星.txt": "中图分类号：V41 卫星".encode("gbk") + b"\x00\xff" + "升空".encode("gbk"),
}


@pytest.mark.parametrize(
    ("folder", "compression"),
    [("answer/", "xz"), ("intro_ds-823330b/ch09-generative_models/naive_bayes/data/", "gz")],
)
def test_fudan_loses_its_duplicates_and_what_gives_the_label_away(read, folder, compression):
    archive = tarred({folder + name: text for name, text in ARTICLES.items()} | {"a.txt": b"x"}, compression)
    assert rows(read("fudan", archive)) == [("卫星升空", ("Space",)), ("绘画的历史很长。", ("Art",))]
    published = read("fudan_as_published", archive).table["text"]
    assert ["分 类 名" in text for text in published] == [False, True, True]


@pytest.mark.parametrize(("name", "label"), [("companies", "J"), ("companies_level2", "J66货币金融服务")])
def test_companies_joins_profiles_to_classes(read, name, label):
    workbook = io.BytesIO()
    profiles = {"ts_code": ["000001.SZ", "000001.SH", "600002.SH"], "公司简介": "简介", "主营业务": "存贷款"}
    pd.DataFrame(profiles).to_excel(workbook)
    classes = "\ufeffcode,industry\nsz.000001,J66货币金融服务\nsh.600002,\n"
    assert rows(read(name, workbook.getvalue(), classes), "id") == [("简介\n存贷款", (label,), "000001.SZ")]


def crosswoz(dialogues):
    messages = [
        {
            "role": "usr",
            "content": "找餐馆",
            "dialog_act": [["Request", "餐馆", "名称", ""], ["Request", "餐馆", "电话", ""]],
        },
        {"role": "sys", "content": "这家", "dialog_act": [["Inform", "餐馆", "名称", "某"]]},
        {"role": "usr", "content": "嗯", "dialog_act": []},
    ]
    return zipped({"x.json": json.dumps({number: {"messages": messages} for number in range(dialogues)})})


def test_crosswoz_labels_the_users_turns_only(read):
    assert rows(read("crosswoz", crosswoz(1), crosswoz(1)), "speaker", "turn", "split")[:4] == [
        ("找餐馆", ("Request-餐馆",), "usr", 0, "train"),
        ("这家", None, "sys", 1, "train"),
        ("嗯", (), "usr", 2, "train"),
        ("找餐馆", ("Request-餐馆",), "usr", 0, "test"),
    ]


def test_max_rows_takes_whole_dialogues_and_spares_the_test_set(read):
    table = read("crosswoz", crosswoz(10), crosswoz(5), max_rows=10).table
    assert table["split"].value_counts().to_dict() == {"train": 9, "test": 15}
    assert set(table.groupby("session").size()) == {3}


def test_an_unknown_corpus_is_an_error_not_the_sample(tmp_path):
    with pytest.raises(FenleiError, match=r"corpora\.toutaio.*toutiao"):
        ingest("toutaio", Corpus(), tmp_path)
