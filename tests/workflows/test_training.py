import logging
import os
import resource
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
import torch
from filelock import FileLock
from support import as_frame, assert_same_weights, command, texts, trained, untrained

import fenlei
from fenlei.classifier.fitting import fit
from fenlei.config.settings import Settings
from fenlei.corpus.table import Example, make_table
from fenlei.text.lexicon import Lexicon
from fenlei.workflows.defaults import suited_settings

FENLEI = Path(sys.executable).with_name("fenlei")


@pytest.fixture
def file(tmp_path):
    as_frame(texts(200)).to_csv(tmp_path / "data.csv", index=False)
    return tmp_path / "data.csv"


def test_train_says_what_it_found_how_long_it_takes_and_what_comes_next(file, tiny_bert, tmp_path):
    options = ["--epochs", 1, "--set", "device=cpu", "--set", f"encoder.name={tiny_bert}"]
    result = command("train", file, "--out", tmp_path / "m", *options)
    places = [
        result.stderr.index(words)
        for words in (
            "text: 内容; labels: 类别",
            "task: short",
            "expected time",
            "encoder.layers=1",
            "epoch 1:",
        )
    ]
    assert places == sorted(places)
    assert "epoch 2" not in result.stderr
    for words in ("pinyin_gan", "svm (saved)", "weakest labels", f"fenlei predict {tmp_path / 'm'}"):
        assert words in result.stdout
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data.csv", "m"]


def test_auto_keeps_the_network_only_where_it_wins_on_dev(intents, file, tiny, tmp_path):
    won = fenlei.load(intents)
    assert won.model == "hcnngru"
    assert won.record["dev_micro_f1"]["hcnngru"] > won.record["dev_micro_f1"]["svm"]
    hopeless = tiny | {"hman": tiny["hman"] | {"learning_rate": 1e-9}}
    assert fenlei.train(file, tmp_path / "m", task="document", settings=hopeless).model == "svm"
    asked = fenlei.train(file, tmp_path / "m", model="hman", settings=hopeless)
    assert (fenlei.load(tmp_path / "m").model, list(asked.record["test"])) == ("hman", ["hman", "svm"])


def test_own_dev_and_test_files_are_used_whole_and_kept_out_of_train(tmp_path):
    frame = as_frame(texts(200)).drop_duplicates("内容")
    dev, test = frame[:30], frame[30:70].set_axis(["text", "label"], axis=1)
    classifier = fenlei.train(frame, tmp_path / "m", model="svm", dev=dev, test=test)
    assert classifier.record["rows"] == {"train": len(frame) - 70, "dev": 30, "test": 40}
    scores = fenlei.evaluate(tmp_path / "m", test)
    assert classifier.record["test"]["svm"].items() <= scores.items()


@pytest.mark.parametrize(
    ("labels", "reason"),
    [("甲" * 20, "two labels or more"), ("甲乙", "too few rows"), ("甲甲乙", "too few to split")],
)
def test_too_little_data_gets_a_reason(tmp_path, labels, reason):
    frame = pd.DataFrame({"text": [f"第{number}条" for number in range(len(labels))], "label": list(labels)})
    with pytest.raises(fenlei.FenleiError, match=reason):
        fenlei.train(frame, tmp_path / "m", model="svm")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("model", ["auto", "hman", "hcnngru"])
def test_ten_rows_and_a_label_with_one_example_give_a_model(tmp_path, tiny, model):
    frame = pd.concat([as_frame(texts(9)), pd.DataFrame({"内容": ["今天下雨"], "类别": ["天气"]})])
    classifier = fenlei.train(frame, tmp_path / "m", model=model, settings=tiny)
    assert classifier.label_counts["天气"] == 1
    assert len(classifier.predict(["足球"])[0]) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--set", "encoder.layer=2"], "encoder.layer: unknown key"),
        (["--set", "split.dev=2"], "split.dev"),
        (["--set", "epochs"], "KEY=VALUE"),
        (["--model", "gpt"], "no model 'gpt'"),
        (["--task", "long"], "no task 'long'"),
        (["--encoding", "morse"], "no encoding 'morse'"),
        (["--dev", "missing.csv"], "no file missing.csv"),
    ],
)
def test_a_wrong_option_is_named_before_any_training(file, tmp_path, arguments, cause):
    assert (
        cause in command("train", file, "--out", tmp_path / "m", *arguments, code=1).stderr.splitlines()[-1]
    )
    assert list(tmp_path.iterdir()) == [file]


def test_a_folder_of_the_users_is_refused_before_any_training(file, tmp_path):
    assert command("train", file, "--out", tmp_path, code=1).stderr.count("\n") == 1
    assert list(tmp_path.iterdir()) == [file]


def test_two_runs_cannot_share_a_folder(file, tmp_path):
    with FileLock(tmp_path / ".m.resume" / "lock"), pytest.raises(fenlei.FenleiError, match="another run"):
        fenlei.train(file, tmp_path / "m", model="svm")


