"""Write docs/performance.md and the deployment guide's plot, from the records in benchmarks/results/speed."""

from pathlib import Path
from statistics import median
from typing import Any

from harness import RECORDS
from jinja2 import Environment, StrictUndefined
from matplotlib.figure import Figure

from fenlei.files import read_json

PAGE = Path(__file__).parent.parent.parent / "docs" / "performance.md"
TEMPLATE = Path(__file__).parent / "performance.md.jinja"


def render() -> str:
    records = {path.stem: read_json(path) for path in sorted(RECORDS.glob("*.json"))}

    def figure(benchmark: str, contender: str, key: str = "rate") -> Any:
        return median(run[key] for run in records[benchmark]["runs"][contender])

    def cell(benchmark: str, contender: str, key: str = "rate") -> str:
        values = [run[key] for run in records[benchmark]["runs"][contender]]
        digits = 1 if max(values) < 50 else 0
        spread = f" ({min(values):,.{digits}f} to {max(values):,.{digits}f})" if len(values) > 1 else ""
        return (
            f"{median(values):,.{digits}f}{spread} | {figure(benchmark, contender, 'peak_mb') / 1000:.1f} GB"
        )

    def times(ratio: float) -> str:
        return f"{ratio:.2f}×" if ratio < 2 else f"{ratio:.1f}×"

    def reached(curve: list[list[float]], goal: float) -> float | None:
        return next((seconds for seconds, f1 in curve if f1 >= goal), None)

    environment = Environment(undefined=StrictUndefined, keep_trailing_newline=True, trim_blocks=True)
    template = environment.from_string(TEMPLATE.read_text(encoding="utf-8"))
    return template.render(records=records, figure=figure, cell=cell, times=times, reached=reached)


def draw() -> None:
    runs = read_json(RECORDS / "prediction.json")["runs"]
    scores = read_json(RECORDS / "students.json")["runs"]["toutiao"][0]["micro_f1"]
    figure = Figure(figsize=(6.5, 3.4), layout="constrained")
    axes = figure.subplots()
    for form in ("original", "exported", "exported student", "svm"):
        point = (median(run["rate"] for run in runs[form]), 100 * scores[form])
        axes.scatter(*point)
        axes.annotate(form, point, xytext=(0, 7), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="titles a second", ylabel="micro F1 on toutiao")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(0.15, 0.25)
    figure.savefig(PAGE.with_name("speed_and_f1.png"), dpi=110)


if __name__ == "__main__":
    draw()
    PAGE.write_text(render(), encoding="utf-8")
