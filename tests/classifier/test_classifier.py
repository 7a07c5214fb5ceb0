import shutil
from pathlib import Path

import numpy as np
import pytest
from support import texts, trained

import fenlei
from fenlei.classifier.fitting import run_key
from fenlei.classifier.held_out import with_typos
from fenlei.classifier.runs import train_and_score
from fenlei.corpus.table import take
from fenlei.files import read_json, write_json
from fenlei.models.registry import MODELS
from fenlei.text.clean_table import clean_table
from fenlei.text.cleaner import Cleaner
from fenlei.text.lexicon import Lexicon
from fenlei.text.pretrained import pretrained_tokenizer
from fenlei.text.tokens import pinyinize

# Tiny classifiers as each released format stored them, with the scores that they gave then.
STORED = Path(__file__).parent / "stored"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED / "format1" / "pinyin_gan", tmp_path / "model")


@pytest.mark.parametrize("model", sorted(read_json(STORED / "format1" / "scores.json").keys() - {"texts"}))
def test_a_classifier_in_format_1_still_gives_its_scores(model):
    expected = read_json(STORED / "format1" / "scores.json")
    scores = fenlei.load(STORED / "format1" / model, device="cpu").predict_proba(expected["texts"])
    np.testing.assert_allclose(scores, expected[model], atol=1e-4)


@pytest.mark.parametrize("name", ["classifier.json", "weights.safetensors", "tokenizer.json", "encoder.json"])
def test_a_damaged_folder_gets_one_message(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:50])
    with pytest.raises(fenlei.FenleiError, match="damaged"):
        fenlei.load(folder)


def test_a_newer_format_asks_for_an_upgrade(folder):
    write_json(folder / "classifier.json", {"format_version": 99})
    with pytest.raises(fenlei.FenleiError, match=r"version 99.*Upgrade"):
        fenlei.load(folder)


def test_labels_come_best_first_and_no_texts_give_no_labels(settings):
    classifier, _ = trained(texts(240, multi_label=True), "svm", settings())
    inputs = ["足球股票", "芯片银行", "比赛手机"]
    given = classifier.predict(inputs)
    assert max(map(len, given)) > 1
    for labels, row in zip(given, classifier.predict_proba(inputs), strict=True):
        assert labels == [classifier.labels[column] for column in np.argsort(-row)[: len(labels)]]
    assert classifier.predict([]) == []


@pytest.mark.parametrize(
    "inputs",
    ["一个字符串", {"text": "好"}, [None], [float("nan")], [[]], [[{"speaker": "甲"}]], [b"bytes"]],
    ids=repr,
)
def test_what_is_not_a_list_of_texts_is_refused(folder, inputs):
    with pytest.raises(fenlei.FenleiError, match="texts"):
        fenlei.load(folder).predict(inputs)


def test_a_table_is_not_taken_for_its_column_names(folder):
    with pytest.raises(fenlei.FenleiError, match="not a DataFrame"):
        fenlei.load(folder).predict(texts(2))


def test_a_single_class_gets_a_reason(settings):
    with pytest.raises(fenlei.FenleiError, match="two labels or more"):
        trained(texts(12).assign(labels=[("x",)] * 12), "hman", settings())


@pytest.mark.parametrize("model", MODELS)
def test_a_runs_scores_are_what_its_saved_model_gives_the_raw_texts(model, settings, tmp_path):
    chosen, lexicon = (
        settings(pinyin={"reading": "phrase"}, checkpoint_seconds=0),
        Lexicon({"今天足球": 99999}, ["我们"]),
    )
    raw = texts(120)
    raw["text"] = "<p>ＮＢＡ</p>" + raw["text"]
    table = clean_table(raw, Cleaner(chosen.clean, lexicon)).table
    table = table.join(pinyinize(table["text"].tolist(), pretrained_tokenizer(chosen.encoder.name), chosen))
    run = train_and_score(table, model, chosen, lexicon, 0, tmp_path / "model", tmp_path / "resume")

    predicted = fenlei.load(tmp_path / "model", device="cpu").predict_proba(
        raw.loc[raw["split"] == "test", "text"]
    )
    np.testing.assert_allclose(run.matrix("test"), predicted, atol=1e-6)
    assert not np.allclose(run.matrix("test", "typo_scores"), predicted, atol=1e-6)
    assert list(tmp_path.glob("resume/*")) == []


def test_a_rows_typos_do_not_depend_on_the_other_rows():
    table = texts()
    mistyped = with_typos(table)["text"].tolist()
    assert (
        with_typos(take(table, table.index >= 60))["text"].tolist()
        == mistyped[60:]
        != table["text"].tolist()[60:]
    )


def test_a_checkpoint_belongs_to_its_own_settings_data_and_seed(settings):
    def key(table=None, seed=0, **overrides):
        return run_key(texts() if table is None else table, "hman", settings(**overrides), Lexicon(), seed)

    assert key() == key(sampler={"easy_ratio": 0.5}, checkpoint_seconds=1)
    changed = [key(seed=1), key(hman={"epochs": 3}), key(precision="bf16"), key(texts(multi_label=True))]
    changed += [key(texts().assign(split="train")), key(texts().assign(labels=[("x",)] * 120))]
    assert len({key(), *changed}) == 7
