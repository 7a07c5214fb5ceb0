import re
from itertools import count

import numpy as np
import pytest
import torch
from support import NEURAL, assert_same_weights, dialogues, texts, trained, tuned, untrained
from torch.utils._python_dispatch import TorchDispatchMode

from fenlei.config.sections import Training
from fenlei.errors import FenleiError
from fenlei.training import loop
from fenlei.training.progress import progress_bar
from fenlei.training.stepper import Stepper, rate_factor

CPU = torch.device("cpu")


def corpus_for(model):
    return dialogues(18) if model == "hcnngru" else texts(72, multi_label=True)


def count_steps(monkeypatch, interrupt_at=None):
    taken, step = [], Stepper.step

    def counted(*arguments):
        if len(taken) == interrupt_at:
            raise KeyboardInterrupt
        taken.append(arguments)
        return step(*arguments)

    monkeypatch.setattr(Stepper, "step", counted)
    return taken


@pytest.mark.parametrize(
    ("model", "share_done"), [("pinyin_gan", 0.1), ("seq2set", 0.3), *((model, 0.8) for model in NEURAL)]
)
def test_a_resumed_run_ends_where_an_unbroken_one_does(model, share_done, settings, tmp_path, monkeypatch):
    chosen = settings(checkpoint_seconds=0, **tuned(model, epochs=4, typo_rate=0.2))
    with monkeypatch.context() as patch:
        all_steps = count_steps(patch)
        unbroken, record = trained(corpus_for(model), model, chosen)
    stop = int(share_done * len(all_steps))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        count_steps(patch, interrupt_at=stop)
        trained(corpus_for(model), model, chosen, checkpoint=tmp_path / "state")

    later_steps = count_steps(monkeypatch)
    resumed, resumed_record = trained(corpus_for(model), model, chosen, checkpoint=tmp_path / "state")
    assert 0 < len(later_steps) == len(all_steps) - stop < len(all_steps)
    assert (resumed_record.history, resumed.rule) == (record.history, unbroken.rule)
    assert_same_weights(resumed.network, unbroken.network)


def test_a_damaged_checkpoint_means_a_fresh_start(settings, tmp_path):
    chosen, path = settings(checkpoint_seconds=0), tmp_path / "state"
    _, first = trained(texts(24), "hman", chosen, checkpoint=path)
    (saved,) = path.iterdir()
    saved.write_bytes(saved.read_bytes()[:1000])
    assert trained(texts(24), "hman", chosen, checkpoint=path)[1].history == first.history


