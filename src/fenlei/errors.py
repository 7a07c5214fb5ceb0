"""Failures that a user can act on."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class FenleiError(Exception):
    """The message names the cause and, where there is one, the remedy."""


@contextmanager
def exit_on_error() -> Iterator[None]:
    """End a command with one message in place of a traceback."""
    try:
        yield
    except (FenleiError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        raise SystemExit(1) from None
