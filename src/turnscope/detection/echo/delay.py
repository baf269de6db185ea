"""Whether one track echoes another, and at what lag, from how their spectra change.

An echo's spectrum changes as its source's did a moment before, whatever the gains and the colour of the path.
In a pair of tracks, the source holds the voice and the receiver its echo. Lags are in frames.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import LEVEL, UNIT, Spectra

SHORTEST_LAG = 2
"""Anything sooner is bleed, which the detectors model themselves."""
LONGEST_LAG = 53
LAGS = LONGEST_LAG - SHORTEST_LAG + 1
NO_ECHO = 0
"""Stands for the lag of a pair without an echo."""
CHANGE_FRAMES = 2
"""A change is measured across so many frames, the fewest whose windows do not overlap."""
TELEPHONE_BANDS = slice(3, 23)
"""About 250 to 3,400 Hz, which every line and loudspeaker carries."""
CONFIRMING_EVIDENCE = 9.0
"""The cumulative evidence that confirms an echo. A clear one gives nearly 0.7 in each loud frame."""

_LOUD_RANGE_DB = 22.0  # a frame within this range of the source's peak should have an audible echo
_SMALLEST_CHANGE_DB = 4.0  # added to each norm, so that steady sound resembles nothing
_CHANCE_SIMILARITY = 0.17  # what a loud frame has to exceed to count for an echo
_IDLE_EVIDENCE = 3.0
_MOST_EVIDENCE = 14.0
_SWITCHING_LEAD = 3.0
_HOLD_LOUD_FRAMES = 400  # an echo is over once the source has been loud for so long without confirming it


def spectral_changes(spectra: Spectra) -> Signal:
    """[..., frames, bands]: how the shape of the spectrum has just changed, as vectors of nearly unit length."""
    levels = spectra[..., TELEPHONE_BANDS].astype(np.float32)
    bands = levels.shape[-1]
    changes = np.zeros_like(levels)
    np.subtract(levels[..., CHANGE_FRAMES:, :], levels[..., :-CHANGE_FRAMES, :], out=changes[..., CHANGE_FRAMES:, :])
    # A rise of all bands alike is left out, since any two syllables have that in common.
    changes -= changes @ np.full((bands, 1), 1 / bands, np.float32)
    norms = np.sqrt(np.einsum("...b,...b->...", changes, changes) + np.float32(_SMALLEST_CHANGE_DB / UNIT) ** 2)
    changes /= norms[..., None]
    return changes


def is_loud(spectra: Spectra, peak: Signal | float) -> NDArray[np.bool_]:
    """[..., frames]: where a track is near its `peak`, which is in dB and broadcasts against the result."""
    return np.asarray(spectra[..., LEVEL] > (peak - _LOUD_RANGE_DB) / UNIT)


def echo_evidence(changes: Signal, loud: NDArray[np.bool_], stride: int = 1) -> Signal:
    """[frames, LAGS, sources, receivers]: by how much more than chance a receiver's change resembles a source's.

    It is zero where the source was not loud. The shortest lag comes first.

    Args:
        changes: [tracks, LONGEST_LAG + frames, bands] from `spectral_changes`. The first frames only serve as sources.
        loud: [tracks, LONGEST_LAG + frames] from `is_loud`.
        stride: The distance between the frames that are looked at.
    """
    tracks, frames, bands = changes.shape
    # One more column makes the same product subtract the chance similarity.
    sources = np.empty((frames, tracks, bands + 1), np.float32)
    sources[..., :bands] = changes.swapaxes(0, 1)
    sources[..., bands] = 1
    receivers = sources[LONGEST_LAG::stride].swapaxes(1, 2).copy()
    receivers[:, bands] = -_CHANCE_SIMILARITY
    sources *= loud.T[..., None]

    window = (LONGEST_LAG + 1) * tracks
    windows = sliding_window_view(sources.ravel(), window * (bands + 1))[:: stride * tracks * (bands + 1)]
    products = windows.reshape(len(receivers), window, bands + 1) @ receivers
    by_lag = products.reshape(len(receivers), LONGEST_LAG + 1, tracks, tracks)[:, ::-1]
    by_lag[:, SHORTEST_LAG] -= np.maximum(by_lag[:, 0], 0)  # reverberant bleed reaches this far
    return np.asarray(by_lag[:, SHORTEST_LAG:])


class LagTracker:
    """Follows the lag of the echo in each of some pairs of tracks, by Page's cumulative sum test at every lag."""

    def __init__(self, *shape: int) -> None:
        self.lags = np.full(shape, NO_ECHO)
        """Each pair's present lag."""
        self._sums = np.zeros((LAGS, *shape), np.float32)
        self._unconfirmed_frames = np.zeros(shape, np.int64)

    @property
    def is_idle(self) -> bool:
        """Whether there is no echo, and hardly any evidence of one."""
        return not self.lags.any() and bool(self._sums.max() < _IDLE_EVIDENCE)

    def update(self, evidence: Signal, loud_frames: NDArray[np.integer]) -> None:
        """Take the [LAGS, *shape] evidence of a few frames, in so many of which each pair's source was loud."""
        sums = np.maximum(self._sums + evidence, 0)
        best = sums.max(axis=0)
        is_confirmed = best >= CONFIRMING_EVIDENCE
        self._sums = sums
        if not (is_confirmed.any() or self.lags.any()):
            return

        # The sums are bounded, so that an old lag soon gives way to a new one.
        self._sums = np.maximum(sums - np.maximum(best - _MOST_EVIDENCE, 0), 0)
        present = np.take_along_axis(sums, np.maximum(self.lags - SHORTEST_LAG, 0)[None], axis=0)[0]
        is_new = is_confirmed & ((self.lags == NO_ECHO) | (best > present + _SWITCHING_LEAD))
        self._unconfirmed_frames = np.where(is_confirmed, 0, self._unconfirmed_frames + loud_frames)
        held = np.where(self._unconfirmed_frames < _HOLD_LOUD_FRAMES, self.lags, NO_ECHO)
        self.lags = np.where(is_new, sums.argmax(axis=0) + SHORTEST_LAG, held)
