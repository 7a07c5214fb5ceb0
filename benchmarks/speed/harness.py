"""Running contenders side by side, each time in a new process, and recording their time and memory."""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psutil

from fenlei.errors import FenleiError, exit_on_error
from fenlei.files import read_json, write_json

RECORDS = Path(__file__).parent.parent / "results" / "speed"
Figures = dict[str, Any]
Contender = Callable[[], Figures]


def compare(
    name: str, contenders: Mapping[str, Contender], repeats: int = 3, prepare: Callable[[], Any] | None = None
) -> None:
    """The contenders take turns, so that a slow spell of the machine falls on all of them."""
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("--repeats", type=int, default=repeats)
    parser.add_argument("--out", type=Path, default=RECORDS / f"{name}.json")
    parser.add_argument("--only", choices=contenders, help="run one contender once, and print its figures")
    parser.add_argument("--figures", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    with exit_on_error():
        if options.figures:
            write_json(options.figures, contenders[options.only]())
            return
        if prepare:
            prepare()
        if options.only:
            print(json.dumps(_run_alone(options.only)))
            return
        runs: dict[str, list[Figures]] = {each: [] for each in contenders}
        for _ in range(options.repeats):
            for contender in contenders:
                runs[contender].append(_run_alone(contender))
                print(contender, json.dumps(runs[contender][-1]), flush=True)
        write_json(options.out, {"hardware": _hardware(), "runs": runs})


def watch(command: list[str], **options: Any) -> Figures:
    """A command's seconds, and the most memory that it and its children held at once."""
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(command, **{"stdout": log, "stderr": log} | options)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(True))))
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(0.1)
        if process.returncode:
            log.seek(0)
            raise FenleiError(f"{' '.join(command)} failed:\n{log.read().decode(errors='replace')[-3000:]}")
    return {"seconds": round(time.perf_counter() - started, 2), "peak_mb": round(peak / 1e6)}


def _run_alone(contender: str) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        figures = Path(folder, "figures.json")
        return watch(
            [sys.executable, sys.argv[0], "--only", contender, "--figures", str(figures)]
        ) | read_json(figures)


def _hardware() -> str:
    details = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    names = [line.split(":")[1].strip() for line in details.splitlines() if line.startswith("model name")]
    vectors = "bf16" if "avx512_bf16" in details else "no bf16"
    processor = names[0] if names else platform.machine()
    libraries = ", ".join(f"{name} {version(name)}" for name in ("torch", "transformers"))
    return f"{os.cpu_count()} cores of {processor} ({vectors}), {libraries}"