def test_a_killed_run_leaves_the_earlier_model_and_resumes_to_the_same_end(file, tmp_path):
    out = tmp_path / "m"
    fenlei.train(file, out, model="svm")
    settings = [
        "--set",
        "checkpoint_seconds=0.2",
        "--set",
        "textcnn.patience=99",
        "--set",
        "textcnn.filters=8",
    ]
    arguments = ["train", file, "--model", "textcnn", "--epochs", "30", *settings]
    process = subprocess.Popen([FENLEI, *arguments, "--out", out], stderr=subprocess.DEVNULL)
    while process.poll() is None and not list(tmp_path.glob(".m.resume/*/phase0.pt")):
        time.sleep(0.01)
    process.kill()
    assert process.wait() == -signal.SIGKILL
    assert fenlei.load(out).model == "svm"

    assert "resuming in epoch" in command(*arguments, "--out", out).stderr
    command(*arguments, "--out", tmp_path / "unbroken")
    assert_same_weights(fenlei.load(out).network, fenlei.load(tmp_path / "unbroken").network)
    assert not list(tmp_path.glob(".*"))


def test_a_finished_network_is_not_trained_again_after_a_later_failure(file, tiny, tmp_path, caplog):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("fenlei.models.linear.Svm.fit", lambda *arguments: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            fenlei.train(file, tmp_path / "m", model="hman", settings=tiny)
    caplog.clear()
    with caplog.at_level(logging.INFO, "fenlei"):
        fenlei.train(file, tmp_path / "m", model="hman", settings=tiny)
    assert "hman is already trained" in caplog.text
    assert "epoch" not in caplog.text


def test_a_write_that_fails_in_a_checkpoint_gives_one_message(file, tmp_path):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    arguments = [
        "train",
        file,
        "--out",
        tmp_path / "m",
        "--model",
        "hcnngru",
        "--set",
        "checkpoint_seconds=0",
    ]
    done = subprocess.run([FENLEI, *arguments], preexec_fn=small_files, capture_output=True, text=True)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, "error: File too large")
    assert list(tmp_path.iterdir()) == [file]


def test_an_unreachable_hub_gives_one_message_with_the_remedies(file, tmp_path):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        hub = {
            "HF_ENDPOINT": f"http://127.0.0.1:{unanswered.getsockname()[1]}",
            "HF_HOME": str(tmp_path / "hub"),
        }
        arguments = ["train", file, "--out", tmp_path / "m", "--set", "encoder.name=nobody/nothing"]
        done = subprocess.run([FENLEI, *arguments], env=os.environ | hub, capture_output=True, text=True)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr and "Retrying" not in done.stderr
    assert "HF_ENDPOINT to a mirror, or name a local folder" in done.stderr.splitlines()[-1]


def test_a_full_gpu_names_the_settings_that_help(file, tiny, tmp_path, monkeypatch):
    def overflow(*arguments):
        raise torch.OutOfMemoryError

    monkeypatch.setattr("fenlei.training.stepper.Stepper._backward", overflow)
    with pytest.raises(fenlei.FenleiError, match=r"GPU ran out.*pinyin_gan\.batch_size"):
        fenlei.train(file, tmp_path / "m", settings=tiny)


@pytest.mark.parametrize("model", ["pinyin_gan", "hman", "seq2set"])
def test_the_forecast_changes_no_weight(model, settings):
    told = []
    with_forecast, _ = fit(texts(48), model, settings(), Lexicon(), 0, announce=told.append)
    assert told[0] > 0
    assert_same_weights(with_forecast.network, trained(texts(48), model, settings())[0].network)


def test_length_limits_follow_the_data_and_the_users_word_wins(tiny_bert):
    def suited(text, model, **chosen):
        table = make_table(Example(str(row), text, ("甲",)) for row in range(10))
        return suited_settings(table, [model], {"encoder": {"name": str(tiny_bert)}} | chosen)

    encoder = {"name": str(tiny_bert), "layers": 3, "frozen_layers": "half", "max_length": 64}
    assert suited("好" * 300, "bert")["encoder"] == encoder
    assert suited("好", "hman")["hman"]["word_encoder"] == str(tiny_bert)
    assert suited("好", "hman", hman={"word_encoder": None})["hman"]["word_encoder"] is None
    assert suited("好" * 295, "hcnngru")["hcnngru"]["max_length"] == 300
    assert suited("很好。" * 75, "hman")["hman"]["max_sentences"] == 80
    assert suited("很好。" * 75, "hman", hman={"max_sentences": 5})["hman"]["max_sentences"] == 5


def test_bert_learns_several_labels_at_higher_rates_with_its_lower_half_frozen(tiny_bert):
    def rates(multi_label):
        table = texts(multi_label=multi_label)
        settings = Settings(**suited_settings(table, ["bert"], {"encoder": {"name": str(tiny_bert)}}))
        objective = untrained(table, "bert", settings)[0]
        found = {
            each: group.learning_rate for group in objective.parameter_groups() for each in group.parameters
        }
        layers = [*objective.network.bert.encoder.layer, objective.network.head]
        return [found.get(next(layer.parameters())) for layer in layers]

    assert rates(multi_label=False) == [None, 1e-4, 1e-4, 1e-3]
    assert rates(multi_label=True) == [None, 3e-4, 3e-4, 5e-3]


@pytest.mark.parametrize(("layers", "rate"), [(6, 3e-4), (12, 1.2e-4)])
def test_a_deep_bert_learns_several_labels_at_a_lower_rate(layers, rate, monkeypatch):
    monkeypatch.setattr("fenlei.workflows.defaults.encoder_size", lambda name: (layers, 512))
    assert suited_settings(texts(multi_label=True), ["bert"], {})["encoder"]["learning_rate"] == rate
