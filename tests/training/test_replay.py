"""What CUDA graphs ask of a model, checked without a GPU."""

import numpy as np
import pytest
import torch
from support import assert_same_weights, first_batch, texts, untrained

from fenlei.training.stepper import Stepper


@pytest.mark.parametrize("model", ["bert", "pinyin_gan"])
def test_a_pass_kept_for_a_whole_stage_learns_as_fresh_ones_do(model, settings, monkeypatch):
    monkeypatch.setattr("fenlei.training.stepper.Replays", lambda run, device: run)
    chosen = settings(encoder={"thaw_at": 0.3}, sampler={"start_extra": 0.3})
    objectives = []
    for replaying in (False, True):
        objective, data, _ = untrained(texts(), model, chosen)
        stepper, random = (
            Stepper(objective, data, torch.device("cpu"), torch.float32),
            np.random.default_rng(0),
        )
        stepper.replaying = replaying
        stepper.rehearse(np.arange(8), random)
        for progress in np.linspace(0.05, 0.95, 10).tolist():
            stepper.step(np.arange(8), progress, random)
        objectives.append(objective)
    assert_same_weights(*objectives)


def test_padded_spellings_give_one_shape_and_the_same_scores(settings):
    objective, data, _ = untrained(texts(), "pinyin_gan", settings())
    network = objective.network.eval()
    torch.nn.init.normal_(network.fusion.weight)  # it starts deaf to pinyin
    small, large = (first_batch(data, size)[0] for size in (1, 16))
    assert len(small["spellings"]) < len(large["spellings"])
    assert network.in_few_shapes(small)["spellings"].shape == network.in_few_shapes(large)["spellings"].shape
    torch.testing.assert_close(network(network.in_few_shapes(large)), network(large))
