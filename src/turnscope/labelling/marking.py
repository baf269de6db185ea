"""Finding which labelled stretch each instant of talk lies in."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from turnscope.labelling.sequences import Rows, Seconds

NEAR = 0.3
"""Seconds by which speech may lie outside its label: a detector's edges are not a transcriber's."""


class Stretch(Protocol):
    @property
    def participant(self) -> str | None: ...
    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float: ...


def marking(marks: Sequence[Stretch], participants: Sequence[str], rows: Rows, times: Seconds, near: float) -> Rows:
    """For each instant of a participant's, the index of the mark that holds it or else is `near`, and otherwise -1.

    `rows` are in ascending order. Of marks that overlap, the one that starts last holds.
    """
    found = np.full(len(rows), -1)
    firsts, numbers = (
        np.searchsorted(rows, np.arange(len(participants) + 1)),
        {p: n for n, p in enumerate(participants)},
    )
    whose = np.array([-1 if mark.participant is None else numbers.get(mark.participant, -2) for mark in marks])
    starts, ends = np.array([(mark.start, mark.end) for mark in marks], float).reshape(-1, 2).T
    for row in range(len(participants)):
        if len(own := np.flatnonzero((whose == row) | (whose == -1))):
            own, now = own[np.argsort(starts[own], kind="stable")], times[firsts[row] : firsts[row + 1]]
            # A mark that lies inside another ends before it, and the other then goes on.
            lasting = np.maximum.accumulate((ends[own] == np.maximum.accumulate(ends[own])) * np.arange(len(own)))
            last = np.maximum(np.searchsorted(starts[own], now, "right") - 1, 0)
            choices = own.take([last, lasting[last], last + 1], mode="clip")
            misses = np.maximum(np.maximum(starts[choices] - now, now - ends[choices]), 0)
            best = np.take_along_axis(choices, misses.argmin(axis=0)[None], 0)[0]
            found[firsts[row] : firsts[row + 1]] = np.where(misses.min(axis=0) <= near, best, -1)
    return found


def look_up(values: Sequence[int], marks: Rows, otherwise: int = -1) -> Rows:
    """The value of each instant's mark."""
    return np.array([*values, otherwise])[marks]


def is_last(marks: Rows, rows: Rows) -> Rows:
    """1 for the last instant of each mark, and 0 for the others."""
    return np.asarray((np.diff(marks, append=-2) != 0) | (np.diff(rows, append=-1) != 0), np.int64)
