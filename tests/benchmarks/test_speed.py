import gpu_step
import pytest
from performance_page import PAGE, render


def test_the_performance_page_is_what_the_records_give():
    assert PAGE.read_text(encoding="utf-8") == render()


@pytest.mark.parametrize("contender", ["bert", "pinyin_gan", "tuned Trainer"])
def test_the_gpu_benchmark_runs_small_on_a_cpu(contender, monkeypatch):
    for name, value in {"_DEVICE": "cpu", "_LAYERS": 2, "_SIZE": 48, "_STEPS": 2}.items():
        monkeypatch.setattr(gpu_step, name, value)
    assert gpu_step.CONTENDERS[contender]()["rate"] > 0
