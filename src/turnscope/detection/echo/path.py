"""The path of an echo, as a filter on band powers, and how it is fitted.

Phases play no part, so a codec, a distorting loudspeaker or a drifting clock does not upset the model.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.decibels import Floats, centred_mean
from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import LEVEL, STEP, UNIT, Spectra
from turnscope.detection.calibration import LEVELS
from turnscope.detection.echo.delay import LONGEST_LAG, SHORTEST_LAG, TELEPHONE_BANDS, is_loud, spectral_changes

type _Frames = NDArray[np.intp]

_TAPS = 40  # the first is one frame before the lag
_DIRECT_TAPS = 3
_TAIL_DECAYS_DB = (6.0, 3.0, 1.5, 0.75)  # in each frame: reverberation times from 0.2 to 1.6 s
_INITIAL_WEIGHTS = (0.15, 0.5, 0.15, 0.1, 0.05, 0.02, 0.005)
_PATH_FRAMES = LONGEST_LAG + _TAPS  # how many of the source's frames before its own an echo can depend on

# Fitting
_MATCH_SMOOTHING_FRAMES = 7
_MATCH_SIMILARITY = 0.3
_SECOND_SIMILARITY = 0.15
_FEWEST_MATCHES = 8
_MOST_MATCHES = 150
_CLEAR_MATCH_FRACTION = 0.75  # of the best similarity. Weaker matches may be double talk.
_NEAR_MATCH_FRAMES = np.arange(-5, 20)  # the pauses that follow show the reverberation
_MOST_FITTED_FRAMES = 300
_LARGEST_SPREAD_DB = 6.0
_WORSE_FIT_DB = 1.0
_FAINTEST_DB = -36.0  # an echo further below both its source and the receiver's own voice is left alone
_ITERATIONS = 12
_DOUBLE_TALK_DB = 4.0  # a frame that is further from the prediction is left out of the fit
_LARGEST_RATIO = 6.0  # of a band's power to the expected, which bounds the pull of double talk
_LEAST_GAIN = 1e-10
_AUDIBLE_RATIO = 4.0  # of the echo to the noise
_LARGEST_SELF_SIMILARITY = 0.5  # as a fraction of the similarity to the receiver
_LARGEST_SOONER_SIMILARITY = 1.12  # likewise. An echo of 30 ms is as similar one frame sooner.
_TOLERANCE_DB = 3.0
_NOISE_QUANTILES = (0.01, 0.07)

_NEPERS_PER_UNIT = np.float32(UNIT * np.log(10) / 10)


def _basis() -> Signal:
    """[shapes, taps]: single taps around the lag, and then exponential tails. Each has a sum of one."""
    taps = np.arange(_TAPS)
    tails = 10 ** (-np.outer(_TAIL_DECAYS_DB, taps) / 10) * (taps >= _DIRECT_TAPS)
    shapes = np.vstack([np.eye(_DIRECT_TAPS, _TAPS), tails])
    return np.asarray(shapes / shapes.sum(axis=1, keepdims=True), np.float32)


_BASIS = _basis()


@dataclass(frozen=True, eq=False)
class Pair:
    """The [frames, COLUMNS] spectra of two tracks, and the levels of their loudest sounds in dB."""

    source: Spectra
    receiver: Spectra
    source_peak: float
    receiver_peak: float

    @classmethod
    def of(cls, spectra: Spectra, peaks: Signal, source: int, receiver: int) -> Pair:
        return cls(spectra[source], spectra[receiver], float(peaks[source]), float(peaks[receiver]))

    @cached_property
    def source_changes(self) -> Signal:
        return spectral_changes(self.source)

    @cached_property
    def receiver_changes(self) -> Signal:
        return spectral_changes(self.receiver)

    def crop(self, frames: slice) -> Pair:
        return Pair(self.source[frames], self.receiver[frames], self.source_peak, self.receiver_peak)


@dataclass(frozen=True, eq=False)
class EchoPath:
    """How the sound of one track comes back on another."""

    lags: tuple[int, ...]
    """In frames: the echo's own, and that of a second arrival of the same sound if there is one, such as bleed."""
    response: Signal
    """[lags * taps]: the share of the power in each frame, from the one before each lag."""
    gains: Signal
    """[LEVELS]: the echo's power over the source's."""
    spread: float
    """The root-mean-square error of the predicted band levels in dB. Reverberation and codecs raise it."""
    noise: Spectra
    """[frames, COLUMNS]: some of the receiver's quietest frames, which take the echo's place."""

    @property
    def delay(self) -> float:
        """The delay of the direct sound in seconds."""
        offset = np.average(np.arange(_DIRECT_TAPS) - 1, weights=self.response[:_DIRECT_TAPS])
        return float(self.lags[0] + offset) * STEP

    @property
    def level(self) -> float:
        """The echo's level over the source's in dB."""
        return float(decibels(self.gains[LEVEL]))

    def predict(self, source: Spectra, first: int, last: int) -> Signal:
        """[frames, LEVELS]: the power of the echo from frame `first` up to `last` of the source's [frames, COLUMNS]."""
        start = max(first - _PATH_FRAMES, 0)
        history = _history(powers(source[start:last]), np.arange(first, last) - start, self.lags)
        return np.asarray(self.response @ history * self.gains)


