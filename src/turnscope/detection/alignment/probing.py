"""Looking for a window of one envelope in another.

Times and lags are in frames. A probe is a window of the first envelope, and a lag is how much later the second has it.
"""

from typing import NamedTuple

import numpy as np

from turnscope.acoustics.framing import Signal
from turnscope.detection.alignment.envelopes import (
    CHANCE_DEVIATION,
    MEDIAN_TO_DEVIATION,
    PEAK_NEIGHBOURS,
    Envelope,
    excerpt,
    fft_size,
    interpolate_peak,
)

PROBE_FRAMES = 256
HOP_FRAMES = PROBE_FRAMES // 2

_HOLD_MARGIN = 2
_HOLD_SCORE = 3.0
_PEAKS_PER_SEARCH = 8
_LEAST_PEAK_RATIO = 0.6
_FEWEST_LOUD_FRAMES = 20
_FEWEST_FFT_LAGS = 40


class Hit(NamedTuple):
    """A probe in which the second envelope was found."""

    time: int
    """The probe's middle."""
    lag: float
    score: float
    """In standard deviations of chance."""


class Prober:
    """Checks a known lag, which is cheap, or searches a range of them."""

    def __init__(self, first: Envelope, second: Envelope) -> None:
        self._first = first
        self._second = second

    def is_loud(self, time: int, lag: float) -> bool:
        """Whether either envelope has sound there that the other might share."""
        start = time - HOP_FRAMES
        first = excerpt(self._first.is_loud, start, PROBE_FRAMES)
        second = excerpt(self._second.is_loud, start + round(lag), PROBE_FRAMES)
        return bool(np.count_nonzero(first | second) >= _FEWEST_LOUD_FRAMES)

    def check(self, time: int, lag: float) -> Hit | None:
        """The hit at about this lag, if there is one."""
        scores = self._scores(time, round(lag), _HOLD_MARGIN + PEAK_NEIGHBOURS)
        best = int(scores[PEAK_NEIGHBOURS:-PEAK_NEIGHBOURS].argmax())
        around = scores[best : best + 2 * PEAK_NEIGHBOURS + 1]
        if around.argmax() != PEAK_NEIGHBOURS or around.max() < _HOLD_SCORE:
            return None
        return Hit(time, round(lag) + best - _HOLD_MARGIN + float(interpolate_peak(around)), float(around.max()))

    def search(self, time: int, lowest: int, highest: int) -> list[int]:
        """The best few lags in a range, of those that beat what chance gives among so many."""
        margin = (highest - lowest) // 2
        scores = self._scores(time, lowest + margin, margin)
        # Music and hum resemble themselves at many lags.
        scores /= max(MEDIAN_TO_DEVIATION * float(np.median(np.abs(scores))), 1)
        least = max(np.sqrt(2 * np.log(len(scores))), _LEAST_PEAK_RATIO * scores.max())
        lags = []
        for _ in range(_PEAKS_PER_SEARCH):
            best = int(scores.argmax())
            if scores[best] > least:
                lags.append(lowest + best)
                scores[max(best - PEAK_NEIGHBOURS, 0) : best + PEAK_NEIGHBOURS + 1] = 0
        return lags

    def _scores(self, time: int, lag: int, margin: int) -> Signal:
        """How similar the frames are in which either is loud, in deviations of chance, at lags within `margin`."""
        start = time - HOP_FRAMES
        second_start = start + lag - margin
        second_length = PROBE_FRAMES + 2 * margin
        first = excerpt(self._first.flux, start, PROBE_FRAMES)
        second = excerpt(self._second.flux, second_start, second_length)
        first_loud = excerpt(self._first.is_loud, start, PROBE_FRAMES)[:, None]
        second_loud = excerpt(self._second.is_loud, second_start, second_length)[:, None]
        sums = _correlate(first * first_loud, second) + _correlate(first * ~first_loud, second * second_loud)
        counts = first_loud.sum() + _correlate((~first_loud).astype(np.float32), second_loud.astype(np.float32))
        return np.asarray(sums / (CHANCE_DEVIATION * np.sqrt(counts + _FEWEST_LOUD_FRAMES)), np.float32)


def _correlate(short: Signal, long: Signal) -> Signal:
    """The dot product of [frames, columns] values with each equally long excerpt of more."""
    lags = len(long) - len(short) + 1
    if lags < _FEWEST_FFT_LAGS:
        return np.array([np.vdot(short, long[lag : lag + len(short)]) for lag in range(lags)])
    size = fft_size(len(long))
    products = np.fft.rfft(short.T, size, norm="ortho").conj() * np.fft.rfft(long.T, size, norm="ortho")
    return np.asarray(np.fft.irfft(products.sum(axis=0), size, norm="ortho")[:lags] * np.float32(size**0.5))
