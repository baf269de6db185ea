"""The detection network's inputs for each frame of each track. Model files depend on every number here.

No feature changes with a track's position among the others, or with a gain that all tracks share. A track's rival is
the other track whose bleed into it is the strongest in that frame. The offsets and divisors only bring each feature
near the range from -1 to 1.
"""

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import BANDS, LEVEL, PITCH, UNIT, VOICING, Spectra
from turnscope.detection.calibration import FRAMES_PER_SECOND, LEVELS, MUTED_DB, Calibration

type _Features = dict[str, NDArray[np.floating] | np.floating | float]
"""Features by name, each with a value for every frame or one for all."""

_BAND_NAMES = (*(f"band_{band}" for band in range(BANDS)), "level")
_BAND_FEATURES = ("over_peak", "over_noise", "over_bleed", "over_reverberation")
_FRAME_FEATURES = (
    # The track itself
    "voicing",
    "pitch",
    "steadiness",
    "ripple",
    "snr",
    "usual_decay",
    "usual_voicing",
    "is_only_track",
    # The track against its rival and against all others. These are zero if it is the only track.
    "lead_over_rival",
    "lead_over_rival_at_equal_peaks",
    "lead_over_rival_at_equal_noise",
    "lead_over_rival_at_equal_leakage",
    "rival_level_over_peak",
    "lead_over_loudest_at_equal_peaks",
    "separation_from_rival",
    "least_separation",
    "envelope_lag_behind_rival",
    "rival_envelope_lag",
    "pitch_distance_to_rival",
    "rival_voicing",
    "peak_over_rival",
    "snr_over_rival",
    "peak_over_others",
    "snr_over_others",
    "usual_decay_over_others",
    "usual_voicing_over_others",
    "greatest_separation_over_any_pair",
    "greatest_separation",
)
_FRAME_FEATURE_ROWS = {name: row for row, name in enumerate(_FRAME_FEATURES)}

FEATURE_NAMES = (*(f"{band}_{feature}" for feature in _BAND_FEATURES for band in _BAND_NAMES), *_FRAME_FEATURES)
"""The name of each column that `network_inputs` gives."""
HISTORY_FRAMES = 16
"""How many frames before its own a feature depends on."""

_NO_BLEED_DB = np.float32(-300)
_NOISE_MARGIN_DB = 9
"""A source that is less than this above its noise is expanded downwards, as its own noise reaches no other track."""

# The reverberant tail drops at once and then decays in each frame, which is a reverberation time of 0.6 s.
_TAIL_DROP_DB = 2.0
_TAIL_DECAY_DB = 2.0
_TAIL_SHIFTS = (1, 2, 4, 8)
"""Doubling shifts find the maximum over `HISTORY_FRAMES` frames in four passes."""

# Scaling
_PEAK_HEADROOM_DB = 30
_OVER_PEAK_LIMITS_DB = (_PEAK_HEADROOM_DB - MUTED_DB, 50)
_OVER_NOISE_LIMITS_DB = (-10, 50)
_OVER_BLEED_LIMITS_DB = (-15, 35)
_LEVEL_SCALE_DB = 20
_BLEED_SCALE_DB = 10
_LEAD_SCALE_DB = 15
_SEPARATION_SCALE_DB = 10
_LOG_SEPARATION_OFFSET = 2.5
_LOG_GREATEST_SEPARATION_OFFSET = 3
_PERIODICITY_SCALE = 25
_PERIODICITY_OFFSET = 1.5
_PITCH_DISTANCE_SCALE = 4
_PROXIMITY_SCALES = (4, 8)
_PROXIMITY_OFFSETS = (3, 7)
_ENVELOPE_LAG_GAIN = 8
_FRAME_FEATURE_LIMITS = (-3, 3)


