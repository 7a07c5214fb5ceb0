import json
import math
from pathlib import Path

import pytest
from support import FOLLOW_UP, as_frame, command, dialogues, json_lines

import fenlei
from fenlei.classifier.classifier import Classifier
from fenlei.models.registry import MODELS


def best(explained, kind, label):
    return next(each for each in explained["reasons"] if (each["kind"], each["label"]) == (kind, label))


def log_odds(classifier, text, label):
    score = classifier.classify([text])[0].scores[label]
    return math.log(score / (1 - score))


def test_each_label_has_its_own_sentence_and_word(topics):
    (explained,) = fenlei.explain(topics, ["消息。足球比赛。芯片手机"])
    assert [best(explained, "sentence", label)["text"] for label in ("体育", "科技")] == [
        "足球比赛。",
        "芯片手机",
    ]
    assert best(explained, "word", "体育")["text"] in "足球比赛"
    assert best(explained, "word", "科技")["text"] in "芯片手机"


def test_an_earlier_turn_decides_a_follow_up_by_its_fall_in_log_odds(intents):
    classifier, turns = fenlei.load(intents), ["今天股票", "好的", FOLLOW_UP]
    (explained,) = json_lines(command("explain", intents, "--json", stdin=json.dumps(turns)).stdout)
    turn = best(explained, "turn", "财经")
    fall = log_odds(classifier, turns, "财经") - log_odds(classifier, ["", *turns[1:]], "财经")
    assert (turn["turn"], turn["text"], turn["weight"]) == (1, "今天股票", pytest.approx(fall, abs=0.02))


def test_a_files_turns_are_explained_in_their_context(intents):
    frame = as_frame(dialogues(1))
    explained = list(fenlei.explain(intents, frame))
    assert [each["labels"] for each in explained] == [
        each["labels"] for each in fenlei.predict(intents, frame)
    ]
    assert best(explained[2], "turn", frame["类别"][2])["turn"] == 1


@pytest.mark.parametrize("model", MODELS)
def test_every_model_explains_itself(model):
    folder = Path(__file__).parent.parent / "classifier" / "stored" / "format1" / model
    two_sentences, empty, marks = fenlei.explain(folder, ["足球比赛。股票", "", "？"])
    assert {each["kind"] for each in two_sentences["reasons"]} == {"sentence", "word"}
    assert empty["reasons"] == marks["reasons"] == []


def test_a_long_text_is_scored_a_bounded_number_of_times(topics, monkeypatch):
    rows, logits = [], Classifier.logits
    classifier = fenlei.load(topics)
    monkeypatch.setattr(
        Classifier, "logits", lambda self, table: rows.append(len(table)) or logits(self, table)
    )
    list(fenlei.explain(classifier, ["今天我们关注足球。" * 500]))
    assert sum(rows) <= 4 * 64 + 3


def test_a_text_cannot_steer_the_terminal(topics):
    shown = command("explain", topics, stdin="\x1b]0;title\x07[bold]足球比赛\n").stdout
    assert "[bold]足球比赛" in shown
    assert "\x1b" not in shown and "\x07" not in shown
