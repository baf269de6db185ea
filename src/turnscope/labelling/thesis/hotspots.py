"""Hot spots by a linear support vector machine on a few selected features (Laskowski 2011, section 15.5)."""

import warnings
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
from turnscope.labelling.talk.window_features import KINDS, LAYERS, family, family_names
from turnscope.labelling.talk.windows import WINDOW_SECONDS, Windows
from turnscope.labelling.training.scoring import hot_windows
from turnscope.labelling.training.selection import fit_standardisation, forward_selection, standardise

_MAX_WINDOW_SECONDS = 3600
_INTERCEPT = -1
"""The column of ones that `standardise` appends."""
_VALIDATION_STRIDE = 3
"""Features are judged on one in so many recordings."""
_SELECTION_COST = 0.5
_SELECTION_TOLERANCE = 0.01
_MAX_ITERATIONS = 10_000

_PRIOR_FACTOR = 2.0
"""The factor from margins to logits that calibration starts from, and is drawn towards."""
_MIN_FACTOR = 0.1


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class HotSpotSVM(Labeller):
    """Features are selected by their accuracy on every third recording, and the machine is then fitted to all of them.

    Its arrays are the `mean` and `spread` of the features, their `weights` with the intercept last, and the `factor`
    from margins to logits. A feature that was not selected has the weight 0.
    """

    kind = "hotspots-svm"
    cues: tuple[str, ...] = KINDS
    """The kinds of feature to select from."""
    layers: tuple[str, ...] = LAYERS
    """The kinds of vocal activity that they are measured on."""
    length: float = WINDOW_SECONDS
    """The length of a window in seconds."""

    def __post_init__(self) -> None:
        _check_names(self.cues, KINDS)
        _check_names(self.layers, LAYERS)
        if not 1 <= self.length <= _MAX_WINDOW_SECONDS:
            raise InputError("a window lasts from a second to an hour")

    def get_feature_names_out(self) -> tuple[str, ...]:
        """The names of a window's features, in the order of `weights`."""
        return tuple(name for cue, layer in self._families() for name in family_names(cue, layer))

    def configure(self, examples: Sequence[Example]) -> Self:
        """The model without the features of laughter, unless all `examples` have it."""
        if all(example.talk.laughter for example in examples):
            return self
        return replace(self, layers=("speech",), cues=tuple(cue for cue in self.cues if cue != "proximity"))

    def why_unavailable(self, example: Example) -> str | None:
        learnt_from_laughter = bool(self.arrays) and self.layers != ("speech",)
        if learnt_from_laughter and example.talk.laughter is None:
            return "the input says nothing about laughter"
        return super().why_unavailable(example)

    def _families(self) -> list[tuple[str, str]]:
        """Each pair of a cue and a layer. Proximity does not depend on the layer, so it comes once."""
        families = []
        for cue in self.cues:
            layers = self.layers[:1] if cue == "proximity" else self.layers
            families += [(cue, layer) for layer in layers]
        return families

    def _features(self, example: Example) -> Array:
        """[windows, features]"""
        return np.hstack([example.features(_family, cue, layer, self.length) for cue, layer in self._families()])

    def _targets(self, example: Example) -> Array:
        """Whether each window is a hot spot."""
        return hot_windows(Windows.of(example.talk, self.length), example.talk, example.labels)

    def fit(self, examples: Sequence[Example]) -> Self:
        import sklearn  # noqa: F401  # a missing extra shows before the features are measured, which takes long

        values = np.vstack([self._features(example) for example in examples])
        targets_by_recording = [self._targets(example) for example in examples]
        targets = np.concatenate(targets_by_recording)
        scaling = fit_standardisation(values)
        inputs = standardise(values, scaling["mean"], scaling["spread"])

        varying = np.flatnonzero(values.std(axis=0)).tolist()
        is_validation = _validation_windows([len(windows) for windows in targets_by_recording])
        columns = [*_select_features(inputs, targets, is_validation, varying), _INTERCEPT]
        weights = np.zeros(inputs.shape[1])
        weights[columns] = _fit_svm(inputs[:, columns], targets, final=True)
        return replace(self, arrays={**scaling, "weights": weights})

    def decision_function(self, example: Example) -> Array:
        """The margin of each window, which is positive for a hot spot."""
        inputs = standardise(self._features(example), self.arrays["mean"], self.arrays["spread"])
        return np.asarray(inputs @ self.arrays["weights"])

    def calibrate(self, held_out: HeldOut) -> Self:
        """Margins become logits by one factor and no offset, which leaves the decision boundary where it is."""
        margins = np.concatenate([scores for _, scores in held_out])[:, None]
        targets = np.concatenate([self._targets(example) for example, _ in held_out]).astype(float)
        factor = logistic_regression(margins, targets, np.ones(len(targets)), np.array([_PRIOR_FACTOR]), 1.0)
        return replace(self, arrays={**self.arrays, "factor": np.maximum(factor, _MIN_FACTOR)})

    def predict(self, example: Example, scores: Array) -> Classification:
        probabilities = sigmoid(scores * self.arrays["factor"]).round(3).tolist()
        starts, ends = Windows.of(example.talk, self.length).seconds.tolist()
        return Classification(example.talk.name, hotspots=list(map(HotSpot, starts, ends, probabilities, strict=True)))


