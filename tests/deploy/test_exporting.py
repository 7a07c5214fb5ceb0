import json
import shutil
import subprocess
import sys
from dataclasses import replace
from random import Random

import numpy as np
import pandas as pd
import pytest
from support import CHARACTERS, ROOT, as_frame, command, dialogues, json_lines, texts, trained

import fenlei
from fenlei.classifier.graph import Graph
from fenlei.classifier.storage import save_classifier
from fenlei.deploy import exporting
from fenlei.deploy.agreement import compare
from fenlei.deploy.conversion import EXPORTABLE, to_onnx
from fenlei.evaluation.decisions import DecisionRule
from fenlei.models.registry import MODELS
from fenlei.text.pinyin import NO_SYLLABLE, every_syllable, syllable_of

STORED = ROOT / "tests" / "classifier" / "stored"


def odd_texts(count, seed=0):
    """Of every length from none to past the limits, with rare characters, and as dialogues."""
    random, alphabet = Random(seed), [*CHARACTERS, *"。！a1 龘犇嗯欸"]
    made = [
        "".join(random.choices(alphabet, k=random.choice([0, 1, 2, 5, 13, 30, 200]))) for _ in range(count)
    ]
    return [random.sample(made, 3) if number % 5 == 4 else text for number, text in enumerate(made)]


def converted(classifier, precision="fp32"):
    return replace(classifier, network=Graph(to_onnx(classifier, precision)))


def assert_same_at_any_size(original, exported):
    asked = odd_texts(150)
    for some in (asked, asked[:2], *([each] for each in asked[:12])):
        np.testing.assert_allclose(exported.predict_proba(some), original.predict_proba(some), atol=1e-4)


@pytest.fixture(scope="module")
def pinyin(tmp_path_factory, settings):
    folder = tmp_path_factory.mktemp("pinyin") / "model"
    save_classifier(trained(texts(600), "pinyin_gan", settings())[0], folder)
    return folder


@pytest.fixture(scope="module")
def in_int8(pinyin):
    fenlei.export(pinyin, pinyin.with_name("int8"), data=as_frame(texts(150)))
    return pinyin.with_name("int8")


@pytest.mark.parametrize("model", EXPORTABLE)
def test_an_export_scores_as_its_original_at_any_batch_size_and_length(model):
    original = fenlei.load(STORED / "format1" / model, "cpu")
    assert_same_at_any_size(original, converted(original))


@pytest.mark.parametrize(
    ("model", "overrides"),
    [
        ("pinyin_gan", {"pinyin_gan": {"use_pinyin": False}}),
        ("pinyin_gan", {"pinyin": {"reading": "phrase"}}),
        ("bert", {"bert": {"pooling": "cls"}, "encoder": {"layers": 1}}),
        ("hcnngru", {"hcnngru": {"turn_encoder": "lstm", "readout": "attention"}}),
        ("hcnngru", {"hcnngru": {"turn_encoder": "gru", "context": False, "speaker_size": 0}}),
    ],
)
def test_so_does_each_variant(model, overrides, settings):
    original, _ = trained(
        dialogues(24) if model == "hcnngru" else texts(48, True), model, settings(**overrides)
    )
    assert_same_at_any_size(original, converted(original))


@pytest.mark.parametrize("model", sorted(set(MODELS) - set(EXPORTABLE)))
def test_a_model_that_cannot_be_exported_says_so(model, tmp_path):
    refused = command("export", STORED / "format1" / model, "--out", tmp_path / "out", code=1)
    assert f"{model} cannot be exported" in refused.stderr
    assert list(tmp_path.iterdir()) == []


def test_the_lookup_has_the_syllable_of_every_character():
    read = {syllable_of(chr(code)) for code in range(0x3000, 0xA000)}
    assert read - set(every_syllable()) == {NO_SYLLABLE}


def test_the_pinyin_network_is_folded_and_no_path_is_kept(in_int8):
    import onnx

    graph = (in_int8 / "network.onnx").read_bytes()
    operators = {node.op_type for node in onnx.load_from_string(graph).graph.node}
    assert ("MatMulIntegerToFloat" in operators, "Conv" in operators) == (True, False)
    assert str(ROOT).encode() not in graph


def test_in_int8_a_text_has_the_same_scores_alone_and_in_any_batch(in_int8):
    exported, asked = fenlei.load(in_int8), odd_texts(120)
    assert exported.network.precision == "int8"
    alone = np.concatenate([exported.predict_proba([text]) for text in asked])
    for size in (2, 7, 120):
        batches = [exported.predict_proba(asked[start : start + size]) for start in range(0, 120, size)]
        np.testing.assert_allclose(np.concatenate(batches), alone, atol=1e-5)


def test_int8_is_near_the_original_but_is_not_it(pinyin, in_int8):
    asked = odd_texts(100)
    change = abs(fenlei.load(in_int8).predict_proba(asked) - fenlei.load(pinyin).predict_proba(asked))
    assert 1e-6 < change.mean() < 0.02


