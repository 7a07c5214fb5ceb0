"""The table of what `fenlei train` gives by default, against the scores that it is meant to beat."""

from typing import Any, NamedTuple

from fenlei.config.params import BLENDED_WITH
from fenlei.report.formats import Table
from fenlei.report.score_tables import with_interval


class Target(NamedTuple):
    corpus: str
    metric: str
    to_beat: str
    goal: float


TARGETS = [
    Target("divorce", "micro_f1", "ERNIE Large 91.14", 91.2),
    Target("divorce", "macro_f1", "ERNIE Large 81.68", 82),
    Target("toutiao", "micro_f1", "", 86),
    Target("fudan_as_published", "micro_f1", "HMAN 95.43", 96.5),
    Target("fudan", "micro_f1", "", 94),
    Target("companies", "micro_f1", "", 90.5),
    Target("companies_level2", "micro_f1", "", 76),
    Target("crosswoz", "micro_f1", "", 95),
]


def target_table(record: dict[str, Any]) -> Table:
    rows = []
    for corpus, metric, to_beat, goal in TARGETS:
        runs = record["details"][corpus]
        main = next(iter(runs))
        scores = [runs[name]["metrics"][metric] for name in (f"{main}+{BLENDED_WITH}", main, BLENDED_WITH)]
        met = "yes" if 100 * scores[0]["mean"] >= goal else "no"
        rows.append([corpus, metric, *map(with_interval, scores), to_beat, f"{goal:g}", met])
    return Table(
        "The defaults against their goals",
        "The default is the network, the svm or their blend, as dev chose. BERT has twelve layers. "
        "HMAN's published score is from another split. A score meets its goal or not before it is rounded.",
        ["corpus", "metric", "default", "the network alone", "svm", "published", "goal", "met"],
        rows,
    )


def bert_table(runs: dict[str, dict[str, Any]]) -> Table:
    return Table(
        "Against plain BERT, and under typos",
        "From benchmarks/against_bert.py, on toutiao with twelve layers. Typos replace 15% of the "
        "characters that have a homophone, from fenlei's own table or from pycorrector's, which no model "
        "learns from. The goals are 1.5 points over bert, and half of its loss at most.",
        ["model", "micro_f1", "over bert", "lost to fenlei's typos", "lost to pycorrector's"],
        [
            [name, *(with_interval(score).replace("-", "−") for score in scores.values())]
            for name, scores in runs.items()
        ],
    )


def tail_table(record: dict[str, Any]) -> Table:
    metrics = ["tail_recall", "tail_f1", "micro_f1"]
    rows = [
        [corpus, name, thresholds, *(with_interval(scores[metric]) for metric in metrics)]
        for corpus, runs in record["untuned"].items()
        for name, untuned in runs.items()
        for thresholds, scores in (
            ("0.5", untuned),
            ("by_rarity", record["details"][corpus][name]["metrics"]),
        )
    ]
    return Table(
        "Rare labels",
        "Each model is trained once, with plain cross-entropy, and read under two rules. "
        "The goal on divorce is 15 points more tail recall, with no less tail F1.",
        ["corpus", "model", "thresholds", *metrics],
        rows,
    )
