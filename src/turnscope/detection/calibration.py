"""What a recording says about its own microphones: speech levels, noise floors, and each pair's leakage.

Nothing here needs labels or equal gains. Bleed is the least that one track ever holds of what is loud on another.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.decibels import centred_mean, running
from turnscope.acoustics.spectrum import LEVEL, SILENCE, STEP, UNIT, VOICING, Signal, Spectra

LEVELS = slice(LEVEL + 1)
"""The columns that are in dB: the bands and their sum."""
SECOND = round(1 / STEP)
DEPTH = 72.0
"""dB below a track's peak at which it counts as muted."""

_VOICED = 42
_UNVOICED_PENALTY = 15.0  # dB; keeps bumps and breaths from setting a track's level
_LOUD_RANGE = 15.0  # dB below a track's peak
_QUIETEST_PEAK = -110.0
_LASTING = 11  # seconds; speech dips more often than this, so what does not is noise
_MOST_FRAMES = 2_000


@dataclass(frozen=True, eq=False)
class Calibration:
    """All in dB. Pairs are [source, hearer]."""

    peak: Signal
    """[tracks]: the level of loud voiced sound."""
    floors: Signal
    """[tracks, seconds, LEVELS]: steady noise."""
    clearance: Signal
    """[tracks]: how far the peak is above the usual noise."""
    leak: Signal
    """[tracks, tracks, LEVELS]: what to add to a source's level to get its bleed's."""
    lateness: Signal
    """[tracks, tracks]: positive if the hearer's level trails the source's, as reverberant sound does."""
    closeness: Signal
    """[tracks, 2]: how steeply its own sounds end, and how periodic they are. A room blurs both."""

    @property
    def separation(self) -> Signal:
        """Leakage there and back, which gains do not change. Near zero if two tracks only ever hear one talker."""
        return -(self.leak[..., LEVEL] + self.leak[..., LEVEL].T)


def calibrate(spectra: Spectra, share: float = 0.005) -> Calibration:
    """`share` is the part of a track's time that lies above its peak."""
    tracks, frames, _ = spectra.shape
    level = centred_mean(spectra[..., LEVEL] * np.float32(UNIT), 5)
    floors = np.array([_floors(track) for track in spectra])
    peak, clearance, loud = np.zeros(tracks, np.float32), np.zeros(tracks, np.float32), []
    for track, row in enumerate(level):
        voiced = centred_mean(spectra[track, None, :, VOICING], 5)[0] > _VOICED / UNIT
        salience = row - np.float32(_UNVOICED_PENALTY) * ~voiced
        top = float(np.quantile(salience, 1 - np.clip(3 / frames, share, 0.5)))
        noise = floors[track, :, LEVEL]
        usual = float(np.median(heard)) if len(heard := noise[noise > top - DEPTH]) > len(noise) / 5 else SILENCE
        peak[track] = max(top, usual + 10, _QUIETEST_PEAK)
        clearance[track] = min(peak[track] - usual, DEPTH)
        near = np.flatnonzero(salience >= top - _LOUD_RANGE)
        loud.append(near[:: len(near) // _MOST_FRAMES + 1])
    relative = level - peak[:, None]
    closeness = np.array([_closeness(spectra[track], relative, track, frames) for track, frames in enumerate(loud)])
    leak, lateness = zip(*(_leakage(spectra, level, peak, *source) for source in enumerate(loud)), strict=True)
    return Calibration(
        peak, np.maximum(floors, peak[:, None, None] - DEPTH), clearance, np.array(leak), np.array(lateness), closeness
    )


def _floors(track: Spectra) -> Signal:
    """Each second's quietest tenth, then an opening: it levels short rises, and leaves steps where they are."""
    padded = np.pad(track[:, LEVELS], ((0, -len(track) % SECOND), (0, 0)), mode="symmetric")
    tenths = padded.reshape(-1, 10, SECOND // 10, LEVEL + 1).sum(axis=2, dtype=np.int32)
    quietest = tenths.min(axis=1).astype(np.float32) * np.float32(UNIT * 10 / SECOND)
    return running(np.maximum, running(np.minimum, quietest, _LASTING), _LASTING)


def _closeness(spectra: Spectra, relative: Signal, track: int, frames: NDArray[np.intp]) -> Signal:
    """From the half of its loud frames in which the track most outdoes the others."""
    lead = relative[track, frames] - relative[:, frames].mean(axis=0)
    frames = frames[lead >= np.median(lead)]
    later = spectra[np.minimum(frames + 3, len(spectra) - 1), :LEVEL]
    falls = np.maximum(spectra[frames, :LEVEL] - later, 0).mean(axis=1)
    return np.array([np.quantile(falls, 0.9), spectra[frames, VOICING].mean()], np.float32) * np.float32(UNIT)


def _leakage(
    spectra: Spectra, level: Signal, peak: Signal, source: int, frames: NDArray[np.intp]
) -> tuple[Signal, Signal]:
    """For each hearer, from those of the source's loud frames in which the hearer is about as low as it gets."""
    lead = level[source, frames] - level[:, frames]
    alone = np.empty(lead.shape, np.float32)
    for hearer, row in enumerate(lead):
        # A muted stretch says nothing about bleed, unless a gate shuts all of it out.
        sounding = level[hearer, frames] > peak[hearer] - DEPTH
        counted = sounding if sounding.mean() > 0.25 else np.ones_like(sounding)
        clear = np.quantile(row[counted], 0.85, method="nearest")
        alone[hearer] = counted & (row >= clear - 5) & (row <= clear + 3)

    levels = spectra[:, frames, LEVELS] * np.float32(UNIT)
    differences = levels - levels[source]
    # A band's leakage shows best where the source is strong in that band.
    weights = np.maximum(levels[source] - levels[source].mean(axis=0), 0) + np.float32(1)
    leak = (alone[:, None] @ (differences * weights))[:, 0] / (alone @ weights)

    before, after = (spectra[:, np.clip(frames + shift, 0, level.shape[1] - 1), LEVEL] * UNIT for shift in (-2, 2))
    fall = np.clip((before - after + before[source] - after[source]) / 2, -15, 15)
    fall = alone * (fall - (alone * fall).sum(axis=1, keepdims=True) / alone.sum(axis=1, keepdims=True))
    lateness = (fall * differences[..., LEVEL]).sum(axis=1) / (np.square(fall).sum(axis=1) + 200)
    return leak, lateness.astype(np.float32)
