import json

import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, f1_score, precision_score
from sklearn.preprocessing import MultiLabelBinarizer
from support import as_frame, command, dialogues, texts

import fenlei


@pytest.fixture(scope="module")
def noisy():
    frame = as_frame(texts(90, multi_label=True))
    frame.loc[::9, "类别"] = "财经"
    frame.loc[::7, "内容"] = "今天的消息"
    frame.loc[[1, 2], "类别"] = "天气"
    return frame


def test_the_figures_are_scikit_learns_and_an_unseen_label_is_a_miss(topics, noisy, tmp_path):
    noisy.to_excel(tmp_path / "a.xlsx", index=False)
    result = command("evaluate", topics, tmp_path / "a.xlsx", "--json")
    found, answers = json.loads(result.stdout), list(fenlei.predict(topics, noisy))
    binarizer = MultiLabelBinarizer()
    truth = binarizer.fit_transform(noisy["类别"].str.split("|"))
    given = binarizer.transform([answer["labels"] for answer in answers])
    for average in ("micro", "macro"):
        assert found[f"{average}_f1"] == round(f1_score(truth, given, average=average), 4)
    assert found["accuracy"] == round(accuracy_score(truth, given), 4)
    assert (found["unseen_labels"], found["per_label"]["天气"]["recall"]) == ({"天气": 2}, 0)
    assert "never saw" in result.stderr

    level = next(row for row in found["automation"] if row["min_confidence"] == 0.8)
    automatic = [answer["confidence"] >= 0.8 for answer in answers]
    assert 0 < level["automatic"] == round(sum(automatic) / len(noisy), 4) < 1
    assert level["precision"] == round(
        precision_score(truth[automatic], given[automatic], average="micro"), 4
    )
    assert "stay automatic" in command("evaluate", topics, tmp_path / "a.xlsx").stdout


def test_the_order_of_the_rows_changes_no_figure(topics, noisy):
    assert fenlei.evaluate(topics, noisy[::-1]) == fenlei.evaluate(topics, noisy)


def test_the_spreadsheet_of_mistakes_leads_to_the_wrong_label(topics, tmp_path):
    content = "标注结果\n单号,内容,类别\n01,足球比赛,体育\n02,芯片手机软件,体育\n03,股票基金,财经\n"
    (tmp_path / "a.csv").write_text(content, encoding="utf-8")
    for _ in range(2):
        command("evaluate", topics, tmp_path / "a.csv", "--mistakes", tmp_path / "wrong.xlsx")
    (row,) = pd.read_excel(tmp_path / "wrong.xlsx", dtype=str, engine="openpyxl").itertuples(index=False)
    assert row[:5] == ("4", "02", "芯片手机软件", "体育", "科技")


def test_a_split_column_selects_the_test_rows(topics):
    frame = as_frame(texts(60)).assign(split=texts(60)["split"])
    assert [fenlei.evaluate(topics, frame, part=part)["rows"] for part in (None, "train", "all")] == [
        10,
        40,
        60,
    ]


def test_a_dialogue_scores_the_same_without_its_speakers(intents):
    frame = as_frame(dialogues(10))
    scores = fenlei.evaluate(intents, frame)
    assert scores["rows"] == (frame["类别"] != "").sum()
    assert fenlei.evaluate(intents, frame.drop(columns="角色")) == scores


def test_a_model_remembers_how_its_labels_were_read(tmp_path):
    frame = as_frame(texts(150)).replace({"体育": "文化、体育", "科技": ""})
    classifier = fenlei.train(frame, tmp_path / "m", model="svm", label_separator="|", unlabelled="none")
    assert classifier.predict(["芯片手机", "足球比赛"]) == [[], ["文化、体育"]]
    scores = fenlei.evaluate(tmp_path / "m", frame[:50])
    assert (scores["rows"], scores["unseen_labels"]) == (50, {})


def test_scoring_the_training_file_is_called_flattering(topics, caplog):
    fenlei.evaluate(topics, as_frame(texts(300, multi_label=True)))
    assert "trained on this file" in caplog.text
