"""Telling whoever watches how far long work has come. By default nobody does."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

watcher: ContextVar[Callable[[str, float], None]] = ContextVar("watcher", default=lambda task, done: None)
"""Called with the task's name and the share of it that is done, which is 1 only at its end."""


def tracked[Item](task: str, items: Iterable[Item], count: float) -> Iterator[Item]:
    """`items`, of which there are about `count`."""
    report = watcher.get()
    try:
        for number, item in enumerate(items):
            report(task, min(number / max(count, 1), 0.999))
            yield item
    finally:
        report(task, 1.0)