@pytest.mark.parametrize("model", ["hman", "hcnngru"])
def test_the_seed_alone_decides_even_with_word2vec(model, settings):
    chosen = settings(**{model: {"word2vec_epochs": 2}})
    first, again, other = (trained(corpus_for(model), model, chosen, seed)[1].history for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(("model", "batch_size"), [("hman", 6), ("hcnngru", 10)])
def test_accumulation_equals_one_large_batch(model, batch_size, settings):
    whole, pieces = (
        trained(corpus_for(model), model, settings(**{model: {"dropout": 0} | sizes}))[0].network
        for sizes in ({"batch_size": 3 * batch_size}, {"batch_size": batch_size, "accumulation": 3})
    )
    assert_same_weights(whole, pieces, tolerance=1e-4)


def scripted_dev(monkeypatch, figures):
    """Makes dev report these (loss, F1) pairs, and returns the head's bias at each."""
    biases = []

    def check(network, data):
        biases.append(network.head.bias.detach().clone())
        return figures[len(biases) - 1]

    monkeypatch.setattr(loop, "check_dev", check)
    return biases


def test_early_stopping_returns_the_best_epoch(settings, monkeypatch):
    biases = scripted_dev(monkeypatch, [(1, 0.5), (1, 0.8), (0.5, 0.7), (1, 0.8), (0, 1)])
    classifier, record = trained(texts(24), "hman", settings(hman={"epochs": 5, "patience": 2}))
    assert len(record.history) == 4
    assert torch.equal(classifier.network.head.bias, biases[1])


def test_there_is_a_model_even_when_dev_f1_stays_at_zero(settings, monkeypatch):
    biases = scripted_dev(monkeypatch, [(3, 0), (1, 0), (2, 0)])
    classifier, _ = trained(texts(24), "hman", settings(hman={"epochs": 3}))
    assert torch.equal(classifier.network.head.bias, biases[1])


def test_a_nan_loss_stops_training(settings):
    with pytest.raises(FenleiError, match=r"loss in epoch 1.*NaN.*learning_rate"):
        trained(texts(), "pinyin_gan", settings(pinyin_gan={"learning_rate": 1e30}))


def test_nan_weights_are_never_checkpointed(settings, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.nn.utils, "get_total_norm", lambda _: torch.tensor(torch.nan))
    with pytest.raises(FenleiError, match="a weight became NaN"):
        trained(texts(24), "hman", settings(checkpoint_seconds=0), checkpoint=tmp_path / "state")
    assert not (tmp_path / "state").exists()


def test_a_run_resumes_on_hardware_that_needs_a_loss_scaler(settings, tmp_path, monkeypatch):
    chosen, path = settings(checkpoint_seconds=0), tmp_path / "state"
    _, first = trained(texts(24), "hman", chosen, checkpoint=path)
    monkeypatch.setattr(loop, "choose_precision", lambda *_: torch.float16)
    _, resumed = trained(texts(24), "hman", chosen, checkpoint=path)
    assert [epoch.train_loss for epoch in resumed.history] == [epoch.train_loss for epoch in first.history]


def test_the_test_part_plays_no_role_in_training(settings):
    table = texts(48)
    without = table[table["split"] != "test"]
    assert_same_weights(*(trained(each, "hman", settings())[0].network for each in (table, without)))


def test_rates_rise_then_fall_and_a_thawed_group_warms_up_too():
    settings = Training(warmup=0.1)
    assert [rate_factor(at, 0, settings) for at in (0.05, 0.1, 0.55, 1)] == pytest.approx([0.5, 1, 0.5, 0])
    assert [rate_factor(at, 0.5, settings) for at in (0.4, 0.525, 0.55)] == pytest.approx([0, 0.5, 1])
    assert rate_factor(0.9, 0, Training(warmup=0, schedule="constant")) == 1


def moved_by_one_step(model, settings, precision, progress):
    objective, data, _ = untrained(corpus_for(model), model, settings)
    before = {name: value.detach().clone() for name, value in objective.named_parameters()}
    stepper = Stepper(objective, data, CPU, precision)
    if precision == torch.float16:
        stepper.scaler = torch.amp.GradScaler("cpu", init_scale=64)
    loss = stepper.step(np.arange(8), progress, np.random.default_rng(0))
    return loss.item(), {
        name for name, value in objective.named_parameters() if not torch.equal(value, before[name])
    }


def test_bert_starts_frozen(settings):
    early, late = (moved_by_one_step("pinyin_gan", settings(), torch.float32, at)[1] for at in (0.05, 0.2))
    assert {"network.fusion.weight", "network.head.weight"} <= early
    assert not any(".bert." in name for name in early)
    assert any(".bert." in name for name in late)


@pytest.mark.parametrize("precision", [torch.bfloat16, torch.float16], ids=str)
@pytest.mark.parametrize("model", NEURAL)
def test_sixteen_bits_train_the_same_weights_to_about_the_same_loss(model, precision, settings):
    chosen = settings(**tuned(model, weight_decay=0))
    (full_loss, full), (loss, moved) = (
        moved_by_one_step(model, chosen, each, 0.5) for each in (torch.float32, precision)
    )
    assert loss == pytest.approx(full_loss, rel=0.05)
    assert {name for name in full if name.endswith("weight")} <= moved


class HostReads(TorchDispatchMode):
    """Records the operations that would make a GPU wait: those whose result or shape depends on values."""

    def __init__(self):
        super().__init__()
        self.seen = []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        waits = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape} & set(operation.tags)
        if operation in (torch.ops.aten.index.Tensor, torch.ops.aten.index_put_.default):
            waits = any(index is not None and index.dtype == torch.bool for index in args[1])
        if waits:
            self.seen.append(str(operation))
        return operation(*args, **kwargs or {})


def test_the_recorder_notices_reads():
    with HostReads() as reads:
        values = torch.ones(3)
        values[values > 0].sum().item()
    assert len(reads.seen) == 2


@pytest.mark.parametrize("model", NEURAL)
def test_a_step_never_reads_a_value_back(model, settings, monkeypatch):
    monkeypatch.setattr("fenlei.models.dropout.Dropout.forward", torch.nn.Dropout.forward)  # as on a GPU
    objective, data, _ = untrained(corpus_for(model), model, settings(pinyin_gan={"fake_labels": "source"}))
    for phase in (objective, *objective.network.later_objectives(data)):
        stepper = Stepper(phase, data, CPU, torch.float32)
        with HostReads() as reads:
            stepper.step(np.arange(8), 0.5, np.random.default_rng(0))
        assert reads.seen == []


def test_a_log_shows_the_time_left_from_where_the_run_resumed(monkeypatch, capsys):
    monkeypatch.setattr("fenlei.training.progress.monotonic", count(step=60).__next__)
    with progress_bar() as show:
        show(0.5, "epoch 2/2")
        show(0.6, "epoch 2/2")
    assert re.search(r"epoch 2/2 +60% +0:04:00 left", capsys.readouterr().err)
