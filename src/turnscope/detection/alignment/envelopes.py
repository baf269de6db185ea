"""What alignment compares: how the band levels of a track change from frame to frame, and where it is loud."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.decibels import centred_mean
from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import BANDS, LEVEL, UNIT, Spectra

LOUD_RANGE_DB = 15.0
"""A frame within this range of its track's peak is loud."""
CHANCE_DEVIATION = 0.33
"""The standard deviation of a frame's similarity to unrelated sound, allowing for the overlap of frames."""

_PEAK_QUANTILE = 0.98
_SMOOTHING_FRAMES = 9
_RISE_LIMITS_DB = (-6, 12)
_STEADY_DB = 1.0  # a flux of about this length or less is no change
_LEAD_DB = 3.0
_LEAST_DIRECTION_SCORE = 5.0
_LEAST_DIRECTION_RATIO = 0.35


class Levels(NamedTuple):
    """One track's smoothed level."""

    relative: Signal
    """[frames]: in dB above its peak."""
    peak: float
    """In dB of full scale."""

    @classmethod
    def of(cls, track: Spectra) -> Levels:
        levels = centred_mean(track[None, :, LEVEL] * np.float32(UNIT), _SMOOTHING_FRAMES)[0]
        peak = float(np.quantile(levels, _PEAK_QUANTILE))
        return cls(levels - np.float32(peak), peak)


def band_rises(spectra: Spectra) -> Signal:
    """[..., frames - 1, pairs of bands]: how far the level rose from each frame to the next, in dB."""
    pair_sums = spectra[..., :BANDS:2] + spectra[..., 1:BANDS:2].astype(np.float32)
    rises = np.diff(pair_sums, axis=-2) * np.float32(UNIT / 2)
    return np.asarray(rises.clip(*_RISE_LIMITS_DB))


def spectral_flux(track: Spectra) -> Signal:
    """[frames, pairs of bands]: which bands rose more than the rest, as unit vectors, or zero in steady sound."""
    flux = np.pad(band_rises(track), ((1, 0), (0, 0)))
    flux -= flux.mean(axis=1, keepdims=True)
    flux /= np.sqrt(similarity(flux, flux) + np.float32(_STEADY_DB**2))[:, None]
    return flux


def similarity(first: Signal, second: Signal) -> Signal:
    """[frames]: the dot product of two fluxes in each frame."""
    return np.asarray(np.einsum("fb,fb->f", first, second))


def heard_across(similarities: Signal, first: Signal, second: Signal) -> tuple[bool, bool]:
    """Whether the first track's own sound is on the second, and whether the second's is on the first.

    The arguments are two tracks' similarities and relative levels at one lag. Sound is a track's own where that
    track is loud and the louder. An echo is never louder than its origin, so at one lag it crosses one way only.
    """
    own_frames: list[NDArray[np.bool_]] = [
        (source > -LOUD_RANGE_DB) & (source > receiver + _LEAD_DB)
        for source, receiver in ((first, second), (second, first))
    ]
    counts = np.array([frames.sum() for frames in own_frames]) + 1
    means = np.array([similarities[frames].sum() for frames in own_frames]) / counts
    is_significant = means * np.sqrt(counts) / CHANCE_DEVIATION > _LEAST_DIRECTION_SCORE
    # While both talk, a trace of the echo is found in the other's own sound.
    there, back = is_significant & (means >= _LEAST_DIRECTION_RATIO * means.max())
    return bool(there), bool(back)
