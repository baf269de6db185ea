"""Whether each laugh bout is voiced."""

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.spectrum import LEVEL, RIPPLE, STEP, UNIT, VOICING, Spectra
from turnscope.core.spans import Spans

_LOUD_RANGE, _PERIODIC = 15, 100  # a high voice or a hum has few harmonics, but they stand out
VOICED = 0.2
"""As in the thesis, a bout is voiced unless next to none of it is."""


def voicing(track: Spectra, bouts: Spans) -> NDArray[np.float64]:
    """For each bout, the share of its loud frames that have a pitch."""
    shares = np.zeros(len(bouts))
    for number, (start, end) in enumerate(bouts):
        frames = track[min(int(start / STEP), len(track) - 1) : int(end / STEP) + 1] * UNIT
        loud = frames[:, LEVEL] > frames[:, LEVEL].max() - _LOUD_RANGE
        shares[number] = (frames[loud, VOICING] + frames[loud, RIPPLE] > _PERIODIC).mean()
    return shares


def voiced_laughter(track: Spectra, bouts: Spans) -> Spans:
    return bouts.select(voicing(track, bouts) >= VOICED)
