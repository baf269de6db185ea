"""Laying recorded sounds into one participant's timings. Positions and lengths are in frames of 10 ms."""

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.decibels import amplitude_gain
from turnscope.acoustics.framing import Signal
from turnscope.core.chronogram import Behaviour
from turnscope.core.spans import Spans
from turnscope.core.time import BRIDGE_SECONDS
from turnscope.synthesis.voices import FRAME_SAMPLES, FRAME_SECONDS, Clip, ClipSampler

_LEVEL_SPREAD_DB = 3
_BACKCHANNEL_SECONDS = 1
"""Shorter talkspurts are mostly backchannels, which are said softly."""
_MAX_BACKCHANNEL_DROP_DB = 10

_MIN_PIECE_FRAMES = 12
_MAX_OVERRUN_FRAMES = 20
_GAP_FRAMES = (2, 8)
"""The range of the gaps between the pieces that fill a span."""
_CANDIDATE_STARTS = 4
_ENOUGH_REMAINING_FRAMES = 150
"""A piece may start wherever its clip still has this much left, even if more is wanted."""
_UNUSABLE = 2**30
"""The length error that rules a piece out."""

_LEAD_IN_FRAMES = 2
_DECAY_FRAMES = 4
_FADE_IN = np.linspace(0, 1, FRAME_SAMPLES // 2, dtype=np.float32)


class DrySource:
    """The sound that one participant makes before any room or microphone, built up piece by piece."""

    samples: Signal
    """At `RATE`. Speech has about unit power."""
    behaviours: NDArray[np.int8]
    """[frames]: the label of the clip that is active in each frame, or 0."""

    def __init__(self, seconds: float, rng: np.random.Generator) -> None:
        frame_count = round(seconds / FRAME_SECONDS)
        self.samples = np.zeros(frame_count * FRAME_SAMPLES, np.float32)
        self.behaviours = np.zeros(frame_count, np.int8)
        self._rng = rng

    def fill(self, start: float, end: float, clips: ClipSampler, behaviour: int) -> None:
        """Fill a span, given in seconds, with pieces of clips. Each is cut between syllables to end about on time."""
        rng = self._rng
        level = rng.uniform(-_LEVEL_SPREAD_DB, _LEVEL_SPREAD_DB)
        backchannel_drop = rng.uniform(0, _MAX_BACKCHANNEL_DROP_DB)
        if end - start < _BACKCHANNEL_SECONDS:
            level -= backchannel_drop

        position = round(start / FRAME_SECONDS)
        stop = min(round(end / FRAME_SECONDS), len(self.behaviours))
        wanted = max(stop - position, _MIN_PIECE_FRAMES)
        while wanted >= _MIN_PIECE_FRAMES and position < stop:
            clip = clips()
            piece = _choose_piece(rng, clip, wanted)
            self.put(position, clip, piece.start, len(piece), level, behaviour)
            position += len(piece) + int(rng.integers(*_GAP_FRAMES))
            wanted = stop - position

    def put(self, at: int, clip: Clip, first: int, length: int, level: float, behaviour: int) -> None:
        """Add a piece of a clip, and label the frames in which it is active.

        Args:
            at: The frame of this source at which the piece starts.
            clip: The clip to take it from.
            first: The frame of the clip at which the piece starts.
            length: The length of the piece in frames.
            level: Its gain in dB.
            behaviour: Its label.
        """
        length = min(length, len(self.behaviours) - at)
        stop = first + length

        # Where the clip is quiet around the piece, a little of that is kept, so that the sound starts and ends softly.
        lead_in = 0 if clip.active[first - 1] else min(_LEAD_IN_FRAMES, at, first)
        frames_left = min(len(clip.active) - first, len(self.behaviours) - at) - length
        decay = 0 if clip.active[stop : stop + _DECAY_FRAMES].any() else min(_DECAY_FRAMES, frames_left)

        piece = clip.samples[(first - lead_in) * FRAME_SAMPLES : (stop + decay) * FRAME_SAMPLES] * amplitude_gain(level)
        piece[: len(_FADE_IN)] *= _FADE_IN
        piece[-len(_FADE_IN) :] *= _FADE_IN[::-1]
        first_sample = (at - lead_in) * FRAME_SAMPLES
        self.samples[first_sample : first_sample + len(piece)] += piece

        labels = self.behaviours[at : at + length]
        labels[clip.active[first:stop]] = behaviour

    def add_disturbance(self, sound: Signal, level: float, only_if_silent: bool = True) -> None:
        """Add a sound that is neither speech nor laughter at a random time, with a gain of `level` dB.

        With `only_if_silent`, the sound is dropped if the participant vocalises at that time.
        """
        add_at_random_time(self._rng, self.samples, sound, level, self.behaviours if only_if_silent else None)

    def spans(self, behaviour: Behaviour) -> Spans:
        """Where the source has that behaviour, with gaps under 0.2 s closed."""
        return Spans.from_frames(self.behaviours == behaviour, FRAME_SECONDS).bridge(BRIDGE_SECONDS)


def _choose_piece(rng: np.random.Generator, clip: Clip, wanted: int) -> range:
    """Try a few random starts in a clip with every end, and return the frames of the piece nearest to `wanted` long."""
    starts, ends = clip.cut_points
    latest_start = max(starts[0], ends[-1] - min(wanted, _ENOUGH_REMAINING_FRAMES))
    candidates = rng.choice(starts[starts <= latest_start], _CANDIDATE_STARTS)
    lengths = ends - candidates[:, None]
    long_enough = lengths >= min(_MIN_PIECE_FRAMES, int(lengths.max()))
    errors = np.where(long_enough, np.abs(lengths - wanted), _UNUSABLE)
    best_start, best_end = np.unravel_index(errors.argmin(), errors.shape)
    first = int(candidates[best_start])
    length = min(int(lengths[best_start, best_end]), wanted + _MAX_OVERRUN_FRAMES)
    return range(first, first + length)


def add_at_random_time(
    rng: np.random.Generator, samples: Signal, sound: Signal, level: float, busy: NDArray[np.int8] | None = None
) -> None:
    """Add `sound` to `samples` with a gain of `level` dB, unless it would touch a frame in which `busy` is not 0."""
    start = int(rng.integers(len(samples)))
    sound = sound[: len(samples) - start]
    stop = start + len(sound)
    if busy is None or not busy[start // FRAME_SAMPLES : stop // FRAME_SAMPLES + 1].any():
        samples[start:stop] += sound * amplitude_gain(level)
