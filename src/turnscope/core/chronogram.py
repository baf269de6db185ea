"""The chronogram: participants down, frames across, each cell speech, laughter or neither."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from turnscope.core.errors import InputError
from turnscope.core.limits import MAX_CHRONOGRAM_CELLS
from turnscope.core.sketch import sketch
from turnscope.core.spans import Spans
from turnscope.core.time import TICKS_PER_SECOND, ticks


class Behaviour(IntEnum):
    """What a participant does in a frame."""

    SILENCE = 0
    SPEECH = 1
    LAUGHTER = 2


@dataclass(frozen=True, eq=False)
class Chronogram:
    """A conversation cut into frames. Only observed time has frames."""

    participants: tuple[str, ...]
    states: NDArray[np.int8]
    """[participants, frames] of `Behaviour` values."""
    times: NDArray[np.float64]
    """Where each frame's step begins, in seconds."""
    continues: NDArray[np.bool_]
    """Whether each frame directly follows the one before it: false at the start of an observed region."""
    step: float

    @property
    def speech(self) -> NDArray[np.bool_]:
        """[participants, frames], true where the behaviour is speech."""
        return np.equal(self.states, np.int8(Behaviour.SPEECH))

    @property
    def laughter(self) -> NDArray[np.bool_]:
        return np.equal(self.states, np.int8(Behaviour.LAUGHTER))

    def _repr_html_(self) -> str:
        starts = np.rint(self.times * TICKS_PER_SECOND)

        def spans(active: NDArray[np.bool_] | slice) -> Spans:
            return Spans.from_ticks(starts[active], starts[active] + ticks(self.step))

        speech, laughter = (
            dict(zip(self.participants, map(spans, rows), strict=True)) for rows in (self.speech, self.laughter)
        )
        return sketch(f"Frames of {self.step:g} s", speech, laughter, spans(slice(None)))


def frame(
    speech: Mapping[str, Spans], laughter: Mapping[str, Spans], observed: Spans, step: float, size: float
) -> Chronogram:
    """Give each frame the behaviour that fills most of it (Laskowski 2011, equations 6.3 and 6.4).

    Steps are counted from the start of each observed region, and a frame of `size` seconds is centred on its
    step and cut at the region's edges. Ties go to silence, then speech. Laughed speech is speech.
    """
    step_ticks, size_ticks = ticks(step, "frame step"), ticks(size, "frame size")
    if not step_ticks or not size_ticks:
        raise InputError("frame step and size must be above zero")
    counts = (observed.ends - observed.starts + step_ticks // 2) // step_ticks
    frames = int(counts.sum())
    if frames * len(speech) > MAX_CHRONOGRAM_CELLS:
        raise InputError(f"a step of {step:g} s gives more than the limit of {MAX_CHRONOGRAM_CELLS:,} cells")
    index = counting_up(counts)
    origins = np.repeat(observed.starts, counts)
    begins = origins + index * step_ticks
    left = begins + (step_ticks - size_ticks) // 2
    right = np.minimum(left + size_ticks, np.repeat(observed.ends, counts))
    left = np.maximum(left, origins)

    states = np.zeros((len(speech), frames), dtype=np.int8)
    for row, (name, spans) in zip(states, speech.items(), strict=True):
        laughs = laughter[name] - spans if name in laughter else Spans()
        # Only frames that touch a vocalisation are looked at, so that a quiet participant costs little.
        vocal = spans | laughs
        runs = Spans.from_ticks(np.searchsorted(right, vocal.starts, "right"), np.searchsorted(left, vocal.ends))
        touched = np.repeat(runs.starts, runs.ends - runs.starts) + counting_up(runs.ends - runs.starts)
        first, last = left[touched], right[touched]
        spoken, laughed = (layer.covered_before(last) - layer.covered_before(first) for layer in (spans, laughs))
        row[touched] = np.argmax([last - first - spoken - laughed, spoken, laughed], axis=0)
    return Chronogram(tuple(speech), states, begins / TICKS_PER_SECOND, index > 0, step)


def degrees(
    active: NDArray[np.bool_], continues: NDArray[np.bool_]
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    """For each frame that follows another: how many are active in that one, in both, and in this one."""
    count, both = active.sum(axis=0), (active[:, :-1] & active[:, 1:]).sum(axis=0)
    return count[:-1][continues[1:]], both[continues[1:]], count[1:][continues[1:]]


def counting_up(lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """0, 1, 2... starting afresh for each of `lengths`."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
