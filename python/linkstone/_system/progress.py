"""The progress bar of every long job."""

from __future__ import annotations

import importlib
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

_REDRAW_SECONDS = 0.1


@contextmanager
def progress_bar(
    description: str, total: int, status: Callable[[], str] | None = None
) -> Iterator[Callable[[], None]]:
    """Show a bar with the time left, and give the function that advances it by one.

    The bar goes to a notebook's cell or to a terminal's standard error, never into a file or
    a pipe, and it vanishes at the end. A job that may stop at any time shows its `status` instead.
    """
    if "ipykernel" not in sys.modules and not (sys.stderr and sys.stderr.isatty()):
        yield lambda: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    console = Console(stderr=True)
    columns: list[Any] = [description, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()]
    bar = Progress(
        *(["{task.description}"] if status else columns),
        console=console,
        auto_refresh=False,  # A drawing thread would take time from the bots.
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not console.is_terminal or console.is_jupyter,
    )
    task = bar.add_task(description, total=total)
    # Rich's own live display needs ipywidgets in a notebook; a display handle does not.
    cell = None
    if console.is_jupyter:
        display = importlib.import_module("IPython.display").display
        cell = display(bar.make_tasks_table(bar.tasks), display_id=True)
    done, drawn_at = 0, time.monotonic()

    def advance() -> None:
        nonlocal done, drawn_at
        done += 1
        if time.monotonic() - drawn_at >= _REDRAW_SECONDS:
            drawn_at = time.monotonic()
            line = f"{description}: {status()}" if status else description
            bar.update(task, description=line, completed=done, refresh=True)
            if cell:
                cell.update(bar.make_tasks_table(bar.tasks))

    try:
        with bar if not bar.disable else nullcontext():
            yield advance
    finally:
        if cell:
            cell.update({"text/plain": ""}, raw=True)
