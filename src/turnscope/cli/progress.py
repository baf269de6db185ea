"""A progress bar on standard error, for work that turns out to be long."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

from turnscope.core.progress import watcher

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE = 0.7  # seconds; a shorter command never loads Rich
_BETWEEN_LINES = 10.0  # seconds


class _Bar:
    def __init__(self) -> None:
        self._begun = monotonic()
        self._shown: Progress | None = None

    def __call__(self, task: str, done: float) -> None:
        if done == 1:
            self.close()
        elif self._shown is not None:
            self._shown.update(self._shown.task_ids[0], description=task, completed=done)
        elif monotonic() - self._begun > _PATIENCE:
            from rich.console import Console
            from rich.progress import Progress

            self._shown = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._shown.add_task(task, total=1)
            self._shown.start()

    def close(self) -> None:
        if self._shown is not None:
            self._shown.stop()
            self._shown = None


@contextmanager
def progress_bar() -> Iterator[None]:
    """Only a terminal gets one, so logs stay clean."""
    bar = _Bar()
    token = watcher.set(bar if sys.stderr.isatty() else watcher.get())
    try:
        yield
    finally:
        watcher.reset(token)
        bar.close()


@contextmanager
def lines_when_long() -> Iterator[None]:
    """Where no bar can be drawn, a batch still says how far it is, in a line every ten seconds."""
    last = monotonic()

    def report(task: str, done: float) -> None:
        nonlocal last
        if monotonic() - last > _BETWEEN_LINES and done < 1:
            print(f"{task}: {done:.0%}", file=sys.stderr, flush=True)
            last = monotonic()

    token = watcher.set(watcher.get() if sys.stderr.isatty() else report)
    try:
        yield
    finally:
        watcher.reset(token)
