"""Finding the echoes of a whole recording, and their paths section by section."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import LEVEL, UNIT, Spectra
from turnscope.detection.calibration import FRAMES_PER_SECOND, PEAK_FRACTION
from turnscope.detection.echo.delay import (
    CHANGE_FRAMES,
    CONFIRMING_EVIDENCE,
    LONGEST_LAG,
    NO_ECHO,
    SHORTEST_LAG,
    LagTracker,
    echo_evidence,
    is_loud,
    spectral_changes,
)
from turnscope.detection.echo.path import EchoPath, Pair, better_path, fit_path

type Place = tuple[int, int]
"""The number of a section, and a lag. A section has two lags where the delay changes."""

SECTION_FRAMES = 4 * FRAMES_PER_SECOND
"""Each section of this length has its own fit of a path."""

_CONTEXT_FRAMES = 20 * FRAMES_PER_SECOND  # how far a fit may look from the middle of its section
_STEP_FRAMES = 10  # the lag is followed in steps of this length
_BLOCK_FRAMES = 10 * SECTION_FRAMES
_SCREENING_STRIDES = (5, 10, 20)
"""The first search looks at one frame in so many, for up to 4 tracks, up to 8, and more."""
_TRACKS_PER_STRIDE = 4
_SUSTAINED_FRAMES = 2 * FRAMES_PER_SECOND
"""How much of the source's loud sound has to be echoed, or in a short recording `_SUSTAINED_SHARE` of it."""
_SUSTAINED_SHARE = 0.3
_LONGEST_REVERBERANT_LAG = 4
_REVERBERANT_LAGS = slice(_LONGEST_REVERBERANT_LAG - SHORTEST_LAG + 1)
"""The columns of evidence at which an echo has to be clear to be told from a room's reverberation."""
_CLEAR_EVIDENCE = 0.1  # for each loud frame
_SUPPORTING_EVIDENCE = 0.05  # for each loud frame


@dataclass(frozen=True, eq=False)
class Echo:
    """One track's sound on another."""

    source: int
    receiver: int
    pair: Pair
    paths: dict[Place, EchoPath]
    """In order of time, for the sections in which there is an echo."""


