from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as sklearn
from toy_runs import random_run, run_that_is_right

from fenlei.config.params import Run, Statistics
from fenlei.errors import FenleiError
from fenlei.evaluation.bootstrap import holm
from fenlei.evaluation.details import details_table
from fenlei.evaluation.metrics import Outcome

MAIN, OTHER = Run("c", "hman"), Run("c", "svm")


def details(results, resamples=2000):
    return details_table(results, Statistics(resamples=resamples))["c"]


def width(score):
    return score["high"] - score["low"]


def test_a_weight_counts_a_row_that_often():
    run, truth, scores, _ = random_run(0, multi_label=True)
    weights = np.random.default_rng(0).integers(4, size=len(truth))
    got = Outcome(run, "test").weighted_metrics(weights[None].astype(float))
    for average in ("micro", "macro"):
        expected = sklearn.f1_score(truth, scores >= 0.5, average=average, sample_weight=weights)
        assert got[f"{average}_f1"] == pytest.approx(expected)
    assert got["hamming_loss"] == pytest.approx(
        sklearn.hamming_loss(truth, scores >= 0.5, sample_weight=weights)
    )


def test_the_interval_of_an_accuracy_is_the_binomial_one():
    score = details({MAIN: [run_that_is_right(np.arange(1000) < 800)]})["hman"]["metrics"]["accuracy"]
    expected = stats.binomtest(800, 1000).proportion_ci(method="wilson")
    assert (score["mean"], score["spread"]) == (0.8, None)
    assert (score["low"], score["high"]) == pytest.approx(expected, abs=0.004)


def test_dialogues_are_resampled_whole():
    right = np.repeat(np.arange(100) < 80, 9)
    by_row, by_dialogue = (
        width(details({MAIN: [run_that_is_right(right, sessions)]})["hman"]["metrics"]["micro_f1"])
        for sessions in ("", np.repeat(np.arange(100), 9).astype(str))
    )
    assert by_dialogue / by_row == pytest.approx(3, rel=0.12)


def test_seeds_give_mean_and_spread_and_widen_the_interval():
    rows = np.arange(1000)
    steady, varied = (
        details({MAIN: [run_that_is_right(rows < count) for count in counts]})["hman"]["metrics"]["accuracy"]
        for counts in ((800, 800, 800), (700, 800, 900))
    )
    assert (varied["mean"], varied["spread"], steady["spread"]) == (0.8, 0.1, 0)
    assert width(varied) > 3 * width(steady)


@pytest.mark.parametrize(("wins", "losses"), [(40, 60), (45, 55), (30, 70)])
def test_the_paired_test_agrees_with_mcnemars(wins, losses):
    rows = np.arange(1000)
    main, other = (rows >= wins) & (rows < 900), ((rows < wins) | (rows >= wins + losses)) & (rows < 900)
    row = details({MAIN: [run_that_is_right(main)], OTHER: [run_that_is_right(other)]}, 5000)["svm"]
    test = row["against"]["hman"]["micro_f1"]
    assert test["difference"] == (wins - losses) / 1000
    assert test["p"] == pytest.approx(stats.chisquare([wins, losses]).pvalue, rel=0.2, abs=0.002)


def test_equal_models_are_called_different_about_once_in_twenty():
    random = np.random.default_rng(0)
    others = {Run("c", f"m{number}"): [run_that_is_right(random.random(300) < 0.8)] for number in range(60)}
    rows = details({MAIN: [run_that_is_right(np.arange(300) < 240)]} | others, 400)
    tests = pd.DataFrame(row["against"]["hman"]["micro_f1"] for name, row in rows.items() if name != "hman")
    assert (tests["p"] < 0.05).mean() < 0.1
    assert tests["p_holm"].min() > 0.05


@pytest.mark.parametrize("seeds", [2, 3])
def test_the_luck_of_a_few_seeds_is_seldom_called_a_difference(seeds):
    random, rows = np.random.default_rng(0), np.arange(1000)

    def lucky():
        return [run_that_is_right(rows < count) for count in random.normal(800, 20, seeds)]

    tests = [details({MAIN: lucky(), OTHER: lucky()}, 200)["svm"]["against"]["hman"] for _ in range(30)]
    assert sum(test["micro_f1"]["p"] < 0.05 for test in tests) <= 3


def test_a_variants_changes_are_those_that_took_effect():
    run = random_run(0, multi_label=True)[0]

    def with_settings(**sections):
        return [replace(run, settings={"encoder": {"layers": 2}} | sections)]

    rows = details(
        {
            Run("c", "pinyin_gan"): with_settings(pinyin_gan={"generators": 5}),
            Run("c", "pinyin_gan", "one"): with_settings(pinyin_gan={"generators": 1}),
            Run("c", "bert", "typos"): with_settings(bert={"typo_rate": 0.15}),
        },
        100,
    )
    assert rows["one"]["changes"] == {"pinyin_gan.generators": [2, 1]}
    assert rows["typos"]["changes"] == {"bert.typo_rate": [0, 0.15]}


def test_a_model_does_not_differ_from_itself():
    run = random_run(0, multi_label=True)[0]
    test = details({MAIN: [run], OTHER: [run]}, 200)["svm"]["against"]["hman"]["macro_f1"]
    assert test == {"difference": 0, "low": 0, "high": 0, "p": 1, "p_holm": 1}


def test_holms_correction():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.6]).tolist() == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.6])


def test_a_variant_is_tested_against_its_full_model_and_says_what_it_changes():
    run = random_run(0, multi_label=True)[0]
    full, variant = (replace(run, settings={"hman": {"local_weight": x, "epochs": 3}}) for x in (0.2, 1))
    results = {
        Run("c", "pinyin_gan"): [run],
        MAIN: [full],
        OTHER: [run],
        Run("c", "hman", "local"): [variant],
    }
    rows = details(results, 100)
    assert {name: list(row["against"]) for name, row in rows.items()} == {
        "pinyin_gan": ["hman"],
        "hman": ["pinyin_gan"],
        "svm": ["pinyin_gan", "hman"],
        "local": ["hman"],
    }
    assert rows["local"]["changes"] == {"hman.local_weight": [0.2, 1]}


def test_runs_on_different_rows_are_never_paired():
    run = run_that_is_right(np.ones(10, bool))
    with pytest.raises(FenleiError, match="svm was scored on other rows"):
        details({MAIN: [run], OTHER: [replace(run, table=run.table[::-1])]})
