"""What every model must do."""

import re

import numpy as np
import pytest
from support import FOLLOW_UP, NEURAL, ROOT, TOPICS, dialogues, enough_texts, texts, trained, tuned

import fenlei
from fenlei.classifier.storage import save_classifier
from fenlei.corpus.table import Example, make_table
from fenlei.models import registry
from fenlei.models.registry import MODELS

CASES = [(model, multi_label) for model in MODELS for multi_label in (False, True)]
ODD_TEXTS = ["", "！！", "足", "abc😀龘", "股票基金。比赛" * 3000]


@pytest.fixture(scope="module", params=CASES, ids=str)
def case(request, settings):
    model, multi_label = request.param
    table = enough_texts(model, multi_label)
    classifier, _ = trained(table, model, settings(**tuned(model, epochs=20, patience=6)))
    return classifier, table[table["split"] == "test"], multi_label


def test_it_learns_held_out_texts(case):
    classifier, test, _ = case
    given = classifier.predict(test["text"])
    assert np.mean([set(a) == set(b) for a, b in zip(given, test["labels"], strict=True)]) >= 0.9


@pytest.mark.parametrize("model", MODELS)
def test_it_overfits_a_small_set_of_arbitrary_labels(model, settings):
    words = [word for topic in TOPICS.values() for word in topic]
    rows = [
        Example(f"{part}{number}", word, ("甲乙丙"[number % 3],), split=part)
        for part in ("train", "dev")
        for number, word in enumerate(words)
    ]
    classifier, _ = trained(make_table(rows), model, settings(**tuned(model, epochs=100, patience=100)))
    assert classifier.predict(words) == [["甲"], ["乙"], ["丙"]] * 4


@pytest.mark.parametrize("model", MODELS)
def test_it_trains_with_an_empty_text_a_row_without_labels_and_a_label_that_is_rare(model, settings):
    table = texts(36, multi_label=True)
    table.loc[2, "text"] = ""
    table.at[3, "labels"] = ()
    table.at[4, "labels"] = ("罕见",)
    classifier, _ = trained(table, model, settings())
    assert np.isfinite(classifier.predict_proba(["", "足球"])).all()
    assert not classifier.rule.at_least_one


def test_the_manuals_new_model_trains_saves_and_loads(settings, tmp_path, monkeypatch):
    manual = (ROOT / "docs" / "baselines.md").read_text(encoding="utf-8")
    source, line = re.findall(r"(?s)```python\n(.*?)```", manual)
    (tmp_path / "fasttext.py").write_text(source)
    monkeypatch.setattr(fenlei.models, "__path__", [*fenlei.models.__path__, str(tmp_path)])
    exec(line, table := dict(vars(registry)))
    monkeypatch.setitem(MODELS, "fasttext", table["MODELS"]["fasttext"])
    save_classifier(trained(texts(), "fasttext", settings(textcnn={"epochs": 20}))[0], tmp_path / "model")
    assert fenlei.load(tmp_path / "model").predict(["足球比赛", "股票基金"]) == [["体育"], ["财经"]]


def test_it_knows_which_texts_its_length_limit_cuts(case):
    table = make_table([Example("short", "足球比赛", ()), Example("long", "股票。" * 120_000, ())])
    table["words"] = ["足球 比赛", "股票\n" * 120_000]
    classifier, settings = case[0], case[0].settings
    own = MODELS[classifier.model].own(settings)
    assert classifier.featurizer.cuts(table, settings, own, classifier.cleaner).tolist() == [False, True]


def test_one_label_gets_softmax_and_several_get_sigmoid(case):
    classifier, test, multi_label = case
    assert np.allclose(classifier.predict_proba(test["text"]).sum(axis=1), 1, atol=1e-5) != multi_label


def test_padding_and_batch_mates_never_change_a_prediction(case):
    classifier, test, _ = case
    inputs = [*test["text"][:10], *ODD_TEXTS]
    alone = np.concatenate([classifier.predict_proba([text]) for text in inputs])
    np.testing.assert_allclose(classifier.predict_proba(inputs), alone, atol=1e-5)
    np.testing.assert_allclose(classifier.predict_proba(inputs[::-1]), alone[::-1], atol=1e-5)


def test_odd_texts_get_scores(case):
    scores = case[0].predict_proba(ODD_TEXTS)
    assert scores.shape == (len(ODD_TEXTS), 3)
    assert ((scores >= 0) & (scores <= 1)).all()


def test_it_loads_to_the_same_scores(case, tmp_path):
    classifier, test, _ = case
    save_classifier(classifier, tmp_path / "model")
    loaded = fenlei.load(tmp_path / "model", device="cpu")
    np.testing.assert_allclose(
        loaded.predict_proba(test["text"]), classifier.predict_proba(test["text"]), atol=1e-6
    )
    assert (loaded.labels, loaded.rule) == (classifier.labels, classifier.rule)


def test_prediction_cleans_as_training_does(case):
    messy, plain = case[0].predict_proba(["<b>銀行</b>ＮＢＡ比賽 https://example.com", "银行nba比赛"])
    np.testing.assert_allclose(messy, plain, atol=1e-6)


@pytest.mark.parametrize("model", MODELS)
def test_it_trains_on_dialogues_and_scores_the_last_turn(model, settings):
    classifier, _ = trained(dialogues(12), model, settings())
    assert classifier.predict_proba([["足球", "好的", FOLLOW_UP], "股票"]).shape == (2, 3)


@pytest.mark.parametrize("model", NEURAL)
def test_added_typos_change_training(model, settings):
    plain, mistyped = (
        trained(texts(24), model, settings(**tuned(model, typo_rate=rate)))[1].history for rate in (0, 0.5)
    )
    assert plain[0].train_loss != mistyped[0].train_loss
