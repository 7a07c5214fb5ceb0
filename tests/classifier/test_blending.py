"""Each of two models knows half of the answer here, so only their blend knows all."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest
from support import as_frame, command, trained

import fenlei
from fenlei.classifier.blending import blended
from fenlei.classifier.held_out import score_held_out
from fenlei.classifier.storage import save_classifier
from fenlei.corpus.table import Example, make_table, take
from fenlei.evaluation.metrics import Outcome

WORDS = {"体育": "足球", "财经": "股票", "科技": "芯片"}
SIGNS = {"体育": "!", "财经": "?", "科技": "。"}


def halves(multi_label):
    """A label shows in a word beyond the svm's length limit, or in a mark, which hman does not read."""
    random, rows = Random(0), []
    for number in range(600):
        labels = sorted(random.sample(list(WORDS), random.randint(1, 1 + multi_label)))
        in_words = random.random() < 0.5
        marks = "" if in_words else "".join(map(SIGNS.get, labels))
        words = "".join(map(WORDS.get, labels)) if in_words else ""
        text = f"{marks:,<2}今天{words},{random.randrange(10**9)}"
        rows.append(
            Example(str(number), text, tuple(labels), split=("dev", "test", *["train"] * 3)[number % 5])
        )
    return make_table(rows)


@pytest.fixture(scope="module")
def halving(tiny):
    return tiny | {"svm": {"max_length": 4}, "hman": tiny["hman"] | {"epochs": 8, "min_count": 2}}


@pytest.fixture(scope="module", params=[False, True], ids=["one label", "several"])
def parts(request, settings, halving):
    table = halves(request.param)
    held_out = take(table, table["split"] != "train")
    network, svm = (trained(table, model, settings(**halving))[0] for model in ("hman", "svm"))
    return network, svm, (score_held_out(network, held_out), score_held_out(svm, held_out)), held_out


def f1(scores):
    return Outcome(scores, "test").metrics()["micro_f1"]


def test_a_blend_knows_what_either_part_does(parts):
    kept, scores = blended(*parts[:3])
    assert kept.name == "hman+svm"
    assert f1(scores) > 0.97 > 0.85 > max(map(f1, parts[2]))


def test_the_saved_blend_and_its_export_give_the_scores_that_were_worked_out_from_the_runs(parts, tmp_path):
    kept, scores = blended(*parts[:3])
    save_classifier(kept, tmp_path / "model")
    fenlei.export(tmp_path / "model", tmp_path / "exported")
    assert not list((tmp_path / "exported").rglob("*.safetensors"))
    for form in ("model", "exported"):
        found = score_held_out(fenlei.load(tmp_path / form, "cpu"), parts[3])
        assert found.rule == scores.rule
        for column in ("scores", "typo_scores"):
            np.testing.assert_allclose(found.matrix("test", column), scores.matrix("test", column), atol=1e-3)


def test_test_rows_have_no_say(parts):
    def spoiled(run):
        tested = run.table["split"] == "test"
        scores = [row[::-1] if turn else row for row, turn in zip(run.table["scores"], tested, strict=True)]
        return replace(run, table=run.table.assign(scores=scores))

    network, svm, (own, other), _ = parts
    first, second = (blended(network, svm, runs)[0] for runs in ((own, other), (own, spoiled(other))))
    assert (first.blend.share, first.rule) == (second.blend.share, second.rule)


def test_a_part_that_adds_nothing_is_left_out(parts):
    network, svm, (own, other), _ = parts
    blank = replace(own, table=own.table.assign(scores=[np.full(3, 1 / 3)] * len(own.table)))
    assert blended(network, svm, (own, own))[0] is network
    kept, scores = blended(network, svm, (blank, other))
    assert (kept is svm, f1(scores), scores.chosen) == (True, f1(other), {"svm_share": 1})


def test_a_few_dev_rows_do_not_take_bert_from_a_user_unless_they_all_agree(parts):
    network, svm, runs, _ = parts
    bert = replace(network, model="bert")
    own, other = (replace(run, table=run.table.head(40)) for run in runs)
    assert blended(network, svm, (own, other))[0].blend
    assert blended(bert, svm, runs)[0].blend
    assert blended(bert, svm, (own, other))[0] is bert
    truth = [np.isin(svm.labels, labels) * 0.9 + 0.03 for labels in own.table["labels"]]
    right, blank = (
        replace(own, table=own.table.assign(scores=each)) for each in (truth, [np.full(3, 0.3)] * 40)
    )
    assert blended(bert, svm, (blank, right))[0] is svm


@pytest.fixture(scope="module")
def saved(tmp_path_factory, halving):
    folder = tmp_path_factory.mktemp("blend") / "model"
    fenlei.train(as_frame(halves(False)), folder, task="document", settings=halving)
    return folder


def test_train_keeps_the_blend_and_every_command_takes_it(saved):
    record = fenlei.load(saved).record
    assert list(record["test"]) == ["hman+svm", "hman", "svm"]
    assert "hman+svm" in (saved / "README.md").read_text(encoding="utf-8")
    assert fenlei.load(saved).predict(["?,今天,1", ",,今天足球,2"]) == [["财经"], ["体育"]]
    assert "足球" in command("explain", saved, stdin=",,今天足球,2\n").stdout.split("words")[1]


def test_a_blend_is_replaced_whole_unless_a_person_left_a_file_in_it(saved, tmp_path):
    classifier = fenlei.load(saved)
    save_classifier(classifier, tmp_path / "model")
    (note := tmp_path / "model" / "partner" / "notes.txt").write_text("mine")
    with pytest.raises(fenlei.FenleiError, match=r"notes\.txt"):
        save_classifier(classifier, tmp_path / "model")
    note.unlink()
    save_classifier(classifier.blend.partner, tmp_path / "model")
    assert not (tmp_path / "model" / "partner").exists()


def test_a_blend_without_its_partner_is_damaged(saved, tmp_path):
    save_classifier(fenlei.load(saved), tmp_path / "model")
    (tmp_path / "model" / "partner").rename(tmp_path / "elsewhere")
    with pytest.raises(fenlei.FenleiError, match="damaged"):
        fenlei.load(tmp_path / "model")
