import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from fenlei.classifier.calibration import Calibration, fit_calibration
from fenlei.evaluation.decisions import DecisionRule, probabilities


@pytest.mark.parametrize("stretch", [0.2, 1, 30])
def test_a_temperature_undoes_a_known_stretch(stretch):
    torch.manual_seed(0)
    honest = 2 * torch.randn(5000, 6)
    truth = np.eye(6, dtype=bool)[torch.multinomial(honest.softmax(dim=1), 1)[:, 0]]
    assert fit_calibration(
        stretch * honest.numpy(), truth, multi_label=False
    ).scale * stretch == pytest.approx(1, abs=0.05)


def test_platts_scaling_undoes_a_known_line():
    torch.manual_seed(0)
    honest = 2 * torch.randn(5000, 6) - 2
    truth = torch.bernoulli(honest.sigmoid()).bool().numpy()
    found = fit_calibration((honest.numpy() - 1) / 3, truth, multi_label=True)
    assert (found.scale, found.shift) == pytest.approx((3, 1), abs=0.1)


@pytest.mark.parametrize("multi_label", [False, True])
def test_ten_right_answers_give_no_certainty(multi_label):
    truth = np.eye(2, dtype=bool)[[0, 1] * 5]
    logits = 200 * truth.astype(np.float32) - 100
    scores = probabilities(fit_calibration(logits, truth, multi_label).apply(logits), multi_label)
    np.testing.assert_allclose(scores[truth], 11 / 12, atol=0.03)


@given(st.floats(0.01, 3), st.floats(-3, 3), st.sampled_from([0.05, 0.3, 0.5, 0.95]))
def test_calibration_changes_no_decision(scale, shift, threshold):
    torch.manual_seed(0)
    logits = torch.cat([3 * torch.randn(50, 4), torch.zeros(1, 4)]).numpy()
    rule, calibration = DecisionRule([threshold] * 4, at_least_one=False), Calibration(scale, shift)
    after = calibration.moved(rule).decide(probabilities(calibration.apply(logits), True))
    np.testing.assert_array_equal(after, rule.decide(probabilities(logits, True)))
