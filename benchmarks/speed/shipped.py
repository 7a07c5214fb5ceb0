"""The classifiers that the deployment benchmarks run. Each is made once, and kept in data/benchmarks."""

import logging
from pathlib import Path
from typing import Any

import pandas as pd
from material import FOLDER, corpus

import fenlei

FORMS = ("original", "exported", "student", "exported student", "svm")
# What `fenlei.train` is told. Either takes about an hour of one core.
TEACHERS: dict[str, dict[str, Any]] = {
    "toutiao": {"settings": {"device": "cpu"}},
    "divorce": {"settings": {"device": "cpu", "encoder.layers": 6}},
}


def labelled(name: str, part: str | None = None) -> pd.DataFrame:
    table = corpus(name)
    frame = table[["text", "split"]].assign(labels=table["labels"].map("|".join))
    return frame if part is None else frame[frame["split"] == part]


def shipped(name: str, form: str) -> Path:
    folder = FOLDER / name / form
    if folder.exists():
        return folder
    logging.basicConfig(format="%(message)s")
    logging.getLogger("fenlei").setLevel(logging.INFO)
    if form == "svm":
        fenlei.train(labelled(name), folder, model="svm")
    elif form == "original":
        fenlei.train(labelled(name), folder, **TEACHERS[name])
    elif form == "student":
        # Other titles from the same site, without their labels. Those that toutiao has too are dropped.
        more = [corpus("tnews")[["text"]]] if name == "toutiao" else []
        fenlei.distill(
            shipped(name, "original"), labelled(name), folder, more=more, settings={"device": "cpu"}
        )
    else:
        source = shipped(name, "student" if form == "exported student" else "original")
        fenlei.export(source, folder, data=labelled(name, "dev"))
    return folder
