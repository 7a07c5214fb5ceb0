from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from toy_runs import run_that_is_right

from fenlei.config.params import Run, Statistics
from fenlei.corpus.table import Example, make_table
from fenlei.evaluation.audit import audit_corpus
from fenlei.evaluation.details import details_table
from fenlei.evaluation.plots import write_plots
from fenlei.evaluation.scores import AttendedSentence
from fenlei.evaluation.tables import per_label_scores
from fenlei.files import write_json
from fenlei.report.page import write_report

MARKUP = '"><script src="http://x/">{{ 1 + 1 }}'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("report"), np.arange(200)

    def run(right, **changes):
        scores = run_that_is_right(rows < right)
        return [
            replace(scores, label_counts={"财经": 3, f"标签{MARKUP}": 2, "科技": 1, "体育": 1}, **changes)
        ]

    attention = {"test0": [AttendedSentence(1.0, [f"词{MARKUP}", "二"], [0.75, 0.25])]}
    results = {
        Run("c", "hman"): run(180, attention=attention, settings={"hman": {"local_weight": 0.2}}),
        Run("c", "han"): run(179),
        Run("c", "bert"): run(150, settings={"encoder": {"layers": 2}}),
        Run("c", "svm"): run(100, history=[], chosen={"cost": 3}),
        Run("c", "hman", "local"): run(170, settings={"hman": {"local_weight": 1.0}}),
    }
    table = make_table(
        Example(f"{part}{row}", f"文本{row}{MARKUP}", ("财经",), split=part)
        for part in ("train", "dev", "test")
        for row in rows
    )
    for name, contents in {
        "details": details_table(results, Statistics()),
        "audit": {"c": audit_corpus(table, {"over_max_rows": 1234}, {})},
        "per_label": per_label_scores(results),
    }.items():
        write_json(folder / f"{name}.json", contents)
    write_plots(results, folder)
    write_report(results, lambda _: table, Statistics(), folder, folder, folder)
    return folder


def read(folder, name):
    return (folder / name).read_text(encoding="utf-8")


def test_quoted_texts_labels_and_words_stay_text(folder):
    page = Page(read(folder, "report.html"))
    assert "script" not in page.tags
    assert all(f"{start}{MARKUP}" in page.text for start in ("文本180", "标签", "词"))
    assert f"文本179{MARKUP}" not in page.text


def test_the_page_needs_nothing_from_outside(folder):
    html = read(folder, "report.html")
    assert {link[:5] for link in Page(html).links} == {"data:", "#corp", "#audi"}
    assert 'alt="hman_and_han"' in html


def test_a_table_marks_real_differences_and_states_its_conditions(folder):
    text = read(folder, "tables.md")
    rows = {line.split(" | ")[0]: line for line in reversed(text.splitlines())}
    assert "| −40.0 [" in rows["| svm"]
    assert ("†" in rows["| svm"], "†" in rows["| han"]) == (True, False)
    assert rows["| hman"].endswith("| 95.43 / 87.81 |")
    assert rows["| local"].startswith("| local | local_weight 1.0 | 85.0 [")
    for phrase in ("from other data", "BERT has 2 layers in bert.", "leaves out 1,234 rows", "cost 3"):
        assert phrase in text


def test_all_three_forms_have_the_same_tables_and_only_the_page_quotes_texts(folder):
    html, md, tex = (read(folder, name) for name in ("report.html", "tables.md", "tables.tex"))
    assert html.count("<table>") == md.count("\n## ") == tex.count(r"\begin{longtable}") == 6
    assert "文本" not in md + tex
