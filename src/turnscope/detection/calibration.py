"""What a recording says about its own microphones: speech levels, noise floors, and each pair's leakage.

Nothing here needs labels or equal gains. Bleed is the least that one track ever holds of what is loud on another.
In a pair of tracks, the source is the one whose wearer is loud, and the receiver is the one that picks up the bleed.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.decibels import centred_mean, moving_extreme
from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import LEVEL, SILENCE, STEP, UNIT, VOICING, Spectra

type _Frames = NDArray[np.intp]

LEVELS = slice(LEVEL + 1)
"""The columns of the spectra that are in dB: the bands and the overall level."""
FRAMES_PER_SECOND = round(1 / STEP)
MUTED_DB = 72.0
"""How far below its peak a track counts as muted."""
PEAK_FRACTION = 0.005
"""The fraction of a track's frames that lie above its peak."""

# Peaks
_SMOOTHING_FRAMES = 5
_VOICING_THRESHOLD = 42
_UNVOICED_PENALTY_DB = 15.0  # keeps bumps and breaths from setting a track's level
_FEWEST_FRAMES_ABOVE_PEAK = 3
_LOWEST_SNR_DB = 10
_LOWEST_PEAK_DB = -110.0
_LOUD_RANGE_DB = 15.0  # a frame within this range of the peak is loud
_MOST_LOUD_FRAMES = 2_000

# Noise floors
_SLICES_PER_SECOND = 10
_STEADY_NOISE_SECONDS = 11  # speech dips more often than this, so what does not is noise
_LEAST_UNMUTED_ONE_IN = 5  # a track that is unmuted for one second in so many, or less, has no usual noise level

# Proximity
_DECAY_FRAMES = 3
_DECAY_QUANTILE = 0.9

# Leakage
_LEAST_UNMUTED_FRACTION = 0.25
_BLEED_QUANTILE = 0.85  # of the source's lead over the receiver
_BLEED_RANGE_BELOW_DB = 5
_BLEED_RANGE_ABOVE_DB = 3
_FALL_FRAMES = 2  # on each side of a frame
_LARGEST_FALL_DB = 15
_LAG_RIDGE = 200  # shrinks the regression's slope towards zero


@dataclass(frozen=True, eq=False)
class Calibration:
    """Levels are in dB, and pairs of tracks are indexed [source, receiver]."""

    peak: Signal
    """[tracks]: the level of loud voiced sound."""
    noise_floors: Signal
    """[tracks, seconds, LEVELS]: the level of steady noise."""
    snr: Signal
    """[tracks]: how far the peak is above the usual noise."""
    leak: Signal
    """[tracks, tracks, LEVELS]: what to add to a source's level to get the level of its bleed."""
    envelope_lag: Signal
    """[tracks, tracks]: positive if the receiver's level trails the source's, as reverberant sound does."""
    proximity: Signal
    """[tracks, 2]: how steeply the track's own sounds decay, and how periodic they are. A room blurs both."""

    @property
    def separation(self) -> Signal:
        """[tracks, tracks]: the loss there and back, which gains do not change.

        It is near zero if two tracks only ever pick up one talker.
        """
        return -(self.leak[..., LEVEL] + self.leak[..., LEVEL].T)