def fit_path(pair: Pair, lag: int, at: int, residual: Spectra | None = None) -> EchoPath | None:
    """Fit the path at a lag to the echo that is nearest frame `at`, or return None if there is no such echo.

    With a `residual`, which is the receiver after cancellation, the path predicts what is left of the echo there.
    """
    matches, similarities = matching_frames(pair, lag)
    if len(matches) < _FEWEST_MATCHES:
        return None
    receiver = pair.receiver if residual is None else residual
    nearest = np.argsort(np.abs(matches - at), kind="stable")[:_MOST_MATCHES]
    similarities = similarities[nearest]
    least_similarity = max(np.median(similarities), _CLEAR_MATCH_FRACTION * similarities.max())
    matches = matches[nearest[similarities >= least_similarity]]
    nearby = np.unique((matches[:, None] + _NEAR_MATCH_FRAMES).clip(0, len(receiver) - 1))
    frames = _thinned(nearby)

    noise = _quietest_frames(receiver)
    noise_power = powers(noise).mean(axis=0)
    source_power = powers(pair.source)
    lags = (lag, *_second_arrival(pair, lag, frames))
    basis = np.kron(np.eye(len(lags), dtype=np.float32), _BASIS)
    weights = np.array(_INITIAL_WEIGHTS * len(lags), np.float32)
    at_matches = weights @ basis @ _history(source_power, matches, lags)
    gains: Signal = np.median(powers(receiver[matches]) / at_matches, axis=0).astype(np.float32)

    shapes = basis @ _history(source_power, frames, lags)
    weights, gains, spread = _refine(shapes, powers(receiver[frames]), noise_power, weights, gains)
    path = EchoPath(lags, weights @ basis, gains, spread, noise)
    return path if residual is not None or _is_plausible(path, pair) else None


def better_path(new: EchoPath | None, old: EchoPath | None) -> EchoPath | None:
    """The new fit, unless there is none or it is both louder and less exact than the old, as double talk makes it."""
    if new is None or old is None:
        return new or old
    return old if min(new.level - old.level, new.spread - old.spread) > _WORSE_FIT_DB else new


def matching_frames(pair: Pair, lag: int) -> tuple[_Frames, Signal]:
    """The receiver's frames that change as the loud source did `lag` before, and how closely. Bleed gives none."""
    frames = np.flatnonzero(is_loud(pair.source[:-lag], pair.source_peak)) + lag
    if not len(frames):
        return frames, np.zeros(0, np.float32)

    def similarity(changes: Signal, at_lag: int) -> Signal:
        return np.asarray(np.einsum("fb,fb->f", pair.source_changes[frames - at_lag], changes[frames]))

    at_lag = similarity(pair.receiver_changes, lag)
    smoothed = centred_mean(at_lag[None], _MATCH_SMOOTHING_FRAMES)[0]
    is_match = smoothed > _MATCH_SIMILARITY
    total = at_lag[is_match].sum()
    # The bleed of a sound that repeats itself, such as a beat, resembles that sound at many lags.
    is_repetition = similarity(pair.source_changes, lag)[is_match].sum() > _LARGEST_SELF_SIMILARITY * total
    sooner = similarity(pair.receiver_changes, lag - 1)[is_match].sum()
    is_late_bleed = lag == SHORTEST_LAG and sooner > _LARGEST_SOONER_SIMILARITY * total
    is_match &= not (is_repetition or is_late_bleed)
    return frames[is_match], smoothed[is_match]


