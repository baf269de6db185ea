"""Fitting detectors to audio whose timings are known."""

import copy
from collections.abc import Iterable, Iterator

from numpy.typing import ArrayLike

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, listed
from turnscope.core.spans import Spans
from turnscope.detection.alignment.labels import on_common_time
from turnscope.detection.api import open_tracks
from turnscope.detection.base import Recording
from turnscope.detection.hmm.mixtures import Mixtures
from turnscope.detection.neural import NeuralDetector
from turnscope.detection.pipeline import prepare
from turnscope.detection.registry import DetectorLike, find_detector
from turnscope.detection.training.adaptation import fine_tune
from turnscope.io.audio.tracks import Tracks
from turnscope.io.discovery.inputs import PathsLike
from turnscope.io.names import as_field, speaker_key

type Example = tuple[PathsLike | Tracks, Conversation] | tuple[ArrayLike, float, Conversation]
"""Audio files and their timings, or an array of tracks, its rate in Hz and its timings in track order."""


def train_laughter(examples: Iterable[Example], detector: DetectorLike = "neural") -> NeuralDetector:
    """Adapt the detection network to labelled laughs, and to speech where that is labelled too.

    Every laugh in a conversation's observed time must be marked, since all else counts as no laugh.

    Args:
        examples: Pairs of audio paths and a `Conversation` whose participants are named as the tracks are, or
            triples of an array of tracks, its rate in Hz and a `Conversation` in the order of the tracks.
        detector: The network to start from: `neural`, a model file or an adapted detector.

    Returns:
        A detector for `detect`. Its `save` makes a file for `--detector`.

    Raises:
        InputError: If there are fewer than three laughs, the labels name someone who has no track, or `detector` is
            no neural one.

    Examples:
        >>> detector = ts.train_laughter([("meeting/", ts.load("meeting.eaf"))])  # doctest: +SKIP
        >>> detector.save("mine.npz")  # doctest: +SKIP
        >>> ts.detect("other_meeting/", detector="mine.npz").laughter is None  # doctest: +SKIP
        False
    """
    initial = find_detector(detector)
    if not isinstance(initial, NeuralDetector):
        raise InputError("only the neural detector can be adapted")
    return fine_tune(initial, _prepare_examples(examples))


def train_mixtures(examples: Iterable[Example], step: float = 0.1, components: int = 64) -> Mixtures:
    """Fit the Gaussian mixtures and transition model of the thesis's detectors (Laskowski 2011, chapter 11).

    Args:
        examples: Audio and its timings, as for `train_laughter`.
        step: The frame step in seconds.
        components: The most Gaussians for each class of sound.

    Returns:
        The models, for `HMMDetector(mixtures=...)`. Their `save` makes a file for `--detector`.

    Raises:
        InputError: If the labels name someone who has no track.

    Examples:
        >>> meeting = ts.demo().conversation
        >>> mixtures = ts.train_mixtures([(meeting.sources, meeting)], components=2)
        >>> mixtures.transitions.step
        0.1
    """
    return Mixtures.fit(_prepare_examples(examples), step, components)


def _prepare_examples(examples: Iterable[Example]) -> Iterator[tuple[Recording, Conversation]]:
    """Each recording, with a reference that has a participant for each of its tracks, in order."""
    for example in examples:
        if len(example) == 2:
            audio, reference = example
            tracks = open_tracks(audio)
        else:
            samples, rate, reference = example
            tracks = open_tracks(samples, rate, reference.participants)
        recording = prepare(tracks).recording
        yield recording, on_common_time(_in_track_order(reference, recording.participants), recording)


def _in_track_order(reference: Conversation, track_names: list[str]) -> Conversation:
    """The reference under the tracks' names. A track that it does not name is silent."""
    wearers = _match_participants(reference, track_names)
    laughter = reference.laughter or {}
    return copy.replace(
        reference,
        speech={track: reference.speech.get(wearer, Spans()) for track, wearer in wearers.items()},
        laughter={track: laughter.get(wearer, Spans()) for track, wearer in wearers.items()},
    )


def _match_participants(reference: Conversation, track_names: list[str]) -> dict[str, str]:
    """For each track, the participant of nearly the same name, or "" if there is none."""
    if len(track_names) == len(reference.participants) == 1:
        return {track_names[0]: reference.participants[0]}
    unmatched = {speaker_key(as_field(name)): name for name in reference.participants}
    wearers = {track: unmatched.pop(speaker_key(as_field(track)), "") for track in track_names}
    if unmatched:
        cause = f"the labels name {listed(list(unmatched.values()))}, but the tracks are {listed(track_names)}"
        raise InputError(cause, reference.sources[0] if reference.sources else None)
    return wearers
