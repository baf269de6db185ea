"""Dead and clipped tracks. They are only reported: detection takes them as they are."""

from collections.abc import Iterator

import numpy as np

from turnscope.acoustics.decibels import centred_mean
from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import LEVEL, STEADINESS, STEP, UNIT, Spectra
from turnscope.core.errors import quoted
from turnscope.core.spans import Spans
from turnscope.core.time import format_clock
from turnscope.detection.calibration import FRAMES_PER_SECOND
from turnscope.detection.measuring import Measurements
from turnscope.io.audio.tracks import Tracks

# Dead tracks
_SMOOTHING_FRAMES = 5
_STEADY_RANGE_DB = 9.0
"""The level of noise stays within this range in any second. That of speech or bleed does not."""
_SILENT_DB = -115.0
_SHORTEST_TRACK_SECONDS = 3
_SHORTEST_DEAD_SECONDS = 10
_NOISE_QUANTILE = 0.1
_LEAST_DROP_DB = 22.0
"""How far under its usual noise a dead track is. It is more than a gain is likely to be turned down."""
_DITHER_DB = -90.0
_LEAST_DROP_TO_DITHER_DB = 10.0
_LEAST_HUM_STEADINESS = 90
_LONGEST_GATE_OPENING_SECONDS = 15
"""A track that usually falls silent again within this has a gate, whose silence means that nobody speaks."""

# Clipping
_LOWEST_CEILING = 0.003
"""Fainter 16-bit samples have so few values that they pile up anyway."""
_CEILING_FRACTION = 0.7
"""Resampling and lossy coding overshoot a flat top, which may thus lie this far under the highest sample."""
_BIN_EDGES = np.geomspace(0.4, 1, 31)
"""Of a histogram of magnitudes, as fractions of the highest sample. The bins are 3% wide."""
_SHOULDER_BINS = slice(-10, -3)
"""The bins that a pile-up is compared with, counted from it."""
_LEAST_PILE_UP = 2.5
_FEWEST_CLIPPED_SAMPLES = 20
_SINE_KURTOSIS = 1.5
_SINE_TOLERANCE = 0.02
_SOUNDING_FRACTION = 0.05
"""Of the ceiling. A stretch with a lower peak does not count as sound."""
_LEAST_CLIPPED_SHARE = 0.005


def fault_notes(tracks: Tracks, measurements: Measurements) -> Iterator[str]:
    """Which tracks are dead, throughout or for a while, and which are clipped."""
    for track, (name, source) in enumerate(tracks.sources_by_name().items()):
        spectra = measurements.spectra[track, : int(source.end) * FRAMES_PER_SECOND]
        peaks = measurements.peaks[track]
        if not peaks.any() or _is_steady_throughout(spectra):
            content = "no sound but steady noise or hum" if peaks.any() else "only zeros"
            yield f"{quoted(name)} holds {content}. It may be dead, so nothing is known of whether they spoke."
            continue
        for start, end in _dead_stretches(spectra):
            until = "its end" if end >= int(source.end) - 1 else format_clock(end)
            when = f"from {format_clock(start)} to {until}"
            yield f"{quoted(name)} is dead or muted {when}, so nothing is known of whether they spoke then."
        share = _clipped_share(peaks, measurements.loudest[track])
        if share > _LEAST_CLIPPED_SHARE:
            yield f"{quoted(name)} is clipped in {share:.0%} of the time in which it has sound."


def _level_by_second(track: Spectra) -> Signal:
    """[seconds, FRAMES_PER_SECOND]: the smoothed level of whole seconds. Digital silence is `_SILENT_DB`."""
    level = centred_mean(track[None, :, LEVEL] * np.float32(UNIT), _SMOOTHING_FRAMES)
    return np.maximum(level, _SILENT_DB).reshape(-1, FRAMES_PER_SECOND)


def _is_steady_throughout(track: Spectra) -> bool:
    if len(track) < _SHORTEST_TRACK_SECONDS * FRAMES_PER_SECOND:
        return False
    level = _level_by_second(track)[1:-1]  # a constant clicks where the file starts and ends
    return bool(np.ptp(level, axis=1).max() < _STEADY_RANGE_DB)


def _dead_stretches(track: Spectra) -> Spans:
    """Where a track lacks even its usual noise for long, or ends in a hum. A gate's silences do not count."""
    if len(track) < _SHORTEST_DEAD_SECONDS * FRAMES_PER_SECOND:
        return Spans()
    level = _level_by_second(track)
    lowest = level.min(axis=1)
    highest = level.max(axis=1)
    is_steady = highest - lowest < _STEADY_RANGE_DB
    sounding = np.flatnonzero(~is_steady & (lowest > _SILENT_DB))
    if not len(sounding):
        return Spans()
    noise = float(np.quantile(lowest[sounding], _NOISE_QUANTILE))
    dead_level = max(noise - _LEAST_DROP_DB, min(noise - _LEAST_DROP_TO_DITHER_DB, _DITHER_DB), _SILENT_DB)

    mutes = Spans.from_frames(level.ravel() <= dead_level, STEP)
    open_seconds = mutes.complement(mutes.extent).lengths
    if len(open_seconds) and np.median(open_seconds) < _LONGEST_GATE_OPENING_SECONDS:
        return Spans()

    steadiness = track[:, STEADINESS].reshape(-1, FRAMES_PER_SECOND).mean(axis=1) * UNIT
    is_hum = is_steady & (steadiness > _LEAST_HUM_STEADINESS)
    is_new_hum = is_hum & ~is_hum[: sounding[-1]].any()
    stretches = Spans.from_frames((highest <= dead_level) | is_new_hum, 1)
    return stretches.select(stretches.lengths >= _SHORTEST_DEAD_SECONDS)


def _clipped_share(peaks: Signal, loudest: Signal) -> float:
    """The share of a track's sounding stretches that reach a ceiling at which its samples pile up.

    Unclipped samples grow rarer with their magnitude, even after a limiter. The ceiling need not be full scale.

    Args:
        peaks: [stretches].
        loudest: [some stretches, WINDOW] samples, among them the highest.
    """
    top = float(peaks.max())
    if top < _LOWEST_CEILING:
        return 0.0
    near_top = loudest[np.abs(loudest).max(axis=1) > _CEILING_FRACTION * top].astype(np.float64) / top
    powers = np.square(near_top - near_top.mean(axis=1, keepdims=True))
    variances = powers.mean(axis=1)
    # The samples of a line-up tone and of a constant pile up too.
    excess = np.abs(np.square(powers).mean(axis=1) - _SINE_KURTOSIS * np.square(variances))
    is_sound = (excess > _SINE_TOLERANCE * np.square(variances)) & (variances > _SOUNDING_FRACTION**2)
    counts, _ = np.histogram(np.abs(near_top[is_sound]), _BIN_EDGES)

    first_candidate = int(np.searchsorted(_BIN_EDGES, _CEILING_FRACTION))
    pile = first_candidate + int(counts[first_candidate:].argmax())
    if counts[pile] < max(_LEAST_PILE_UP * counts[:pile][_SHOULDER_BINS].mean(), _FEWEST_CLIPPED_SAMPLES):
        return 0.0
    ceiling = _BIN_EDGES[pile] * top
    return float(np.sum(peaks >= ceiling) / np.sum(peaks >= _SOUNDING_FRACTION * ceiling))
