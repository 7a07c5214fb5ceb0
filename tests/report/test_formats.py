import re

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from fenlei.report.formats import Table, latex, markdown

CELLS = st.lists(
    st.sampled_from([*"\\`*_{}[]()<>#+-.!|&~$%^: \n财a1", "&amp;", "http://a.b", "![a](b)", "<b>"]),
    min_size=1,
).map("".join)


@given(CELLS)
def test_a_markdown_cell_reads_back_as_the_same_text(cell):
    page = markdown(Table("title", "note", ["a", "b"], [[cell, "end"]]))
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(page)
    *_, first, second = (token.children for token in tokens if token.type == "inline")
    assert {child.type for child in first} <= {"text"}
    assert "".join(child.content for child in first) == " ".join(cell.split())
    assert second[0].content == "end"


@given(CELLS)
def test_a_latex_cell_leaves_no_special_character_bare(cell):
    row = latex(Table("title", "note", ["a", "b"], [[cell, "end"]])).splitlines()[-3]
    written = row.removeprefix("{}").removesuffix(r" & end \\")
    bare = re.sub(r"\\[#$%&_{}]|\\text(backslash|asciicircum|asciitilde)\{\}|-\{\}", "", written)
    assert not set(bare) & set("#$%&_{}\\^~")


def test_names_and_intervals_stay_readable():
    table = Table("t", "n", ["pinyin_gan"], [["88.4 [86.1, 90.5]"]])
    assert markdown(table).endswith("| pinyin_gan |\n| --- |\n| 88.4 [86.1, 90.5] |")