def network_inputs(spectra: Spectra, calibration: Calibration, first: int, last: int) -> Signal:
    """[tracks, frames, features] for the frames from `first` up to `last`, in the order of `FEATURE_NAMES`."""
    block = spectra[:, first:last]
    tracks, frames, _ = block.shape
    levels = block[..., LEVELS] * np.float32(UNIT)
    seconds = np.arange(first, first + frames) // FRAMES_PER_SECOND
    noise = calibration.noise_floors[:, np.minimum(seconds, calibration.noise_floors.shape[1] - 1)]
    above_noise = levels - noise
    source_levels = levels + 2 * np.minimum(above_noise - _NOISE_MARGIN_DB, 0)

    # Each group of features is written straight into its columns, which saves joining large arrays.
    inputs = np.empty((tracks, frames, len(FEATURE_NAMES)), np.float32)
    width = len(_BAND_NAMES)
    columns = {name: inputs[..., group * width : (group + 1) * width] for group, name in enumerate(_BAND_FEATURES)}
    reference_levels = calibration.peak[:, None, None] - _PEAK_HEADROOM_DB
    columns["over_peak"][:] = np.clip(levels - reference_levels, *_OVER_PEAK_LIMITS_DB) / _LEVEL_SCALE_DB
    columns["over_noise"][:] = np.clip(above_noise, *_OVER_NOISE_LIMITS_DB) / _LEVEL_SCALE_DB - 0.5
    for track in range(tracks):
        bleed = _expected_bleed(source_levels, calibration, track)
        columns["over_bleed"][track] = _excess(levels[track], bleed, noise[track])
        columns["over_reverberation"][track] = _excess(levels[track], _reverberant_tail(bleed), noise[track])
        frame_features = _frame_features(block, levels[..., LEVEL], source_levels[..., LEVEL], calibration, track)
        inputs[track, :, -len(_FRAME_FEATURES) :] = frame_features.T
    return inputs


def _expected_bleed(source_levels: Signal, calibration: Calibration, track: int) -> Signal:
    """[frames, LEVELS]: the strongest bleed that any other track's sound would cause on this one."""
    bleed: Signal = np.full_like(source_levels[0], _NO_BLEED_DB)
    for source, levels in enumerate(source_levels):
        if source != track:
            np.maximum(bleed, levels + calibration.leak[source, track], out=bleed)
    return bleed


def _reverberant_tail(bleed: Signal) -> Signal:
    """[frames, LEVELS]: the bleed, or what may still ring of earlier bleed where that is stronger."""
    tail = bleed.copy()
    for shift in _TAIL_SHIFTS:
        np.maximum(tail[shift:], tail[:-shift] - np.float32(shift * _TAIL_DECAY_DB), out=tail[shift:])
    np.maximum(bleed[1:], tail[:-1] - np.float32(_TAIL_DROP_DB), out=tail[1:])
    return tail


def _excess(levels: Signal, bleed: Signal, noise: Signal) -> Signal:
    """How far the levels lie above both bleed and noise, scaled."""
    return np.asarray(np.clip(levels - np.maximum(bleed, noise), *_OVER_BLEED_LIMITS_DB) / _BLEED_SCALE_DB - 0.5)


def _frame_features(
    block: Spectra, level: Signal, source_level: Signal, calibration: Calibration, track: int
) -> Signal:
    """[_FRAME_FEATURES, frames] for one track. `level` and `source_level` are [tracks, frames]."""
    is_only_track = len(block) == 1
    proximity = calibration.proximity / _PROXIMITY_SCALES - _PROXIMITY_OFFSETS
    features = _own_features(block[track], calibration.snr[track], proximity[track])
    if is_only_track:
        features["is_only_track"] = 2
    else:
        features |= _rival_features(block, level, source_level, calibration, track)
        features |= _group_features(level, proximity, calibration, track)

    rows = np.zeros((len(_FRAME_FEATURES), block.shape[1]), np.float32)
    for name, values in features.items():
        rows[_FRAME_FEATURE_ROWS[name]] = values
    return rows if is_only_track else rows.clip(*_FRAME_FEATURE_LIMITS)


