"""Laying recorded sounds into one participant's timings."""

from collections.abc import Callable

import numpy as np

from turnscope.acoustics.spectrum import Signal
from turnscope.core.chronogram import Behaviour
from turnscope.core.spans import Spans
from turnscope.synthesis.voices import TICK, TICK_SAMPLES, Clip

_FADE = np.linspace(0, 1, TICK_SAMPLES // 2, dtype=np.float32)
_SHORTEST = 12  # ticks


class DrySource:
    """The dry sound that one participant makes, and for each 10 ms its behaviour."""

    def __init__(self, seconds: float, rng: np.random.Generator) -> None:
        self.behaviours = np.zeros(round(seconds / TICK), np.int8)
        self.samples: Signal = np.zeros(len(self.behaviours) * TICK_SAMPLES, np.float32)
        self._rng = rng

    def fill(self, start: float, end: float, clips: Callable[[], Clip], behaviour: int) -> None:
        """Fill a span with pieces of `clips`, each cut between syllables, so that it ends about on time."""
        rng, at, last = self._rng, round(start / TICK), min(round(end / TICK), len(self.behaviours))
        # Short talkspurts are mostly backchannels, which are said softly.
        level = rng.uniform(-3, 3) - (end - start < 1) * rng.uniform(0, 10)
        wanted = max(last - at, _SHORTEST)
        while wanted >= _SHORTEST and at < last:
            clip = clips()
            starts, ends = clip.edges
            firsts = rng.choice(starts[starts <= max(starts[0], ends[-1] - min(wanted, 150))], 4)
            lengths = ends - firsts[:, None]
            misfit = np.where(lengths >= min(_SHORTEST, lengths.max()), np.abs(lengths - wanted), 2**30)
            row, column = np.unravel_index(misfit.argmin(), misfit.shape)
            length = min(int(lengths[row, column]), wanted + 20)
            self.put(at, clip, int(firsts[row]), length, level, behaviour)
            at += length + int(rng.integers(2, 8))
            wanted = last - at

    def put(self, at: int, clip: Clip, first: int, length: int, level: float, behaviour: int) -> None:
        """Add `length` ticks of a clip from its tick `first`, `level` dB up, with a little of what surrounds them."""
        length = min(length, len(self.behaviours) - at)
        before = 0 if clip.active[first - 1] else min(2, at, first)
        room = min(len(clip.active) - first, len(self.behaviours) - at) - length
        after = 0 if clip.active[first + length : first + length + 4].any() else min(4, room)
        piece = clip.samples[(first - before) * TICK_SAMPLES : (first + length + after) * TICK_SAMPLES]
        piece = piece * np.float32(10 ** (level / 20))
        piece[: len(_FADE)] *= _FADE
        piece[-len(_FADE) :] *= _FADE[::-1]
        self.samples[(at - before) * TICK_SAMPLES :][: len(piece)] += piece
        self.behaviours[at : at + length][clip.active[first : first + length]] = behaviour

    def interject(self, sound: Signal, level: float, while_silent: bool = True) -> None:
        """Add a sound of unit power that is neither speech nor laughter, at a random time if that is free."""
        add_somewhere(self._rng, self.samples, sound, level, self.behaviours if while_silent else None)

    def spans(self, behaviour: Behaviour) -> Spans:
        return Spans.from_frames(self.behaviours == behaviour, TICK).bridge(0.2)


def add_somewhere(
    rng: np.random.Generator, samples: Signal, sound: Signal, level: float, busy: np.ndarray | None = None
) -> None:
    """Add `sound` to `samples`, `level` dB up, at a random time unless one of its ticks is `busy`."""
    at = int(rng.integers(len(samples)))
    sound = sound[: len(samples) - at]
    if busy is None or not busy[at // TICK_SAMPLES : (at + len(sound)) // TICK_SAMPLES + 1].any():
        samples[at : at + len(sound)] += sound * np.float32(10 ** (level / 20))
