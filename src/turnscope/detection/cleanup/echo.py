"""Taking echoes out of a whole recording: leakage that arrives late, from a line or a loudspeaker."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import LEVEL, UNIT, Spectra
from turnscope.core.errors import quoted
from turnscope.detection.calibration import FRAMES_PER_SECOND, PEAK_FRACTION
from turnscope.detection.cleanup.echo_delay import (
    CHANGE_FRAMES,
    CONFIRMING_EVIDENCE,
    LONGEST_LAG,
    NO_ECHO,
    LagTracker,
    echo_evidence,
    is_loud,
    spectral_changes,
)
from turnscope.detection.cleanup.echo_path import EchoPath, better_path, fit_path, suppress
from turnscope.io.audio.tracks import Tracks

_STEP_FRAMES = 10
"""The lag is followed in steps of this length."""
_SECTION_FRAMES = 4 * FRAMES_PER_SECOND
"""Each section of this length has its own fit of a path."""
_CONTEXT_FRAMES = 20 * FRAMES_PER_SECOND
"""How far a fit looks beyond its section on each side."""
_BLOCK_FRAMES = 10 * _SECTION_FRAMES
_SCREENING_STRIDES = (5, 10, 20)
"""The first search looks at one frame in so many, for up to 4 tracks, up to 8, and more."""
_TRACKS_PER_STRIDE = 4
_SCREENING_EVIDENCE = CONFIRMING_EVIDENCE
_STEADY_DELAY_SECONDS = 0.03
_DELAY_QUANTILES = (0.05, 0.5, 0.95)


@dataclass(frozen=True, eq=False)
class Echo:
    """One track's sound on another."""

    source: int
    receiver: int
    paths: dict[int, list[EchoPath]]
    """The paths in each section that has any. There are two where the delay changes."""


def remove_echo(tracks: Tracks, spectra: Spectra) -> list[str]:
    """Take echoes out of `spectra`, in place, and return notes."""
    echoes = find_echoes(spectra)
    if not echoes:
        return []
    # From the end backwards, since each section is predicted from sources that must still be as they were recorded.
    for section in sorted({section for echo in echoes for section in echo.paths}, reverse=True):
        first = section * _SECTION_FRAMES
        last = min(first + _SECTION_FRAMES, spectra.shape[1])
        predictions = defaultdict(list)
        for echo in echoes:
            for path in echo.paths.get(section, ()):
                predictions[echo.receiver].append((path, path.predict(spectra[echo.source], first, last)))
        for receiver, predicted in predictions.items():
            spectra[receiver, first:last] = suppress(spectra[receiver, first:last], predicted, first)
    return [_describe(echo, tracks.names) for echo in echoes]


def find_echoes(spectra: Spectra) -> list[Echo]:
    """Every pair of tracks in which one echoes the other at some time."""
    if len(spectra) < 2:
        return []
    peaks = np.array([np.quantile(track[:, LEVEL], 1 - PEAK_FRACTION) * UNIT for track in spectra], np.float32)
    loud = is_loud(spectra, peaks[:, None])
    echoes = []
    for source, receiver in _suspects(spectra, loud):
        lags = _follow_lag(spectra, loud, source, receiver)
        paths = _fit_sections(spectra[source], spectra[receiver], lags, (peaks[source], peaks[receiver]))
        if paths:
            echoes.append(Echo(source, receiver, paths))
    return echoes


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
        for section in _sums(evidence, _SECTION_FRAMES // stride):
            sums = np.maximum(sums + section, 0)
            is_suspect |= sums.max(axis=0) > _SCREENING_EVIDENCE / np.sqrt(stride)
    np.fill_diagonal(is_suspect, False)
    return [(source, receiver) for source, receiver in np.argwhere(is_suspect).tolist()]


def _follow_lag(spectra: Spectra, loud: NDArray[np.bool_], source: int, receiver: int) -> NDArray[np.int64]:
    """[steps, 2]: the lag as it is followed forwards and backwards. Each is late, so one of them is always right."""
    blocks = _evidence_blocks(spectra, loud, [source, receiver], stride=1)
    evidence = np.concatenate([_sums(block[..., 0, 1], _STEP_FRAMES) for block in blocks])
    loud_frames = _sums(loud[source].astype(np.int64), _STEP_FRAMES)
    both_evidence = np.stack([evidence, evidence[::-1]], axis=-1)
    both_loud_frames = np.stack([loud_frames, loud_frames[::-1]], axis=-1)

    tracker = LagTracker(2)
    lags = np.empty((len(evidence), 2), np.int64)
    for step in range(len(evidence)):
        tracker.update(both_evidence[step], both_loud_frames[step])
        lags[step, 0], lags[-1 - step, 1] = tracker.lags
    return lags


def _fit_sections(
    source: Spectra, receiver: Spectra, lags: NDArray[np.int64], peaks: tuple[float, float]
) -> dict[int, list[EchoPath]]:
    """For each section, a path at each of its lags. Where its own fit is poor, it takes that of a neighbour."""
    steps = _SECTION_FRAMES // _STEP_FRAMES
    fits = {}
    for section, first in enumerate(range(0, len(source), _SECTION_FRAMES)):
        context = slice(max(first - _CONTEXT_FRAMES, 0), first + _SECTION_FRAMES + _CONTEXT_FRAMES)
        middle = first + _SECTION_FRAMES // 2 - context.start
        for lag in sorted(set(lags[section * steps : (section + 1) * steps].ravel().tolist()) - {NO_ECHO}):
            fits[section, lag] = fit_path(source[context], receiver[context], lag, peaks, middle)
    for direction in (1, -1):
        for section, lag in list(fits)[::direction]:
            fits[section, lag] = better_path(fits[section, lag], fits.get((section - direction, lag)))

    paths = defaultdict(list)
    for (section, _), path in fits.items():
        if path:
            paths[section].append(path)
    return dict(paths)


def _sums[T: np.number](values: NDArray[T], length: int) -> NDArray[T]:
    """The sum of each run of so many rows."""
    return np.array([values[first : first + length].sum(axis=0) for first in range(0, len(values), length)])


def _describe(echo: Echo, names: tuple[str, ...]) -> str:
    paths = [path for section in echo.paths.values() for path in section]
    shortest, usual, longest = np.quantile([path.delay for path in paths], _DELAY_QUANTILES, method="nearest")
    delay = f"{usual:.2f}" if longest - shortest < _STEADY_DELAY_SECONDS else f"{shortest:.2f} to {longest:.2f}"
    level = np.median([path.level for path in paths])
    return (
        f"{quoted(names[echo.receiver])} holds an echo of {quoted(names[echo.source])}, {delay} s late and "
        f"{abs(level):.0f} dB {'down' if level < 0 else 'up'}, which was not counted as speech."
    )
