"""The arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Command = Callable[..., None]


def _reading(*flags: str, help: str, metavar: str | None = None) -> Any:
    return Option(*flags, help=help, metavar=metavar, rich_help_panel="Reading the file", show_default=False)


_COLUMN = "COLUMN"
_READING: dict[str, Any] = {
    "text": Annotated[
        list[str] | None,
        _reading(metavar=_COLUMN, help="A name, or a number from 1. Repeat it to join several."),
    ],
    "labels": Annotated[
        list[str] | None,
        _reading(metavar=_COLUMN, help="Repeat it, or give a range such as 3-9, for 0/1 columns."),
    ],
    "label_separator": Annotated[
        str | None,
        _reading("--label-sep", metavar="S", help="What joins labels in a cell. '|' if nothing does."),
    ],
    "session": Annotated[str | None, _reading(metavar=_COLUMN, help="The dialogue that a row is a turn of.")],
    "speaker": Annotated[str | None, _reading(metavar=_COLUMN, help="Who speaks the turn.")],
    "unlabelled": Annotated[
        str | None,
        _reading(metavar="skip|none", help="Rows without a label are set aside, or mean that none applies."),
    ],
    "sheet": Annotated[str | None, _reading(help="A workbook's sheet, by name or number.")],
    "header": Annotated[
        bool | None, _reading("--header/--no-header", help="Whether a row names the columns.")
    ],
    "encoding": Annotated[str | None, _reading(help="Such as gbk. Damaged bytes are then read as \ufffd.")],
}

Model = Annotated[Path, Argument(metavar="DIR", help="A saved classifier.")]
File = Annotated[
    Path,
    Argument(
        metavar="FILE", help="CSV, TSV, Excel, JSON, JSON Lines, Parquet, fastText, or a folder of classes."
    ),
]
FileOrPipe = Annotated[
    Path | None,
    Argument(metavar="[FILE]", help="Without it, a text or a JSON list of turns a line on standard input."),
]
Task = Annotated[str | None, Option(metavar="short|document|dialogue", help="By default the file decides.")]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any parameter, as in encoder.layers=6.")
]
Out = Annotated[Path, Option(metavar="DIR", help="The folder for the classifier.")]
HeldOut = Annotated[Path | None, Option(metavar="FILE", help="By default a tenth of the rows.")]
Epochs = Annotated[int | None, Option(min=1, help="The most passes over the data.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Device = Annotated[str, Option(help="auto, cpu, mps, cuda or cuda:N.")]


def reads_a_file(command: Command) -> Command:
    """Give a command the reading options, which it takes as `**reading`."""
    signature = inspect.signature(command)
    own = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
    shared = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in _READING.items()
    ]
    command.__signature__ = signature.replace(parameters=own + shared)  # type: ignore[attr-defined]
    return command
