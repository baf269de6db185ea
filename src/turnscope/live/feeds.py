"""The two kinds of stream that a listener takes, each turned into starts and stops of speech. Times are in ticks."""

from collections.abc import Iterator
from math import ceil

import numpy as np
import soxr
from numpy.typing import NDArray

from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import RATE, STEP
from turnscope.core.time import TICKS_PER_SECOND, ticks
from turnscope.live.events import Event
from turnscope.live.streaming_detector import CHUNK_FRAMES, DELAYS, StreamingDetector
from turnscope.live.turns import TurnTracker
from turnscope.prediction.pauses import WAIT_TICKS

_FRAME_TICKS = ticks(STEP)
_RECENT_SAMPLES = 3 * RATE
_SHORTEST_SPEECH_FRAMES = 3

# These posteriors were chosen on the development scenes in `benchmarks/`.
_START_THRESHOLD = 0.5
_EARLY_START_THRESHOLD = 0.93
_STOP_THRESHOLD = 0.5
_MEAN_AFTER_STOP_THRESHOLD = 0.25


class ActivityFeed:
    """Takes another detector's decisions, `rate` frames a second. A gap ends a talkspurt once it has lasted 0.2 s."""

    def __init__(self, turns: TurnTracker, rate: float) -> None:
        self._turns = turns
        self._rate = rate
        self._frames = 0
        self._last_active: dict[int, int] = {}
        """When each participant's last active frame ended."""

    def push(self, activity: NDArray[np.bool_]) -> Iterator[Event]:
        """Take [tracks, frames] decisions."""
        turns = self._turns
        for frame in activity.T.tolist():
            frame_start = self._now
            self._frames += 1
            now = self._now
            for track, is_active in enumerate(frame):
                if is_active:
                    self._last_active[track] = now
                    if track not in turns.speaking:
                        yield turns.start(track, frame_start, now)
                elif track in turns.speaking and now - self._last_active[track] >= WAIT_TICKS:
                    yield turns.stop(track, self._last_active[track], now)
            yield from turns.advance(now)

    def finish(self) -> list[Event]:
        """Stop everyone who is still speaking."""
        return [self._turns.stop(track, self._last_active[track], self._now) for track in list(self._turns.speaking)]

    @property
    def _now(self) -> int:
        return round(self._frames * TICKS_PER_SECOND / self._rate)


class _Resampler:
    """Resamples to 16 kHz in pieces of one length, so that how the audio arrives cannot change the arithmetic."""

    def __init__(self, tracks: int, rate: float) -> None:
        self._stream = soxr.ResampleStream(rate, RATE, tracks, quality="HQ")
        self._piece_samples = ceil(rate * STEP)
        self._pending = np.zeros((tracks, 0), np.float32)

    def resample(self, new_samples: Signal) -> Signal:
        samples = np.hstack([self._pending, new_samples])
        usable = samples.shape[1] - samples.shape[1] % self._piece_samples
        self._pending = samples[:, usable:]
        resampled = [samples[:, :0]]  # gives the result its shape if no piece is complete
        for first in range(0, usable, self._piece_samples):
            piece = np.ascontiguousarray(samples[:, first : first + self._piece_samples].T)
            resampled.append(self._stream.resample_chunk(piece).T)
        return np.hstack(resampled)


