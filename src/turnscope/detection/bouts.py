"""Whether each laugh bout is voiced."""

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.spectrum import LEVEL, RIPPLE, STEP, UNIT, VOICING, Spectra
from turnscope.core.spans import Spans

VOICED_FRACTION = 0.2
"""The fraction of voiced frames from which a bout is voiced. As in the thesis, a little voicing is enough."""

_LOUD_RANGE_DB = 15
"""Only frames within this range of a bout's loudest count."""
_PERIODICITY_THRESHOLD = 100
"""The sum of `VOICING` and `RIPPLE` above which a frame has a pitch.

Ripple is added because a high voice or a hum has few harmonics, but they stand out.
"""


def voiced_fractions(track: Spectra, bouts: Spans) -> NDArray[np.float64]:
    """For each bout, the fraction of its loud frames that have a pitch. `track` is [frames, COLUMNS]."""
    fractions = np.zeros(len(bouts))
    for index, (start, end) in enumerate(bouts):
        first = min(int(start / STEP), len(track) - 1)
        frames = track[first : int(end / STEP) + 1] * UNIT
        is_loud = frames[:, LEVEL] > frames[:, LEVEL].max() - _LOUD_RANGE_DB
        periodicity = frames[is_loud, VOICING] + frames[is_loud, RIPPLE]
        fractions[index] = (periodicity > _PERIODICITY_THRESHOLD).mean()
    return fractions


def voiced_laughter(track: Spectra, bouts: Spans) -> Spans:
    """Those of the bouts that are voiced."""
    return bouts.select(voiced_fractions(track, bouts) >= VOICED_FRACTION)
