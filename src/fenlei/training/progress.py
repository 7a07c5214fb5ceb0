"""The progress bar, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

_SECONDS_BETWEEN_LINES = 60


def in_words(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5, 5 * round(seconds / 5))} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.1f} hours"


@contextmanager
def progress_bar(shown: bool = True) -> Iterator[Callable[[float, str], None]]:
    """Yield `show(share done, status)`. In a log file, where no bar can move, it prints a line a minute."""
    console = Console(stderr=True, markup=False, highlight=False, quiet=not shown)
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.fields[left]}"),
    )
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1, left="")
        first: tuple[float, float] | None = None
        printed_at = monotonic()

        def show(done: float, status: str) -> None:
            nonlocal first, printed_at
            now = monotonic()
            # A resumed run measures its pace from where it resumed.
            first = first or (now, done)
            if done <= first[1]:
                return
            left = f"{timedelta(seconds=round((now - first[0]) / (done - first[1]) * (1 - done)))} left"
            bar.update(task, completed=done, description=status, left=left)
            if not console.is_terminal and now - printed_at >= _SECONDS_BETWEEN_LINES:
                console.print(f"{status}  {done:.0%}  {left}")
                printed_at = now

        yield show
