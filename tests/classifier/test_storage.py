"""A model's folder appears whole, replaces only a model, and loads safely."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import fenlei
from fenlei.classifier.storage import save_classifier
from fenlei.files import read_json, write_json

STORED = Path(__file__).parent / "stored"


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def other():
    return fenlei.load(STORED / "format1" / "svm")


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED / "format2" / "pinyin_gan", tmp_path / "model")


@pytest.mark.parametrize(
    ("version", "model"), [(2, "pinyin_gan"), (2, "hcnngru"), (2, "svm"), (3, "pinyin_gan"), (3, "blend")]
)
def test_a_stored_classifier_still_gives_its_predictions(version, model):
    expected = read_json(STORED / f"format{version}" / "predictions.json")
    classifier = fenlei.load(STORED / f"format{version}" / model, device="cpu")
    assert classifier.predict(expected["texts"]) == expected[model]["labels"]
    np.testing.assert_allclose(
        classifier.predict_proba(expected["texts"]), expected[model]["scores"], atol=1e-4
    )
    assert classifier.reading.text == ["内容"]


def test_a_model_replaces_a_model_whole(folder, other):
    save_classifier(other, folder)
    assert fenlei.load(folder).model == "svm"
    assert not (folder / "tokenizer.json").exists()
    assert list(folder.parent.iterdir()) == [folder]


@pytest.mark.parametrize("name", ["notes.txt", "README.md", "old/weights.safetensors"])
@pytest.mark.parametrize("beside_a_model", [True, False])
def test_what_a_person_wrote_is_never_deleted(folder, other, name, beside_a_model):
    folder = folder if beside_a_model else folder.with_name("mine")
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text("mine")
    before = contents(folder)
    with pytest.raises(fenlei.FenleiError, match=f"did not put there.*{name.split('/')[0]}"):
        save_classifier(other, folder)
    assert contents(folder) == before


@pytest.mark.parametrize("failing", ["writing", "renaming"])
def test_a_failed_save_leaves_the_earlier_model(folder, other, monkeypatch, failing):
    before, rename = contents(folder.parent), Path.rename

    def fail(*arguments):
        if failing == "renaming" and not arguments[0].name.endswith(".draft"):
            return rename(*arguments)
        raise OSError("No space left on device")

    monkeypatch.setattr(
        "fenlei.classifier.storage.write_json" if failing == "writing" else "pathlib.Path.rename", fail
    )
    with pytest.raises(OSError, match="No space"):
        save_classifier(other, folder)
    assert contents(folder.parent) == before


def test_a_kill_between_the_two_renames_loses_nothing(folder, other):
    folder.rename(folder.with_name(".model.previous"))
    assert fenlei.load(folder).model == "pinyin_gan"
    save_classifier(other, folder)
    assert list(folder.parent.iterdir()) == [folder]


def test_one_changed_weight_is_damage(folder):
    weights = bytearray((folder / "weights.safetensors").read_bytes())
    weights[-3] ^= 1
    (folder / "weights.safetensors").write_bytes(weights)
    with pytest.raises(fenlei.FenleiError, match=r"damaged.*checksum"):
        fenlei.load(folder)


def test_a_folder_cannot_name_code_to_run(folder):
    expected = fenlei.load(folder).predict_proba(["足球"])
    (folder / "planted.py").write_text("raise SystemExit('ran')")
    code = dict.fromkeys(["_attn_implementation", "attn_implementation"], "planted")
    code["auto_map"] = {"AutoModel": "planted.Model", "AutoConfig": "planted.Config"}
    write_json(folder / "encoder.json", read_json(folder / "encoder.json") | code)
    classifier = fenlei.load(folder)
    assert classifier.network.bert.config._attn_implementation == "fenlei"
    np.testing.assert_array_equal(classifier.predict_proba(["足球"]), expected)


def test_a_full_gpu_gets_a_message(other, monkeypatch):
    def overflow(*arguments):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(other.network, "forward", overflow)
    with pytest.raises(fenlei.FenleiError, match="GPU ran out of memory"):
        other.predict(["好"])
