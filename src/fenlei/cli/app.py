"""The `fenlei` command. Results go to standard output, and messages to standard error.

Each command imports what it needs, so that `--help` answers at once.
"""

import io
import json
import logging
import shlex
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import typer
from typer import Argument, Option

import fenlei
from fenlei.cli import deploying, display
from fenlei.cli.options import (
    AsJson,
    Assignments,
    Device,
    Epochs,
    File,
    FileOrPipe,
    HeldOut,
    Model,
    Out,
    Task,
    reads_a_file,
)
from fenlei.errors import exit_on_error

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
log = logging.getLogger("fenlei")


def _show_version(asked: bool) -> None:
    if asked:
        print(version("fenlei"))
        raise typer.Exit


@app.callback()
def main(
    context: typer.Context,
    _: Annotated[bool, Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Chinese text classification."""
    # A program that reads the output expects UTF-8, whatever the system's code page.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    messages = display.Messages()
    log.addHandler(messages)
    log.setLevel(logging.INFO)
    context.call_on_close(lambda: log.removeHandler(messages))


@app.command()
@reads_a_file
@exit_on_error()
def inspect(file: File, task: Task = None, as_json: AsJson = False, **reading: Any) -> None:
    """Show how a file is read: its columns, task and labels."""
    from fenlei.config.params import validate
    from fenlei.config.reading import Reading
    from fenlei.corpus.reading.labelled import read_labelled
    from fenlei.workflows.inspecting import contents, describe

    read = read_labelled(file, validate(Reading, reading))
    if as_json:
        _print_json(contents(read, task))
    else:
        display.show(f"{describe(read, task)}\n\n{display.label_counts(read.label_counts)}")


@app.command()
@reads_a_file
@exit_on_error()
def train(
    file: File,
    out: Out,
    model: Annotated[
        str, Option(help="auto blends the task's model with the svm, where that pays.")
    ] = "auto",
    dev: HeldOut = None,
    test: HeldOut = None,
    epochs: Epochs = None,
    task: Task = None,
    assignments: Assignments = None,
    **reading: Any,
) -> None:
    """Train a classifier on a labelled file. After a kill, the same command resumes."""
    from fenlei.workflows.options import parse_assignments

    settings = parse_assignments(assignments or [])
    with display.resumable():
        classifier = fenlei.train(
            file, out, model=model, dev=dev, test=test, epochs=epochs, task=task, settings=settings, **reading
        )
    display.show(display.training_summary(classifier.record, classifier.name, out))


@app.command()
@reads_a_file
@exit_on_error()
def predict(
    model: Model,
    file: FileOrPipe = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help=".csv, .tsv or .xlsx, with the input's columns, or .jsonl.")
    ] = None,
    top_k: Annotated[int | None, Option(min=1, help="Give this many labels, the best first.")] = None,
    min_confidence: Annotated[
        float | None, Option(min=0, max=1, help="Mark rows below it for review.")
    ] = None,
    device: Device = "auto",
    **reading: Any,
) -> None:
    """Print a JSON line of labels and scores for each row, in order."""
    predictions = fenlei.predict(
        model,
        _file_or_pipe(file),
        out=out,
        top_k=top_k,
        min_confidence=min_confidence,
        device=device,
        **reading,
    )
    if out:
        log.info("wrote %s", out)
        return
    from fenlei.workflows.outputs import json_line

    for portion in predictions.portions():
        print("".join(json_line(answer) for _, answer in portion), end="", flush=True)


@app.command()
@reads_a_file
@exit_on_error()
def evaluate(
    model: Model,
    file: File,
    part: Annotated[
        str | None,
        Option(metavar="train|dev|test|all", help="Of a file with a split column; test by default."),
    ] = None,
    min_confidence: Annotated[float | None, Option(min=0, max=1, help="One more level to show.")] = None,
    mistakes: Annotated[
        Path | None,
        Option("--mistakes", "--out", metavar="FILE", help="A spreadsheet of the labels that look wrong."),
    ] = None,
    as_json: AsJson = False,
    device: Device = "auto",
    **reading: Any,
) -> None:
    """Score a classifier on a labelled file."""
    result = fenlei.evaluate(
        model, file, part=part, min_confidence=min_confidence, mistakes=mistakes, device=device, **reading
    )
    _print_json(result) if as_json else display.show(display.evaluation_summary(result))


@app.command()
@reads_a_file
@exit_on_error()
def explain(
    model: Model, file: FileOrPipe = None, as_json: AsJson = False, device: Device = "auto", **reading: Any
) -> None:
    """Show which words, sentences or turns decided each prediction."""
    for explained in fenlei.explain(model, _file_or_pipe(file), device=device, **reading):
        _print_json(explained, indent=None) if as_json else display.show(display.explanation(explained))


for command in (deploying.export, deploying.distill, deploying.serve):
    app.command()(command)


@app.command()
@reads_a_file
@exit_on_error()
def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    data: Annotated[
        Path | None, Option(metavar="FILE", help="A labelled file; by default the sample.")
    ] = None,
    task: Task = None,
    assignments: Assignments = None,
    refresh: Annotated[bool, Option("--refresh", help="Update a workspace to this installation.")] = False,
    **reading: Any,
) -> None:
    """Make a git and DVC workspace that runs the whole pipeline on your data."""
    from fenlei.workflows.options import parse_assignments

    fenlei.init(
        folder, data, task=task, settings=parse_assignments(assignments or []), refresh=refresh, **reading
    )
    display.show(f"Next: cd {shlex.quote(str(folder))} && dvc repro")


@app.command()
@exit_on_error()
def preset(
    name: Annotated[
        str, Argument(help="sample, public, defaults, baselines, ablations, pinyin_ablation or paper")
    ],
    params: Annotated[Path, Option(help="The file to rewrite.")] = Path("params.yaml"),
) -> None:
    """Rewrite params.yaml with a preset's values. Comments are kept."""
    from fenlei.config.presets import apply_preset

    apply_preset(name, params)
    log.info("%s now holds the %s preset. Run `dvc repro` to apply it.", params, name)


def _file_or_pipe(file: Path | None) -> Path | BinaryIO:
    if file and str(file) not in ("-", "/dev/stdin"):
        return file
    if sys.stdin.isatty():
        log.info("type a text a line, and Ctrl-D to end")
    return sys.stdin.buffer


def _print_json(value: Any, indent: int | None = 2) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=indent), flush=True)
