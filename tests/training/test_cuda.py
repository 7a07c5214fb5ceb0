import numpy as np
import pytest
import torch
from support import assert_same_weights, texts, trained, untrained

import fenlei
from fenlei.classifier.storage import save_classifier
from fenlei.models.registry import MODELS
from fenlei.training.devices import choose_precision
from fenlei.training.stepper import Stepper

pytestmark = [
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU"),
    pytest.mark.parametrize("model", MODELS),
]


@pytest.mark.parametrize("precision", ["auto", "fp16", "fp32"])
def test_it_learns_on_a_gpu_and_predicts_the_same_on_a_cpu(model, precision, settings, tmp_path):
    table = texts(240, multi_label=True)
    chosen = settings(device="cuda", precision=precision, **{model: {"epochs": 20, "patience": 20}})
    classifier, record = trained(table, model, chosen)
    assert classifier.network.head.weight.is_cuda
    assert max(epoch.dev_micro_f1 for epoch in record.history) > 0.9
    save_classifier(classifier, tmp_path / "model")
    on_cpu = fenlei.load(tmp_path / "model", device="cpu").predict_proba(table["text"])
    np.testing.assert_allclose(on_cpu, classifier.predict_proba(table["text"]), atol=5e-3)


def test_the_deterministic_switch_repeats_and_resumes_exactly(model, settings, tmp_path):
    chosen = settings(device="cuda", precision="auto", deterministic=True, checkpoint_seconds=0)
    first, resumed = (trained(texts(), model, chosen, checkpoint=tmp_path / "state.pt")[0] for _ in range(2))
    assert_same_weights(first.network, resumed.network)
    assert_same_weights(first.network, trained(texts(), model, chosen)[0].network)


@pytest.mark.parametrize("precision", ["auto", "fp16"])
def test_a_step_never_waits_for_the_gpu(model, precision, settings):
    objective, data, _ = untrained(texts(), model, settings())
    device, random = torch.device("cuda"), np.random.default_rng(0)
    stepper = Stepper(objective, data, device, choose_precision(precision, device))
    stepper.step(np.arange(16), 0.5, random)  # the first step allocates the optimiser's state
    torch.cuda.set_sync_debug_mode("error")
    try:
        loss = stepper.step(np.arange(16, 32), 0.6, random)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert loss.isfinite()
