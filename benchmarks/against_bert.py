"""Record what the short-text default gains over plain bert, and what each model loses to two kinds of typos.

Usage, after `dvc repro` with the defaults preset: python benchmarks/against_bert.py HOMOPHONES

HOMOPHONES is same_pinyin.txt from github.com/shibing624/pycorrector, a table that fenlei never learns from.
"""

import sys
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import pandas as pd
from results_page import AGAINST_BERT, PAGE, render

from fenlei.classifier.held_out import SCORED_TYPO_RATE, rewritten
from fenlei.classifier.storage import load_classifier
from fenlei.config.layout import model_folder, scores_folder, stage_folder
from fenlei.config.params import BLENDED_WITH, Params, Run, load_params
from fenlei.corpus.table import read_table, take
from fenlei.errors import exit_on_error
from fenlei.evaluation.bootstrap import resample
from fenlei.evaluation.details import summary
from fenlei.evaluation.metrics import Outcome
from fenlei.evaluation.scores import RunScores
from fenlei.files import read_text, write_json

Metrics = dict[Run, pd.DataFrame]  # a row for each seed or resample

_CORPUS = "toutiao"
_BERT = Run(_CORPUS, "bert")
_RUNS = [
    Run(_CORPUS, "pinyin_gan", blended=True),
    Run(_CORPUS, "pinyin_gan"),
    _BERT,
    Run(_CORPUS, BLENDED_WITH),
]


def read_homophones(path: Path) -> dict[str, str]:
    """Below the header, a line has a character, those in the same tone, and those in another."""
    lines = (line.split() for line in read_text(path).splitlines()[1:])
    return {line[0]: "".join(line[1:]) for line in lines if len(line) > 1}


def mistype(text: str, homophones: dict[str, str]) -> str:
    random = Random(text)
    return "".join(
        random.choice(homophones[each]) if each in homophones and random.random() < SCORED_TYPO_RATE else each
        for each in text
    )


def measure(params: Params, homophones: dict[str, str]) -> dict[str, dict[str, Any]]:
    table = read_table(stage_folder("split", _CORPUS) / "examples.parquet")
    mistyped = rewritten(take(table, table["split"] == "test"), lambda text: mistype(text, homophones))
    pairs = {run: [_outcomes(run, seed, mistyped, params.device) for seed in params.seeds] for run in _RUNS}
    kinds = [{run: [pair[kind] for pair in seeds] for run, seeds in pairs.items()} for kind in (0, 1)]
    measured = _contrasts(
        *({run: pd.DataFrame([each.metrics() for each in kind[run]]) for run in _RUNS} for kind in kinds)
    )
    resampled = _contrasts(*(resample(kind, params.statistics.resamples) for kind in kinds))
    return {
        run.name: {
            name: summary(values, resampled[run][name], params.statistics)
            for name, values in measured[run].items()
        }
        for run in _RUNS
    }


def _outcomes(run: Run, seed: int, mistyped: pd.DataFrame, device: str) -> tuple[Outcome, Outcome]:
    """With the pipeline's typos, and with the other table's in their place."""
    own = Outcome(RunScores.load(scores_folder(run, seed)), "test")
    scores = load_classifier(model_folder(run, seed), device).score_cleaned(mistyped)
    return own, Outcome(replace(own.run, table=own.rows.assign(typo_scores=list(scores))), "test")


def _contrasts(own: Metrics, other: Metrics) -> dict[Run, dict[str, pd.Series]]:
    return {
        run: {
            "micro_f1": metrics["micro_f1"],
            "over_bert": metrics["micro_f1"] - own[_BERT]["micro_f1"],
            "lost_to_own_typos": metrics["micro_f1"] - metrics["typo_f1"],
            "lost_to_other_typos": metrics["micro_f1"] - other[run]["typo_f1"],
        }
        for run, metrics in own.items()
    }


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with exit_on_error():
        write_json(AGAINST_BERT, measure(load_params(), read_homophones(Path(sys.argv[1]))))
        PAGE.write_text(render(), encoding="utf-8")