def find_echoes(spectra: Spectra) -> list[Echo]:
    """Every pair of tracks in which one echoes the other at some time."""
    if len(spectra) < 2:
        return []
    peaks = np.array([np.quantile(track[:, LEVEL], 1 - PEAK_FRACTION) * UNIT for track in spectra], np.float32)
    loud = is_loud(spectra, peaks[:, None])
    echoes = []
    for source, receiver in _suspects(spectra, loud):
        pair = Pair.of(spectra, peaks, source, receiver)
        lags = _follow_lag(spectra, loud, source, receiver)
        places = {
            (step * _STEP_FRAMES // SECTION_FRAMES, lag) for step, both in enumerate(lags.tolist()) for lag in both
        }
        if paths := fit_sections(pair, sorted(place for place in places if place[1] != NO_ECHO)):
            echoes.append(Echo(source, receiver, pair, paths))
    return echoes


def fit_sections(pair: Pair, places: Iterable[Place], residual: Spectra | None = None) -> dict[Place, EchoPath]:
    """`fit_path` for places in order of time. A section whose own fit is poor takes that of a neighbour."""
    paths = {}
    for section, lag in places:
        middle = section * SECTION_FRAMES + SECTION_FRAMES // 2
        context = slice(max(middle - _CONTEXT_FRAMES, 0), middle + _CONTEXT_FRAMES)
        cropped_residual = None if residual is None else residual[context]
        paths[section, lag] = fit_path(pair.crop(context), lag, middle - context.start, cropped_residual)
    for direction in (1, -1):
        for section, lag in list(paths)[::direction]:
            paths[section, lag] = better_path(paths[section, lag], paths.get((section - direction, lag)))
    return {place: path for place, path in paths.items() if path}


def _evidence_blocks(spectra: Spectra, loud: NDArray[np.bool_], tracks: list[int], stride: int) -> Iterator[Signal]:
    """`echo_evidence` among some tracks, a block at a time."""
    for first in range(0, spectra.shape[1], _BLOCK_FRAMES):
        context = LONGEST_LAG + CHANGE_FRAMES
        frames = np.arange(first - context, min(first + _BLOCK_FRAMES, spectra.shape[1])).clip(0)
        block = np.ix_(tracks, frames)
        yield echo_evidence(spectral_changes(spectra[block])[:, CHANGE_FRAMES:], loud[block][:, CHANGE_FRAMES:], stride)


def _suspects(spectra: Spectra, loud: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The sources and receivers for which a sample of the frames suggests an echo in some section."""
    tracks = len(spectra)
    stride = _SCREENING_STRIDES[min((tracks - 1) // _TRACKS_PER_STRIDE, len(_SCREENING_STRIDES) - 1)]
    sums = np.zeros((), np.float32)
    is_suspect = np.zeros((tracks, tracks), bool)
    for evidence in _evidence_blocks(spectra, loud, list(range(tracks)), stride):
        evidence[:, _REVERBERANT_LAGS] -= _CLEAR_EVIDENCE * (evidence[:, _REVERBERANT_LAGS] != 0)
        for section in _sums(evidence, SECTION_FRAMES // stride):
            sums = np.maximum(sums + section, 0)
            is_suspect |= sums.max(axis=0) > CONFIRMING_EVIDENCE / np.sqrt(stride)
    np.fill_diagonal(is_suspect, False)
    return [(source, receiver) for source, receiver in np.argwhere(is_suspect).tolist()]


def _follow_lag(spectra: Spectra, loud: NDArray[np.bool_], source: int, receiver: int) -> NDArray[np.int64]:
    """[steps, 2]: the lag as it is followed forwards and backwards. Each is late, so one of them is always right."""
    blocks = _evidence_blocks(spectra, loud, [source, receiver], stride=1)
    evidence = np.concatenate([_sums(block[..., 0, 1], _STEP_FRAMES) for block in blocks])
    loud_frames = _sums(loud[source].astype(np.int64), _STEP_FRAMES)
    # Following a lag is slow, and in a reverberant room most pairs would be followed in vain.
    strict = evidence.copy()
    strict[:, _REVERBERANT_LAGS] -= _CLEAR_EVIDENCE * loud_frames[:, None]
    if _strongest_run(strict) < CONFIRMING_EVIDENCE:
        return np.full((len(evidence), 2), NO_ECHO)
    both_evidence = np.stack([evidence, evidence[::-1]], axis=-1)
    both_loud_frames = np.stack([loud_frames, loud_frames[::-1]], axis=-1)

    tracker = LagTracker(2)
    lags = np.empty((len(evidence), 2), np.int64)
    for step in range(len(evidence)):
        tracker.update(both_evidence[step], both_loud_frames[step])
        lags[step, 0], lags[-1 - step, 1] = tracker.lags
    lags = _without_reverberation(evidence, loud_frames, lags)
    return lags if _is_sustained(evidence, loud_frames, lags) else np.full_like(lags, NO_ECHO)


def _strongest_run(evidence: Signal) -> float:
    """The greatest sum of [steps, lags] evidence over consecutive steps at one lag."""
    totals = np.cumsum(evidence, axis=0, dtype=np.float64)
    return float((totals - np.minimum.accumulate(np.minimum(totals, 0))).max())


def _without_reverberation(
    evidence: Signal, loud_frames: NDArray[np.int64], lags: NDArray[np.int64]
) -> NDArray[np.int64]:
    """Bleed lingers in a room, and then resembles its source a little at short lags. An echo resembles it clearly."""
    for lag in range(SHORTEST_LAG, _LONGEST_REVERBERANT_LAG + 1):
        steps = (lags == lag).any(axis=1)
        if evidence[steps, lag - SHORTEST_LAG].sum() < _CLEAR_EVIDENCE * loud_frames[steps].sum():
            lags = np.where(lags == lag, NO_ECHO, lags)
    return lags


def _is_sustained(evidence: Signal, loud_frames: NDArray[np.int64], lags: NDArray[np.int64]) -> bool:
    """Whether the resemblance lasts. Two people may make the same sound for a moment, as in a chorus or a laugh."""
    at_lags = np.take_along_axis(evidence, np.maximum(lags - SHORTEST_LAG, 0), axis=1)
    is_echoed = ((lags != NO_ECHO) & (at_lags > _SUPPORTING_EVIDENCE * loud_frames[:, None])).any(axis=1)
    return bool(loud_frames[is_echoed].sum() >= min(_SUSTAINED_FRAMES, _SUSTAINED_SHARE * loud_frames.sum()))


def _sums[T: np.number](values: NDArray[T], length: int) -> NDArray[T]:
    """The sum of each run of so many rows."""
    return np.array([values[first : first + length].sum(axis=0) for first in range(0, len(values), length)])
