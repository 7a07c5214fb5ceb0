import warnings

import numpy as np
import pytest
from sklearn import metrics as sklearn
from toy_runs import SIGMOID, random_run, run_of

from fenlei.config.params import Run
from fenlei.evaluation import tables
from fenlei.evaluation.decisions import DecisionRule, tune_rule
from fenlei.evaluation.metrics import Outcome
from fenlei.evaluation.plots import write_plots


@pytest.mark.parametrize("multi_label", [True, False])
def test_metrics_agree_with_scikit_learn(multi_label):
    run, truth, scores, typo_scores = random_run(0, multi_label)
    given, typo_given = (
        each >= (0.5 if multi_label else each.max(axis=1, keepdims=True)) for each in (scores, typo_scores)
    )
    outcome = Outcome(run, "test")
    assert outcome.metrics() == pytest.approx(
        {
            "micro_f1": sklearn.f1_score(truth, given, average="micro"),
            "macro_f1": sklearn.f1_score(truth, given, average="macro"),
            "tail_f1": sklearn.f1_score(truth, given, average="macro", labels=[2, 3]),
            "accuracy": sklearn.accuracy_score(truth, given),
            "typo_f1": sklearn.f1_score(truth, typo_given, average="micro"),
            "precision": sklearn.precision_score(truth, given, average="micro"),
            "recall": sklearn.recall_score(truth, given, average="micro"),
            "tail_recall": sklearn.recall_score(truth, given, average="macro", labels=[2, 3]),
            "hamming_loss": sklearn.hamming_loss(truth, given),
            **{
                f"precision_at_{k}": np.mean(
                    [row[np.argsort(-each)[:k]].mean() for row, each in zip(truth, scores, strict=True)]
                )
                for k in (1, 3)
            },
        }
    )
    per_label = outcome.per_label()[["precision", "recall", "f1", "support"]].to_numpy().T
    np.testing.assert_allclose(per_label, sklearn.precision_recall_fscore_support(truth, given))
    if multi_label:
        assert outcome.loss() == pytest.approx(4 * sklearn.log_loss(truth.ravel(), scores.ravel()))
        np.testing.assert_allclose(outcome.confusion().sum(axis=1), truth.sum(axis=0), rtol=1e-5)
    else:
        assert outcome.loss() == pytest.approx(sklearn.log_loss(truth, scores))
        top_three = sklearn.top_k_accuracy_score(truth.argmax(axis=1), scores, k=3)
        assert outcome.metrics()["precision_at_3"] == pytest.approx(top_three / 3)
        expected = sklearn.confusion_matrix(truth.argmax(axis=1), given.argmax(axis=1))
        np.testing.assert_array_equal(outcome.confusion()[:, :-1], expected)


def test_an_absent_label_is_left_out_and_an_unseen_one_is_a_miss():
    run = run_of([("财经",), ("體育",), ("新类",)], np.eye(4)[[0, 1, 1]], DecisionRule())
    row = tables.summary_table({Run("c", "hman"): [run]})["c"]["hman"]
    assert row == {
        "micro_f1": 0.6667,
        "macro_f1": 0.5556,
        "tail_f1": 0,
        "accuracy": 0.6667,
        "typo_f1": 0.6667,
    }


def test_the_surest_mistakes_come_first():
    scores = np.array([[0.9, 0.6, 0, 0], [0.9, 0, 0, 0], [0.9, 0.05, 0, 0], [0.9, 0, 0.8, 0]])
    run = run_of([("财经",), ("财经",), ("财经", "體育"), ("财经",)], scores, SIGMOID)
    worst = Outcome(run, "test").confident_mistakes(5)
    assert worst["id"].tolist() == ["test2", "test3", "test0"]
    assert worst["given"].tolist() == [("财经",), ("财经", "科技"), ("财经", "體育")]


def test_tables_average_seeds_and_keep_variants_apart():
    right, wrong = (run_of([("财经",)], np.eye(4)[[column]], DecisionRule()) for column in (0, 1))
    results = {
        Run("c", "pinyin_gan"): [right, wrong],
        Run("c", "hman"): [right, right],
        Run("c", "pinyin_gan", "no_pinyin"): [wrong, wrong],
    }

    def accuracies(table):
        return {name: row["accuracy"] for name, row in table["c"].items()}

    assert accuracies(tables.summary_table(results)) == {"pinyin_gan": 0.5, "hman": 1}
    assert accuracies(tables.ablation_table(results)) == {"pinyin_gan": 0.5, "no_pinyin": 0}
    assert tables.dev_table(results)["c"]["hman"]["loss"] == 0
    assert tables.dev_table(results)["c"]["hman"]["tail_f1"] is None
    assert tables.per_label_scores(results)["c"]["pinyin_gan"]["财经"]["recall"] == 0.5


def test_the_threshold_is_the_best_on_dev_and_nearest_a_half():
    scores, truth = (
        np.array([[0.31, 0.1], [0.4, 0.33], [0.2, 0.1]]),
        np.array([[1, 0], [1, 1], [0, 0]], dtype=bool),
    )
    assert tune_rule(scores, truth, multi_label=True, at_least_one=False).thresholds == [0.3, 0.3]


def test_a_row_below_every_threshold_gets_its_best_label_only_if_train_always_has_one():
    scores = np.array([[0.1, 0.2], [0.9, 0.8]])
    assert DecisionRule([0.5, 0.5], True).decide(scores).tolist() == [[False, True], [True, True]]
    assert DecisionRule([0.5, 0.5], False).decide(scores).tolist() == [[False, False], [True, True]]


def test_plots_have_a_glyph_for_every_chinese_label(tmp_path):
    run = random_run(0, multi_label=True)[0]
    with warnings.catch_warnings():
        warnings.filterwarnings("error", message="Glyph")
        write_plots(
            {Run("语料", "pinyin_gan"): [run], Run("语料", "pinyin_gan", "no_pinyin"): [run]}, tmp_path
        )
    assert {path.name for path in (tmp_path / "语料").iterdir()} == {
        "ablation.png",
        "ablation_curves.png",
        "curves.png",
        "pinyin_gan_confusion.png",
        "pinyin_gan_frequency_f1.png",
        "pinyin_gan_curve.csv",
        "no_pinyin_curve.csv",
    }
