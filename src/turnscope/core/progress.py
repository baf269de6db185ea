"""Progress reports from long tasks. They go nowhere unless a caller sets `watcher`."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar

watcher: ContextVar[Callable[[str, float], None]] = ContextVar("watcher", default=lambda task, done: None)
"""Called with a task's name and the fraction of it that is done, which is 1 only at its end."""

_ALMOST_DONE = 0.999
"""The highest fraction that is reported before the end, in case there are more items than expected."""


def tracked[Item](task: str, items: Iterable[Item], count: float) -> Iterator[Item]:
    """Yield `items`, of which there are about `count`, and report the progress of `task` before each."""
    report = watcher.get()
    try:
        for done, item in enumerate(items):
            report(task, min(done / max(count, 1), _ALMOST_DONE))
            yield item
    finally:
        report(task, 1.0)
