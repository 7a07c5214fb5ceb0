"""Every way of saving one table reads like the clean file."""

import csv
import io
import json
import re

import openpyxl
import pandas as pd
import pytest
from opencc import OpenCC

import fenlei
from fenlei.config.reading import Reading
from fenlei.corpus.reading.labelled import read_labelled

ROWS = [
    ("新能源汽车销量大涨，股价跟着上去了", ["汽车", "财经/交易-融资"]),
    ("这个球员最近的状态不错", ["体育"]),
    ('他说"价格还会降",大家都不信', ["汽车"]),
    ("编号不能被当成数字处理", ["01"]),
    ("缺失值的写法也是一个标签", ["NA"]),
    ("公司完成新一轮融资;估值翻倍", ["财经/交易-融资"]),
    ("赞助球队的车企发布新车", ["汽车", "体育"]),
    ("冠军球队今天回到了主场", ["体育"]),
]
LABELS = {"体育": 3, "汽车": 3, "财经/交易-融资": 2, "01": 1, "NA": 1}
CLEAN = {
    "rows": 8,
    "task": "short",
    "multi_label": True,
    "labels": LABELS,
    "unlabelled": 0,
    "dialogues": 0,
    "context_turns": 0,
}


def table(header=("text", "labels"), joint="|"):
    return [list(header)] * bool(header) + [[text, joint.join(labels)] for text, labels in ROWS]


def delimited(rows, delimiter=",", end="\n", **options):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, lineterminator=end, **options).writerows(rows)
    return stream.getvalue()


def indicators(yes=1, no=0):
    rows = [
        [number, text, *(yes if name in labels else no for name in LABELS)]
        for number, (text, labels) in enumerate(ROWS)
    ]
    return [["序号", "内容", *LABELS], *rows]


def records(text="text", labels="labels", join=list):
    return [{text: each, labels: join(names)} for each, names in ROWS]


def json_lines(items):
    return "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in items)


def workbook(**sheets):
    def save(path):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(path)

    return save


def with_gaps(rows, gap):
    return [each for row in rows for each in (row, gap)]


TITLE = [["2026年三月标注结果"], []]
SPELLINGS = {
    "clean.csv": delimited(table()),
    "bom.csv": delimited(table()).encode("utf-8-sig"),
    "utf16.csv": delimited(table()).encode("utf-16"),
    "utf16-big-endian.txt": b"\xfe\xff" + delimited(table(), "\t", "\r\n").encode("utf-16-be"),
    "gbk.csv": delimited(table(("正文", "类别")), end="\r\n").encode("gbk"),
    "old-mac.csv": delimited(table(), end="\r"),
    "all-quoted.csv": delimited(table(), quoting=csv.QUOTE_ALL),
    "tabs.tsv": delimited(table(), "\t"),
    "tabs-called.xls": delimited(table(), "\t").encode("gbk"),
    "semicolons.csv": delimited(table(), ";"),
    "excels-hint.csv": "sep=;\n" + delimited(table(), ";"),
    "capitals.CSV": delimited(table((" TEXT", "Label "))),
    "full-width-header.csv": delimited(table(("ｔｅｘｔ", "ＬＡＢＥＬＳ"))),
    "chinese-header.csv": delimited(table(("工单内容", "问题分类"))),
    "unknown-header.csv": delimited(table(("客户原话", "归属"))),
    "labels-first.csv": delimited(row[::-1] for row in table()),
    "pandas-index.csv": delimited(
        [number - 1 if number else "", *row] for number, row in enumerate(table(("原话", "归属")))
    ),
    "title.csv": delimited(TITLE + table()),
    "padded-title.csv": delimited([["三月标注结果", ""], ["导出人", "小王"], *table(("内容", "标签"))]),
    "title-and-unknown-header.csv": delimited(TITLE + table(("客户原话", "归属"))),
    "two-headers.csv": delimited([["内容", "类别"], *table()]),
    "pandas-numbers.csv": pd.DataFrame(table(())).to_csv(),
    "a-note-beside.csv": delimited([*row, "待定" * (row[1] == "体育")] for row in table()),
    "zero-width.csv": delimited(table()).replace("体育", "体育\u200b", 1),
    "twice-wrapped.json": json.dumps({"code": 0, "data": {"total": 8, "list": records()}}),
    "blank-lines.csv": delimited(with_gaps(table(), [])),
    "empty-rows.csv": delimited(with_gaps(table(), ["", ""])),
    "two-files-joined.csv": delimited(table()[:4] + table()[:1] + table()[4:]),
    "no-header.csv": delimited(table(())),
    "text-tab-label.txt": "".join(f"{text}\t{labels}\n" for text, labels in table(())),
    "label-tab-text.txt": "".join(f"{labels}\t{text}\n" for text, labels in table((), ",")),
    **{f"joined-by-{ord(mark):x}.csv": delimited(table(joint=mark)) for mark in ",，、|｜;；"},
    "joined-with-spaces.csv": delimited(table(joint=" , ")),
    "python-lists.csv": pd.DataFrame(records()).to_csv(index=False),
    "json-lists.csv": delimited([["text", "labels"], *([text, json.dumps(labels)] for text, labels in ROWS)]),
    "numbered-labels.csv": delimited(
        [["文本", "标签1", "标签2"], *([text, *labels] for text, labels in ROWS)]
    ),
    "zeros-and-ones.csv": delimited(indicators()),
    "ticks.csv": delimited(indicators("是", "")),
    "zeros-and-ones.xlsx": workbook(数据=indicators()),
    "true-and-false.jsonl": json_lines(
        dict(zip(indicators()[0], row, strict=True)) for row in indicators(True, False)[1:]
    ),
    "fasttext.txt": "".join(
        f"{' '.join('__label__' + name for name in labels)} {text}\n" for text, labels in ROWS
    ),
    "fasttext-labels-last.txt": "".join(
        f"{re.sub(r'(?<=[一-龥])', ' ', text).strip()}\t{' '.join('__label__' + name for name in labels)}\n"
        for text, labels in ROWS
    ),
    "records.json": json.dumps(records(), indent=2),
    "one-line.json": json.dumps(records("句子", "标签", "、".join), ensure_ascii=False).encode("gbk"),
    "wrapped.json": json.dumps({"version": 1, "data": records()}),
    "columns.json": json.dumps(pd.DataFrame(records()).to_dict("list")),
    "pandas.json": pd.DataFrame(records()).to_json(),
    "lines.jsonl": json_lines(records()) + "\n",
    "lines-called.json": json_lines(records("sentence", "label", ",".join)).encode("utf-8-sig"),
    "lists.parquet": pd.DataFrame(records()).to_parquet,
    "joined.parquet": pd.DataFrame(records(join="|".join)).to_parquet,
    "book.xlsx": workbook(数据=table(("内容", "标签"))),
    "book-called.csv": workbook(数据=table()),
    "title-and-gaps.xlsx": workbook(数据=TITLE + with_gaps([[None, *row] for row in table()], [])),
    "second-sheet.xlsx": workbook(说明=[["请勿外传"]], 空白=[], 数据=table()),
}


