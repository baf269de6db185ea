"""Recordings of single voices, and where in them there is sound."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, minimum_filter1d
from scipy.signal import butter, sosfiltfilt

from turnscope.acoustics.decibels import to_db
from turnscope.acoustics.spectrum import RATE, Signal
from turnscope.core.errors import InputError
from turnscope.core.spans import Spans
from turnscope.io.audio.containers import AUDIO
from turnscope.io.audio.tracks import Tracks
from turnscope.io.files import naming

TICK = 0.01
TICK_SAMPLES = RATE // 100

_RANGE, _OVER_NOISE, _NOISY_RANGE = 35.0, 10.0, 22.0  # dB
_SOFTEST_WORD = 14.0  # dB below the loud parts; a sound on its own that stays lower is a breath or a click
_LONGEST = 600  # seconds read of one file
_HUM = butter(2, 80, "highpass", fs=RATE, output="sos")


@dataclass(frozen=True, eq=False)
class Clip:
    """One dry recording, scaled to unit power where it is active."""

    samples: Signal
    level: Signal
    """Each 10 ms, in dB of the loud parts."""
    active: NDArray[np.bool_]
    """Within 35 dB of the loud parts and 10 dB above the noise."""

    @classmethod
    def of(cls, samples: Signal) -> Clip:
        samples = np.pad(samples, (TICK_SAMPLES, TICK_SAMPLES + -len(samples) % TICK_SAMPLES))
        power = np.square(sosfiltfilt(_HUM, samples)).reshape(-1, TICK_SAMPLES).mean(axis=1)
        level = to_db(power)
        level -= np.percentile(level[level > level.max() - 60], 95)
        active = level > max(-_RANGE, min(float(np.percentile(level, 5)) + _OVER_NOISE, -_NOISY_RANGE))
        for start, end in Spans.from_frames(active, TICK).bridge(0.1):
            part = slice(round(start / TICK), round(end / TICK))
            active[part] &= level[part].max() > -_SOFTEST_WORD
        scale = 1 / np.sqrt(power[active].mean() + 1e-20)
        return cls((samples * scale).astype(np.float32), level.astype(np.float32), active)

    @cached_property
    def edges(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The ticks at which a piece may start and end without cutting into a syllable."""
        dips = np.flatnonzero((self.level == minimum_filter1d(self.level, 15)) & (self.level < -15) & self.active)
        changes = np.flatnonzero(np.diff(self.active, prepend=False, append=False))
        starts, ends = np.union1d(changes[::2], dips), np.union1d(changes[1::2], dips)
        soon = maximum_filter1d(self.level, 15, origin=-7)[starts]
        return starts[soon >= min(-10, soon.max())], ends


@lru_cache(maxsize=256)
def read_clip(path: Path) -> Clip:
    tracks = Tracks.open([path])
    samples = next(tracks.blocks(RATE, int(min(tracks.seconds, _LONGEST) * RATE) + 1)).sum(axis=0)
    if np.abs(samples).max() < 1e-6:
        raise InputError("is silent", path)
    return Clip.of(samples)


def find_voices(folder: Path) -> list[list[Path]]:
    """Each voice's files: those that share a name up to a `-` or `_`, or else a subfolder."""
    voices = defaultdict(list)
    with naming(folder):
        if not folder.is_dir():
            raise InputError("is not a folder")
        for path in sorted(folder.rglob("*")):
            if path.suffix.lower() in AUDIO and path.name[0] != "." and path.is_file():
                first, *rest = re.split("[-_]", path.stem)
                voices[path.parent, first if rest or path.parent == folder else ""].append(path)
        if not voices:
            raise InputError("holds no audio files")
    return list(voices.values())
