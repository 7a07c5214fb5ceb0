"""The saved tensors must predict what scikit-learn's own estimators do."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from support import assert_same_weights, texts, trained

from fenlei.classifier.calibration import Calibration
from fenlei.corpus.table import label_matrix
from fenlei.errors import FenleiError

CHARACTERS = {"unit": "character", "longest_ngram": 2}
REFERENCES = {
    "svm": ({"cost": [0.5]}, OneVsRestClassifier(LinearSVC(C=0.5))),
    "multinomial_nb": ({"smoothing": [0.3]}, MultinomialNB(alpha=0.3)),
    "bernoulli_nb": ({"smoothing": [0.3]}, BernoulliNB(alpha=0.3)),
    "cart": ({"leaf_size": [4]}, DecisionTreeClassifier(min_samples_leaf=4, random_state=0)),
    "id3": (
        {"leaf_size": [4]},
        DecisionTreeClassifier(criterion="entropy", min_samples_leaf=4, random_state=0),
    ),
    "knn": ({"neighbours": [5]}, KNeighborsClassifier(5, metric="cosine", weights=lambda far: 1 - far)),
}


def noisy(multi_label):
    table = texts(180, multi_label).drop_duplicates("text").reset_index(drop=True)
    table.loc[::5, "labels"] = table["labels"].shift(-1, fill_value=None).fillna(table["labels"])[::5]
    return table


@pytest.mark.parametrize("multi_label", [False, True])
@pytest.mark.parametrize("model", REFERENCES)
def test_scores_are_scikit_learns(model, multi_label, settings):
    own, reference = REFERENCES[model]
    table = noisy(multi_label)
    classifier, _ = trained(table, model, settings(**{model: CHARACTERS | own}))
    classifier = replace(classifier, calibration=Calibration())
    classifier.network.scale.fill_(1)
    train, test = (table[table["split"] == part] for part in ("train", "test"))
    vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(1, 2), sublinear_tf=True, dtype=np.float32)
    truth = label_matrix(train["labels"], classifier.labels).toarray()
    if multi_label and model.endswith("_nb"):
        reference = OneVsRestClassifier(reference)
    reference.fit(vectorizer.fit_transform(train["text"]), truth if multi_label else truth.argmax(axis=1))

    features = vectorizer.transform(test["text"])
    if model == "svm":
        margins = reference.decision_function(features)
        expected = expit(margins) if multi_label else softmax(margins, axis=1)
    else:
        expected = reference.predict_proba(features)
        if isinstance(expected, list):
            expected = np.column_stack([each[:, 1] for each in expected])
    np.testing.assert_allclose(classifier.predict_proba(test["text"]), expected, atol=1e-3)


def test_the_value_that_is_best_on_dev_is_kept_wherever_it_is_listed(settings):
    table = texts(120)
    alone, _ = trained(table, "cart", settings(cart={"leaf_size": [1]}))
    classifier, record = trained(table, "cart", settings(cart={"leaf_size": [60, 1, 50]}))
    assert record.chosen == {"leaf_size": 1}
    np.testing.assert_array_equal(*(each.predict_proba(table["text"]) for each in (classifier, alone)))


def test_the_scale_softens_bayes_and_steepens_margins(settings):
    assert trained(noisy(False), "bernoulli_nb", settings(bernoulli_nb=CHARACTERS))[0].network.scale < 1
    assert trained(texts(), "svm", settings())[0].network.scale > 1


@pytest.mark.parametrize("model", REFERENCES)
def test_a_label_on_every_row_is_always_given(model, settings):
    table = texts(60)
    table["labels"] = [(*labels, "新闻") for labels in table["labels"]]
    classifier, _ = trained(table, model, settings())
    assert all("新闻" in labels for labels in classifier.predict(["足球", "？", "无关"]))


def test_the_svm_is_the_same_from_several_processes(settings, monkeypatch):
    alone, _ = trained(noisy(True), "svm", settings())
    monkeypatch.setattr("fenlei.models.linear._WORK_A_PROCESS", 1)
    monkeypatch.setattr("fenlei.models.linear.cpu_count", lambda: 2)
    assert_same_weights(trained(noisy(True), "svm", settings())[0].network, alone.network)


def test_a_tree_refuses_more_rows_and_labels_than_it_can_hold(settings, monkeypatch):
    monkeypatch.setattr("fenlei.models.tree.TREE_CELLS", 100)
    with pytest.raises(FenleiError, match="rows × labels is limited"):
        trained(texts(), "cart", settings())


def test_an_empty_vocabulary_names_its_cause(settings):
    with pytest.raises(FenleiError, match="min_count"):
        trained(texts(24), "svm", settings(svm={"min_count": 1000}))
