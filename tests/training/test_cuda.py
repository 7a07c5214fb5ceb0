import numpy as np
import pytest
import torch
from support import NEURAL, assert_same_weights, enough_texts, texts, trained, tuned, untrained

import fenlei
from fenlei.classifier.storage import save_classifier
from fenlei.models.registry import MODELS
from fenlei.training.devices import choose_precision
from fenlei.training.stepper import Stepper

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.mark.parametrize("model", [name for name in MODELS if name not in NEURAL])
def test_a_model_on_tfidf_predicts_the_same_on_a_gpu(model, settings, tmp_path):
    table = texts(multi_label=True)
    classifier, _ = trained(table, model, settings(knn={"neighbours": [1000]}))  # no tie to break
    save_classifier(classifier, tmp_path / "model")
    on_gpu = fenlei.load(tmp_path / "model", device="cuda")
    assert on_gpu.network.device.type == "cuda"
    inputs = ["", *table["text"]]
    np.testing.assert_allclose(on_gpu.predict_proba(inputs), classifier.predict_proba(inputs), atol=1e-4)


@pytest.mark.parametrize("model", NEURAL)
@pytest.mark.parametrize("precision", ["auto", "fp16", "fp32"])
def test_it_learns_on_a_gpu_and_predicts_the_same_on_a_cpu(model, precision, settings, tmp_path):
    table = enough_texts(model, multi_label=True)
    chosen = settings(device="cuda", precision=precision, **tuned(model, epochs=20, patience=20))
    classifier, record = trained(table, model, chosen)
    assert classifier.network.head.weight.is_cuda
    assert max(epoch.dev_micro_f1 for epoch in record.history) > 0.9
    save_classifier(classifier, tmp_path / "model")
    on_cpu = fenlei.load(tmp_path / "model", device="cpu").predict_proba(table["text"])
    np.testing.assert_allclose(on_cpu, classifier.predict_proba(table["text"]), atol=5e-3)


@pytest.mark.parametrize("model", NEURAL)
def test_the_deterministic_switch_repeats_and_resumes_exactly(model, settings, tmp_path):
    chosen = settings(device="cuda", precision="auto", deterministic=True, checkpoint_seconds=0)
    first, resumed = (trained(texts(), model, chosen, checkpoint=tmp_path / "state")[0] for _ in range(2))
    assert_same_weights(first.network, resumed.network)
    assert_same_weights(first.network, trained(texts(), model, chosen)[0].network)


@pytest.mark.parametrize("model", NEURAL)
@pytest.mark.parametrize("precision", ["auto", "fp16"])
def test_a_step_never_waits_for_the_gpu(model, precision, settings):
    objective, data, _ = untrained(texts(), model, settings())
    device, random = torch.device("cuda"), np.random.default_rng(0)
    for phase in (objective, *objective.network.later_objectives(data)):
        stepper = Stepper(phase, data, device, choose_precision(precision, device))
        stepper.step(np.arange(16), 0.5, random)  # the first step allocates the optimiser's state
        torch.cuda.set_sync_debug_mode("error")
        try:
            loss = stepper.step(np.arange(16, 32), 0.6, random)
        finally:
            torch.cuda.set_sync_debug_mode("default")
        assert loss.isfinite()


@pytest.mark.parametrize("model", ["bert", "pinyin_gan"])
@pytest.mark.parametrize("accumulation", [1, 2])
def test_it_learns_when_compiled_to_cuda_graphs(model, accumulation, settings):
    torch.compiler.reset()
    own = tuned(model, epochs=20, patience=20, accumulation=accumulation, batch_size=16 // accumulation)
    chosen = settings(device="cuda", precision="auto", compile=True, **own)
    _, record = trained(enough_texts(model, multi_label=True), model, chosen)
    assert max(epoch.dev_micro_f1 for epoch in record.history) > 0.9
