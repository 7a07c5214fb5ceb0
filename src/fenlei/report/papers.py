"""What the papers report, on their own data. H-CNN-GRU's source gives no figures."""

from typing import NamedTuple


class Paper(NamedTuple):
    note: str
    figures: dict[str, str]  # model or variant → percentages


PAPERS = {
    "pinyin_gan": Paper(
        "the pinyin paper's F1 on its unpublished Toutiao / Baidu subsets",
        {
            "pinyin_gan": "84.05 / 85.29",
            "xml_cnn": "78.62 / 80.15",
            "sgm": "79.41 / 81.23",
            "seq2set": "80.15 / 81.90",
            "gudn": "82.37 / 83.82",
            "no_pinyin": "83.11 / –",
            "one_generator": "82.62 / –",
            "random_sampling": "82.91 / –",
            "no_pinyin_one_generator": "81.78 / –",
        },
    ),
    "hman": Paper(
        "the HMAN paper's accuracy on Fudan as published / all 382,688 Toutiao titles",
        {"hman": "95.43 / 87.81"},
    ),
}
