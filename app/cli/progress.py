"""A progress bar on standard error, with the rate and the time left."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import RenderableType
from rich.progress import BarColumn, Progress, ProgressColumn, Task, TextColumn, TimeRemainingColumn
from rich.text import Text

from app.cli.output import console, printable, tell
from gridpress import compiling

SECONDS_BETWEEN_LINES = 10


class _Bar(Progress):
    def get_renderables(self) -> Iterator[RenderableType]:
        if not compiling.announced.is_set():
            yield from super().get_renderables()
        elif self.tasks:
            yield Text(_compiling(self.tasks[0]))


class _Tally(ProgressColumn):
    def render(self, task: Task) -> Text:
        return Text(_tally(task))


def _compiling(task: Task) -> str:
    return f"{task.description}: compiling the engine first, {task.elapsed or 0:.0f} s so far"


def _tally(task: Task) -> str:
    total = "" if task.total is None else f" of {task.total:,.0f}"
    rate = f", {task.speed:,.0f} a second" if task.speed else ""
    return f"{task.completed:,.0f}{total}{rate}"


@contextmanager
def progress_bar(label: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with the number done so far.

    Where standard error is not a terminal, a plain line now and then takes the bar's place.
    While the count stands still for the compiler, either says so instead.
    """
    terminal = console(stderr=True)
    progress = _Bar(
        TextColumn("{task.description}", markup=False),
        # With no room left on the line, the echo of Ctrl-C would wrap and strand the bar.
        BarColumn(bar_width=20),
        _Tally(),
        TimeRemainingColumn(),
        console=terminal,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        disable=not terminal.is_interactive,
    )
    task_id = progress.add_task(printable(label), total=total)
    task = progress.tasks[0]
    last_line = time.monotonic()
    first = True

    def report(done: int) -> None:
        nonlocal last_line, first
        if first:
            # What was done before we began to watch must not count toward the rate.
            progress.reset(task_id, completed=done)
            first = False
        if done > task.completed:
            compiling.announced.clear()
        progress.update(task_id, completed=done)
        if progress.disable and time.monotonic() - last_line >= SECONDS_BETWEEN_LINES:
            left = f", {task.time_remaining:,.0f} s left" if task.time_remaining else ""
            is_compiling = compiling.announced.is_set()
            tell(_compiling(task) if is_compiling else f"{label}: {_tally(task)}{left}")
            last_line = time.monotonic()

    with progress:
        yield report
