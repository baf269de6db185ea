"""Aligning labelled stretches with frames or segments of speech."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from turnscope.labelling.sequences import Rows, Seconds

LABEL_TOLERANCE_SECONDS = 0.3
"""Seconds by which speech may lie outside its label: a detector's edges are not a transcriber's."""

_UNLABELLED = -1
_EVERYONE = -1
_STRANGER = -2


class Stretch(Protocol):
    """A label, act or anything else with times in seconds. A participant of None stands for everyone."""

    @property
    def participant(self) -> str | None: ...
    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float: ...


def find_stretches(
    marks: Sequence[Stretch], participants: Sequence[str], rows: Rows, times: Seconds, near: float
) -> Rows:
    """Find the labelled stretch that each instant of a participant's lies in.

    Args:
        marks: The stretches. Where they overlap, the one that starts last wins.
        participants: The name of each row.
        rows: Whose each instant is, in ascending order.
        times: Each instant's time.
        near: Seconds by which an instant may lie outside its stretch.

    Returns:
        For each instant an index into `marks`, or -1.
    """
    row_of: dict[str | None, int] = {name: row for row, name in enumerate(participants)}
    row_of[None] = _EVERYONE
    owners = np.array([row_of.get(mark.participant, _STRANGER) for mark in marks])
    starts = np.array([mark.start for mark in marks], float)
    ends = np.array([mark.end for mark in marks], float)

    indices = np.full(len(rows), _UNLABELLED)
    bounds = np.searchsorted(rows, np.arange(len(participants) + 1))
    for row in range(len(participants)):
        candidates = np.flatnonzero((owners == row) | (owners == _EVERYONE))
        if not len(candidates):
            continue
        candidates = candidates[np.argsort(starts[candidates], kind="stable")]
        instants = slice(bounds[row], bounds[row + 1])
        nearest, distances = _nearest_stretch(starts[candidates], ends[candidates], times[instants])
        indices[instants] = np.where(distances <= near, candidates[nearest], _UNLABELLED)
    return indices


def _nearest_stretch(starts: Seconds, ends: Seconds, times: Seconds) -> tuple[Rows, Seconds]:
    """The index of the stretch nearest to each time, and its distance. The stretches are in order of their starts."""
    # A stretch that lies inside another ends before it, and the outer one then applies again.
    ends_latest_so_far = ends == np.maximum.accumulate(ends)
    enclosing = np.maximum.accumulate(np.where(ends_latest_so_far, np.arange(len(ends)), 0))
    latest = np.maximum(np.searchsorted(starts, times, "right") - 1, 0)
    following = np.minimum(latest + 1, len(starts) - 1)
    choices = np.array([latest, enclosing[latest], following])
    distances = np.maximum(np.maximum(starts[choices] - times, times - ends[choices]), 0)
    return choices[distances.argmin(axis=0), np.arange(len(times))], distances.min(axis=0)


def look_up(values: Sequence[int], marks: Rows, otherwise: int = -1) -> Rows:
    """The value of each instant's stretch, given the indices from `find_stretches`, or else `otherwise`."""
    return np.array([*values, otherwise])[marks]


def is_last(marks: Rows, rows: Rows) -> Rows:
    """1 for the last instant of each stretch and 0 for the others, given the indices from `find_stretches`."""
    stretch_changes = np.diff(marks, append=-2) != 0
    participant_changes = np.diff(rows, append=-1) != 0
    return np.asarray(stretch_changes | participant_changes, np.int64)