def calibrate(spectra: Spectra, peak_fraction: float = PEAK_FRACTION) -> Calibration:
    """Estimate each track's levels and each pair's leakage. `peak_fraction` of a track's frames lie above its peak."""
    tracks, frames, _ = spectra.shape
    level = centred_mean(spectra[..., LEVEL] * np.float32(UNIT), _SMOOTHING_FRAMES)
    noise_floors = np.array([_noise_floor(track) for track in spectra])
    peak_quantile = 1 - np.clip(_FEWEST_FRAMES_ABOVE_PEAK / frames, peak_fraction, 0.5)

    peak = np.zeros(tracks, np.float32)
    snr = np.zeros(tracks, np.float32)
    loud_frames = []
    for track in range(tracks):
        salience = _salience(spectra[track], level[track])
        top = float(np.quantile(salience, peak_quantile))
        usual_noise = _usual_noise(noise_floors[track, :, LEVEL], top)
        peak[track] = max(top, usual_noise + _LOWEST_SNR_DB, _LOWEST_PEAK_DB)
        snr[track] = min(peak[track] - usual_noise, MUTED_DB)
        loud = np.flatnonzero(salience >= top - _LOUD_RANGE_DB)
        loud_frames.append(loud[:: len(loud) // _MOST_LOUD_FRAMES + 1])

    relative_level = level - peak[:, None]
    proximity = []
    leak = []
    envelope_lag = []
    for source, loud in enumerate(loud_frames):
        proximity.append(_proximity(spectra[source], relative_level, source, loud))
        only_bleed = _only_bleed(level[:, loud], peak, source)
        band_levels = spectra[:, loud, LEVELS] * np.float32(UNIT)
        differences = band_levels - band_levels[source]
        leak.append(_leak(differences, band_levels[source], only_bleed))
        envelope_lag.append(_envelope_lag(differences[..., LEVEL], _falls(spectra, source, loud), only_bleed))

    return Calibration(
        peak=peak,
        noise_floors=np.maximum(noise_floors, peak[:, None, None] - MUTED_DB),
        snr=snr,
        leak=np.array(leak),
        envelope_lag=np.array(envelope_lag),
        proximity=np.array(proximity),
    )


def _noise_floor(track: Spectra) -> Signal:
    """[seconds, LEVELS]: each second's quietest tenth, after a morphological opening.

    The opening levels short rises, and leaves steps where they are.
    """
    padded = np.pad(track[:, LEVELS], ((0, -len(track) % FRAMES_PER_SECOND), (0, 0)), mode="symmetric")
    slices = padded.reshape(-1, _SLICES_PER_SECOND, FRAMES_PER_SECOND // _SLICES_PER_SECOND, LEVEL + 1)
    totals = slices.sum(axis=2, dtype=np.int32)
    quietest = totals.min(axis=1).astype(np.float32) * np.float32(UNIT * _SLICES_PER_SECOND / FRAMES_PER_SECOND)
    eroded = moving_extreme(np.minimum, quietest, _STEADY_NOISE_SECONDS)
    return moving_extreme(np.maximum, eroded, _STEADY_NOISE_SECONDS)


def _salience(track: Spectra, level: Signal) -> Signal:
    """[frames]: one track's level, less a penalty where it is unvoiced."""
    voicing = centred_mean(track[None, :, VOICING], _SMOOTHING_FRAMES)[0]
    is_voiced = voicing > _VOICING_THRESHOLD / UNIT
    return np.where(is_voiced, level, level - np.float32(_UNVOICED_PENALTY_DB))


def _usual_noise(noise_floor: Signal, top: float) -> float:
    """The median noise level of the seconds in which a track is not muted."""
    unmuted = noise_floor[noise_floor > top - MUTED_DB]
    if len(unmuted) > len(noise_floor) / _LEAST_UNMUTED_ONE_IN:
        return float(np.median(unmuted))
    return SILENCE


def _proximity(track_spectra: Spectra, relative_level: Signal, track: int, loud: _Frames) -> Signal:
    """A track's decay and voicing, in the half of its loud frames in which it most exceeds the others."""
    lead = relative_level[track, loud] - relative_level[:, loud].mean(axis=0)
    frames = loud[lead >= np.median(lead)]
    later_frames = np.minimum(frames + _DECAY_FRAMES, len(track_spectra) - 1)
    decays = np.maximum(track_spectra[frames, :LEVEL] - track_spectra[later_frames, :LEVEL], 0).mean(axis=1)
    steep_decay = np.quantile(decays, _DECAY_QUANTILE)
    voicing = track_spectra[frames, VOICING].mean()
    return np.array([steep_decay, voicing], np.float32) * np.float32(UNIT)


def _only_bleed(level: Signal, peak: Signal, source: int) -> Signal:
    """[receivers, loud frames]: 1 where a receiver is about as far below the source as it gets, and otherwise 0.

    `level` is [tracks, loud frames], for the frames in which the source is loud.
    """
    leads = level[source] - level
    mask = np.empty(leads.shape, np.float32)
    for receiver, lead in enumerate(leads):
        # A muted stretch says nothing about bleed, unless a gate shuts all of it out.
        counted = level[receiver] > peak[receiver] - MUTED_DB
        if counted.mean() <= _LEAST_UNMUTED_FRACTION:
            counted = np.ones_like(counted)
        clear_lead = np.quantile(lead[counted], _BLEED_QUANTILE, method="nearest")
        is_near = (lead >= clear_lead - _BLEED_RANGE_BELOW_DB) & (lead <= clear_lead + _BLEED_RANGE_ABOVE_DB)
        mask[receiver] = counted & is_near
    return mask


def _leak(differences: Signal, source_levels: Signal, only_bleed: Signal) -> Signal:
    """[receivers, LEVELS]: the weighted mean of each receiver's level less the source's, where it holds only bleed."""
    # A band's leakage shows best where the source is strong in that band.
    weights = np.maximum(source_levels - source_levels.mean(axis=0), 0) + np.float32(1)
    weighted_sums = (only_bleed[:, None] @ (differences * weights))[:, 0]
    return np.asarray(weighted_sums / (only_bleed @ weights))


def _falls(spectra: Spectra, source: int, loud: _Frames) -> NDArray[np.float64]:
    """[receivers, loud frames]: how far the level falls across each frame, as the mean of receiver and source."""
    last_frame = spectra.shape[1] - 1
    before = spectra[:, np.clip(loud - _FALL_FRAMES, 0, last_frame), LEVEL] * UNIT
    after = spectra[:, np.clip(loud + _FALL_FRAMES, 0, last_frame), LEVEL] * UNIT
    falls = (before - after + before[source] - after[source]) / 2
    return np.asarray(np.clip(falls, -_LARGEST_FALL_DB, _LARGEST_FALL_DB))


def _envelope_lag(differences: Signal, falls: NDArray[np.float64], only_bleed: Signal) -> Signal:
    """[receivers]: the slope of a ridge regression of the level difference on the fall.

    A receiver that trails the source is relatively louder while the level falls.
    """
    mean_fall = (only_bleed * falls).sum(axis=1, keepdims=True) / only_bleed.sum(axis=1, keepdims=True)
    centred = only_bleed * (falls - mean_fall)
    slopes = (centred * differences).sum(axis=1) / (np.square(centred).sum(axis=1) + _LAG_RIDGE)
    return np.asarray(slopes, np.float32)
