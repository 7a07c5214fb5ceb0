import shutil
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
import pytest
from support import as_frame, command, dialogues, texts

import fenlei
from fenlei.classifier.classifier import Classifier
from fenlei.cli.display import distilling_summary
from fenlei.corpus.table import TAUGHT, is_labelled, taught_matrix
from fenlei.deploy import distilling
from fenlei.deploy.lessons import taught, varied_copies
from fenlei.deploy.teacher import token_vectors

SMALL = {"textcnn": {"filters": 16, "embedding_size": 16, "word2vec_epochs": 0, "batch_size": 16}}
TOPICS = as_frame(texts(300, multi_label=True))


@pytest.fixture
def lessons(monkeypatch):
    """The tables that students were trained on."""
    seen, fit = [], distilling.fit_or_resume
    monkeypatch.setattr(distilling, "fit_or_resume", lambda *given: seen.append(given[0]) or fit(*given))
    return seen


def distill(teacher, frame, out, **options):
    return fenlei.distill(teacher, frame, out, **{"copies": 1, "epochs": 4, "settings": SMALL} | options)


def test_the_command_saves_an_ordinary_classifier_and_says_what_it_gained_and_lost(topics, tmp_path):
    TOPICS.to_csv(tmp_path / "data.csv", index=False)
    options = ["--copies", 2, "--epochs", 8, "--set", f"textcnn={SMALL['textcnn']}"]
    done = command("distill", topics, tmp_path / "data.csv", "--out", tmp_path / "student", *options)
    student = fenlei.load(tmp_path / "student")
    own, teachers = (scores["micro_f1"] for scores in student.record["test"].values())
    assert teachers == fenlei.load(topics).record["test"]["svm"]["micro_f1"]
    assert own > 0.9
    assert f" {100 * abs(own - teachers):.1f} points of micro F1" in done.stdout
    assert "texts a second against" in done.stdout
    assert student.label_counts == fenlei.load(topics).label_counts
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data.csv", "student"]


def test_a_student_learns_from_unlabelled_text_what_only_its_teacher_knew(tmp_path):
    words = {"滑雪": "体育", "债券": "财经", "算法": "科技"}
    hidden = [(f"{word}{number}", label) for number in range(60) for word, label in words.items()]
    known = as_frame(texts(150))
    fenlei.train(
        pd.concat([known, pd.DataFrame(hidden, columns=known.columns)]), tmp_path / "teacher", model="svm"
    )
    more = pd.DataFrame({"内容": [text for text, _ in hidden]})
    student = distill(tmp_path / "teacher", known, tmp_path / "student", more=more, epochs=8)
    assert student.predict(["滑雪", "债券", "算法"]) == [["体育"], ["财经"], ["科技"]]


def test_no_held_out_text_is_learned_from_and_rows_without_a_label_are(topics, tmp_path, lessons):
    frame = pd.concat([TOPICS, pd.DataFrame({"内容": ["没有标签的足球"], "类别": [""]})])
    distill(topics, frame, tmp_path / "student", more=[TOPICS[["内容"]]], copies=5, epochs=1)
    learned = lessons[0]["split"] == "train"
    assert not set(lessons[0].loc[learned, "text"]) & set(lessons[0].loc[~learned, "text"])
    assert lessons[0].set_index("text").loc["没有标签的足球", "labels"] == ("体育",)


def test_a_student_of_dialogues_reads_the_context(intents, tmp_path, tiny):
    more = as_frame(dialogues(20)).drop(columns="类别")
    small = {"hcnngru": tiny["hcnngru"]}
    student = distill(
        intents, as_frame(dialogues(150)), tmp_path / "out", more=more, epochs=10, settings=small
    )
    assert student.speakers == ["顾客", "客服"]
    assert student.predict([["股票银行", "好的", "还有呢"], ["足球比赛", "好的", "还有呢"]]) == [
        ["财经"],
        ["体育"],
    ]


def test_a_student_of_bert_starts_from_its_embeddings_and_a_large_job_asks_an_export(
    tiny, tmp_path, monkeypatch
):
    teacher = fenlei.train(TOPICS, tmp_path / "teacher", model="bert", settings=tiny)
    vectors = token_vectors(teacher, 32)
    ids = teacher.featurizer.vocabulary.index
    table = teacher.network.bert.embeddings.word_embeddings.weight.detach().numpy()
    assert np.linalg.norm(vectors["足"] - vectors["球"]) == pytest.approx(
        np.linalg.norm(table[ids("足")] - table[ids("球")]), rel=1e-3
    )

    monkeypatch.setattr("fenlei.deploy.teacher._ROWS_WORTH_EXPORTING", 10)
    still = {"textcnn": SMALL["textcnn"] | {"learning_rate": 1e-9}}
    student = distill(teacher, TOPICS, tmp_path / "student", epochs=1, settings=still)
    start = student.network.embedding.weight.detach().numpy()[2:]
    wanted = np.stack([token_vectors(teacher, 16)[each] for each in student.featurizer.vocabulary[2:]])
    assert np.corrcoef(start.ravel(), (wanted - wanted.mean(axis=0)).ravel())[0, 1] > 0.999


