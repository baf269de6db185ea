"""Hot spots by a linear support vector machine on a few chosen features (Laskowski 2011, section 15.5)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, listed, quoted
from turnscope.engines.regression import logistic_regression, sigmoid
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Array, HeldOut, Labeller
from turnscope.labelling.results import Classification, HotSpot
from turnscope.labelling.talk.window_features import KINDS, LAYERS, family
from turnscope.labelling.talk.windows import LENGTH, Windows
from turnscope.labelling.training.scoring import hot
from turnscope.labelling.training.selection import fit_standardisation, forward_selection, standardise


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class HotSpotSVM(Labeller):
    """Features are chosen on every third recording, and the machine is then fitted to all of them."""

    kind = "hotspots-svm"
    cues: tuple[str, ...] = KINDS
    layers: tuple[str, ...] = LAYERS
    length: float = LENGTH

    def __post_init__(self) -> None:
        for given, known in ((self.cues, KINDS), (self.layers, LAYERS)):
            if unknown := [one for one in given if one not in known]:
                raise InputError(f"there is no cue {quoted(unknown[0])}, only {listed(list(known))}")
        if not 1 <= self.length <= 3600:
            raise InputError("a window lasts from a second to an hour")

    def configure(self, cases: Sequence[Example]) -> Self:
        if all(case.talk.laughter for case in cases):
            return self
        return replace(self, layers=("speech",), cues=tuple(cue for cue in self.cues if cue != "proximity"))

    def why_unavailable(self, case: Example) -> str | None:
        needed = self.layers != ("speech",) and case.talk.laughter is None and self.arrays
        return "the input says nothing about laughter" if needed else super().why_unavailable(case)

    def _values(self, case: Example) -> Array:
        pairs = [
            (cue, layer) for cue in self.cues for layer in (self.layers[:1] if cue == "proximity" else self.layers)
        ]
        return np.hstack([case.features(_family, *pair, self.length) for pair in pairs])

    def _truth(self, case: Example) -> Array:
        return hot(Windows.of(case.talk, self.length), case.talk, case.labels)

    def fit(self, cases: Sequence[Example]) -> Self:
        values, truths = np.vstack([self._values(case) for case in cases]), [self._truth(case) for case in cases]
        scaling, signs = fit_standardisation(values), np.concatenate(truths) * 2.0 - 1
        inputs = np.asfortranarray(standardise(values, **scaling))
        choosing = np.repeat(np.arange(len(cases)) % 3 == 2, [len(truth) for truth in truths])
        if not choosing.any():
            choosing = np.arange(len(signs)) >= len(signs) * 2 // 3
        learning, judging = (np.asfortranarray(inputs[some] * signs[some, None]) for some in (~choosing, choosing))

        def merit(columns: list[int]) -> float:
            return float(np.mean(judging[:, [*columns, -1]] @ _machine(learning[:, [*columns, -1]]) > 0))

        columns = [*forward_selection(merit, np.flatnonzero(values.std(axis=0)).tolist()), -1]
        weights = np.zeros(inputs.shape[1])
        weights[columns] = _machine(inputs[:, columns] * signs[:, None])
        return replace(self, arrays={**scaling, "weights": weights})

    def decision_function(self, case: Example) -> Array:
        return standardise(self._values(case), self.arrays["mean"], self.arrays["spread"]) @ self.arrays["weights"]

    def calibrate(self, held_out: HeldOut) -> Self:
        """Margins become chances by one factor, so that a half is the machine's own border."""
        margins = np.concatenate([found for _, found in held_out])[:, None]
        truth = np.concatenate([self._truth(case) for case, _ in held_out]) * 1.0
        factor = logistic_regression(margins, truth, np.ones(len(truth)), np.array([2.0]), 1.0)
        return replace(self, arrays={**self.arrays, "factor": np.maximum(factor, 0.1)})

    def predict(self, case: Example, evidence: Array) -> Classification:
        chances = sigmoid(evidence * self.arrays["factor"]).round(3).tolist()
        spots = map(HotSpot, *Windows.of(case.talk, self.length).seconds.tolist(), chances, strict=False)
        return Classification(case.talk.name, hotspots=list(spots))


def _family(talk: Conversation, kind: str, layer: str, length: float) -> Array:
    return family(talk, Windows.of(talk, length), kind, layer)


def _machine(signed: Array) -> Array:
    """The weights with the least squared hinge loss, given inputs times their signs, by Newton's method."""
    weights, inside = np.zeros(signed.shape[1]), np.ones(len(signed), bool)
    for _ in range(20):
        rows = signed.T * inside
        weights = np.linalg.solve(rows @ signed + np.eye(len(weights)), rows.sum(axis=1))
        if np.count_nonzero(inside != (inside := signed @ weights < 1)) <= len(signed) // 500:
            break
    return weights
