"""The commands, on a small and a large file. Each figure includes starting Python."""

import sys
import tempfile
from functools import partial
from pathlib import Path
from subprocess import DEVNULL

from harness import Figures, compare, watch
from material import titles_file

# Rows to learn from or to score, and rows to predict.
_SIZES = {"small": (1000, 10_000), "large": (50_000, 1_000_000)}
_FENLEI = str(Path(sys.executable).with_name("fenlei"))


def commands(size: str) -> Figures:
    labelled, asked = (str(titles_file(rows, 20)) for rows in _SIZES[size])
    listed = {
        "inspect": ["inspect", labelled],
        "train --model svm": ["train", labelled, "--model", "svm", "--out", "model"],
        "evaluate": ["evaluate", "model", labelled],
        "predict": ["predict", "model", asked],
    }
    with tempfile.TemporaryDirectory() as folder:
        return {
            "stages": {
                name: watch([_FENLEI, *each], cwd=folder, stdout=DEVNULL) for name, each in listed.items()
            }
        }


if __name__ == "__main__":
    compare(
        "commands",
        {size: partial(commands, size) for size in _SIZES},
        repeats=1,
        prepare=lambda: [titles_file(rows, 20) for sizes in _SIZES.values() for rows in sizes],
    )
