"""SGM, Seq2Set and XML-CNN's pooling."""

from itertools import permutations

import numpy as np
import pytest
import torch
from sklearn.metrics import f1_score
from support import first_batch, texts, trained, untrained

from fenlei.models.seq2set import set_f1
from fenlei.models.xml_cnn import chunked_max
from fenlei.training.stepper import Stepper

END = 3


def chance_of(network, batch, sequence):
    memory, decoding = network.start(batch)
    total = 0
    for symbol in sequence:
        log_chances, decoding = network.step(memory, decoding)
        total = total + log_chances[:, symbol]
        decoding = network.write(decoding, torch.full((len(log_chances),), symbol), log_chances)
    return total.exp()


def all_sequences():
    """The toy rows have two labels at most, so a sequence ends there or at an end mark."""
    return [(END,), *((label, END) for label in range(3)), *permutations(range(3), 2)]


@torch.no_grad()
def test_a_wide_beam_gives_each_labels_exact_chance(settings):
    objective, data, _ = untrained(texts(multi_label=True), "sgm", settings(sgm={"beam": 12}))
    network, (batch, _) = objective.network.eval(), first_batch(data)
    chances = {sequence: chance_of(network, batch, sequence) for sequence in all_sequences()}
    torch.testing.assert_close(sum(chances.values()), torch.ones(16))
    expected = [sum(each for sequence, each in chances.items() if label in sequence) for label in range(3)]
    torch.testing.assert_close(network(batch).sigmoid(), torch.stack(expected, dim=1))
    assert not chance_of(network, batch, (1, 1)).any()


@torch.no_grad()
def test_the_loss_is_that_of_the_labels_commonest_first_and_an_end_mark(settings):
    objective, data, _ = untrained(texts(multi_label=True), "sgm", settings())
    batch, targets = first_batch(data)
    batch["sequences"] = torch.from_numpy(objective.label_inputs(np.arange(16))["sequences"])
    network = objective.eval().network
    surprises = [
        -chance_of(network, batch, [*row.nonzero().flatten().tolist(), END][:2])[number].log()
        for number, row in enumerate(targets)
    ]
    torch.testing.assert_close(objective(batch, targets, 0), torch.stack(surprises).mean())


def test_the_reward_is_each_rows_f1():
    given, truth = np.random.default_rng(0).random((2, 50, 3)) < 0.3
    expected = [f1_score(a, b, zero_division=1) for a, b in zip(truth, given, strict=True)]
    assert set_f1(torch.tensor(given), torch.tensor(truth).float()).tolist() == pytest.approx(expected)


def test_policy_gradient_alone_raises_the_expected_f1(settings):
    chosen = settings(seq2set={"learning_rate": 0.02}, sgm={"schedule": "constant"})
    objective, data, _ = untrained(texts(multi_label=True), "seq2set", chosen)
    (reinforcement,) = objective.network.later_objectives(data)
    batch, targets = first_batch(data, 64)

    @torch.no_grad()
    def expected_f1():
        return sum(
            chance_of(objective.network.eval(), batch, sequence)
            * set_f1(torch.tensor([[label in sequence for label in range(3)]]), targets)
            for sequence in all_sequences()
        ).mean()

    before, random = expected_f1(), np.random.default_rng(0)
    stepper = Stepper(reinforcement, data, torch.device("cpu"), torch.float32)
    for _ in range(40):
        stepper.step(np.arange(64), 0.5, random)
    assert expected_f1() > before + 0.15


def test_seq2set_is_sgm_and_then_a_phase_that_early_stopping_cannot_skip(settings):
    table, chosen = (
        texts(multi_label=True),
        settings(sgm={"epochs": 30, "patience": 1}, seq2set={"epochs": 1}),
    )
    (sgm, first), (seq2set, both) = (trained(table, model, chosen) for model in ("sgm", "seq2set"))
    assert len(first.history) < 30
    assert both.history[:-1] == first.history
    assert both.history[-1].epoch == len(first.history) + 1
    assert not torch.equal(sgm.network.head.weight, seq2set.network.head.weight)


@pytest.mark.parametrize("chunks", [1, 2, 3])
def test_chunks_divide_the_true_length(chunks):
    vectors, lengths = torch.randn(7, 9, 4, generator=torch.manual_seed(0)), torch.arange(1, 8)
    pooled = chunked_max(vectors, torch.arange(9) < lengths[:, None], chunks)
    for row, length in enumerate(lengths):
        expected = torch.nn.functional.adaptive_max_pool1d(vectors[row, :length].T, chunks).T.flatten()
        torch.testing.assert_close(pooled[row], expected)