def _own_features(track: Spectra, snr: np.floating, proximity: NDArray[np.floating]) -> _Features:
    periodicity = track[:, VOICING:].T * np.float32(UNIT / _PERIODICITY_SCALE) - _PERIODICITY_OFFSET
    voicing, pitch, steadiness, ripple = periodicity
    usual_decay, usual_voicing = proximity
    return {
        "voicing": voicing,
        "pitch": pitch,
        "steadiness": steadiness,
        "ripple": ripple,
        "snr": snr / _LEVEL_SCALE_DB - 2,
        "usual_decay": usual_decay,
        "usual_voicing": usual_voicing,
    }


def _rival_features(
    block: Spectra, level: Signal, source_level: Signal, calibration: Calibration, track: int
) -> _Features:
    """The track against its rival in each frame. Gains are unknown, so the lead is given under several guesses."""
    peak = calibration.peak
    snr = calibration.snr
    leak = calibration.leak[..., LEVEL]
    frames = np.arange(block.shape[1])
    bleed = source_level + leak[:, track, None]
    bleed[track] = _NO_BLEED_DB
    rival = bleed.argmax(axis=0)

    rival_spectra = block[rival, frames]
    rival_level = level[rival, frames]
    lead = level[track] - rival_level
    lead_at_equal_peaks = lead - peak[track] + peak[rival]
    pitch_distance = np.abs(rival_spectra[:, PITCH] - block[track, :, PITCH]) * (UNIT / _PITCH_DISTANCE_SCALE)
    separation = np.maximum(calibration.separation[rival, track], 0)
    return {
        "lead_over_rival": lead / _LEAD_SCALE_DB,
        "lead_over_rival_at_equal_peaks": lead_at_equal_peaks / _LEAD_SCALE_DB,
        "lead_over_rival_at_equal_noise": (lead_at_equal_peaks + snr[track] - snr[rival]) / _LEAD_SCALE_DB,
        "lead_over_rival_at_equal_leakage": (lead + (leak[track, rival] - leak[rival, track]) / 2) / _LEAD_SCALE_DB,
        "rival_level_over_peak": (rival_level - peak[rival]) / _LEVEL_SCALE_DB + 1,
        "separation_from_rival": np.log1p(separation) - _LOG_SEPARATION_OFFSET,
        "envelope_lag_behind_rival": calibration.envelope_lag[rival, track] * _ENVELOPE_LAG_GAIN,
        "rival_envelope_lag": calibration.envelope_lag[track, rival] * _ENVELOPE_LAG_GAIN,
        "pitch_distance_to_rival": np.minimum(pitch_distance, 2) - 1,
        "rival_voicing": rival_spectra[:, VOICING] * (UNIT / _PERIODICITY_SCALE) - _PERIODICITY_OFFSET,
        "peak_over_rival": (peak[track] - peak[rival]) / _LEAD_SCALE_DB,
        "snr_over_rival": (snr[track] - snr[rival]) / _LEAD_SCALE_DB,
    }


def _group_features(level: Signal, proximity: NDArray[np.floating], calibration: Calibration, track: int) -> _Features:
    """The track against the best of all the others."""
    peak = calibration.peak
    snr = calibration.snr
    separation = calibration.separation
    others = np.arange(len(peak)) != track
    over_peak = level - peak[:, None]
    decay_lead, voicing_lead = proximity[track] - proximity[others].max(axis=0)
    least_separation = separation[others, track].min()
    greatest_separation = separation[track].max()
    return {
        "lead_over_loudest_at_equal_peaks": (over_peak[track] - over_peak[others].max(axis=0)) / _LEAD_SCALE_DB,
        "least_separation": np.log1p(max(least_separation, 0)) - _LOG_SEPARATION_OFFSET,
        "peak_over_others": (peak[track] - peak[others].max()) / _LEAD_SCALE_DB,
        "snr_over_others": (snr[track] - snr[others].max()) / _LEAD_SCALE_DB,
        "usual_decay_over_others": decay_lead,
        "usual_voicing_over_others": voicing_lead,
        "greatest_separation_over_any_pair": (greatest_separation - separation.max()) / _SEPARATION_SCALE_DB,
        "greatest_separation": np.log1p(max(greatest_separation, 0)) - _LOG_GREATEST_SEPARATION_OFFSET,
    }
