"""Following a gain that is changed during a recording.

A gain moves a track's noise, the bleed into it and its wearer's voice alike, and leaves the other tracks alone. A fan
moves only the noise, and someone who talks louder does so on every track. So the noise in pauses proposes changes,
the speech between the pauses times them, and they count only if undoing them makes that speech more consistent.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.decibels import Floats, moving_extreme
from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import LEVEL, UNIT, Spectra
from turnscope.core.errors import quoted
from turnscope.core.time import format_clock
from turnscope.detection.calibration import LEVELS
from turnscope.detection.cleanup.pauses import (
    MUTED_DB,
    QUANTISATION_DB,
    TENTH_FRAMES,
    TENTHS,
    Noise,
    by_tenth,
    measure_noise,
)
from turnscope.io.audio.tracks import Tracks

_SHORTEST_SECONDS = 10
_LEAST_CHANGE_DB = 4.0
_LARGE_CHANGE_DB = 10.0
"""The noise of a telephone line wanders by less than this."""
_LARGEST_RAMP_STEP_DB = 5.0
_SUDDEN_TENTHS = 30
"""Steps that follow each other within this are one step."""
_BRIEF_TENTHS = 41
_COMMON_TENTHS = 30
"""How far from a change other tracks' noise is compared."""
_COMMON_DB = 3.0
_EXTRA_DB = np.arange(0, 13, 1.5)
"""How much larger a change may be than the noise shows, if that is near the rounding noise, which does not move."""

# Observations
_FLOOR_QUANTILE = 0.02
_LEAST_SNR_DB = 10.0
_PEAK_TENTHS = 7
_LEAST_PEAK_SNR_DB = 15.0
_OWN_PEAK, _FIRST_RIVAL = range(2)
"""The kinds of observation: the wearer's level while no other track sounds, and the lead over each other track."""
_SPREADS_DB = (3.0, 1.5)
"""How much the histogram of each kind is smoothed."""
_HISTOGRAM_DB = 256
_OUTLIER_DENSITY = 1e-3

# Log likelihoods, in nats
_HIGHEST_LOG_DENSITY = np.log(0.03)
"""When a step is timed, a lead that is common counts no more than one that is merely possible."""
_NOISE_TOLERANCE_DB = 3.0
_UNDER_NOISE_COST = 5.0
_LEAST_EVIDENCE = 40.0
_LEAST_EVIDENCE_IF_LARGE = 12.0
_EVIDENCE_TENTHS = (100, 600)
"""How far from a change speech is weighed. Over the longer reach, a gain can make one talker look like another."""
_PASSES = 2


class _Change(NamedTuple):
    """A step or a ramp."""

    first: int
    """The first tenth of a second that has another gain."""
    last: int
    """The first that has the final gain."""
    decibels: float


class _Observations(NamedTuple):
    """Levels of one track in speech, in dB and in order of time, that move with its gain and with little else."""

    tenths: NDArray[np.intp]
    kinds: NDArray[np.intp]
    values: Signal

    def between(self, first: int, last: int) -> _Observations:
        part = slice(*self.tenths.searchsorted([first, last]))
        return _Observations(self.tenths[part], self.kinds[part], self.values[part])

    def bins(self, gain: Signal | float) -> NDArray[np.intp]:
        """Where they fall in a histogram once a gain is undone. It is circular, so that nothing is out of range."""
        return np.rint(self.values - gain).astype(np.intp) % _HISTOGRAM_DB


def level_gains(tracks: Tracks, spectra: Spectra) -> list[str]:
    """Undo changes of gain in `spectra`, in place, and return notes."""
    if len(spectra) == 1 or spectra.shape[1] < _SHORTEST_SECONDS * TENTHS * TENTH_FRAMES:
        return []
    noises = [measure_noise(track) for track in spectra]
    proposals = np.array([noise.interpolated() for noise in noises])
    suspects = np.flatnonzero(np.ptp(proposals, axis=1) >= _LEAST_CHANGE_DB).tolist()
    if not suspects:
        return []

    level = np.array([by_tenth(track[:, LEVEL]) for track in spectra])
    snr = np.array([_snr(*track) for track in zip(level, proposals, strict=True)])
    gains = np.zeros_like(level)
    # A track is measured against the others, so once any has been corrected, all are tried again.
    for _ in range(_PASSES):
        for track in suspects:
            speech = _observe(track, level, gains, snr)
            gains[track] = _confirmed(speech, _timed(speech, noises[track]), np.delete(proposals, track, axis=0))
        if len(suspects) == 1 or not gains.any():
            break

    notes = []
    for track in np.flatnonzero(gains.any(axis=1)).tolist():
        _undo(spectra[track], gains[track])
        notes.append(_describe(tracks.names[track], _changes(gains[track])))
    return notes


