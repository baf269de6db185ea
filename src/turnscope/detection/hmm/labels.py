"""How near a source is to each microphone, from cross-correlation maxima (Laskowski 2011, sections 9.2 and 9.3)."""

import numpy as np

from turnscope.acoustics.decibels import from_db
from turnscope.acoustics.spectrum import Signal

RULES = ("xmin", "xave")

_CHANCE_COHERENCE = 0.25
_QUIETEST = from_db(-30.0)  # of the wearers' speech


def distance_ratios(maxima: Signal) -> Signal:
    """[tracks, frames, 2]: the least and the mean log ratio of the source's distances, to another and to this track.

    A pair's maximum over the other track's power estimates that ratio (equation 9.14). Tracks without bleed are
    credited with the coherence of chance, so there the far louder one wins. A lone track is compared with silence.
    """
    if maxima.shape[1] == 1:
        return distance_ratios(np.pad(maxima, ((0, 0), (0, 1), (0, 1))))[:1]
    power = np.diagonal(maxima, axis1=1, axis2=2) + _QUIETEST
    mine, theirs = power[:, :, None], power[:, None, :]
    log_ratio = np.log(np.maximum(maxima, _CHANCE_COHERENCE * np.sqrt(mine * theirs)) / theirs)
    others = ~np.eye(maxima.shape[1], dtype=bool)
    least, mean = np.min(log_ratio, axis=2, where=others, initial=np.inf), np.mean(log_ratio, axis=2, where=others)
    return np.stack([least.T, mean.T], axis=2)