def test_after_a_kill_the_teacher_is_not_asked_again(topics, tmp_path, monkeypatch):
    asked, logits = [], Classifier.logits

    def killed(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(distilling, "fit_or_resume", killed)
    monkeypatch.setattr(
        Classifier, "logits", lambda self, rows: asked.append(len(rows)) or logits(self, rows)
    )
    for expected in (True, False):
        asked.clear()
        with pytest.raises(KeyboardInterrupt):
            distill(topics, TOPICS, tmp_path / "student")
        assert (max(asked) > 100) == expected


def test_targets_are_the_softened_scores_and_half_the_truth_where_it_is_known(topics):
    teacher, table = fenlei.load(topics), texts(1).assign(labels=[("体育",)])
    logits = np.array([[{"体育": 0.0, "财经": 2 * np.log(3), "科技": -50}[each] for each in teacher.labels]])
    known, unknown = (taught(table, logits, teacher, has_truth) for has_truth in (True, False))
    assert (known[TAUGHT][0], known["labels"][0]) == ({"体育": 0.75, "财经": 0.375}, ("体育",))
    assert unknown[TAUGHT][0] == {"财经": 0.75, "体育": 0.5}
    assert "财经" in unknown["labels"][0]
    assert taught_matrix(unknown, ["体育", "科技", "财经"]).toarray().tolist() == [[0.5, 0, 0.75]]


def test_copies_vary_and_keep_their_dialogues_apart():
    table = dialogues(12)
    copies = varied_copies(table, 3, Random(0))
    assert copies["session"].nunique() == 36
    assert is_labelled(copies).tolist() == is_labelled(table).tolist() * 3
    assert 0.2 < np.mean(copies["text"].to_numpy() != np.tile(table["text"], 3)) < 0.5
    assert (copies["text"] != "").all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"student": "knn"}, "there is no student 'knn'"),
        ({"settings": {"clean.lowercase": False}}, "as its teacher does"),
        ({"settings": {"split.test": 0.3}}, "other dev and test rows"),
        ({"settings": {"split.seed": 7}}, "other dev and test rows"),
        ({"frame": TOPICS.replace("体育", "运动")}, "never saw: 运动"),
        ({"more": pd.DataFrame({"内容": []})}, "has no texts"),
        ({"copies": -1}, "0 or more"),
    ],
)
def test_what_cannot_be_taught_is_refused(topics, tmp_path, change, message):
    with pytest.raises(fenlei.FenleiError, match=message):
        distill(topics, **{"frame": TOPICS, "out": tmp_path / "out"} | change)
    assert list(tmp_path.iterdir()) == []


def test_a_student_replaces_only_a_student(topics, tmp_path):
    other = shutil.copytree(topics, tmp_path / "other")
    for out, message in ((topics, "own folder"), (other, "is no student")):
        with pytest.raises(fenlei.FenleiError, match=message):
            distill(topics, TOPICS, out)
    first, second = (distill(topics, rows, tmp_path / "student", epochs=1) for rows in (TOPICS, TOPICS[:200]))
    assert [each.record["teacher"]["same_test"] for each in (first, second)] == [True, False]


@pytest.mark.parametrize(
    ("rate", "same_test", "words"),
    [(500, True, "5.0 times as fast"), (50, True, "Keep the teacher"), (500, False, "it scores too high")],
)
def test_the_summary_advises_by_the_figures(rate, same_test, words):
    record = {
        "rows": {"test": 300},
        "dev_micro_f1": {"textcnn": 0.8, "teacher": 0.9},
        "test": {"textcnn": {"micro_f1": 0.8}, "teacher": {"micro_f1": 0.9}},
        "texts_a_second": {"textcnn": rate, "teacher": 100},
        "teacher": {"same_test": same_test},
    }
    summary = distilling_summary(record, "textcnn", Path("out"))
    assert (words in summary, "loses 10.0 points" in summary, "Next" in summary) == (True, True, rate > 100)


def test_the_teachers_record_serves_only_for_the_rows_that_it_is_of(tmp_path, monkeypatch):
    scored, score = [], distilling.score_held_out
    monkeypatch.setattr(
        distilling, "score_held_out", lambda *given: scored.append(given[0].model) or score(*given)
    )
    frame = TOPICS.drop_duplicates("内容")
    train, test = frame[40:], frame[:40]
    teacher = fenlei.train(train, tmp_path / "teacher", model="svm", test=test)
    relabelled = test.assign(类别=np.roll(test["类别"], 1))
    same, other = (
        distill(teacher, train, tmp_path / "student", test=each, epochs=1) for each in (test, relabelled)
    )
    assert scored == ["textcnn", "textcnn", "svm"]
    assert same.record["test"]["teacher (svm)"] == teacher.record["test"]["svm"]
    assert other.record["test"]["teacher (svm)"].items() <= fenlei.evaluate(teacher, relabelled).items()
