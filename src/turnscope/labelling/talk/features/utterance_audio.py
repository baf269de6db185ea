"""The features of an utterance that come from its audio (Laskowski 2011, sections 15.4.5 and 15.4.6).

The signal processing is imported only when it is needed, since most valence models use timing alone.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.labelling.example import tracks_of
from turnscope.labelling.labeller import Array
from turnscope.labelling.talk.features.utterance_timing import Place

_MEL_BANDS = 40
_FRAME_SECONDS = 0.025
_STEP_SECONDS = 0.01
_POWER_FLOOR = 1e-12
_SPREAD_FLOOR = 1e-3

_MOMENTS = ("mean", "range", "variance", "deviation", "skewness", "kurtosis")
_QUARTILES = {"lower_quartile": 0.25, "median": 0.5, "upper_quartile": 0.75}
_TRENDS = ("trend", "first_third_trend", "last_third_trend")


def spectrum_features(talk: Conversation, places: Sequence[Place]) -> Array:
    """[places, 240]: six moments of the log power in each of 40 mel bands (section 15.4.5)."""
    from turnscope.acoustics.framing import framed
    from turnscope.acoustics.spectrum import RATE, mel_bands

    tracks, track_of_row = tracks_of(talk)
    size = round(RATE * _FRAME_SECONDS)
    filterbank = mel_bands(np.fft.rfftfreq(size, 1 / RATE), _MEL_BANDS)
    taper = np.hamming(size).astype(np.float32)
    levels = []
    for frames in framed(tracks.blocks(RATE, RATE), size, round(RATE * _STEP_SECONDS)):
        power = np.square(np.abs(np.fft.rfft(frames * taper, norm="ortho")))
        levels.append(np.log(power @ filterbank + _POWER_FLOOR))
    excerpts = _excerpts(np.hstack(levels), _STEP_SECONDS, track_of_row, places)
    return np.array([_moments(excerpt) for excerpt in excerpts])


def spectrum_names() -> list[str]:
    """The name of each column of `spectrum_features`."""
    return [f"mel_{band}.{moment}" for moment in _MOMENTS for band in range(1, _MEL_BANDS + 1)]


def prosody_features(talk: Conversation, places: Sequence[Place]) -> Array:
    """[places, 156]: moments, quartiles and trends of the frame-level prosodic features (after section 15.4.6)."""
    from turnscope.acoustics.ffv import STEP
    from turnscope.prosodics.features import prosody_of

    tracks, track_of_row = tracks_of(talk)
    prosody = prosody_of(tracks, "all")
    features = []
    for excerpt in _excerpts(np.dstack([prosody.features, prosody.f0_slope]), STEP, track_of_row, places):
        quartiles = np.quantile(excerpt, list(_QUARTILES.values()), axis=0)
        third = max(1, len(excerpt) // 3)
        trends = [_trend(excerpt), _trend(excerpt[:third]), _trend(excerpt[-third:])]
        features.append(np.concatenate([_moments(excerpt), *quartiles, *trends]))
    return np.array(features)


def prosody_names() -> list[str]:
    """The name of each column of `prosody_features`."""
    from turnscope.acoustics import ffv, instantaneous

    signals = (*ffv.FILTERS, *instantaneous.NAMES, "f0_slope")
    return [f"{signal}.{statistic}" for statistic in (*_MOMENTS, *_QUARTILES, *_TRENDS) for signal in signals]


def _excerpts(frames: Array, step: float, track_of_row: list[int], places: Sequence[Place]) -> Iterator[Array]:
    """Each place's frames, and at least one, out of [tracks, frames, features] that are `step` seconds apart."""
    for row, start, end in places:
        first = min(round(start / step), frames.shape[1] - 1)
        stop = max(round(end / step), first + 1)
        yield frames[track_of_row[row], first:stop]


def _moments(frames: Array) -> Array:
    """Each of `_MOMENTS` in turn, for every column."""
    mean = frames.mean(axis=0)
    deviation = frames.std(axis=0)
    z_scores = (frames - mean) / (deviation + _SPREAD_FLOOR)
    squares = np.square(z_scores)
    skewness = (squares * z_scores).mean(axis=0)
    kurtosis = np.square(squares).mean(axis=0)
    return np.concatenate([mean, np.ptp(frames, axis=0), deviation**2, deviation, skewness, kurtosis])


def _trend(frames: Array) -> Array:
    """How much each column's least-squares line rises from the first frame to the last."""
    positions = np.linspace(-0.5, 0.5, len(frames))
    return np.asarray(positions @ (frames - frames.mean(axis=0)) / (positions @ positions))
