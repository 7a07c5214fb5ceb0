"""The memory of the pinyin paper's setting: twelve layers, five generators on every text, and batches of 32.

On the CPU in fp32, which takes more than a GPU's 16 bits do.
"""

from harness import Figures, compare
from material import corpus
from steps import set_up, time_fenlei


def papers_setting() -> Figures:
    settings = {
        "device": "cpu",
        "precision": "fp32",
        "encoder": {"max_length": 32},
        "sampler": {"easy_ratio": 0.5},  # its first epochs keep the most fakes
        "pinyin_gan": {"generator_share": 1.0},
    }
    table = corpus("toutiao")
    return time_fenlei(
        set_up(table[table["text"].str.len() >= 30], "pinyin_gan", settings, steps=2, warm_up=1)
    )


if __name__ == "__main__":
    compare("gan_memory", {"pinyin_gan": papers_setting}, repeats=1, prepare=lambda: corpus("toutiao"))
