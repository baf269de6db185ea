"""The chronogram: participants down, frames across, each cell speech, laughter or neither."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from turnscope.core.errors import InputError
from turnscope.core.limits import MAX_CHRONOGRAM_CELLS
from turnscope.core.sketch import sketch
from turnscope.core.spans import Spans, Ticks
from turnscope.core.time import TICKS_PER_SECOND, ticks


class Behaviour(IntEnum):
    """What a participant does in a frame. These are the values in `Chronogram.states`.

    Examples:
        >>> talk = ts.Conversation({"A": [(0, 1)]}, laughter={"A": [(2, 3)]})
        >>> [ts.Behaviour(state).name for state in talk.chronogram(step=1.0).states[0]]
        ['SPEECH', 'SILENCE', 'LAUGHTER']
    """

    SILENCE = 0
    """Neither speech nor laughter."""
    SPEECH = 1
    """Speech, which includes laughed speech."""
    LAUGHTER = 2
    """Laughter without speech."""


@dataclass(frozen=True, eq=False)
class Chronogram:
    """A conversation cut into frames, as `Conversation.chronogram` returns it. Only observed time has frames.

    Examples:
        >>> talk = ts.Conversation({"A": [(0, 2)], "B": [(1, 4)]}, laughter={"A": [(3, 4)]})
        >>> chronogram = talk.chronogram(step=1.0)
        >>> chronogram.states.tolist()
        [[1, 1, 0, 2], [0, 1, 1, 1]]
        >>> chronogram.speech.sum(axis=0).tolist()  # how many speak in each frame
        [1, 2, 1, 1]
    """

    participants: tuple[str, ...]
    """The name that goes with each row."""
    states: NDArray[np.int8]
    """The `Behaviour` in each cell, of shape [participants, frames]."""
    times: NDArray[np.float64]
    """Where each frame's step begins, in seconds."""
    continues: NDArray[np.bool_]
    """Whether each frame directly follows the one before it. This is false at the start of an observed region."""
    step: float
    """The time from one frame to the next, in seconds."""

    @property
    def speech(self) -> NDArray[np.bool_]:
        """Whether each cell is speech, of shape [participants, frames]."""
        return np.equal(self.states, np.int8(Behaviour.SPEECH))

    @property
    def laughter(self) -> NDArray[np.bool_]:
        """Whether each cell is laughter, of shape [participants, frames]."""
        return np.equal(self.states, np.int8(Behaviour.LAUGHTER))

    def _repr_html_(self) -> str:
        starts = np.rint(self.times * TICKS_PER_SECOND)
        ends = starts + ticks(self.step)

        def spans_by_participant(cells: NDArray[np.bool_]) -> dict[str, Spans]:
            rows = zip(self.participants, cells, strict=True)
            return {name: Spans.from_ticks(starts[active], ends[active]) for name, active in rows}

        speech = spans_by_participant(self.speech)
        laughter = spans_by_participant(self.laughter)
        return sketch(f"Frames of {self.step:g} s", speech, laughter, Spans.from_ticks(starts, ends))


def make_chronogram(
    speech: Mapping[str, Spans], laughter: Mapping[str, Spans], observed: Spans, step: float, size: float
) -> Chronogram:
    """Give each frame the behaviour that fills most of it (Laskowski 2011, equations 6.3 and 6.4).

    Steps are counted from the start of each observed region, and a frame of `size` seconds is centred on its
    step and cut at the region's edges. Ties go to silence, then speech. Laughed speech is speech.
    """
    step_ticks = ticks(step, "frame step")
    size_ticks = ticks(size, "frame size")
    if not step_ticks or not size_ticks:
        raise InputError("frame step and size must be above zero")
    frames_per_region = (observed.ends - observed.starts + step_ticks // 2) // step_ticks
    frame_count = int(frames_per_region.sum())
    if frame_count * len(speech) > MAX_CHRONOGRAM_CELLS:
        raise InputError(f"a step of {step:g} s gives more than the limit of {MAX_CHRONOGRAM_CELLS:,} cells")

    index_in_region = concatenated_ranges(frames_per_region)
    region_starts = np.repeat(observed.starts, frames_per_region)
    step_starts = region_starts + index_in_region * step_ticks
    frame_starts = step_starts + (step_ticks - size_ticks) // 2
    frame_ends = np.minimum(frame_starts + size_ticks, np.repeat(observed.ends, frames_per_region))
    frame_starts = np.maximum(frame_starts, region_starts)

    states = np.zeros((len(speech), frame_count), dtype=np.int8)
    for row, (name, spoken) in zip(states, speech.items(), strict=True):
        laughed = laughter[name] - spoken if name in laughter else Spans()
        # Only frames that touch a vocalisation are looked at, so that a quiet participant costs little.
        touched = _frames_touching(spoken | laughed, frame_starts, frame_ends)
        row[touched] = _majority_behaviour(spoken, laughed, frame_starts[touched], frame_ends[touched])
    return Chronogram(tuple(speech), states, step_starts / TICKS_PER_SECOND, index_in_region > 0, step)


def _frames_touching(spans: Spans, frame_starts: Ticks, frame_ends: Ticks) -> NDArray[np.int64]:
    """Return the index of each frame that shares some time with `spans`."""
    firsts = np.searchsorted(frame_ends, spans.starts, "right")
    stops = np.searchsorted(frame_starts, spans.ends)
    runs = Spans.from_ticks(firsts, stops)  # of indices rather than ticks, to merge the runs that share a frame
    run_lengths = runs.ends - runs.starts
    return np.repeat(runs.starts, run_lengths) + concatenated_ranges(run_lengths)


def _majority_behaviour(speech: Spans, laughter: Spans, starts: Ticks, ends: Ticks) -> NDArray[np.int64]:
    """Return the `Behaviour` that fills most of each frame. `speech` and `laughter` must not overlap."""
    speech_ticks = speech.covered_before(ends) - speech.covered_before(starts)
    laughter_ticks = laughter.covered_before(ends) - laughter.covered_before(starts)
    silence_ticks = ends - starts - speech_ticks - laughter_ticks
    return np.asarray(np.argmax([silence_ticks, speech_ticks, laughter_ticks], axis=0))


class OverlapDegrees(NamedTuple):
    """How many participants are active around each transition from one frame to the next."""

    before: NDArray[np.int64]
    """The number active in the earlier frame."""
    both: NDArray[np.int64]
    """The number active in both frames."""
    after: NDArray[np.int64]
    """The number active in the later frame."""


def overlap_degrees(active: NDArray[np.bool_], continues: NDArray[np.bool_]) -> OverlapDegrees:
    """Count who is active, in an array of [participants, frames], at each transition within an observed region."""
    in_each = active.sum(axis=0)
    in_both = (active[:, :-1] & active[:, 1:]).sum(axis=0)
    adjacent = continues[1:]
    return OverlapDegrees(in_each[:-1][adjacent], in_both[adjacent], in_each[1:][adjacent])


def concatenated_ranges(lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """Concatenate `arange(length)` for each of `lengths`, without a loop: `[2, 3]` gives `[0, 1, 0, 1, 2]`."""
    offsets = np.cumsum(lengths) - lengths
    return np.arange(lengths.sum()) - np.repeat(offsets, lengths)
