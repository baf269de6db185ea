"""The feature vectors that the recogniser's states emit, by cue (Laskowski 2011, sections 14.7, 14.11 and 15.6.4)."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.labelling.example import Example, tracks_of
from turnscope.labelling.labeller import Array
from turnscope.labelling.sequences import Rows
from turnscope.labelling.thesis.context import landmarks, snapshots
from turnscope.labelling.thesis.steps import FRAME_SECONDS, IN_SPEECH, Steps

_PROSODY_FRAMES_PER_STEP = 12
"""The frames of 8 ms that fit into one of the chronogram."""


class Observations(NamedTuple):
    """The feature vectors of one recording. A step may have several, or none."""

    values: Array
    """[observations, features]"""
    steps: Rows
    """The step that each belongs to."""
    gap_positions: Rows
    """Where in a gap each lies, or `IN_SPEECH`."""


def _snapshots(example: Example, laughter: bool, interlocutors: int) -> Observations:
    steps = example.features(Steps.of)
    chronogram = steps.chronogram
    if laughter:
        # Laughter is framed as if it were speech, since a chronogram would take laughed speech for speech alone.
        chronogram = Conversation(example.talk.laughter or {}, observed=example.talk.observed).chronogram(FRAME_SECONDS)
    emitting = steps.emitting_frames()
    values = snapshots(chronogram.speech, steps.rows[emitting.steps], emitting.frames, interlocutors=interlocutors)
    return Observations(values.reshape(len(values), -1), emitting.steps, emitting.gap_positions)


def _landmarks(example: Example) -> Observations:
    steps = example.features(Steps.of)
    emitting = steps.emitting_frames()
    distances = landmarks(steps.chronogram.speech, steps.rows[emitting.steps], emitting.frames)
    return Observations(np.log1p(distances), emitting.steps, emitting.gap_positions)


def _prosody(example: Example) -> Observations:
    """Several short frames of sound for each frame of speech, whose likelihoods multiply (equation 14.2)."""
    from turnscope.prosodics.features import prosody_of

    steps = example.features(Steps.of)
    tracks, track_of_row = tracks_of(example.talk)
    prosody = prosody_of(tracks, "all")
    speech_steps = np.repeat(steps.speech, _PROSODY_FRAMES_PER_STEP)
    first_frames = prosody.times.searchsorted(steps.times[steps.speech])
    frames = (first_frames[:, None] + np.arange(_PROSODY_FRAMES_PER_STEP)).ravel()
    channels = np.take(track_of_row, steps.rows[speech_steps])
    values = prosody.features[channels, np.minimum(frames, len(prosody.times) - 1)]
    return Observations(values, speech_steps, np.full(len(speech_steps), IN_SPEECH))


OBSERVERS: dict[str, Callable[[Example], Observations]] = {
    "snapshots": partial(_snapshots, laughter=False, interlocutors=3),
    "own-snapshots": partial(_snapshots, laughter=False, interlocutors=0),
    "landmarks": _landmarks,
    "laughter": partial(_snapshots, laughter=True, interlocutors=3),
    "own-laughter": partial(_snapshots, laughter=True, interlocutors=0),
    "prosody": _prosody,
}
"""For each cue, the function that measures it."""


def needs_laughter(cue: str) -> bool:
    """Whether the cue is measured on laughter."""
    return cue in ("laughter", "own-laughter")
