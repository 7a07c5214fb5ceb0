import math

import pytest
import torch
from torch.nn import functional

from fenlei.training.losses import LabelLoss

COUNTS = torch.tensor([90.0, 9.0, 1.0])
LOGITS = torch.tensor([[2.0, -1.0, 0.5], [0.0, 3.0, -2.0]])


def test_plain_settings_give_torchs_own_losses():
    several = torch.tensor([[1.0, 0, 1], [0, 0, 0]])
    expected = functional.binary_cross_entropy_with_logits(LOGITS, several, reduction="none").sum(dim=1)
    torch.testing.assert_close(LabelLoss(COUNTS, True, 0, 0)(LOGITS, several), expected)
    one = torch.tensor([2, 1])
    expected = functional.cross_entropy(LOGITS, one, reduction="none")
    torch.testing.assert_close(
        LabelLoss(COUNTS, False, 0, 0)(LOGITS, functional.one_hot(one).float()), expected
    )


def test_the_focal_term_is_lin_et_als():
    loss = LabelLoss(torch.ones(2), True, 0, 2)(
        torch.tensor([[0.9, 0.3]]).logit(), torch.tensor([[1.0, 0.0]])
    )
    assert loss.item() == pytest.approx(-(0.1**2) * math.log(0.9) - 0.3**2 * math.log(0.7))


def test_weights_follow_inverse_frequency():
    losses = LabelLoss(COUNTS, False, 1, 0)(torch.zeros(3, 3), torch.eye(3))
    assert (losses / losses[0]).tolist() == pytest.approx([1, 10, 90])
    assert (losses @ COUNTS / COUNTS.sum()).item() == pytest.approx(math.log(3))


@pytest.mark.parametrize("multi_label", [True, False])
def test_certain_answers_have_finite_gradients(multi_label):
    logits = torch.tensor([[200.0, -200, -200], [-200, 200, -200]], requires_grad=True)
    LabelLoss(COUNTS, multi_label, 1, 0.5)(logits, torch.tensor([[1.0, 0, 0]] * 2)).sum().backward()
    assert logits.grad.isfinite().all()
