"""Taking echoes out of a stream: the offline model, fitted to the latest seconds."""

import numpy as np

from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import Spectra
from turnscope.detection.calibration import FRAMES_PER_SECOND
from turnscope.detection.echo.delay import (
    CHANGE_FRAMES,
    LONGEST_LAG,
    NO_ECHO,
    LagTracker,
    echo_evidence,
    is_loud,
    spectral_changes,
)
from turnscope.detection.echo.path import EchoPath, Pair, better_path, fit_path
from turnscope.detection.echo.suppression import HANGOVER_FRAMES, suppress

type _Tracks = tuple[int, int]
"""A source and a receiver."""

FITTED_FRAMES = 30 * FRAMES_PER_SECOND
"""How far the fit of a path looks back."""

_IDLE_STEP_FRAMES = 16
"""While nothing suggests an echo, so many frames are examined together. Confirming one takes about as many."""
_SHORTEST_FIT_AGE_FRAMES = 8
_LONGEST_FIT_AGE_FRAMES = FRAMES_PER_SECOND
_LOUD_FRAMES_PER_FIT_AGE = 3
"""While a lag is new, a fit lasts only a third of the source's loud frames since it was found."""


class EchoSuppressor:
    """Finds and follows the echoes among a stream's tracks."""

    def __init__(self, tracks: int) -> None:
        self._tracker = LagTracker(tracks, tracks)
        self._is_other = ~np.eye(tracks, dtype=bool)
        self._unseen_frames = 0
        self._paths: dict[_Tracks, EchoPath] = {}
        self._lag_ages = np.zeros((tracks, tracks), np.int64)
        """In how many frames each source has been loud since the pair's lag was found."""
        self._fits_due = np.zeros((tracks, tracks), np.int64)
        """At what such age each pair is fitted next."""

    def update(self, past: Spectra, new_frames: int, peaks: Signal) -> bool:
        """Learn from the last `new_frames` of the recorded spectra, and say whether an echo has just been found.

        `peaks` holds the level of each track's loudest sounds in dB.
        """
        self._unseen_frames += new_frames
        if self._unseen_frames < _IDLE_STEP_FRAMES and self._tracker.is_idle:
            return False
        new_frames = self._unseen_frames
        self._unseen_frames = 0

        frames = np.arange(past.shape[1] - new_frames - LONGEST_LAG - CHANGE_FRAMES, past.shape[1])
        latest = past[:, np.maximum(frames, 0)]
        loud = is_loud(latest[:, CHANGE_FRAMES:], peaks[:, None])
        evidence = echo_evidence(spectral_changes(latest)[:, CHANGE_FRAMES:], loud).sum(axis=0)
        loud_frames = loud[:, -new_frames:].sum(axis=1, keepdims=True)
        old_lags = self._tracker.lags
        self._tracker.update(evidence * self._is_other, loud_frames)
        lags = self._tracker.lags
        if not (self._paths or lags.any()):
            return False

        self._paths = {pair: path for pair, path in self._paths.items() if lags[pair] != NO_ECHO}
        self._lag_ages = np.where(lags == old_lags, self._lag_ages + loud_frames, 0)
        self._fits_due[lags != old_lags] = 0
        is_due = (lags != NO_ECHO) & (self._lag_ages >= self._fits_due)
        found = [self._refit(past, (source, receiver), peaks) for source, receiver in np.argwhere(is_due).tolist()]
        return any(found)

    def clean(self, past: Spectra, frames: int, stream_frames: int) -> Spectra:
        """The last so many frames of the recorded spectra without echoes. `stream_frames` have been recorded in all."""
        if not self._paths:
            return past[:, -frames:]
        last = past.shape[1]
        first = max(last - frames - HANGOVER_FRAMES, 0)
        cleaned = past[:, first:].copy()
        for receiver in {receiver for _, receiver in self._paths}:
            echoes = [
                (path, path.predict(past[pair[0]], first, last))
                for pair, path in self._paths.items()
                if pair[1] == receiver
            ]
            cleaned[receiver] = suppress(cleaned[receiver], echoes, stream_frames - cleaned.shape[1])
        return cleaned[:, -frames:]

    def _refit(self, past: Spectra, pair: _Tracks, peaks: Signal) -> bool:
        """Fit a pair's path again, and say whether it is a new one. Where too little was said, the old one stays."""
        age = self._lag_ages[pair]
        lifetime = np.clip(age // _LOUD_FRAMES_PER_FIT_AGE, _SHORTEST_FIT_AGE_FRAMES, _LONGEST_FIT_AGE_FRAMES)
        self._fits_due[pair] = age + lifetime
        lag = int(self._tracker.lags[pair])
        path = fit_path(Pair.of(past, peaks, *pair), lag, at=past.shape[1])
        old_path = self._paths.get(pair)
        is_new = old_path is None or abs(old_path.lags[0] - lag) > 1
        path = better_path(path, None if is_new else old_path)
        if path is None:
            return False
        self._paths[pair] = path
        return is_new
