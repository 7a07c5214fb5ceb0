"""Write docs/performance.md from performance.md.jinja and the records in benchmarks/results/speed."""

from pathlib import Path
from statistics import median
from typing import Any

from harness import RECORDS
from jinja2 import Environment, StrictUndefined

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


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
