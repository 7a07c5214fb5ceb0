"""Failures that a user can act on."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_EXTRAS = {
    **dict.fromkeys(("safetensors", "sklearn", "torch", "transformers"), "train"),
    **dict.fromkeys(("dvc", "jinja2", "matplotlib", "mplfonts", "pooch"), "pipeline"),
    **dict.fromkeys(("fastapi", "onnxruntime", "starlette", "uvicorn"), "serve"),
    **dict.fromkeys(("onnx", "onnxscript"), "export"),
}


class FenleiError(Exception):
    """The message names the cause and, where there is one, the remedy."""


def missing_extra(library: str) -> FenleiError:
    return FenleiError(f"this needs {library}: install fenlei with its extra, as fenlei[{_EXTRAS[library]}]")


@contextmanager
def naming_extras() -> Iterator[None]:
    """Say which extra has a library that is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        library = (error.name or "").partition(".")[0]
        if library == "gensim":
            raise FenleiError("word2vec needs gensim: run python -m fenlei.install_gensim") from None
        if library not in _EXTRAS:
            raise
        raise missing_extra(library) from None


@contextmanager
def exit_on_error() -> Iterator[None]:
    """End a command with one message in place of a traceback."""
    try:
        with naming_extras():
            yield
    except BrokenPipeError:
        # The reader has all that it wants, as `head` does. Python would flush to it again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise SystemExit(0) from None
    except (FenleiError, OSError, MemoryError) as error:
        print(f"error: {_describe(error)}", file=sys.stderr)
        raise SystemExit(1) from None


def _describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "the machine ran out of memory"
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"the disk is full ({error.strerror}). Free some space, then run the command again"
    return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
