"""How near a source is to each microphone, from cross-correlation maxima (Laskowski 2011, sections 9.2 and 9.3)."""

import numpy as np

from turnscope.acoustics.decibels import from_db
from turnscope.acoustics.framing import Signal

RULES = ("xmin", "xave")
"""The rules that label frames without a model, from the least and from the mean of the log ratios."""

_CHANCE_COHERENCE = 0.25
_POWER_FLOOR = from_db(-30.0)
"""Relative to the power of the wearers' speech."""


def distance_ratios(maxima: Signal) -> Signal:
    """Estimate how much farther the sound's source is from the other microphones than from each track's own.

    A pair's maximum over the other track's power estimates the ratio of the distances (equation 9.14). Tracks without
    bleed are credited with the coherence of chance, so that the far louder one wins. A lone track is compared with
    silence.

    Args:
        maxima: [frames, tracks, tracks] cross-correlation maxima, with powers on the diagonal.

    Returns:
        [tracks, frames, 2] natural logarithms of the ratios: the least and the mean over the other tracks.
    """
    tracks = maxima.shape[1]
    if tracks == 1:
        with_silent_track = np.pad(maxima, ((0, 0), (0, 1), (0, 1)))
        return distance_ratios(with_silent_track)[:1]
    power = np.diagonal(maxima, axis1=1, axis2=2) + _POWER_FLOOR
    target_power = power[:, :, None]
    other_power = power[:, None, :]
    chance_maxima = _CHANCE_COHERENCE * np.sqrt(target_power * other_power)
    log_ratios = np.log(np.maximum(maxima, chance_maxima) / other_power)

    is_other = ~np.eye(tracks, dtype=bool)
    least = np.min(log_ratios, axis=2, where=is_other, initial=np.inf)
    mean = np.mean(log_ratios, axis=2, where=is_other)
    return np.stack([least.T, mean.T], axis=2)
