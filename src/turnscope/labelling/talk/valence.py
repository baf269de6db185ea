"""The valence of utterances, or any other label of theirs, by least squares (Laskowski 2011, section 15.4)."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, listed, quoted
from turnscope.engines.regression import softmax
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import STORED_AS, Array, HeldOut, Labeller
from turnscope.labelling.results import Classification, Utterance
from turnscope.labelling.talk.utterances import CUES, Places, utterances
from turnscope.labelling.training.calibration import inverse_temperature
from turnscope.labelling.training.selection import fit_standardisation, forward_selection, standardise

_FOLDS = 4
_RIDGE = 1.0


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ValenceLabeller(Labeller):
    """The utterances are a case's labelled stretches, and where it has none, its speech and laughter between pauses."""

    kind = "valence-regression"
    cues: tuple[str, ...] = ("interaction", "laughter")
    inverse_temperature: float = field(default=1.0, metadata={STORED_AS: "sharpness"})

    def __post_init__(self) -> None:
        if not self.cues or (unknown := [cue for cue in self.cues if cue not in CUES]):
            raise InputError(f"there is no cue {quoted(unknown[0] if self.cues else '')}, only {listed(list(CUES))}")

    def configure(self, cases: Sequence[Example]) -> Self:
        classes = tuple(sorted({label.label for case in cases for label in case.labels}))
        cues = tuple(cue for cue in self.cues if cue != "laughter" or all(case.talk.laughter for case in cases))
        return replace(self, classes=classes, cues=cues or self.cues)

    def why_unavailable(self, case: Example) -> str | None:
        needed = "laughter" in self.cues and case.talk.laughter is None
        return "the input says nothing about laughter" if needed else super().why_unavailable(case)

    def _values(self, case: Example) -> Array:
        return np.hstack([case.features(CUES[cue], _places(case)) for cue in self.cues])

    def _truth(self, cases: Sequence[Example]) -> Array:
        return np.array([self.classes.index(label.label) for case in cases for label in case.labels])

    def fit(self, cases: Sequence[Example]) -> Self:
        """Features are chosen for their accuracy over four folds of consecutive utterances."""
        values, truth = np.vstack([self._values(case) for case in cases]), self._truth(cases)
        inputs, targets = (
            standardise(values, **(scaling := fit_standardisation(values))),
            np.eye(len(self.classes))[truth],
        )
        folds = np.array_split(np.arange(len(truth)), _FOLDS)
        squares, products = (np.array([inputs[fold].T @ other[fold] for fold in folds]) for other in (inputs, targets))

        def solved(columns: Array, kept: Array) -> Array:
            square = squares[np.ix_(kept, columns, columns)].sum(axis=0) + _RIDGE * np.eye(len(columns))
            return np.linalg.solve(square, products[np.ix_(kept, columns)].sum(axis=0))  # equation 15.5

        def merit(chosen: list[int]) -> float:
            columns, right = np.array([*chosen, -1]), 0
            for number, fold in enumerate(folds):
                scores = inputs[np.ix_(fold, columns)] @ solved(columns, np.arange(_FOLDS) != number)
                right += int((scores.argmax(axis=1) == truth[fold]).sum())
            return right

        columns, weights = (
            np.array([*forward_selection(merit, range(values.shape[1])), -1]),
            np.zeros(products.shape[1:]),
        )
        weights[columns] = solved(columns, np.ones(_FOLDS, bool))
        return replace(self, arrays={**scaling, "weights": weights})

    def decision_function(self, case: Example) -> Array:
        return standardise(self._values(case), self.arrays["mean"], self.arrays["spread"]) @ self.arrays["weights"]

    def calibrate(self, held_out: HeldOut) -> Self:
        scores, truth = np.vstack([found for _, found in held_out]), self._truth([case for case, _ in held_out])
        return replace(
            self,
            inverse_temperature=inverse_temperature(
                lambda factor: softmax(factor * scores)[np.arange(len(truth)), truth]
            ),
        )

    def predict(self, case: Example, evidence: Array) -> Classification:
        chances, names = softmax(self.inverse_temperature * evidence), case.talk.participants
        found = [
            Utterance(names[row], start, end, self.classes[own.argmax()], round(float(own.max()), 3))
            for (row, start, end), own in zip(_places(case), chances, strict=True)
        ]
        return Classification(case.talk.name, utterances=found)


def _places(case: Example) -> Places:
    if case.labels:
        return tuple((case.talk.participants.index(one.participant), one.start, one.end) for one in case.labels)
    return case.features(_found)


def _found(talk: Conversation) -> Places:
    places = ((row, *span) for row, spans in enumerate(utterances(talk)) for span in spans)
    return tuple(sorted(places, key=lambda place: place[1]))