def test_int8_is_left_out_where_predictions_do_not_hold(pinyin, tmp_path, monkeypatch):
    monkeypatch.setattr("fenlei.deploy.quick_bert._LARGEST_INPUT", 0.4)  # rounds every input to zero
    done = command("export", pinyin, "--out", tmp_path / "out")
    assert ("int8 is left out" in done.stderr, "Exported in fp32" in done.stdout) == (True, True)


@pytest.mark.parametrize("options", [{"int8": False}, {"data": pd.DataFrame({"text": ["足球比赛", "股票"]})}])
def test_int8_is_left_out_if_told_or_with_too_few_texts_to_judge(pinyin, tmp_path, options):
    assert fenlei.export(pinyin, tmp_path / "out", **options).network.precision == "fp32"


def test_an_export_that_differs_is_not_saved(topics, tmp_path, monkeypatch):
    def shifted(classifier, precision):
        classifier.network.bias[0] += 1
        return to_onnx(classifier, precision)

    monkeypatch.setattr(exporting, "to_onnx", shifted)
    with pytest.raises(fenlei.FenleiError, match="differs from the original"):
        fenlei.export(topics, tmp_path / "out")
    assert list(tmp_path.iterdir()) == []


def test_agreement_forgives_a_near_tie_and_not_a_clear_case():
    original = np.array([[0.9, 0.1]] * 98 + [[0.501, 0.499]] * 2)
    tie, clear = original.copy(), original.copy()
    tie[-2:], clear[:2] = tie[-2:, ::-1], clear[:2, ::-1]
    forgiven, refused = (compare(original, each, DecisionRule()) for each in (tie, clear))
    assert (forgiven.same_labels, forgiven.holds, refused.same_labels, refused.holds) == (
        0.98,
        True,
        0.98,
        False,
    )
    assert refused.f1_lost == pytest.approx(2 * 0.8 / 100)


def test_an_export_predicts_evaluates_and_explains_without_torch(in_int8, intents, topics, tmp_path):
    as_frame(texts(30)).to_csv(tmp_path / "data.csv", index=False)
    folders = [in_int8, tmp_path / "intents", tmp_path / "topics"]
    fenlei.export(intents, folders[1], data=as_frame(dialogues(10)))
    fenlei.export(topics, folders[2])
    asked = ["足球比赛", ["股票银行", "好的", "还有呢"]]
    script = f"""
import json, sys
sys.modules.update(dict.fromkeys(["transformers", "sklearn", "gensim", "safetensors", "onnx"]))
import fenlei, fenlei.deploy.serving
for folder in {list(map(str, folders))}:
    assert fenlei.evaluate(folder, "data.csv")["rows"] == 30
    assert next(fenlei.explain(folder, ["足球比赛"]))["reasons"]
    print(json.dumps(fenlei.load(folder).predict({asked})))
assert "torch" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json_lines(done.stdout) == [
        fenlei.load(each).predict(asked) for each in (in_int8, intents, topics)
    ]


def test_an_export_never_takes_its_originals_place(topics, tmp_path):
    shutil.copytree(topics, tmp_path / "model")
    for out in (tmp_path / "model", tmp_path / "model" / "onnx"):
        assert "own folder" in command("export", tmp_path / "model", "--out", out, code=1).stderr
    assert sorted(path.name for path in (tmp_path / "model").iterdir()) == sorted(
        path.name for path in topics.iterdir()
    )


def test_an_export_replaces_an_export_and_no_trained_model(topics, in_int8, tmp_path):
    trained_one = shutil.copytree(topics, tmp_path / "trained")
    assert "is no export" in command("export", topics, "--out", trained_one, code=1).stderr
    earlier = shutil.copytree(in_int8, tmp_path / "earlier")
    fenlei.export(topics, earlier)
    assert fenlei.load(earlier).model == "svm"


def test_an_export_is_not_exported_again_or_put_on_a_gpu(in_int8, tmp_path):
    assert "exported already" in command("export", in_int8, "--out", tmp_path / "out", code=1).stderr
    with pytest.raises(fenlei.FenleiError, match="runs on the CPU"):
        fenlei.load(in_int8, "cuda")


def test_a_damaged_graph_is_noticed(in_int8, tmp_path):
    folder = shutil.copytree(in_int8, tmp_path / "copy")
    (folder / "network.onnx").write_bytes((folder / "network.onnx").read_bytes()[:-9])
    with pytest.raises(fenlei.FenleiError, match="is damaged"):
        fenlei.load(folder)


def test_a_stored_export_keeps_its_scores():
    stored = json.loads((STORED / "format2" / "exported.json").read_text(encoding="utf-8"))
    exported = fenlei.load(STORED / "format2" / "exported")
    np.testing.assert_allclose(exported.predict_proba(stored["texts"]), stored["scores"], atol=0.01)
