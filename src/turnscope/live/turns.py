"""From starts and stops, as they become known, to predictions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from turnscope.core.time import TICKS_PER_SECOND, ticks
from turnscope.engines.network import Floats
from turnscope.live.events import Event
from turnscope.prediction.correction import Correction
from turnscope.prediction.pauses import WAIT
from turnscope.prediction.timing import STEP, Follower

Adjustment = Callable[[Floats, int, int], Floats]
"""Revises everyone's chances, given the speaker and the time at which they stopped."""

_FRAME = ticks(STEP)
_BACKLOG = 40 * _FRAME
"""Frames wait until a prediction is due or they are this far behind, and one run of the network takes them all."""


@dataclass
class _Pause:
    speaker: int
    time: int
    due: int
    reported: bool = False


class Turns:
    """Times are ticks. An edge may be reported up to `WAIT` after it happened, and no later than one call on."""

    def __init__(self, names: Sequence[str], threshold: float, patience: float, adjust: Adjustment | None) -> None:
        self._names, self._threshold, self._patience, self._adjust = (
            names,
            threshold,
            ticks(patience, "patience"),
            adjust,
        )
        self._follower, self._followed = Follower(len(names)), 0
        self._chances = np.full(len(names), 1 / len(names), np.float32)
        self.speaking: dict[int, int] = {}
        """Who is, and since when."""
        self._spoken: list[tuple[int, int, int]] = []
        self._pause: _Pause | None = None
        self._correction = Correction(len(names))
        self._predicted: tuple[Floats, int] | None = None
        self._first_starts: dict[int, int] = {}
        """Each one's first start since the last prediction."""

    def start(self, who: int, time: int, now: int) -> Event:
        self.speaking[who], self._pause = time, None
        self._first_starts.setdefault(who, time)
        return self._event("speech_started", who, time, now)

    def stop(self, who: int, time: int, now: int) -> Event:
        tied = any(end >= time for _, _, end in self._spoken)
        self._spoken.append((who, self.speaking.pop(who), time))
        if not self.speaking and (self._pause is None or self._pause.time <= time):
            self._pause = None if tied else _Pause(who, time, time + WAIT)
        return self._event("speech_stopped", who, time, now)

    def advance(self, now: int, quiet: bool = True) -> Iterator[Event]:
        """`quiet` is false while someone may be starting, which holds a prediction back."""
        pause = self._pause
        if pause is None or not quiet or now < pause.due:
            if now - 3 * WAIT - self._followed > _BACKLOG:
                self._follow(now - 3 * WAIT)
            return
        self._follow(now if pause.reported else pause.due)
        if not pause.reported:
            self._learn()
            self._predicted, self._first_starts = (self._chances, pause.speaker), {}
        chances = self._correction(self._chances[None], pause.speaker)[0]
        chances = self._adjust(chances, pause.speaker, pause.time) if self._adjust else chances
        p_shift = 1 - float(chances[pause.speaker])
        if not pause.reported:
            yield self._event("pause", pause.speaker, pause.time, now, p_shift)
        pause.reported, pause.due = True, min(self._followed + _FRAME, pause.time + self._patience)
        if p_shift >= self._threshold or now >= pause.time + self._patience:
            self._pause = None
            yield self._event("turn_over", pause.speaker, pause.time, now, p_shift)
            if len(chances) > 1:
                likeliest = int(np.where(np.arange(len(chances)) == pause.speaker, -1, chances).argmax())
                yield self._event("next_speaker", likeliest, pause.time, now, float(chances[likeliest]))

    def _learn(self) -> None:
        """From how the last pause turned out, if one person was next."""
        first = [who for who, time in self._first_starts.items() if time == min(self._first_starts.values())]
        if self._predicted and len(first) == 1:
            self._correction.learn(*self._predicted, shift=first[0] != self._predicted[1])

    def _follow(self, until: int) -> None:
        """Give the network the frames that are over by then. A frame is speech if more than half of it is."""
        starts = np.arange(self._followed, until - _FRAME + 1, _FRAME)
        if not len(starts):
            return
        filled = np.zeros((len(self._names), len(starts)), np.int64)
        for who, start, end in (*self._spoken, *((who, start, until) for who, start in self.speaking.items())):
            filled[who] += np.maximum(np.minimum(end, starts + _FRAME) - np.maximum(start, starts), 0)
        self._chances = self._follower.follow(2 * filled > _FRAME)[:, -1]
        self._followed = int(starts[-1]) + _FRAME
        self._spoken = [span for span in self._spoken if span[2] > self._followed - _BACKLOG]

    def _event(self, kind: str, who: int, time: int, now: int, p: float | None = None) -> Event:
        return Event(time / TICKS_PER_SECOND, kind, self._names[who], now / TICKS_PER_SECOND, p and round(p, 4))
