"""Speech that detection gave to nobody: a talker without a microphone, speech under a mute, or a misjudged mix.

Wherever a voice sounds and nobody is marked, the sum of the tracks is detected as one track. That asks only whether
anyone speaks, and not who.
"""

import copy

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.decibels import centred_mean
from turnscope.acoustics.spectrum import LEVEL, STEP, UNIT, VOICING
from turnscope.core.spans import Spans
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.detection.base import Activity, Recording
from turnscope.detection.calibration import FRAMES_PER_SECOND, calibrate
from turnscope.detection.cleanup.stereo import as_one_track, pool_spectra
from turnscope.detection.notes import mix_note, unassigned_note
from turnscope.detection.registry import find_detector

_MARGIN_SECONDS = (0.15, 0.25)
"""How much before and after someone's sound still belongs to it."""
_SMOOTHING_FRAMES = 5
_LEAST_VOICING = 42
_LEAST_SNR_DB = 8.0
_SHORTEST_VOICE_SECONDS = 0.05
_CONTEXT_SECONDS = 1.0
_SHORTEST_SPEECH_SECONDS = 0.15
_NOTABLE_SECONDS = 1.0
_LARGEST_ASSIGNED_FRACTION = 0.03
"""If less of the speech than this has an owner, the tracks are nobody's microphones."""


def account_for_speech(recording: Recording, found: list[Activity]) -> tuple[Recording, list[Activity], list[str]]:
    """The recording, its activities with the speech that they leave unassigned, and notes.

    If nearly all the speech is unassigned, the recording that is returned has a single mixed track.
    """
    if len(found) == 1:
        return recording, found, []
    heard_best = _unassigned_speech(recording, found)
    unassigned = Spans.union(heard_best)
    activities = [copy.replace(activity, unassigned=spans) for activity, spans in zip(found, heard_best, strict=True)]
    if unassigned.duration < _NOTABLE_SECONDS:
        return recording, activities, []

    assigned = Spans.union(activity.speech for activity in found)
    if assigned.duration < _LARGEST_ASSIGNED_FRACTION * (assigned.duration + unassigned.duration):
        mixed = as_one_track(recording.tracks, recording.kept, recording.spectra)
        return mixed, find_detector().find(mixed), [mix_note(mixed)]
    return recording, activities, [unassigned_note(unassigned)]


def _unassigned_speech(recording: Recording, found: list[Activity]) -> list[Spans]:
    """For each track, the unassigned speech that stands further above its noise than above any other track's."""
    snr, is_voiced = _voices(recording)
    claimed = Spans.union(activity.vocal.pad(*_MARGIN_SECONDS) for activity in found)
    voices = Spans.from_frames(is_voiced, STEP) - claimed
    voices = voices.select(voices.lengths > _SHORTEST_VOICE_SECONDS)
    if not voices:
        return [Spans()] * len(found)

    # Only the surroundings of those voices are detected, joined end to end.
    is_near = _as_frames(voices.pad(_CONTEXT_SECONDS), len(is_voiced))
    pooled = pool_spectra(recording.spectra, np.flatnonzero(is_near))
    (anyone,) = find_detector().find(Recording(recording.tracks, recording.kept[:1], pooled, calibrate(pooled)))
    is_speech = np.zeros_like(is_near)
    is_speech[is_near] = _as_frames(anyone.speech, pooled.shape[1])

    speech = Spans.from_frames(is_speech, STEP)
    clear = (speech - claimed).touching(voices)
    clear = clear.select(clear.lengths >= _SHORTEST_SPEECH_SECONDS)
    unassigned = (speech - Spans.union(activity.vocal for activity in found)).touching(clear)
    best_tracks = np.array([snr[:, _frame_range(start, end)].mean(axis=1).argmax() for start, end in unassigned])
    return [unassigned.select(best_tracks == track) for track in range(len(found))]


def _voices(recording: Recording) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """[tracks, frames] of each level over its noise in dB, and [frames] of whether any track holds voiced sound."""
    spectra = recording.spectra
    noise = recording.calibration.noise_floors[..., LEVEL].repeat(FRAMES_PER_SECOND, axis=1)[:, : spectra.shape[1]]
    snr = spectra[..., LEVEL] * np.float32(UNIT) - noise
    is_periodic = centred_mean(spectra[..., VOICING], _SMOOTHING_FRAMES) > _LEAST_VOICING / UNIT
    return snr, np.asarray((is_periodic & (snr > _LEAST_SNR_DB)).any(axis=0))


def _frame_range(start: float, end: float) -> slice:
    return slice(int(start / STEP), int(end / STEP) + 1)


def _as_frames(spans: Spans, frames: int) -> NDArray[np.bool_]:
    """[frames]: whether the spans reach into each."""
    edges = np.arange(frames + 1) * round(STEP * TICKS_PER_SECOND)
    return np.diff(spans.covered_before(edges)) > 0
