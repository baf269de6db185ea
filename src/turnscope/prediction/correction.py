"""Keeping the probability of a speaker change calibrated in talk unlike any that the network was trained on."""

import numpy as np
from numpy.typing import NDArray

from turnscope.engines.regression import sigmoid
from turnscope.prediction.timing import PROBABILITY_MARGIN, Probabilities, with_shift

# The regression's features are a constant, the network's logit of a shift, and an indicator for each speaker.
_BIAS = 0
_LOGIT = 1
_FIRST_SPEAKER = 2

_BIAS_VARIANCE = 0.15
_LOGIT_WEIGHT_VARIANCE = 0.015
_SPEAKER_BIAS_VARIANCE = 0.03
_FORGETTING = 0.002
"""At each pause the covariance moves this share of the way back to the prior's, since conversations change."""


class Correction:
    """An online logistic regression on the network's logit, updated by an extended Kalman step after each pause.

    It starts as the identity, with a Gaussian prior around that.
    """

    def __init__(self, participants: int) -> None:
        self._weights = np.zeros(_FIRST_SPEAKER + participants)
        self._weights[_LOGIT] = 1
        self._prior = np.diag([_BIAS_VARIANCE, _LOGIT_WEIGHT_VARIANCE, *[_SPEAKER_BIAS_VARIANCE] * participants])
        self._covariance = self._prior.copy()

    def __call__(self, probabilities: Probabilities, speaker: int) -> Probabilities:
        """Correct the [moments, participants] probabilities of speaking next, within one pause after `speaker`."""
        p_shift = sigmoid(self._features(probabilities[:, speaker], speaker) @ self._weights)
        return with_shift(probabilities, np.full(len(probabilities), speaker), p_shift)

    def learn(self, probabilities: Probabilities, speaker: int, shift: bool) -> None:
        """Update the weights from a pause's outcome, and from the uncorrected probabilities 0.2 s into it."""
        (features,) = self._features(probabilities[[speaker]], speaker)
        p_shift = sigmoid(features @ self._weights)
        curvature = p_shift * (1 - p_shift)
        covariance_with_logit = self._covariance @ features
        gain = covariance_with_logit / (1 + curvature * (features @ covariance_with_logit))
        self._weights += gain * (shift - p_shift)
        forgotten = _FORGETTING * (self._prior - self._covariance)
        self._covariance += forgotten - curvature * np.outer(gain, covariance_with_logit)

    def _features(self, p_hold: Probabilities, speaker: int) -> NDArray[np.float64]:
        features = np.zeros((len(p_hold), len(self._weights)))
        features[:, _BIAS] = 1
        features[:, _LOGIT] = np.log((1 + PROBABILITY_MARGIN - p_hold) / (p_hold + PROBABILITY_MARGIN))
        features[:, _FIRST_SPEAKER + speaker] = 1
        return features
