import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from fenlei.classifier.calibration import Calibration, fit_calibration, fit_decisions
from fenlei.config.settings import Decisions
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


def test_rare_labels_get_lower_thresholds_which_raise_macro_f1_on_other_rows():
    random = np.random.default_rng(0)
    logits = random.normal([0, -1, -3, -5, -5.5, -6], [6, 6, 2, 1.5, 1.5, 1.5], (40_000, 6))
    truth, dev = random.random(logits.shape) < probabilities(logits, True), np.arange(40_000) % 2 == 0
    found = {}
    for way in ("by_rarity", "common", "half"):
        rule, calibration = fit_decisions(
            logits[dev], truth[dev], truth.sum(axis=0), Decisions(thresholds=way), True, False
        )
        found[way] = (rule.thresholds, rule.decide(probabilities(calibration.apply(logits[~dev]), True)))
    np.testing.assert_array_equal(found["half"][1], logits[~dev] >= 0)
    lowered, common = found["by_rarity"][0], found["common"][0]
    assert lowered[:2] == pytest.approx(common[:2])
    assert lowered[2:] == sorted(lowered[2:], reverse=True)
    macro = {way: f1_score(truth[~dev], given, average="macro") for way, (_, given) in found.items()}
    assert macro["by_rarity"] > macro["common"] + 0.03
