"""The pictures for each corpus."""

from importlib.metadata import distribution
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator

from fenlei.evaluation.metrics import Outcome
from fenlei.evaluation.tables import (
    Results,
    ablation_table,
    by_corpus,
    curve_table,
    label_table,
    leading_runs,
)

_MOST_LABELS_DRAWN = 30
_LONGEST_NAME = 18


def write_plots(results: Results, folder: Path) -> None:
    ablations = ablation_table(results)
    with matplotlib.rc_context({"font.family": _chinese_font(), "text.parse_math": False}):
        for corpus, runs in by_corpus(results).items():
            curves = {run.name: curve_table(seeds) for run, seeds in runs.items() if seeds[0].history}
            variants = {run.name: run.full.name for run in runs if run.variant}
            groups = {
                "curves": [name for name in curves if name not in variants],
                "ablation_curves": [*dict.fromkeys(variants.values()), *variants],
                "hman_and_han": ["hman", "han"] if {"hman", "han"} <= set(curves) else [],
            }
            figures = {
                title: _curves({name: curves[name] for name in names})
                for title, names in groups.items()
                if names
            }
            for run in leading_runs(runs):
                figures[f"{run.name}_frequency_f1"] = _frequency_against_f1(label_table(runs[run]))
                figures[f"{run.name}_confusion"] = _confusion([Outcome(each, "test") for each in runs[run]])
            if variants:
                table = pd.DataFrame(ablations[corpus], dtype=float).T
                figures["ablation"] = _ablation_bars(table, [name in variants for name in table.index])

            (folder / corpus).mkdir(parents=True, exist_ok=True)
            for name, curve in curves.items():
                curve.to_csv(folder / corpus / f"{name}_curve.csv", index=False, lineterminator="\n")
            for name, figure in figures.items():
                figure.suptitle(f"{corpus}: {name}")
                figure.savefig(folder / corpus / f"{name}.png", dpi=90, metadata={"Software": None})


def _chinese_font() -> str:
    path = str(distribution("mplfonts").locate_file("mplfonts/fonts/NotoSansCJKsc-Regular.otf"))
    font_manager.fontManager.addfont(path)
    return font_manager.FontProperties(fname=path).get_name()


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def _curves(curves: dict[str, pd.DataFrame]) -> Figure:
    figure = Figure((12, 4), layout="constrained")
    for axes, column in zip(figure.subplots(1, 3), ("train_loss", "dev_loss", "dev_micro_f1"), strict=True):
        for number, (name, curve) in enumerate(curves.items()):
            # Colours repeat after ten lines. Earlier lines lie on top, since seq2set retraces sgm.
            axes.plot(
                curve["epoch"], curve[column], ".-" if number < 10 else ".--", label=name, zorder=100 - number
            )
        axes.set(xlabel="epoch", ylabel=column)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.axes[-1].legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def _frequency_against_f1(labels: pd.DataFrame) -> Figure:
    labels = labels[labels["support"] > 0]
    figure = Figure((8, 5), layout="constrained")
    axes = figure.subplots()
    axes.scatter(labels["train_count"], labels["f1"])
    weakest = labels.nsmallest(_MOST_LABELS_DRAWN, "f1")
    for name, count, f1 in weakest[["label", "train_count", "f1"]].itertuples(index=False):
        axes.annotate(_short(name), (count, f1), xytext=(4, 4), textcoords="offset points", fontsize=8)
    axes.set_xscale("symlog", linthresh=1)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set(xlabel="examples in train", ylabel="F1 on test", ylim=(-0.05, 1.08))
    axes.margins(x=0.1)
    return figure


def _confusion(outcomes: list[Outcome]) -> Figure:
    names = [_short(name) for name in outcomes[0].labels[:_MOST_LABELS_DRAWN]]
    counts = np.mean([outcome.confusion() for outcome in outcomes], axis=0)[: len(names)]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    with_none = outcomes[0].run.rule.multi_label
    columns = list(range(len(names))) + [-1] * with_none
    side = 4 + 0.22 * len(names)
    figure = Figure((side + 1, side), layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(shares[:, columns], cmap="Blues", vmin=0, vmax=1)
    figure.colorbar(image, label="share of the true label's test rows", shrink=0.7)
    axes.set_xticks(range(len(columns)), names + ["(none)"] * with_none, rotation=60, ha="right")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="given", ylabel="true, commonest first")
    return figure


def _ablation_bars(table: pd.DataFrame, is_variant: list[bool]) -> Figure:
    figure = Figure((12, 1.5 + 0.45 * len(table)), layout="constrained")
    metrics = ("micro_f1", "tail_f1", "typo_f1")
    for axes, metric in zip(figure.subplots(1, len(metrics), sharey=True), metrics, strict=True):
        bars = axes.barh(table.index, table[metric], color=np.where(is_variant, "C0", "C1"))
        axes.bar_label(bars, fmt="%.3f", padding=3)
        axes.set(xlabel=f"{metric} on test", xlim=(0, 1.15))
    figure.axes[0].invert_yaxis()
    return figure
