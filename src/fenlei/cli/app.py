"""The `fenlei` command."""

from pathlib import Path
from typing import Annotated

import typer

from fenlei.errors import exit_on_error

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def main() -> None:
    """Chinese text classification."""


@app.command()
def preset(
    name: Annotated[str, typer.Argument(help="sample, public (for a CPU) or paper (for a GPU)")],
    params: Annotated[Path, typer.Option(help="The file to rewrite.")] = Path("params.yaml"),
) -> None:
    """Rewrite params.yaml with a preset's values. Comments are kept."""
    from fenlei.config.presets import apply_preset

    with exit_on_error():
        apply_preset(name, params)
    typer.echo(f"{params} now holds the {name} preset. Run `dvc repro` to apply it.", err=True)
