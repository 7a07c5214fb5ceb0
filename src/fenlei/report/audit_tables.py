"""The audit of all corpora, as tables."""

from typing import Any

from fenlei.report.formats import Table
from fenlei.report.score_tables import percent


def audit_tables(audits: dict[str, dict[str, Any]]) -> list[Table]:
    return [
        Table(
            "Audit: repeats and leaks",
            "Counts of labelled rows. Dropped rows are gone before the rest is counted. A duplicate repeats "
            "an earlier text, and a conflict is a row whose text also stands with other labels. Dialogues "
            "are split whole, so their short turns recur in every part.",
            ["corpus", "dropped", "duplicates", "conflicts", "dev in train", "test in train", "test in dev"],
            [
                [
                    corpus,
                    ", ".join(f"{count:,} {reason}" for reason, count in audit["dropped"].items()) or "none",
                    *(
                        f"{count:,}"
                        for count in (audit["duplicates"], audit["conflicts"], *audit["overlap"].values())
                    ),
                ]
                for corpus, audit in audits.items()
            ],
        ),
        Table(
            "Audit: labels and lengths",
            "Lengths are in characters, after cleaning. The last column is the percentage of rows "
            "that each model's length limit cuts.",
            [
                "corpus",
                "labels",
                "a row",
                "train rows a label",
                "not in test",
                "median",
                "p95",
                "longest",
                "cut",
            ],
            [_labels_and_lengths(corpus, audit) for corpus, audit in audits.items()],
        ),
    ]


def _labels_and_lengths(corpus: str, audit: dict[str, Any]) -> list[str]:
    labels = audit["labels"].values()
    in_train = [counts["train"] for counts in labels]
    by_share: dict[float, list[str]] = {}
    for model, share in audit["cut"].items():
        if share:
            by_share.setdefault(share, []).append(model)
    return [
        corpus,
        str(len(labels)),
        f"{audit['labels_a_row']:.2f}",
        f"{min(in_train):,} to {max(in_train):,}",
        str(sum(not counts["test"] for counts in labels)),
        *(f"{audit['characters'][name]:,}" for name in ("median", "p95", "longest")),
        "; ".join(f"{', '.join(models)} {percent(share)}" for share, models in by_share.items()) or "none",
    ]
