"""How a recorder's own time relates to the common time of all tracks."""

from collections.abc import Iterable
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from turnscope.core.results import Result

_LEAST_JUMP_SECONDS = 0.03
"""Stretches that meet more closely than this are joined without a jump."""
_DRIFT_EPSILON = 1e-10


class Jump(Result, frozen=True):
    """A moment at which a recorder lost sound, inserted some, or changed its pace."""

    time: float
    """When it happened, in seconds of common time."""
    seconds: float
    """How much was lost. It is negative for what was inserted, and zero if only the drift changed."""
    drift: float = 0.0
    """The recorder's drift from then on."""


class Stretch(NamedTuple):
    """The common time from `begin` to `end`, in which a recorder's own time is `(time - start) * (1 + drift)`."""

    begin: float
    end: float
    start: float
    drift: float

    def own(self, time: float) -> float:
        """The recorder's own time at a common time."""
        return (time - self.start) * (1 + self.drift)

    def common(self, own: float) -> float:
        """The common time at one of the recorder's own."""
        return self.start + own / (1 + self.drift)

    def after(self, jump: Jump) -> Stretch:
        """The endless stretch that follows this one at a jump."""
        begin = jump.time + max(jump.seconds, 0)
        own = self.own(jump.time) + max(-jump.seconds, 0)
        return Stretch(begin, inf, begin - own / (1 + jump.drift), jump.drift)


class Clock(Result, frozen=True):
    """A recorder's clock. Up to the first jump, its own time is `(time - start) * (1 + drift)`."""

    start: float = 0.0
    """When the recorder started, in seconds after the earliest one."""
    drift: float = 0.0
    """The fraction by which the recorder runs fast at first: 1e-4 is 100 ppm."""
    jumps: tuple[Jump, ...] = ()
    """What it lost or inserted, and the changes of its drift, in order of time."""

    def __bool__(self) -> bool:
        """Whether it differs from common time."""
        return bool(self.start or self.drift or self.jumps)

    @classmethod
    def joining(cls, stretches: Iterable[Stretch]) -> Clock:
        """The clock that follows each stretch in turn, and jumps to the next where one ends."""
        first, *rest = stretches
        current = first
        jumps = []
        for stretch in rest:
            time = max(current.end, current.begin)
            lost = stretch.common(current.own(time)) - time
            if lost < 0:
                lost *= 1 + stretch.drift  # what is inserted is measured in the recorder's own time
            jump = Jump(time, lost if abs(lost) >= _LEAST_JUMP_SECONDS else 0.0, stretch.drift)
            if jump.seconds or abs(jump.drift - current.drift) > _DRIFT_EPSILON:
                jumps.append(jump)
                current = current.after(jump)
            current = current._replace(end=stretch.end)
        return cls(first.start, first.drift, tuple(jumps))

    def stretches(self) -> list[Stretch]:
        """The parts between its jumps. The first has no beginning, and the last no end."""
        stretches = [Stretch(-inf, inf, self.start, self.drift)]
        for jump in self.jumps:
            stretches[-1] = stretches[-1]._replace(end=jump.time)
            stretches.append(stretches[-1].after(jump))
        return stretches

    def own_times(self, times: NDArray[np.floating]) -> NDArray[np.float64]:
        """The recorder's own time at each common time, or NaN in what it lost."""
        begins, ends, starts, drifts = np.array(self.stretches()).T
        index = ends.searchsorted(times, "right")
        return np.where(times >= begins[index], (times - starts[index]) * (1 + drifts[index]), np.nan)

    def then(self, other: Clock) -> Clock:
        """Compose two clocks: given `other` against this clock, return it against common time."""
        stretches = []
        later_stretches = other.stretches()
        for outer in self.stretches():
            for inner in later_stretches:
                begin = max(outer.begin, outer.common(inner.begin))
                end = min(outer.end, outer.common(inner.end))
                if begin < end:
                    drift = (1 + outer.drift) * (1 + inner.drift) - 1
                    stretches.append(Stretch(begin, end, outer.common(inner.start), drift))
        return Clock.joining(stretches)

    def inverse(self) -> Clock:
        """Common time against this clock."""
        return Clock.joining(
            Stretch(part.own(part.begin), part.own(part.end), part.own(0), 1 / (1 + part.drift) - 1)
            for part in self.stretches()
        )

    def delayed(self, seconds: float) -> Clock:
        """The same clock, if common time starts so much earlier."""
        jumps = tuple(Jump(jump.time + seconds, jump.seconds, jump.drift) for jump in self.jumps)
        return Clock(self.start + seconds, self.drift, jumps)

    def trimmed(self, seconds: float) -> Clock:
        """Without the jumps that lie outside a recording of that length."""
        return Clock.joining(self._recorded(seconds))

    def end(self, seconds: float) -> float:
        """The common time at which a recording of that length ends."""
        last = self._recorded(seconds)[-1]
        return min(last.common(seconds), last.end)

    def _recorded(self, seconds: float) -> list[Stretch]:
        stretches = self.stretches()
        return [part for part in stretches if part.own(part.end) > 0 and part.own(part.begin) < seconds] or stretches
