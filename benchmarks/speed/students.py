"""Micro F1 on test of a teacher, its export and its student, beside the svm and fastText."""

import tempfile
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from harness import Figures, compare
from material import corpus
from shipped import FORMS, TEACHERS, labelled, shipped

import fenlei
from fenlei.corpus.table import count_labels, label_matrix
from fenlei.evaluation.decisions import micro_f1, tune_rule


def scores(name: str) -> Figures:
    tested = labelled(name, "test")
    ours = {form: fenlei.evaluate(shipped(name, form), tested, device="cpu")["micro_f1"] for form in FORMS}
    return {"micro_f1": ours | {"fastText": round(fasttext_f1(name), 4)}}


def fasttext_f1(name: str) -> float:
    """Words or characters, the length of training and the threshold are chosen on dev."""
    import fasttext

    table = corpus(name)
    names, multi_label = list(count_labels(table)), bool((table["labels"].map(len) != 1).any())
    truth = label_matrix(table["labels"], names).astype(bool).toarray()
    train, dev, test = (np.flatnonzero(table["split"] == part) for part in ("train", "dev", "test"))
    words = [" ".join(each.split()) for each in table["words"]]
    characters = [" ".join("".join(each.split())) for each in table["text"]]

    def scored(model: Any, texts: list[str]) -> np.ndarray:
        matrix = np.zeros(truth.shape)
        for row, text in enumerate(texts):
            # Its Python wrapper predates NumPy 2, under which that gives wrong scores.
            for chance, label in model.f.predict(f"{text}\n", -1, 0.0, "strict"):
                matrix[row, int(label.removeprefix("__label__"))] = chance
        return matrix

    tried = []
    with tempfile.TemporaryDirectory() as folder:
        for (texts, ngrams), (epochs, rate) in product(
            ((words, 1), (words, 2), (characters, 2)), ((10, 0.5), (25, 1))
        ):
            lines = (
                " ".join([*(f"__label__{label}" for label in np.flatnonzero(truth[row])), texts[row]])
                for row in np.random.default_rng(0).permutation(train)
            )
            Path(folder, "train.txt").write_text("\n".join(lines), encoding="utf-8")
            options = {"wordNgrams": ngrams, "epoch": epochs, "lr": rate, "bucket": 500_000, "thread": 1}
            loss = "ova" if multi_label else "softmax"
            matrix = scored(
                fasttext.train_supervised(f"{folder}/train.txt", loss=loss, verbose=0, **options), texts
            )
            given = tune_rule(matrix[dev], truth[dev], multi_label, at_least_one=True).decide(matrix)
            tried.append((micro_f1(truth[dev], given[dev]), given))
    _, given = max(tried, key=lambda each: each[0])
    return micro_f1(truth[test], given[test])


if __name__ == "__main__":
    compare(
        "students",
        {name: partial(scores, name) for name in TEACHERS},
        repeats=1,
        prepare=lambda: [shipped(name, form) for name in TEACHERS for form in FORMS],
    )