def saved(folder, name, content):
    path = folder / name
    if callable(content):
        content(path)
    else:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_spelling_gives_the_clean_files_result(tmp_path, name):
    path = saved(tmp_path, name, SPELLINGS[name])
    assert fenlei.inspect(path) == CLEAN
    read = read_labelled(path, Reading()).table
    assert list(zip(read["text"], map(set, read["labels"]), strict=True)) == [
        (text, set(labels)) for text, labels in ROWS
    ]


def test_a_dataframe_reads_like_its_file():
    assert fenlei.inspect(pd.DataFrame(records(join=tuple))) == CLEAN


def test_big5_reads_like_the_same_text_in_utf8(tmp_path):
    content = OpenCC("s2tw").convert(delimited(table(("内容", "类别"))))
    big5, utf8 = (saved(tmp_path, f"{each}.csv", content.encode(each)) for each in ("big5", "utf8"))
    assert fenlei.inspect(big5) == fenlei.inspect(utf8)
    assert fenlei.inspect(big5)["labels"]["體育"] == 3


@pytest.mark.parametrize("delimiter", ",\t;")
def test_a_line_break_inside_a_text_stays_inside_it(tmp_path, delimiter):
    rows = [[text.replace("，", "\n").replace("的", "\n"), labels] for text, labels in table()]
    path = saved(tmp_path, "breaks.csv", delimited(rows, delimiter))
    assert fenlei.inspect(path) == CLEAN
    assert read_labelled(path, Reading()).table["text"].tolist() == [text for text, _ in rows[1:]]


def test_a_title_and_a_description_are_joined(tmp_path):
    rows = [
        [number, text[:4], text[4:], "已处理完毕", labels] for number, (text, labels) in enumerate(table(()))
    ]
    path = saved(
        tmp_path, "工单.xlsx", workbook(工单=[["工单编号", "标题", "描述", "处理内容", "类别"], *rows])
    )
    assert fenlei.inspect(path) == CLEAN
    assert read_labelled(path, Reading()).table["text"][1] == "这个球员\n最近的状态不错"


@pytest.mark.parametrize("top", ["", "train"])
def test_a_folder_for_each_class_reads_like_a_table(tmp_path, top):
    rows = [(text, labels[-1]) for text, labels in ROWS]
    for number, (text, label) in enumerate(rows):
        folder = tmp_path / "classes" / top / label
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.txt").write_text(text, ("gbk", "utf-8-sig", "utf-16")[number % 3])
        (folder / ".DS_Store").write_bytes(b"\xff\x00")
    clean = saved(tmp_path, "clean.csv", delimited([("text", "labels"), *rows]))
    assert fenlei.inspect(tmp_path / "classes") == fenlei.inspect(clean)
    assert set(read_labelled(tmp_path / "classes", Reading()).table["text"]) == {text for text, _ in rows}


def test_cells_merged_down_the_rows_hold_for_each(tmp_path):
    book = openpyxl.Workbook()
    for row in [
        ["会话", "内容", "意图"],
        [1, "要退货", "退货"],
        [None, "订单号是多少", None],
        [2, "开发票", 7],
    ]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "chats.xlsx")
    assert fenlei.inspect(tmp_path / "chats.xlsx") == {
        "rows": 3,
        "task": "dialogue",
        "multi_label": False,
        "labels": {"7": 1, "退货": 1},
        "unlabelled": 0,
        "dialogues": 2,
        "context_turns": 1,
    }
