"""Fitting detectors to audio whose timings are known."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, listed
from turnscope.detection.api import open_tracks
from turnscope.detection.base import Recording
from turnscope.detection.hmm.mixtures import Mixtures
from turnscope.detection.neural import NeuralDetector
from turnscope.detection.preparing import prepare
from turnscope.detection.registry import DetectorLike, find_detector
from turnscope.detection.training.adaptation import adapted
from turnscope.io.audio.tracks import Tracks
from turnscope.io.discovery.inputs import PathsLike
from turnscope.io.names import as_field, likeness

Example = tuple[PathsLike | Tracks, Conversation] | tuple[Any, float, Conversation]
"""Audio files and their timings, or an array of tracks, its rate and its timings in track order."""


def train_laughter(examples: Iterable[Example], detector: DetectorLike = "neural") -> NeuralDetector:
    """Adapt the detection network to labelled laughs, and to speech where that is labelled too."""
    if not isinstance(start := find_detector(detector), NeuralDetector):
        raise InputError("only the neural detector can be adapted")
    return adapted(start, _labelled(examples))


def train_mixtures(examples: Iterable[Example], step: float = 0.1, components: int = 64) -> Mixtures:
    """Fit the thesis's supervised models, for `HMMDetector(mixtures=...)`, with `components` for each class."""
    return Mixtures.fit(_labelled(examples), step, components)


def _labelled(examples: Iterable[Example]) -> Iterator[tuple[Recording, Conversation]]:
    """Each recording, with timings that have a participant for each of its tracks, in order."""
    for audio, *rate, talk in examples:
        tracks = open_tracks(audio, rate[0], talk.participants) if rate else open_tracks(audio)
        recording = prepare(tracks).recording
        names = [tracks.names[track] for track in recording.kept]
        labelled = {likeness(as_field(name)): name for name in talk.participants}
        theirs = [labelled.pop(likeness(as_field(name)), "") for name in names]
        if len(names) == len(talk.participants) == 1:
            theirs = list(talk.participants)
        elif labelled:
            cause = f"the labels name {listed(list(labelled.values()))}, but the tracks are {listed(names)}"
            raise InputError(cause, talk.sources[0] if talk.sources else None)
        speech, laughter = (
            {name: layer.get(own, ()) for name, own in zip(names, theirs, strict=True)}
            for layer in (talk.speech, talk.laughter or {})
        )
        yield recording, replace(talk, speech=speech, laughter=laughter)  # type: ignore[arg-type]
