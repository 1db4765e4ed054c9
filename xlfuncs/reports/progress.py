"""A bar that shows how far a long job has come."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield what to call with the count done and its total. A log or a pipe gets no bar."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda _done, _total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    # With no thread to refresh it, the bar holds no lock when worker processes are forked.
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True) as bar:
        bar.console.show_cursor()  # A command that is stopped would leave it hidden.
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """Yield what to call with a status line, for a job whose length is not known. A log or a pipe gets none."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda _status: None
        return
    from rich.console import Console
    from rich.progress import Progress, TextColumn, TimeElapsedColumn

    columns = TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True) as line:
        line.console.show_cursor()
        task = line.add_task("", total=None)
        yield lambda status: line.update(task, description=status, refresh=True)
