from results_page import PAGE, RECORDS, render
from support import ROOT

from fenlei.files import read_json


def test_the_results_page_is_what_the_records_give():
    assert PAGE.read_text(encoding="utf-8") == render()


def test_the_readmes_headline_scores_are_the_recorded_ones():
    lines = (ROOT / "README.md").read_text(encoding="utf-8").splitlines()
    for run in read_json(RECORDS / "public.json")["runs"]:
        (row,) = (line for line in lines if line.startswith(f"| `{run['corpus']}`"))
        assert f"| {100 * run['test']['micro_f1']:.1f} |" in row
