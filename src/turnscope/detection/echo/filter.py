"""Cancelling an echo in the waveform, which uncovers the speech beneath it if the path is linear and steady."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from turnscope.acoustics.framing import Signal, framed
from turnscope.acoustics.spectrum import HOP, LEVEL, RATE, VOICING, WINDOW, Spectra, measure_windows
from turnscope.core.progress import tracked
from turnscope.detection.calibration import FRAMES_PER_SECOND, LEVELS
from turnscope.detection.echo.path import matching_frames
from turnscope.detection.echo.search import SECTION_FRAMES, Echo
from turnscope.io.audio.tracks import Tracks

type _Route = tuple[int, int, int]
"""A source, a receiver and a lag."""

_STRETCH_FRAMES = 3 * SECTION_FRAMES  # each stretch has its own filters
_CONTEXT_FRAMES = 8 * FRAMES_PER_SECOND  # how far their estimates look beyond it on each side
_LEAD_FRAMES = 3 * FRAMES_PER_SECOND  # time for an echo of an echo
_TRAIL_FRAMES = 5

_SEGMENT = 2**14
"""A filter is estimated from segments of so many samples, which overlap by half."""
_TAPS = _SEGMENT // 2
_EARLY_TAPS = 4 * HOP  # those before the lag
_FEWEST_MATCHES = 4  # in the middle half of a segment
_FEWEST_SEGMENTS = 3
_MOST_SEGMENTS = 24
_ITERATIONS = 3
_POOLED_BINS = 128  # share one weight
_TELEPHONE_BINS = slice(300, 3_400)  # they are about 1 Hz wide
_RIDGE = 2e-4
_TINY_POWER = np.float32(1e-12)
_HANN = np.hanning(_SEGMENT).astype(np.float32)


def cancel(tracks: Tracks, spectra: Spectra, echoes: Sequence[Echo]) -> dict[int, Spectra]:
    """For each receiver, its [frames, COLUMNS] after cancellation. No band is ever louder than it was."""
    residuals = {echo.receiver: spectra[echo.receiver].copy() for echo in echoes}
    lags = defaultdict(set)
    for echo in echoes:
        for section, lag in echo.paths:
            lags[echo, section * SECTION_FRAMES // _STRETCH_FRAMES].add(lag)

    responses: dict[_Route, Signal] = {}
    for first, samples in zip(range(0, spectra.shape[1], _STRETCH_FRAMES), _stretches(tracks), strict=False):
        stretch = first // _STRETCH_FRAMES
        routes = []
        for echo in echoes:
            # One filter covers neighbouring lags.
            for lag in sorted(lag for lag in lags[echo, stretch] if lag - 1 not in lags[echo, stretch]):
                route = (echo.source, echo.receiver, lag)
                matches = _matches_around(echo, lag, first)
                response = estimate_filter(samples[echo.source], samples[echo.receiver], lag, matches)
                if response is not None:
                    responses[route] = response
                routes.append(route)

        kept = slice((_CONTEXT_FRAMES - _LEAD_FRAMES) * HOP, (_CONTEXT_FRAMES + _STRETCH_FRAMES + _TRAIL_FRAMES) * HOP)
        filters = {route: responses[route] for route in routes if route in responses}
        for receiver, attempts in _attempts(samples[:, kept], filters).items():
            _keep_quietest(residuals[receiver][first : first + _STRETCH_FRAMES], samples[receiver, kept], attempts)
    return residuals


def _stretches(tracks: Tracks) -> Iterator[Signal]:
    """The [tracks, samples] of each stretch with its context."""
    hop = _STRETCH_FRAMES * HOP
    blocks = tracked("Cancelling echo", tracks.blocks(RATE, hop), tracks.seconds * RATE / hop)
    for batch in framed(blocks, hop + 2 * _CONTEXT_FRAMES * HOP, hop):
        yield from batch.swapaxes(0, 1)


def _matches_around(echo: Echo, lag: int, first: int) -> NDArray[np.intp]:
    """The frames that hold the echo, counted from the start of the context of the stretch that begins at `first`."""
    origin = first - _CONTEXT_FRAMES
    context = slice(max(origin, 0), first + _STRETCH_FRAMES + _CONTEXT_FRAMES)
    matches, _ = matching_frames(echo.pair.crop(context), lag)
    return np.asarray(matches + context.start - origin)


def _attempts(samples: Signal, filters: dict[_Route, Signal]) -> dict[int, list[Signal]]:
    """For each receiver, its samples less the echo of each filter.

    If both sides echo, an echo may or may not be echoed in turn, so the source is also tried without the one it holds.
    """
    cancelled = {route: samples[route[1]] - echo_of(samples[route[0]], filters[route], route[2]) for route in filters}
    attempts = defaultdict(list)
    for (source, receiver, lag), response in filters.items():
        attempts[receiver].append(cancelled[source, receiver, lag])
        clean_sources = [track for route, track in cancelled.items() if route[:2] == (receiver, source)]
        attempts[receiver] += [samples[receiver] - echo_of(track, response, lag) for track in clean_sources[:1]]
    return attempts


def _keep_quietest(spectra: Spectra, recorded: Signal, attempts: Sequence[Signal]) -> None:
    """Lower a stretch's spectra, in place, to the least that any attempt at cancelling leaves in each band."""

    def measure(samples: Signal) -> Spectra:
        windows = sliding_window_view(samples[(_LEAD_FRAMES - 1) * HOP - HOP // 2 :], WINDOW)[::HOP]
        return measure_windows(windows[: len(spectra) + 1])

    gains = spectra[:, LEVELS] - measure(recorded)[:, LEVELS]  # an earlier stage may have levelled the track
    for attempt in map(measure, attempts):
        attempt[:, LEVELS] += gains
        is_quieter = attempt[:, LEVEL] < spectra[:, LEVEL]
        spectra[is_quieter, VOICING:] = attempt[is_quieter, VOICING:]
        np.minimum(spectra[:, LEVELS], attempt[:, LEVELS], out=spectra[:, LEVELS])


def estimate_filter(source: Signal, receiver: Signal, lag: int, matches: NDArray[np.intp]) -> Signal | None:
    """The impulse response from a source's samples to a receiver's, or None if too little of the echo is heard.

    It is a least-squares fit at each frequency, iteratively reweighted so that double talk hardly counts.

    Args:
        source: Samples at 16 kHz.
        receiver: As many samples.
        lag: The echo's delay in frames.
        matches: The receiver's frames that hold the echo. The segments with the most of them are used.
    """
    delay = lag * HOP
    starts = np.arange(delay, len(receiver) - _SEGMENT + 1, _SEGMENT // 2)
    counts = np.diff(np.searchsorted(matches * HOP, starts[:, None] + [_SEGMENT // 4, 3 * _SEGMENT // 4]))[:, 0]
    best = np.argsort(-counts, kind="stable")[:_MOST_SEGMENTS]
    starts = starts[best[counts[best] >= _FEWEST_MATCHES]]
    if len(starts) < _FEWEST_SEGMENTS:
        return None

    played = _transform(source, starts - delay)
    heard = _transform(receiver, starts)
    played_power = _power(played)
    cross_power = heard * played.conj()
    residual = heard
    for _ in range(_ITERATIONS):
        weights = 1 / (_pooled(_power(residual), _POOLED_BINS) + _TINY_POWER)
        precision = (weights * played_power).sum(axis=0)
        # The ridge keeps the response small at frequencies that the source does not have.
        ridge = _RIDGE * np.median(precision[_TELEPHONE_BINS]) + _TINY_POWER
        transfer = (weights * cross_power).sum(axis=0) / (precision + ridge)
        residual = heard - transfer * played
    return np.roll(np.fft.irfft(np.append(transfer, 0)), _EARLY_TAPS)[:_TAPS]


def echo_of(source: Signal, response: Signal, lag: int) -> Signal:
    """The echo that a response from `estimate_filter` gives, sample for sample beside the source."""
    size = 2 ** (len(source) + _TAPS).bit_length()
    echo = np.fft.irfft(np.fft.rfft(source, size) * np.fft.rfft(response, size))
    return np.pad(echo, (lag * HOP, 0))[_EARLY_TAPS : _EARLY_TAPS + len(source)].astype(np.float32)


def _transform(samples: Signal, starts: NDArray[np.intp]) -> NDArray[np.complex64]:
    """[segments, bins], without the bin at half the sample rate."""
    segments = sliding_window_view(samples, _SEGMENT)[starts]
    return np.fft.rfft(segments * _HANN, norm="ortho")[:, :-1]


def _power(values: NDArray[np.complex64]) -> Signal:
    return np.square(values.real) + np.square(values.imag)


def _pooled(values: Signal, width: int) -> Signal:
    """Each value replaced by the mean of its run of so many along the last axis."""
    return values.reshape(*values.shape[:-1], -1, width).mean(axis=-1).repeat(width, axis=-1)