def _check_names(names: Sequence[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"there is no cue {quoted(name)}, only {listed(list(known))}")


def _family(talk: Conversation, cue: str, layer: str, length: float) -> Array:
    return family(talk, Windows.of(talk, length), cue, layer)


def _validation_windows(window_counts: Sequence[int]) -> Array:
    """Which windows judge the features: those of every third recording, or with fewer recordings the last third."""
    last = _VALIDATION_STRIDE - 1
    is_validation = np.repeat(np.arange(len(window_counts)) % _VALIDATION_STRIDE == last, window_counts)
    if not is_validation.any():
        is_validation[len(is_validation) * last // _VALIDATION_STRIDE :] = True
    return is_validation


def _select_features(inputs: Array, targets: Array, is_validation: Array, candidates: Sequence[int]) -> list[int]:
    """Forward selection of columns by the accuracy on the validation windows (section 15.5.6)."""
    import sklearn

    # Columns are picked thousands of times, so each is kept contiguous.
    training_inputs = np.asfortranarray(inputs[~is_validation])
    training_targets = targets[~is_validation]
    validation_inputs = np.asfortranarray(inputs[is_validation])
    validation_signs = np.where(targets[is_validation], 1, -1)

    def accuracy(selected: list[int]) -> float:
        columns = [*selected, _INTERCEPT]
        weights = _fit_svm(training_inputs[:, columns], training_targets, final=False)
        return float(np.mean(validation_inputs[:, columns] @ weights * validation_signs > 0))

    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        return forward_selection(accuracy, candidates)


def _fit_svm(inputs: Array, targets: Array, *, final: bool) -> Array:
    """The weights of a linear machine for [windows, features] `inputs`, whose last column is ones.

    The `final` machine is the thesis's, which is SVM-light's default: the hinge loss, with a cost of one over the mean
    squared norm of the inputs. Those that select the features have the squared hinge, which is much quicker.
    """
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    if targets.all() or not targets.any():  # scikit-learn refuses a single class
        constant = np.zeros(inputs.shape[1])
        constant[_INTERCEPT] = 1 if targets.any() else -1
        return constant
    if final:
        cost = 1 / np.square(inputs).sum(axis=1).mean()
        machine = LinearSVC(loss="hinge", C=cost, fit_intercept=False, max_iter=_MAX_ITERATIONS, random_state=0)
    else:
        machine = LinearSVC(
            C=_SELECTION_COST, dual=False, tol=_SELECTION_TOLERANCE, fit_intercept=False, random_state=0
        )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        machine.fit(inputs, targets)
    return np.asarray(machine.coef_[0])
