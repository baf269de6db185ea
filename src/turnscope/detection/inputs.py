"""What the detection network is told about each frame of each track. A model file depends on every line of this.

No input changes with a track's position among the others, or with a gain that all tracks share.
"""

import numpy as np

from turnscope.acoustics.spectrum import BANDS, LEVEL, PITCH, UNIT, VOICING, Signal, Spectra
from turnscope.detection.calibration import DEPTH, LEVELS, SECOND, Calibration

_SCALARS = 28
INPUTS = 4 * (LEVEL + 1) + _SCALARS
TAIL_FRAMES = 16
"""How many frames before its own an input depends on."""

_TAIL_DROP, _TAIL_DECAY = 2.0, 2.0  # dB at once and in each frame, which is a reverberation time of 0.6 s
_NONE = np.float32(-300)


def network_inputs(spectra: Spectra, calibration: Calibration, first: int, last: int) -> Signal:
    """[tracks, frames, INPUTS] for the frames from `first` up to `last`."""
    part, peak = spectra[:, first:last], calibration.peak
    tracks, frames, _ = part.shape
    levels = part[..., LEVELS] * np.float32(UNIT)
    floors = calibration.floors[
        :, np.minimum(np.arange(first, first + frames) // SECOND, calibration.floors.shape[1] - 1)
    ]
    above = levels - floors
    # A track's own noise reaches nobody.
    sources = levels + 2 * np.minimum(above - 9, 0)

    inputs = np.empty((tracks, frames, INPUTS), np.float32)
    own, over_noise, over_bleed, over_tail = (inputs[..., n * (BANDS + 1) : (n + 1) * (BANDS + 1)] for n in range(4))
    own[:] = np.clip(levels - (peak[:, None, None] - 30), 30 - DEPTH, 50) / 20
    over_noise[:] = np.clip(above, -10, 50) / 20 - 0.5
    for track in range(tracks):
        bleed = np.full_like(levels[0], _NONE)
        for source in range(tracks):
            if source != track:
                np.maximum(bleed, sources[source] + calibration.leak[source, track], out=bleed)
        over_bleed[track] = np.clip(levels[track] - np.maximum(bleed, floors[track]), -15, 35) / 10 - 0.5
        over_tail[track] = np.clip(levels[track] - np.maximum(_tail(bleed), floors[track]), -15, 35) / 10 - 0.5
        inputs[track, :, -_SCALARS:] = _scalars(part, levels[..., LEVEL], sources[..., LEVEL], calibration, track).T
    return inputs


def _tail(bleed: Signal) -> Signal:
    """What may still ring of earlier frames."""
    tail = bleed.copy()
    for frames in (1, 2, 4, 8):
        np.maximum(tail[frames:], tail[:-frames] - np.float32(frames * _TAIL_DECAY), out=tail[frames:])
    np.maximum(bleed[1:], tail[:-1] - np.float32(_TAIL_DROP), out=tail[1:])
    return tail


def _scalars(part: Spectra, level: Signal, sources: Signal, calibration: Calibration, track: int) -> Signal:
    """Voicing; the track against its rival, whose bleed is the strongest in that frame; and against all."""
    peak, clearance, separation = calibration.peak, calibration.clearance, calibration.separation
    frames, others = np.arange(level.shape[1]), np.arange(len(peak)) != track
    found = np.zeros((_SCALARS, len(frames)), np.float32)
    found[:4] = part[track, :, VOICING:].T * np.float32(UNIT / 25) - 1.5
    closeness = calibration.closeness / (4, 8) - (3, 7)
    found[4:7] = np.array([[clearance[track] / 20 - 2, *closeness[track]]]).T
    if not others.any():
        found[7] = 2
        return found
    rival = np.where(others[:, None], sources + calibration.leak[:, track, LEVEL, None], _NONE).argmax(axis=0)
    theirs, relative = part[rival, frames], level - peak[:, None]
    lead = level[track] - level[rival, frames]
    fair_lead = lead - peak[track] + peak[rival]
    found[8:] = np.broadcast_arrays(
        lead / 15,
        fair_lead / 15,
        (fair_lead + clearance[track] - clearance[rival]) / 15,
        (lead + (calibration.leak[track, rival, LEVEL] - calibration.leak[rival, track, LEVEL]) / 2) / 15,
        relative[rival, frames] / 20 + 1,
        (relative[track] - relative[others].max(axis=0)) / 15,
        np.log1p(np.maximum(separation[rival, track], 0)) - 2.5,
        np.log1p(max(separation[others, track].min(), 0)) - 2.5,
        calibration.lateness[rival, track] * 8,
        calibration.lateness[track, rival] * 8,
        np.minimum(np.abs(theirs[:, PITCH] - part[track, :, PITCH]) * (UNIT / 4), 2) - 1,
        theirs[:, VOICING] * (UNIT / 25) - 1.5,
        (peak[track] - peak[rival]) / 15,
        (clearance[track] - clearance[rival]) / 15,
        (peak[track] - peak[others].max()) / 15,
        (clearance[track] - clearance[others].max()) / 15,
        *(closeness[track] - closeness[others].max(axis=0)),
        (separation[track].max() - separation.max()) / 10,
        np.log1p(max(separation[track].max(), 0)) - 3,
    )
    return found.clip(-3, 3)