class AudioFeed:
    """Takes audio. An edge is reported once the network has seen 0.2 s past it, and a clear start sooner."""

    def __init__(self, turns: TurnTracker, tracks: int, rate: float) -> None:
        self._turns = turns
        self._detector = StreamingDetector(tracks)
        self._resampler = None if rate == RATE else _Resampler(tracks, rate)
        self._pending = np.zeros((tracks, 0), np.float32)
        """Samples at 16 kHz that do not yet fill a chunk."""
        self._recent = np.zeros((tracks, _RECENT_SAMPLES), np.float32)
        """A ring buffer of the processed samples."""
        self._processed_samples = 0
        self._posteriors = np.zeros((tracks, DELAYS), np.float32)
        """The posteriors of speech in the latest frames, oldest first."""
        self._next_edge_frames = [0] * tracks
        """The first frame at which each track may have another edge. What has been reported stays as it is."""

    def push(self, samples: Signal) -> Iterator[Event]:
        """Take [tracks, samples] of audio."""
        if self._resampler:
            samples = self._resampler.resample(samples)
        self._pending = np.hstack([self._pending, samples])
        while self._pending.shape[1] >= (needed := self._detector.samples_needed):
            chunk = self._pending[:, :needed]
            self._pending = self._pending[:, needed:]
            yield from self._process(chunk)

    def finish(self) -> list[Event]:
        """Stop everyone who is still speaking, at their first quiet frame among the latest or else at the end."""
        events = []
        oldest_frame = self._detector.frames - DELAYS
        for track, start in list(self._turns.speaking.items()):
            quiet = np.flatnonzero(self._posteriors[track] < _STOP_THRESHOLD)
            end = (oldest_frame + int(quiet[0])) * _FRAME_TICKS if len(quiet) else self._now
            events.append(self._turns.stop(track, max(end, start), self._now))
        return events

    def samples_before(self, track: int, time: int, count: int) -> Signal:
        """So many of a track's samples at 16 kHz, up to a time in the last two seconds."""
        end = time * RATE // TICKS_PER_SECOND
        return np.asarray(self._recent[track, np.arange(end - count, end) % _RECENT_SAMPLES])

    @property
    def _now(self) -> int:
        return self._processed_samples * TICKS_PER_SECOND // RATE

    def _process(self, chunk: Signal) -> Iterator[Event]:
        positions = np.arange(self._processed_samples, self._processed_samples + chunk.shape[1])
        self._recent[:, positions % _RECENT_SAMPLES] = chunk
        self._processed_samples += chunk.shape[1]

        first_frame = self._detector.frames
        posteriors = self._detector.process(chunk)
        for offset in range(CHUNK_FRAMES):
            self._posteriors = posteriors[:, offset, ::-1]
            yield from self._find_edges(oldest_frame=first_frame + offset + 1 - DELAYS)
        is_quiet = bool(self._posteriors[:, 1:].max() < _START_THRESHOLD)
        yield from self._turns.advance(self._now, is_quiet)

    def _find_edges(self, oldest_frame: int) -> Iterator[Event]:
        """Report the starts and stops that the latest posteriors, which begin at that frame, make certain."""
        for track, posteriors in enumerate(self._posteriors.tolist()):
            settled = max(0, self._next_edge_frames[track] - oldest_frame)
            if track in self._turns.speaking:
                if _has_stopped(posteriors, settled):
                    self._next_edge_frames[track] = oldest_frame + DELAYS - 1
                    yield self._turns.stop(track, oldest_frame * _FRAME_TICKS, self._now)
            elif _has_started(posteriors, settled):
                onset = next(index for index in range(settled, DELAYS) if posteriors[index] > _START_THRESHOLD)
                self._next_edge_frames[track] = oldest_frame + onset + _SHORTEST_SPEECH_FRAMES
                yield self._turns.start(track, (oldest_frame + onset) * _FRAME_TICKS, self._now)


def _has_stopped(posteriors: list[float], settled: int) -> bool:
    """Whether speech ends at the oldest frame. No edge may fall in the first `settled` frames."""
    return not settled and posteriors[0] < _STOP_THRESHOLD and sum(posteriors) < _MEAN_AFTER_STOP_THRESHOLD * DELAYS


def _has_started(posteriors: list[float], settled: int) -> bool:
    """Whether the oldest frame is speech, or a later one clearly is. No edge may fall in the first `settled` frames."""
    if not settled and posteriors[0] > _START_THRESHOLD:
        return True
    return max(posteriors[settled:], default=0) > _EARLY_START_THRESHOLD
