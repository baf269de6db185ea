"""The valence of utterances, or any other label of theirs, by least squares (Laskowski 2011, section 15.4)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, listed, quoted
from turnscope.engines.crossvalidation import cross_validate, group_folds
from turnscope.engines.regression import softmax
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import STORED_AS, Array, HeldOut, Labeller
from turnscope.labelling.results import Classification, Utterance
from turnscope.labelling.talk.features import utterance_audio, utterance_timing
from turnscope.labelling.talk.features.utterance_timing import Place
from turnscope.labelling.training.calibration import inverse_temperature
from turnscope.labelling.training.selection import fit_standardisation, forward_selection, standardise

_SELECTION_FOLDS = 4
_RIDGE = 1.0
_INTERCEPT_COLUMN = -1


class Cue(NamedTuple):
    """A group of features of utterances."""

    features: Callable[[Conversation, Sequence[Place]], Array]
    names: Callable[[], Sequence[str]]


CUES = {
    "interaction": Cue(utterance_timing.interaction_features, lambda: utterance_timing.INTERACTION_NAMES),
    "laughter": Cue(utterance_timing.laughter_features, lambda: utterance_timing.LAUGHTER_NAMES),
    "spectrum": Cue(utterance_audio.spectrum_features, utterance_audio.spectrum_names),
    "prosody": Cue(utterance_audio.prosody_features, utterance_audio.prosody_names),
}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ValenceLabeller(Labeller):
    """A linear classifier of utterances, with forward feature selection.

    The utterances are an example's labelled stretches. Where it has none, they are its speech and laughter between
    pauses.
    """

    kind = "valence-regression"

    cues: tuple[str, ...] = ("interaction", "laughter")
    """Which of `CUES` it chooses features from."""
    inverse_temperature: float = field(default=1.0, metadata={STORED_AS: "sharpness"})

    def __post_init__(self) -> None:
        for cue in self.cues or ("",):
            if cue not in CUES:
                raise InputError(f"there is no cue {quoted(cue)}, only {listed(list(CUES))}")

    def get_feature_names_out(self) -> tuple[str, ...]:
        """The names of an utterance's features, each after its cue. Those that were not selected have zero weights."""
        return tuple(f"{cue}.{name}" for cue in self.cues for name in CUES[cue].names())

    def configure(self, examples: Sequence[Example]) -> Self:
        classes = tuple(sorted({label.label for example in examples for label in example.labels}))
        cues = self.cues
        if not all(example.talk.laughter for example in examples):
            cues = tuple(cue for cue in cues if cue != "laughter")
        return replace(self, classes=classes, cues=cues or self.cues)

    def why_unavailable(self, example: Example) -> str | None:
        if "laughter" in self.cues and example.talk.laughter is None:
            return "the input says nothing about laughter"
        return super().why_unavailable(example)

    def fit(self, examples: Sequence[Example]) -> Self:
        features = np.vstack([self._features(example) for example in examples])
        scaling = fit_standardisation(features)
        weights = _fit_selected(standardise(features, **scaling), self._truth(examples), len(self.classes))
        return replace(self, arrays={**scaling, "weights": weights})

    def decision_function(self, example: Example) -> Array:
        """[utterances, classes]"""
        inputs = standardise(self._features(example), self.arrays["mean"], self.arrays["spread"])
        return inputs @ self.arrays["weights"]

    def calibrate(self, held_out: HeldOut) -> Self:
        scores = np.vstack([example_scores for _, example_scores in held_out])
        truth = self._truth([example for example, _ in held_out])

        def true_probabilities(factor: float) -> Array:
            return np.asarray(softmax(factor * scores)[np.arange(len(truth)), truth])

        return replace(self, inverse_temperature=inverse_temperature(true_probabilities))

    def predict(self, example: Example, scores: Array) -> Classification:
        probabilities = softmax(self.inverse_temperature * scores)
        classes = probabilities.argmax(axis=1).tolist()
        highest = probabilities.max(axis=1).tolist()
        names = example.talk.participants
        utterances = [
            Utterance(names[place.row], place.start, place.end, self.classes[index], round(p, 3))
            for place, index, p in zip(_places(example), classes, highest, strict=True)
        ]
        return Classification(example.talk.name, utterances=utterances)

    def _features(self, example: Example) -> Array:
        places = _places(example)
        return np.hstack([example.features(CUES[cue].features, places) for cue in self.cues])

    def _truth(self, examples: Sequence[Example]) -> Array:
        return np.array([self.classes.index(label.label) for example in examples for label in example.labels])


class _Block(NamedTuple):
    """Consecutive utterances, with their terms of the normal equations, which all candidate features then share."""

    inputs: Array
    truth: Array
    gram: Array
    """The transposed inputs times the inputs."""
    correlations: Array
    """The transposed inputs times the one-hot targets."""


def _fit_selected(inputs: Array, truth: Array, classes: int) -> Array:
    """[features + 1, classes] weights, on the features that do best over folds of consecutive utterances."""
    targets = np.eye(classes)[truth]
    blocks = []
    for rows in np.array_split(np.arange(len(truth)), _SELECTION_FOLDS):
        transposed = inputs[rows].T
        blocks.append(_Block(inputs[rows], truth[rows], transposed @ inputs[rows], transposed @ targets[rows]))
    folds = list(group_folds([[block] for block in blocks], _SELECTION_FOLDS))

    def held_out_correct(features: list[int]) -> float:
        columns = np.array([*features, _INTERCEPT_COLUMN])

        def count_correct(weights: Array, block: _Block) -> int:
            scores = block.inputs[:, columns] @ weights
            return int(np.count_nonzero(scores.argmax(axis=1) == block.truth))

        counts = cross_validate(lambda training: _solve(training, columns), count_correct, folds)
        return sum(count for _, count in counts)

    selected = forward_selection(held_out_correct, range(inputs.shape[1] - 1))
    columns = np.array([*selected, _INTERCEPT_COLUMN])
    weights = np.zeros((inputs.shape[1], classes))
    weights[columns] = _solve(blocks, columns)
    return weights


def _solve(blocks: Sequence[_Block], columns: Array) -> Array:
    """The least-squares weights of some columns (Laskowski 2011, equation 15.5), with a ridge."""
    gram = sum(block.gram[columns[:, None], columns] for block in blocks)
    correlations = sum(block.correlations[columns] for block in blocks)
    return np.linalg.solve(gram + _RIDGE * np.eye(len(columns)), correlations)


def _places(example: Example) -> tuple[Place, ...]:
    """The utterances to label. They are a tuple because they are part of the key under which features are cached."""
    if not example.labels:
        return example.features(_unlabelled_places)
    row_of = example.talk.participants.index
    return tuple(Place(row_of(label.participant), label.start, label.end) for label in example.labels)


def _unlabelled_places(talk: Conversation) -> tuple[Place, ...]:
    by_participant = enumerate(utterance_timing.utterances(talk))
    places = [Place(row, start, end) for row, spans in by_participant for start, end in spans]
    return tuple(sorted(places, key=lambda place: place.start))