def _snr(level: Signal, noise: Signal) -> Signal:
    """[tenths]: the level over the noise, which is only known up to a constant. It is zero under a mute."""
    is_unmuted = level > MUTED_DB
    if not is_unmuted.any():
        return np.zeros_like(level)
    over_noise = level - noise
    return np.where(is_unmuted, over_noise - np.quantile(over_noise[is_unmuted], _FLOOR_QUANTILE), np.float32(0))


def _observe(track: int, level: Signal, gains: Signal, snr: Signal) -> _Observations:
    """One track's observations. `level`, `snr` and the `gains` that have been found so far are [tracks, tenths]."""
    tenths = np.arange(level.shape[1])
    others = np.flatnonzero(np.arange(len(level)) != track)
    rivals = others[snr[others].argmax(axis=0)]
    has_rival = snr[rivals, tenths] > _LEAST_SNR_DB
    lead = level[track] - (level[rivals, tenths] - gains[rivals, tenths])
    is_peak = level[track] == moving_extreme(np.maximum, level[track], _PEAK_TENTHS)

    is_seen = np.where(has_rival, snr[track] > _LEAST_SNR_DB, is_peak & (snr[track] > _LEAST_PEAK_SNR_DB))
    kinds = np.where(has_rival, _FIRST_RIVAL + rivals, _OWN_PEAK)
    values = np.where(has_rival, lead, level[track])
    return _Observations(tenths[is_seen], kinds[is_seen], values[is_seen])


def _log_densities(speech: _Observations, gain: Signal) -> Signal:
    """[kinds, _HISTOGRAM_DB]: each kind's histogram, smoothed by a Gaussian, once each observation's gain is undone."""
    kinds = speech.kinds.max(initial=0) + 1
    cells = speech.kinds * _HISTOGRAM_DB + speech.bins(gain)
    counts = np.bincount(cells, minlength=kinds * _HISTOGRAM_DB).reshape(kinds, _HISTOGRAM_DB)
    spreads = np.take(_SPREADS_DB, np.arange(kinds), mode="clip")
    response = np.exp(-2 * np.square(np.pi * np.outer(spreads, np.fft.rfftfreq(_HISTOGRAM_DB))))
    smoothed = np.fft.irfft(np.fft.rfft(counts) * response)
    densities = smoothed / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return np.asarray(np.log(densities + _OUTLIER_DENSITY), np.float32)


def _timed(speech: _Observations, noise: Noise) -> Signal:
    """[tenths]: a gain that steps from each plateau of the noise to the next, at the likeliest time between them."""
    gain = noise.interpolated()
    for _ in range(_PASSES):
        densities = np.minimum(_log_densities(speech, gain[speech.tenths]), _HIGHEST_LOG_DENSITY)
        for before, after in pairwise(noise.plateaus):
            first = before.last + 1
            last = after.first
            between = speech.between(first, last)
            scores = []
            for plateau in (before, after):
                score = -_UNDER_NOISE_COST * (noise.ceiling[first:last] < plateau.level - _NOISE_TOLERANCE_DB)
                score[between.tenths - first] += densities[between.kinds, between.bins(plateau.level)]
                scores.append(score)
            step = first + np.append(0, np.cumsum(scores[0] - scores[1])).argmax()
            gain[first:step] = before.level
            gain[step:last] = after.level
    # An opening and a closing take out brief excursions, which are sounds and not gains.
    for extreme in (np.minimum, np.maximum, np.maximum, np.minimum):
        gain = moving_extreme(extreme, gain, _BRIEF_TENTHS)
    return gain


