"""Results as people read them in a terminal."""

import logging
import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.cells import cell_len

# A text or a label could otherwise move the cursor or retitle the window.
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_METRICS = {
    "micro_f1": "micro F1",
    "macro_f1": "macro F1",
    "tail_f1": "rare labels' F1",
    "accuracy": "accuracy",
    "typo_f1": "F1 with typos",
}
_WEAKEST, _REASONS, _LABELS = 5, 5, 50
_FEW_TEST_ROWS = 200


def printable(text: str) -> str:
    return _CONTROL.sub(" ", text)


def show(text: str) -> None:
    print(printable(text), flush=True)


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        print("stopped. The same command resumes from the last checkpoint", file=sys.stderr)
        raise SystemExit(130) from None


class Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, since a progress bar takes standard error over while it shows.
        print(printable(record.getMessage()), file=sys.stderr, flush=True)


def label_counts(counts: dict[str, int]) -> str:
    shown = table(["label", "rows"], list(counts.items())[:_LABELS])
    return shown + (
        f"\nand {len(counts) - _LABELS:,} more: --json lists all" if len(counts) > _LABELS else ""
    )


def training_summary(record: dict[str, Any], kept: str, out: Path) -> str:
    following = f"Next: fenlei predict {shlex.quote(str(out))} FILE --out predictions.xlsx"
    return "\n\n".join([_test_scores(record, kept), _weakest(record["per_label"]), following])


def distilling_summary(record: dict[str, Any], kept: str, out: Path) -> str:
    student, teacher = (scores["micro_f1"] for scores in record["test"].values())
    quick, slow = record["texts_a_second"].values()
    speed = f"{quick / slow:.1f} times as fast" if quick > slow else "no faster"
    change = "gains" if student > teacher else "loses"
    lines = [
        f"The student is {speed}: {quick:,.0f} texts a second against {slow:,.0f}.",
        f"It {change} {100 * abs(teacher - student):.1f} points of micro F1.",
    ]
    if not record["teacher"]["same_test"]:
        lines.append("This is not the teacher's own file. If it learned from these rows, it scores too high.")
    useful = quick > slow or student > teacher
    advice = f"Next: fenlei export {shlex.quote(str(out))} --out DIR" if useful else "Keep the teacher."
    return "\n\n".join([_test_scores(record, kept), "\n".join(lines), advice])


def _test_scores(record: dict[str, Any], kept: str) -> str:
    rows = [
        [
            f"{name} (saved)" if name == kept else name,
            record["dev_micro_f1"][name],
            *map(scores.get, _METRICS),
        ]
        for name, scores in record["test"].items()
    ]
    count = record["rows"]["test"]
    caution = ", so few that they are rough" if count < _FEW_TEST_ROWS else ""
    return f"Scores on {count:,} test rows{caution}:\n" + table(["model", "on dev", *_METRICS.values()], rows)


def evaluation_summary(result: dict[str, Any]) -> str:
    counts = {"set aside without a label": result["unlabelled"], "cut by the length limit": result["cut"]}
    rows = f"{result['rows']:,} rows" + "".join(
        f", {count:,} {what}" for what, count in counts.items() if count
    )
    automation = table(
        ["--min-confidence", "stay automatic", "their precision", "exactly right"],
        (
            [f"{row['min_confidence']:g}", row["automatic"], row["precision"], row["accuracy"]]
            for row in result["automation"]
        ),
    )
    scores = table(["", *_METRICS.values()], [[rows, *map(result.get, _METRICS)]])
    return "\n\n".join([scores, automation, _weakest(result["per_label"])])


def explanation(explained: dict[str, Any]) -> str:
    def start_of(text: str) -> str:
        text = " ".join(text.split())
        return text[:100] + "…" * (len(text) > 100)

    lines = [start_of(explained["text"])]
    if explained["respelled"]:
        lines.append(f"  read as {start_of(explained['respelled'])}")
    for label in explained["labels"]:
        lines.append(f"  {label} {explained['scores'][label]:.1%}")
        for kind in ("turn", "sentence", "word"):
            reasons = [
                each for each in explained["reasons"] if (each["label"], each["kind"]) == (label, kind)
            ]
            shown = [
                f"{each['weight']:+.2f} {_quoted(each)}" for each in reasons[:_REASONS] if each["weight"] > 0
            ]
            if kind != "word":
                lines += [f"    {kind} {each}" for each in shown[:3]]
            elif shown:
                lines.append(f"    words {'  '.join(shown)}")
    return "\n".join(lines if explained["labels"] else [*lines, "  no label"])


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    cells = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    lines = []
    for first, *rest in cells:
        right = (" " * (width - cell_len(cell)) + cell for cell, width in zip(rest, widths[1:], strict=True))
        lines.append("  ".join([first + " " * (widths[0] - cell_len(first)), *right]))
    return "\n".join(lines)


def _weakest(per_label: dict[str, dict[str, Any]]) -> str:
    tested = [(label, row) for label, row in per_label.items() if row["support"]]
    weakest = sorted(tested, key=lambda each: (each[1]["f1"], -each[1]["support"]))[:_WEAKEST]
    keys = ("f1", "precision", "recall", "train_count", "support")
    rows = ([label, *map(row.get, keys)] for label, row in weakest)
    return table(["weakest labels", "F1", "precision", "recall", "rows in training", "rows tested"], rows)


def _quoted(reason: dict[str, Any]) -> str:
    text = " ".join(reason["text"].split())
    return text[:60] + "…" * (len(text) > 60)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.1%}"
    return f"{value:,}" if isinstance(value, int) else "-" if value is None else " ".join(value.split())
