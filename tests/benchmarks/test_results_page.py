import re

from results_page import PAGE, RECORDS, render
from support import ROOT

from fenlei.files import read_json


def test_the_results_page_is_what_the_records_give():
    assert PAGE.read_text(encoding="utf-8") == render()


def test_the_readmes_headline_scores_are_the_recorded_ones():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    details = read_json(RECORDS / "defaults.json")["details"]
    quoted = [
        (corpus, model, score)
        for corpus, cells in re.findall(r"(?m)^\| `(\w+)`: (.*)", readme)
        for model, score in re.findall(r"`([\w+]+)` (\d+\.\d)", cells)
    ]
    assert len(quoted) >= 10
    for corpus, model, score in quoted:
        assert score == f"{100 * details[corpus][model]['metrics']['micro_f1']['mean']:.1f}", (corpus, model)
