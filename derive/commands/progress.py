"""A progress bar on standard error, for long runs on a terminal."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

# A shorter run is over before a bar could be read, and does not pay for importing rich.
QUIET_SECONDS = 1.0


@contextmanager
def progress_bar(total: int) -> Iterator[Callable[[], None]]:
    """Yields a function to call after each of `total` files."""
    started = time.monotonic()
    done = 0
    show: Callable[[int], None] | None = None

    def advance() -> None:
        nonlocal done, show
        done += 1
        if not show and done < total and time.monotonic() - started >= QUIET_SECONDS and sys.stderr.isatty():
            show = stack.enter_context(_bar(total))
        if show:
            show(done)

    with ExitStack() as stack:
        yield advance


@contextmanager
def _bar(total: int) -> Iterator[Callable[[int], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    columns = "checking", BarColumn(), MofNCompleteColumn(), "files"
    with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as progress:
        task = progress.add_task("", total=total)
        yield lambda done: progress.update(task, completed=done, refresh=True)
