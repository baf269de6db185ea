"""Recordings of single voices, and where in them there is sound. Activity is kept in frames of 10 ms."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, minimum_filter1d
from scipy.signal import butter, sosfiltfilt

from turnscope.acoustics.decibels import Floats, to_db
from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import RATE
from turnscope.core.errors import InputError, counted
from turnscope.core.spans import Spans
from turnscope.io.audio.containers import AUDIO
from turnscope.io.audio.tracks import Tracks
from turnscope.io.files import errors_in

type Voices = str | PathLike[str] | Sequence[Sequence[str | PathLike[str]]]
"""A folder of recordings, or a list of files for each voice."""
type ClipSampler = Callable[[], Clip]
"""A function that draws a clip at random."""

FRAMES_PER_SECOND = 100
FRAME_SECONDS = 1 / FRAMES_PER_SECOND
FRAME_SAMPLES = RATE // FRAMES_PER_SECOND
"""The length of a frame in samples."""

_MAX_CLIP_SECONDS = 600
"""No more than this is read of one file."""
_SILENT_AMPLITUDE = 1e-6
_POWER_FLOOR = 1e-20
_HUM_FILTER = butter(2, 80, "highpass", fs=RATE, output="sos")

# The "loud parts" of a clip are this percentile of the frames within this range of its loudest one.
_LOUD_PERCENTILE = 95
_SOUNDING_RANGE_DB = 60
_NOISE_PERCENTILE = 5

_NOISE_MARGIN_DB = 10.0
"""A frame is active if it is this far above the noise, with the threshold kept between the next two levels."""
_LOWEST_THRESHOLD_DB = -35.0
_HIGHEST_THRESHOLD_DB = -22.0
_SOFTEST_WORD_DB = -14.0
"""An isolated sound that stays this far below the loud parts is a breath or a click."""
_ISOLATING_GAP_SECONDS = 0.1

_SYLLABLE_FRAMES = 15
_DIP_DB = -15
"""A local minimum below this level counts as the boundary of a syllable."""
_ONSET_DB = -10
"""A piece must reach this level within its first syllable."""


class CutPoints(NamedTuple):
    """The frames at which a piece of a clip may start and end without cutting into a syllable."""

    starts: NDArray[np.intp]
    ends: NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Clip:
    """One dry recording of a voice."""

    samples: Signal
    """At `RATE`, scaled to unit power where the clip is active."""
    level: Signal
    """[frames] in dB relative to the loud parts."""
    active: NDArray[np.bool_]
    """[frames]: whether the voice sounds, which is within 35 dB of the loud parts and 10 dB above the noise."""

    @classmethod
    def from_samples(cls, samples: Signal) -> Self:
        """Measure samples at `RATE`, after padding them to whole frames with a silent one at each end."""
        to_whole_frames = -len(samples) % FRAME_SAMPLES
        samples = np.pad(samples, (FRAME_SAMPLES, FRAME_SAMPLES + to_whole_frames))
        power = np.square(sosfiltfilt(_HUM_FILTER, samples)).reshape(-1, FRAME_SAMPLES).mean(axis=1)
        level = to_db(power)
        level -= np.percentile(level[level > level.max() - _SOUNDING_RANGE_DB], _LOUD_PERCENTILE)
        active = _active_frames(level)
        scale = 1 / np.sqrt(power[active].mean() + _POWER_FLOOR)
        return cls((samples * scale).astype(np.float32), level.astype(np.float32), active)

    @property
    def active_range(self) -> range:
        """The frames from the first active one to the last. The clip must have some."""
        frames = np.flatnonzero(self.active)
        return range(frames[0], frames[-1] + 1)

    @cached_property
    def cut_points(self) -> CutPoints:
        """The edges of the active stretches, and the dips in level within them."""
        is_minimum = self.level == minimum_filter1d(self.level, _SYLLABLE_FRAMES)
        dips = np.flatnonzero(is_minimum & (self.level < _DIP_DB) & self.active)
        edges = np.flatnonzero(np.diff(self.active, prepend=False, append=False))
        starts = np.union1d(edges[::2], dips)
        ends = np.union1d(edges[1::2], dips)

        peak_ahead = maximum_filter1d(self.level, _SYLLABLE_FRAMES, origin=-(_SYLLABLE_FRAMES // 2))[starts]
        loud_enough = peak_ahead >= min(_ONSET_DB, peak_ahead.max())
        return CutPoints(starts[loud_enough], ends)


def _active_frames(level: Floats) -> NDArray[np.bool_]:
    """Where a voice sounds, from [frames] levels in dB relative to the loud parts."""
    above_noise = float(np.percentile(level, _NOISE_PERCENTILE)) + _NOISE_MARGIN_DB
    threshold = max(_LOWEST_THRESHOLD_DB, min(above_noise, _HIGHEST_THRESHOLD_DB))
    active = level > threshold
    for start, end in Spans.from_frames(active, FRAME_SECONDS).bridge(_ISOLATING_GAP_SECONDS):
        sound = slice(round(start / FRAME_SECONDS), round(end / FRAME_SECONDS))
        if level[sound].max() <= _SOFTEST_WORD_DB:
            active[sound] = False
    return active


@lru_cache(maxsize=256)
def read_clip(path: Path) -> Clip:
    """Read up to ten minutes of an audio file, with its channels added up."""
    tracks = Tracks.open([path])
    length = int(min(tracks.seconds, _MAX_CLIP_SECONDS) * RATE) + 1
    samples = next(tracks.blocks(RATE, length)).sum(axis=0)
    if np.abs(samples).max() < _SILENT_AMPLITUDE:
        raise InputError("is silent", path)
    return Clip.from_samples(samples)


def find_voices(folder: Path) -> list[list[Path]]:
    """List each voice's audio files: those whose names agree up to a `-` or `_`, or else those of one subfolder."""
    voices = defaultdict(list)
    with errors_in(folder):
        if not folder.is_dir():
            raise InputError("is not a folder")
        for path in sorted(folder.rglob("*")):
            if path.suffix.lower() not in AUDIO or path.name.startswith(".") or not path.is_file():
                continue
            prefix, *rest = re.split("[-_]", path.stem)
            name_tells_voice = bool(rest) or path.parent == folder
            voices[path.parent, prefix if name_tells_voice else ""].append(path)
        if not voices:
            raise InputError("holds no audio files")
    return list(voices.values())


def assign_voices(rng: np.random.Generator, voices: Voices, people: int, noun: str) -> list[ClipSampler]:
    """Choose a different voice for each participant. `noun` is what the error calls a voice if there are too few."""
    folder = None
    if isinstance(voices, str | PathLike):
        folder = Path(voices)
        voices = find_voices(folder)
    if len(voices) < people:
        raise InputError(f"holds {counted(len(voices), noun)}, and each of {people} participants needs one", folder)
    chosen = rng.choice(len(voices), people, replace=False)
    return [partial(_draw_clip, rng, voices[voice]) for voice in chosen]


def _draw_clip(rng: np.random.Generator, files: Sequence[str | PathLike[str]]) -> Clip:
    return read_clip(Path(files[int(rng.integers(len(files)))]))
