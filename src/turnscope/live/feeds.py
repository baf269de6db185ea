"""The two things a listener can be fed, each turned into starts and stops."""

from collections.abc import Iterator
from math import ceil

import numpy as np
import soxr
from numpy.typing import NDArray

from turnscope.acoustics.spectrum import RATE, STEP, Signal
from turnscope.core.time import TICKS_PER_SECOND, ticks
from turnscope.live.events import Event
from turnscope.live.streaming_detector import CHUNK, DELAYS, StreamingDetector
from turnscope.live.turns import Turns
from turnscope.prediction.pauses import WAIT

_FRAME = ticks(STEP)
# Chosen on the development scenes in `benchmarks/`.
_SURE, _STARTS, _STOPS, _QUIET = 0.93, 0.5, 0.5, 0.25
_RECENT = 3 * RATE


class ActivityFeed:
    """Another detector's yes or no. A gap ends a talkspurt once it has lasted 0.2 s."""

    def __init__(self, turns: Turns, rate: float) -> None:
        self._turns, self._rate, self._frames = turns, rate, 0
        self._last: dict[int, int] = {}

    def push(self, active: NDArray[np.bool_]) -> Iterator[Event]:
        turns = self._turns
        for column in active.T.tolist():
            begun, now = self._time(self._frames), self._time(self._frames + 1)
            self._frames += 1
            for who, speaks in enumerate(column):
                if speaks:
                    self._last[who] = now
                    if who not in turns.speaking:
                        yield turns.start(who, begun, now)
                elif who in turns.speaking and now - self._last[who] >= WAIT:
                    yield turns.stop(who, self._last[who], now)
            yield from turns.advance(now)

    def finish(self) -> list[Event]:
        return [self._turns.stop(who, self._last[who], self._time(self._frames)) for who in list(self._turns.speaking)]

    def _time(self, frames: int) -> int:
        return round(frames * TICKS_PER_SECOND / self._rate)


class AudioFeed:
    """A stop is reported once the network has heard 0.2 s past it. A start is reported sooner if it is plain."""

    def __init__(self, turns: Turns, tracks: int, rate: float) -> None:
        self._turns, self._hearing = turns, StreamingDetector(tracks)
        self._resampler = None if rate == RATE else soxr.ResampleStream(rate, RATE, tracks, quality="HQ")
        self._step = ceil(rate * STEP)  # the resampler too gets the same pieces however the audio arrives
        self._raw = self._waiting = np.zeros((tracks, 0), np.float32)
        self._recent, self._heard = np.zeros((tracks, _RECENT), np.float32), 0
        self._beliefs = np.zeros((tracks, DELAYS), np.float32)
        self._edges = [0] * tracks

    def push(self, samples: Signal) -> Iterator[Event]:
        if self._resampler:
            raw = np.hstack([self._raw, samples])
            whole = raw.shape[1] - raw.shape[1] % self._step
            pieces = (np.ascontiguousarray(raw[:, at : at + self._step].T) for at in range(0, whole, self._step))
            self._raw, samples = (
                raw[:, whole:],
                np.hstack([raw[:, :0], *(self._resampler.resample_chunk(piece).T for piece in pieces)]),
            )
        self._waiting = np.hstack([self._waiting, samples])
        while self._waiting.shape[1] >= (wanted := self._hearing.wanted):
            chunk, self._waiting = self._waiting[:, :wanted], self._waiting[:, wanted:]
            self._recent[:, np.arange(self._heard, self._heard + wanted) % _RECENT] = chunk
            self._heard += wanted
            for frame, beliefs in enumerate(self._hearing.hear(chunk).swapaxes(0, 1), self._hearing.frames - CHUNK):
                yield from self._judge(frame, beliefs[:, ::-1])
            yield from self._turns.advance(self._now, quiet=bool(self._beliefs[:, 1:].max() < _STARTS))

    def finish(self) -> list[Event]:
        events = []
        for who in list(self._turns.speaking):
            quiet = np.flatnonzero(self._beliefs[who] < _STOPS)
            end = (self._hearing.frames - DELAYS + int(quiet[0])) * _FRAME if len(quiet) else self._now
            events.append(self._turns.stop(who, max(end, self._turns.speaking[who]), self._now))
        return events

    def before(self, who: int, time: int, count: int) -> Signal:
        """So many of a track's samples, up to a time in the last two seconds."""
        return np.asarray(self._recent[who, (time * RATE // TICKS_PER_SECOND - count + np.arange(count)) % _RECENT])

    @property
    def _now(self) -> int:
        return self._heard * TICKS_PER_SECOND // RATE

    def _judge(self, frame: int, beliefs: Signal) -> Iterator[Event]:
        """`beliefs` is [tracks, DELAYS] for the frames up to this one, oldest first."""
        self._beliefs, oldest = beliefs, frame + 1 - DELAYS
        for who, row in enumerate(beliefs.tolist()):
            free = max(0, self._edges[who] - oldest)  # what has been reported stays as it is
            if who in self._turns.speaking:
                if not free and row[0] < _STOPS and sum(row) < _QUIET * DELAYS:
                    self._edges[who] = oldest + DELAYS - 1
                    yield self._turns.stop(who, oldest * _FRAME, self._now)
            elif free < DELAYS and (max(row[free:]) > _SURE or (not free and row[0] > _STARTS)):
                first = oldest + next(place for place in range(free, DELAYS) if row[place] > _STARTS)
                self._edges[who] = first + 3
                yield self._turns.start(who, first * _FRAME, self._now)