def _confirmed(speech: _Observations, gain: Signal, other_noises: Signal) -> Signal:
    """[tenths]: the gain with only those changes that the speech bears out, starting from zero."""
    steps = np.diff(gain, prepend=gain[0])
    kept_steps = np.zeros_like(steps)
    for change in _changes(gain):
        if _is_common(change, other_noises):
            continue
        is_near_quantisation = min(gain[change.first - 1], gain[change.last]) < QUANTISATION_DB
        scales = 1 + _EXTRA_DB / abs(change.decibels) if is_near_quantisation else np.ones(1)
        evidence = np.sum([_evidence(speech, gain, change, scales, reach) for reach in _EVIDENCE_TENTHS], axis=0)
        is_large = abs(change.decibels) >= _LARGE_CHANGE_DB
        best = evidence.argmax() if evidence.max() > evidence[0] + _LEAST_EVIDENCE else 0
        if evidence[best] > (_LEAST_EVIDENCE_IF_LARGE if is_large else _LEAST_EVIDENCE):
            kept_steps[change.first : change.last + 1] = scales[best] * steps[change.first : change.last + 1]
    return kept_steps.cumsum()


def _changes(gain: Signal) -> list[_Change]:
    """The notable steps and ramps. Small steps in the same direction make a ramp, however far apart they are."""
    changes: list[_Change] = []
    steps = np.diff(gain, prepend=gain[0])
    previous_step = 0.0
    for tenth in np.flatnonzero(steps).tolist():
        step = float(steps[tenth])
        is_same_way = step * previous_step > 0
        are_small = max(abs(step), abs(previous_step)) <= _LARGEST_RAMP_STEP_DB
        if is_same_way and (are_small or tenth - changes[-1].last <= _SUDDEN_TENTHS):
            changes[-1] = _Change(changes[-1].first, tenth, changes[-1].decibels + step)
        else:
            changes.append(_Change(tenth, tenth, step))
        previous_step = step
    return [change for change in changes if abs(change.decibels) >= _LEAST_CHANGE_DB]


def _is_common(change: _Change, other_noises: Signal) -> bool:
    """Whether all other tracks' noise changes alike, as with a fan or a master fader. Neither moves any speech."""
    before = np.take(other_noises, change.first - _COMMON_TENTHS, axis=1, mode="clip")
    after = np.take(other_noises, change.last + _COMMON_TENTHS, axis=1, mode="clip")
    return bool(np.all(np.abs(after - before - change.decibels) < _COMMON_DB))


def _evidence(speech: _Observations, gain: Signal, change: _Change, scales: Floats, reach: int) -> Floats:
    """For each scale of a change, the log likelihood ratio of the speech around it, against there being none."""
    near = speech.between(change.first - reach, change.last + reach)
    moved = gain[near.tenths.clip(change.first - 1, change.last)] - gain[change.first - 1]
    unchanged = gain[near.tenths] - moved

    def log_likelihood(gains: Signal) -> float:
        return float(_log_densities(near, gains)[near.kinds, near.bins(gains)].sum())

    without = log_likelihood(unchanged)
    return np.array([log_likelihood(unchanged + scale * moved) - without for scale in scales])


def _undo(track: Spectra, gain: Signal) -> None:
    """Bring a track's levels to its usual gain. Digital silence stays as it is."""
    excess = np.rint((gain - np.median(gain)) / UNIT).astype(np.int16).repeat(TENTH_FRAMES)
    excess = np.pad(excess, (0, len(track) - len(excess)), mode="edge")
    levels = track[:, LEVELS]
    np.subtract(levels, excess[:, None], out=levels, where=track[:, [LEVEL]] > MUTED_DB / UNIT)


def _describe(name: str, changes: list[_Change]) -> str:
    parts = []
    for change in changes:
        start = format_clock(change.first / TENTHS)
        end = format_clock(change.last / TENTHS)
        when = f"at {start}" if change.last - change.first <= _SUDDEN_TENTHS else f"from {start} to {end}"
        parts.append(f"{'up' if change.decibels > 0 else 'down'} by {abs(change.decibels):.0f} dB {when}")
    return f"The gain of {quoted(name)} went {', '.join(parts)}. Detection allowed for that."
