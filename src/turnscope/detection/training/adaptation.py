"""Adapting the detection network to a user's own labelled audio."""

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
from turnscope.detection.calibration import Calibration
from turnscope.detection.inputs import network_inputs
from turnscope.detection.neural import NeuralDetector
from turnscope.detection.training.learning import FRAMES_PER_STEP, NOT_LAUGHTER, UNKNOWN, Piece, learn

_PIECE = 250
_FEWEST_LAUGHS = 3
_STEPS, _PASSES, _RATE = (60, 600), 8, 6e-4


@dataclass(frozen=True, eq=False)
class _Example:
    spectra: Spectra
    calibration: Calibration
    labels: NDArray[np.int8]


def adapted(detector: NeuralDetector, labelled: Iterable[tuple[Recording, Conversation]]) -> NeuralDetector:
    """Train on, gently. On a track whose speech is not labelled, the detector's own view of speech is kept."""
    examples, laughs = [], 0
    for recording, talk in labelled:
        laughs += sum(map(len, (talk.laughter or {}).values()))
        examples.append(_Example(recording.spectra, recording.calibration, _labels(detector, recording, talk)))
    if laughs < _FEWEST_LAUGHS:
        raise InputError(f"the labels hold {laughs} laughs, and adapting needs at least {_FEWEST_LAUGHS}")
    known = sum(np.count_nonzero(example.labels != UNKNOWN) for example in examples) // 2
    steps = int(np.clip(_PASSES * known // FRAMES_PER_STEP, *_STEPS))
    return NeuralDetector(learn(detector.network, _pieces(examples, np.random.default_rng(0)), steps, _RATE))


def _labels(detector: NeuralDetector, recording: Recording, talk: Conversation) -> NDArray[np.int8]:
    labels = np.zeros((len(recording.kept), 2 * recording.spectra.shape[1]), np.int8)
    unheard = Spans([(0, recording.tracks.seconds + 1)]) - talk.observed
    spoken = talk.talkspurts()
    found = [] if all(spoken.values()) else detector.find(recording)
    for track, (row, (name, speech)) in enumerate(zip(labels, spoken.items(), strict=True)):
        if not speech:
            _mark(row, found[track].laughter or Spans(), NOT_LAUGHTER)
        _mark(row, speech or found[track].speech, Behaviour.SPEECH)
        _mark(row, (talk.laughter or {})[name], Behaviour.LAUGHTER)
        _mark(row, unheard, UNKNOWN)
    return labels


def _mark(labels: NDArray[np.int8], spans: Spans, label: int) -> None:
    for start, end in spans:
        labels[round(2 * start / STEP) : round(2 * end / STEP)] = label


def _pieces(examples: list[_Example], rng: np.random.Generator) -> Iterator[Piece]:
    """Laughs are rare, so every third piece is taken around one."""
    anywhere, laughing = [], []
    for example in examples:
        seconds = example.labels[:, ::100]
        anywhere += [(example, at) for at in np.flatnonzero((seconds != UNKNOWN).any(axis=0))]
        laughing += [(example, at) for at in np.flatnonzero((seconds == Behaviour.LAUGHTER).any(axis=0))]
    while True:
        places = laughing if laughing and rng.random() < 1 / 3 else anywhere
        example, second = places[rng.integers(len(places))]
        first = max(0, int(second / STEP) - int(rng.integers(_PIECE)))
        inputs = network_inputs(example.spectra, example.calibration, first, first + _PIECE)
        yield Piece(inputs, example.labels[:, 2 * first : 2 * (first + _PIECE)])
