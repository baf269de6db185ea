"""Keeping the chance of a speaker change calibrated in talk unlike any that the network learnt from."""

import numpy as np

from turnscope.engines.network import Floats
from turnscope.engines.regression import sigmoid
from turnscope.prediction.timing import with_shift

_VARIANCES = 0.15, 0.015, 0.03
"""Before anything is heard: of a bias, of the log odds' weight, and of each speaker's own bias."""
_FORGETTING = 0.002  # of those, added back at each pause, since conversations change


class Correction:
    """A logistic regression on the network's log odds, updated by a Kalman step as each pause turns out."""

    def __init__(self, participants: int) -> None:
        self._weights = np.eye(2 + participants)[1]
        self._prior = np.diag(np.repeat(_VARIANCES, [1, 1, participants]))
        self._covariance = self._prior.copy()

    def __call__(self, chances: Floats, speaker: int) -> Floats:
        """[moments, participants] chances within one pause."""
        p_shift = sigmoid(self._terms(chances[:, speaker], speaker) @ self._weights)
        return with_shift(chances, np.full(len(chances), speaker), p_shift)

    def learn(self, chances: Floats, speaker: int, shift: bool) -> None:
        """From the network's own [participants] chances 0.2 s into a pause."""
        (terms,) = self._terms(chances[[speaker]], speaker)
        expected = sigmoid(terms @ self._weights)
        spread, slope = self._covariance @ terms, expected * (1 - expected)
        gain = spread / (1 + slope * (terms @ spread))
        self._weights += gain * (shift - expected)
        self._covariance += _FORGETTING * (self._prior - self._covariance) - slope * np.outer(gain, spread)

    def _terms(self, p_hold: Floats, speaker: int) -> np.ndarray:
        terms = np.zeros((len(p_hold), len(self._weights)))
        terms[:, 0], terms[:, 1], terms[:, 2 + speaker] = 1, np.log((1.0001 - p_hold) / (p_hold + 1e-4)), 1
        return terms
