"""Fine-tuning the detection network on a user's own labelled audio."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.spectrum import STEP, Spectra
from turnscope.core.chronogram import Behaviour
from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.spans import Spans
from turnscope.detection.base import Recording
from turnscope.detection.calibration import FRAMES_PER_SECOND, Calibration
from turnscope.detection.neural import NeuralDetector
from turnscope.detection.training.learning import (
    BATCH_FRAMES,
    EXCERPT_FRAMES,
    LABELS_PER_FRAME,
    NOT_LAUGHTER,
    UNKNOWN,
    Excerpt,
    Labels,
    train_network,
)

_FEWEST_LAUGHS = 3
_EPOCHS = 8
_FEWEST_STEPS = 60
_MOST_STEPS = 600
_LEARNING_RATE = 6e-4
_LAUGH_EXCERPT_PROBABILITY = 1 / 3
"""Laughs are rare, so this many excerpts are taken around one."""


@dataclass(frozen=True, eq=False)
class _Example:
    spectra: Spectra
    calibration: Calibration
    labels: Labels


def fine_tune(detector: NeuralDetector, labelled: Iterable[tuple[Recording, Conversation]]) -> NeuralDetector:
    """Train a copy of the detector further, on recordings with references whose participants are in track order."""
    examples = []
    laughs = 0
    for recording, reference in labelled:
        laughs += sum(len(bouts) for bouts in (reference.laughter or {}).values())
        labels = _frame_labels(detector, recording, reference)
        examples.append(_Example(recording.spectra, recording.calibration, labels))
    if laughs < _FEWEST_LAUGHS:
        raise InputError(f"the labels hold {laughs} laughs, and adapting needs at least {_FEWEST_LAUGHS}")

    known_frames = sum(np.count_nonzero(example.labels != UNKNOWN) for example in examples) // LABELS_PER_FRAME
    steps = int(np.clip(_EPOCHS * known_frames // BATCH_FRAMES, _FEWEST_STEPS, _MOST_STEPS))
    excerpts = _sample_excerpts(examples, np.random.default_rng(0))
    return NeuralDetector(train_network(detector.network, excerpts, steps, _LEARNING_RATE))


def _frame_labels(detector: NeuralDetector, recording: Recording, reference: Conversation) -> Labels:
    """Label every half frame. On a track whose speech is not labelled, the detector's own output stands in for it."""
    labels = np.zeros((len(recording.kept), LABELS_PER_FRAME * recording.spectra.shape[1]), np.int8)
    unobserved = Spans([(0, recording.tracks.seconds + 1)]) - reference.observed
    talkspurts = reference.talkspurts()
    detected = [] if all(talkspurts.values()) else detector.find(recording)
    for track, (name, speech) in enumerate(talkspurts.items()):
        if not speech:
            speech = detected[track].speech
            _mark(labels[track], detected[track].laughter or Spans(), NOT_LAUGHTER)
        _mark(labels[track], speech, Behaviour.SPEECH)
        _mark(labels[track], (reference.laughter or {})[name], Behaviour.LAUGHTER)
        _mark(labels[track], unobserved, UNKNOWN)
    return labels


def _mark(track_labels: NDArray[np.int8], spans: Spans, label: int) -> None:
    for start, end in spans:
        track_labels[round(LABELS_PER_FRAME * start / STEP) : round(LABELS_PER_FRAME * end / STEP)] = label


def _sample_excerpts(examples: list[_Example], rng: np.random.Generator) -> Iterator[Excerpt]:
    """An endless stream of excerpts, each around a random second that has a label."""
    labelled_seconds = []
    laughing_seconds = []
    for example in examples:
        labels = example.labels[:, :: LABELS_PER_FRAME * FRAMES_PER_SECOND]
        is_labelled = (labels != UNKNOWN).any(axis=0)
        has_laughter = (labels == Behaviour.LAUGHTER).any(axis=0)
        labelled_seconds += [(example, second) for second in np.flatnonzero(is_labelled)]
        laughing_seconds += [(example, second) for second in np.flatnonzero(has_laughter)]
    while True:
        around_laugh = laughing_seconds and rng.random() < _LAUGH_EXCERPT_PROBABILITY
        candidates = laughing_seconds if around_laugh else labelled_seconds
        example, second = candidates[rng.integers(len(candidates))]
        first = max(0, int(second / STEP) - int(rng.integers(EXCERPT_FRAMES)))
        yield Excerpt.cut(example.spectra, example.calibration, example.labels, first)
