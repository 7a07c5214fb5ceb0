"""Training in two processes."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch
from support import NEURAL, as_frame, assert_same_weights, dialogues, texts, trained, tuned

import fenlei
from fenlei.classifier import workers
from fenlei.training import loop, team
from fenlei.training.stepper import Stepper

BIN = Path(sys.executable).parent


def corpus_for(model):
    return dialogues(36) if model == "hcnngru" else texts(72, multi_label=True)


def weights_sum(module):
    return sum(each.detach().double().sum().item() for each in module.parameters())


class TestInOneTeam:
    """One worker serves all of these, since starting it takes longer than they do."""

    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def two_processes(cls):
        with workers._started(2, "cpu"):
            yield

    @pytest.mark.parametrize("model", NEURAL)
    def test_every_network_trains_and_each_dev_row_is_scored_once(self, model, settings, monkeypatch):
        sizes, check_dev = [], loop.check_dev

        def check(network, data):
            sizes.append(team.size())
            shared = network.logits_of(data.dev)
            with pytest.MonkeyPatch.context() as alone:
                alone.setattr(team, "_on_a_job", False)
                np.testing.assert_allclose(shared, network.logits_of(data.dev), atol=1e-4)
                return check_dev(network, data)

        monkeypatch.setattr(loop, "check_dev", check)
        chosen = settings(**tuned(model, batch_size=8, epochs=6, patience=6))
        _, record = trained(corpus_for(model), model, chosen)
        assert set(sizes) == {2}
        assert min(epoch.dev_loss for epoch in record.history[1:]) < record.history[0].dev_loss

    def test_the_gan_trains_frozen_and_then_thawed(self, settings, monkeypatch):
        sums, step = [], Stepper.step

        def noted(stepper, *arguments):
            sums.append(weights_sum(stepper.objective.network.bert))
            return step(stepper, *arguments)

        monkeypatch.setattr(Stepper, "step", noted)
        trained(texts(72), "pinyin_gan", settings(encoder={"thaw_at": 0.5}))
        assert sums[0] == sums[2] != sums[-1]

    def test_a_resumed_team_ends_where_an_unbroken_one_does(self, settings, tmp_path):
        chosen = settings(checkpoint_seconds=0)
        first, resumed = (trained(texts(72), "hman", chosen, checkpoint=tmp_path)[0] for _ in range(2))
        assert_same_weights(first.network, resumed.network)

    @pytest.mark.parametrize(("model", "batch_size"), [("hman", 7), ("textcnn", 1), ("hcnngru", 16)])
    def test_without_dropout_the_result_is_that_of_one_process(
        self, model, batch_size, settings, monkeypatch
    ):
        chosen = settings(**tuned(model, dropout=0, batch_size=batch_size))
        together, record = trained(corpus_for(model), model, chosen)
        monkeypatch.setattr(team, "is_connected", lambda: False)
        alone, own_record = trained(corpus_for(model), model, chosen)
        assert ("2 processes" in record.hardware, "processes" in own_record.hardware) == (True, False)
        assert_same_weights(together.network, alone.network, tolerance=1e-3)
        for ours, theirs in zip(record.history, own_record.history, strict=True):
            assert vars(ours) == pytest.approx(vars(theirs), abs=1e-4)


def test_a_worker_that_dies_gives_a_message_and_leaves_no_process(settings, monkeypatch):
    step, before = Stepper.step, set(psutil.Process().children())

    def kill_worker(*arguments):
        for child in set(psutil.Process().children()) - before:
            child.kill()
        return step(*arguments)

    monkeypatch.setattr(Stepper, "step", kill_worker)
    with pytest.raises(fenlei.FenleiError, match="another training process stopped"):
        trained(texts(24), "hman", settings(processes=2))
    assert (set(psutil.Process().children()), team.is_connected()) == (before, False)


@pytest.mark.skipif(torch.cuda.is_available(), reason="each process would need a GPU")
@pytest.mark.parametrize("launcher", ["parameter", "torchrun", "accelerate"])
def test_the_command_trains_in_two_processes_and_one_writes(launcher, tmp_path):
    as_frame(texts(60)).to_csv(tmp_path / "data.csv", index=False)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    before, after = {
        "parameter": ("", "--set processes=2"),
        "torchrun": (
            f"torchrun --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port} --no-python",
            "",
        ),
        "accelerate": (
            "accelerate launch --multi_gpu --num_processes 2 --main_process_ip 127.0.0.1 "
            f"--main_process_port {port} --no_python",
            "",
        ),
    }[launcher]
    command = f"{before} fenlei train data.csv --out m --model textcnn --epochs 1 {after}".split()
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "GLOO_SOCKET_IFNAME": "lo"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert [done.stderr.count(words) for words in ("2 processes", "epoch 1:")] == [1, 1]
    assert done.stdout.count("Next:") == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data.csv", "m"]
    assert fenlei.load(tmp_path / "m").model == "textcnn"