def _second_arrival(pair: Pair, lag: int, frames: _Frames) -> list[int]:
    """The other lag, if any, at which those of the receiver's frames resemble the source."""
    lags = np.arange(LONGEST_LAG + 1)
    earlier = np.maximum(frames[:, None] - lags, 0)
    similarities = np.einsum("flb,fb->l", pair.source_changes[earlier], pair.receiver_changes[frames]) / len(frames)
    similarities[np.abs(lags - lag) < _DIRECT_TAPS] = 0
    best = int(similarities.argmax())
    # No tap may come before lag zero, which a stream has not heard yet.
    return [max(best, 1)] if similarities[best] > _SECOND_SIMILARITY else []


def _refine(
    shapes: Signal, observed: Signal, noise: Signal, weights: Signal, gains: Signal
) -> tuple[Signal, Signal, float]:
    """Improve the weights and gains by multiplicative updates of the Itakura-Saito divergence, and give the spread.

    Args:
        shapes: [frames, shapes, LEVELS]: the source's power through each shape of `_BASIS`.
        observed: [frames, LEVELS]: the receiver's power.
        noise: [LEVELS]: the power of its noise.
        weights: [shapes] to start from.
        gains: [LEVELS] to start from.
    """
    for _ in range(_ITERATIONS):
        echo = weights @ shapes * gains
        expected = echo + noise
        errors = decibels(observed / expected)
        misfit = np.abs(errors[:, TELEPHONE_BANDS].mean(axis=1))
        is_fitted = misfit <= max(_DOUBLE_TALK_DB, misfit.min())
        trust = is_fitted[:, None] / expected
        ratios = np.minimum(observed / expected, _LARGEST_RATIO)

        band_steps = (trust * ratios * echo).sum(axis=0) / (trust * echo).sum(axis=0)
        pull = np.einsum("fsb,fb->s", shapes, trust * ratios * gains)
        push = np.einsum("fsb,fb->s", shapes, trust * gains * band_steps)
        weights = weights * pull / push
        gains = np.maximum(gains * band_steps * weights.sum(), _LEAST_GAIN)
        weights /= weights.sum()

    is_heard = (is_fitted[:, None] & (echo > _AUDIBLE_RATIO * noise))[:, TELEPHONE_BANDS]
    heard_errors = errors[:, TELEPHONE_BANDS][is_heard]
    spread = np.sqrt(np.square(heard_errors).sum() / max(len(heard_errors), 1))
    return weights, gains, float(spread)


def _is_plausible(path: EchoPath, pair: Pair) -> bool:
    """Whether a path fits, and is loud enough to matter but weak enough for an echo.

    A track whose recorder is late has a path that is too loud: its wearer's voice follows their bleed on the others.
    """
    headroom = pair.receiver_peak - (pair.source_peak + path.level)
    matters = max(path.level, -headroom) > _FAINTEST_DB
    # An echo that outdoes its source, by the tracks' gains, still carries the source's noise.
    added_noise = _noise_level(path.noise) - (_noise_level(_quietest_frames(pair.source)) + path.level)
    is_original = path.level > 0 and headroom < _TOLERANCE_DB and added_noise < -_TOLERANCE_DB
    return path.spread < _LARGEST_SPREAD_DB and matters and headroom > -_TOLERANCE_DB and not is_original


def _noise_level(noise: Spectra) -> float:
    return float(noise[:, LEVEL].mean()) * UNIT


def _quietest_frames(track: Spectra) -> Spectra:
    level = track[:, LEVEL]
    lowest, highest = np.quantile(level, _NOISE_QUANTILES, method="nearest")
    return track[_thinned(np.flatnonzero((level >= lowest) & (level <= highest)))]


def _history(power: Signal, frames: _Frames, lags: tuple[int, ...]) -> Signal:
    """[frames, lags * taps, LEVELS]: the source's power under each tap. Its first frame stands for any before it."""
    delays = np.add.outer(lags, np.arange(_TAPS) - 1).ravel()
    return np.asarray(power[np.maximum(frames[:, None] - delays, 0)])


def _thinned(frames: _Frames) -> _Frames:
    return frames[:: len(frames) // _MOST_FITTED_FRAMES + 1]


def powers(spectra: Spectra) -> Signal:
    """[frames, LEVELS] from [frames, COLUMNS]."""
    return np.asarray(np.exp(spectra[:, LEVELS] * _NEPERS_PER_UNIT))


def decibels(power: Floats) -> Signal:
    """Unlike `to_db`, this has no floor, since the spectra have their own and ratios need none."""
    return np.asarray(10 * np.log10(power))
