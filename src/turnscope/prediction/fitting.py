"""Fitting a speaker-change model, and measuring it by nested cross-validation.

The model has two stages: hidden Markov models of intonation, and a logistic regression that weighs their
log-likelihood ratio against timing. The first stage is too sure of the pauses that it was trained on, so the second is
fitted to ratios from an inner cross-validation. An outer one measures the two stages together.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from turnscope.core.errors import InputError
from turnscope.core.progress import tracked
from turnscope.engines.baumwelch import Floats
from turnscope.engines.crossvalidation import Fold, cross_validate, group_folds
from turnscope.engines.regression import logistic_regression
from turnscope.prediction.intonation import COMBINATIONS, Intonation
from turnscope.prediction.speaker_change import SpeakerChange, fusion_features
from turnscope.prediction.validation import Validation, has_both_classes, mean_auc, measure_accuracy

_FOLDS = 5
_FEWEST_RECORDINGS = 3
"""With fewer, parts of recordings are held out. Nested cross-validation holds out two folds and trains on the rest."""
_FEWEST_PER_CLASS = 10

_PRIOR_WEIGHTS = np.array([0.0, 0.0, 1.0])
"""Of the bias, intonation and timing. Without evidence to the contrary, timing is believed and intonation is not."""
_PRIOR_PRECISION = 2.0

_MAJORITY = "majority"
_FUSED_METHODS = ("timing", "both")


@dataclass(frozen=True, eq=False)
class Examples:
    """One row for each pause whose outcome is known."""

    endings: Floats
    """[pauses, frames, filters]: the intonation features before each pause."""
    by_timing: Floats
    """The probability of a shift from timing alone."""
    shifts: NDArray[np.bool_]
    """Whether the speaker changed."""
    recordings: NDArray[np.intp]
    """The number of the pause's recording."""

    @classmethod
    def concatenate(cls, parts: Sequence[Examples]) -> Examples:
        """The examples of all the parts, in order."""
        return cls(
            np.concatenate([part.endings for part in parts]),
            np.concatenate([part.by_timing for part in parts]),
            np.concatenate([part.shifts for part in parts]),
            np.concatenate([part.recordings for part in parts]),
        )


def fit(examples: Examples, cues: str, combine: str) -> SpeakerChange:
    """Fit a model to all the examples, and give it the cross-validated accuracy of every method."""
    shifts = examples.shifts
    shift_count = int(shifts.sum())
    hold_count = len(shifts) - shift_count
    if min(shift_count, hold_count) < _FEWEST_PER_CLASS:
        raise InputError(
            f"the recordings have {shift_count} pauses with a speaker change and {hold_count} without, "
            f"and at least {_FEWEST_PER_CLASS} of each are needed; each person needs a track of their own"
        )
    held_out, groups = _group_pauses(examples.recordings)
    folds = _assign_folds(groups)
    trainer = _Trainer(examples, folds, combine)

    methods = []
    for method, scores in trainer.held_out_scores().items():
        area = None if method == _MAJORITY else mean_auc(scores, shifts, folds)
        methods.append(measure_accuracy(method, (scores > 0) == shifts, groups, area))
    validation = Validation(len(shifts), shift_count, held_out, methods)
    weights = trainer.fit_weights(trainer.all_folds, cues)
    return SpeakerChange(Intonation.fit(examples.endings, shifts), weights, cues, combine, validation)


def _group_pauses(recordings: NDArray[np.intp]) -> tuple[str, NDArray[np.intp]]:
    """The kind of group that is held out whole, and the number of each pause's group."""
    distinct, groups = np.unique(recordings, return_inverse=True)
    if len(distinct) >= _FEWEST_RECORDINGS:
        return "recordings", groups
    return "parts of recordings", np.arange(len(recordings)) * _FOLDS // len(recordings)


def _assign_folds(groups: NDArray[np.intp]) -> NDArray[np.intp]:
    """The number of the fold that holds out each pause."""
    members = [np.flatnonzero(groups == group).tolist() for group in np.unique(groups)]
    folds = np.empty(len(groups), np.intp)
    for number, fold in enumerate(group_folds(members, _FOLDS)):
        folds[fold.held_out] = number
    return folds


def _leave_one_out(folds: list[int]) -> Iterator[Fold[int]]:
    return group_folds([[fold] for fold in folds], len(folds))


class _Classifiers(NamedTuple):
    """Every method, as fitted to some of the folds."""

    shift_rate: float
    ratios: dict[str, Floats]
    """For each of `COMBINATIONS`, the intonation's log-likelihood ratio at every pause."""
    weights: dict[str, Floats]
    """For each of `_FUSED_METHODS`, the regression's weights."""


class _Trainer:
    """Fits and scores on sets of folds, which are given by their numbers.

    The inner cross-validation keeps the outer one's folds. Many of its training sets therefore recur, and the hidden
    Markov models, which take nearly all the time, are fitted once for each.
    """

    def __init__(self, examples: Examples, folds: NDArray[np.intp], combine: str) -> None:
        self._examples = examples
        self._folds = folds
        self._combine = combine
        self._cached_ratios: dict[frozenset[int], dict[str, Floats]] = {}
        self.all_folds: list[int] = np.unique(folds).tolist()

    def held_out_scores(self) -> dict[str, Floats]:
        """For each method, every pause's score from models that never saw it. A positive score predicts a shift."""
        splits = tracked("Training", _leave_one_out(self.all_folds), len(self.all_folds))
        scores: dict[str, Floats] = {}
        for fold, fold_scores in cross_validate(self._fit_classifiers, self._score_fold, splits):
            for method, values in fold_scores.items():
                scores.setdefault(method, np.zeros(len(self._folds)))[self._folds == fold] = values
        return scores

    def fit_weights(self, training: list[int], cues: str) -> Floats:
        """Fit the regression to these folds, with each fold's ratios from models that were fitted to the others."""
        ratios = np.zeros(len(self._folds))
        for fold, fold_ratios in cross_validate(self._fit_ratios, self._ratios_of_fold, _leave_one_out(training)):
            ratios[self._folds == fold] = fold_ratios
        used = np.isin(self._folds, training)
        features = fusion_features(ratios, self._examples.by_timing, cues)[used]
        shifts = self._examples.shifts[used].astype(np.float64)
        return logistic_regression(features, shifts, np.ones(len(shifts)), _PRIOR_WEIGHTS, _PRIOR_PRECISION)

    def _fit_ratios(self, training: list[int]) -> dict[str, Floats]:
        """The log-likelihood ratios at every pause, from intonation models that are fitted to these folds."""
        key = frozenset(training)
        if key not in self._cached_ratios:
            used = np.isin(self._folds, training)
            shifts = self._examples.shifts[used]
            if has_both_classes(shifts):
                intonation = Intonation.fit(self._examples.endings[used], shifts)
                self._cached_ratios[key] = intonation.log_likelihood_ratios(self._examples.endings)
            else:
                self._cached_ratios[key] = dict.fromkeys(COMBINATIONS, np.zeros(len(self._folds)))
        return self._cached_ratios[key]

    def _ratios_of_fold(self, ratios: dict[str, Floats], fold: int) -> Floats:
        return np.asarray(ratios[self._combine][self._folds == fold])

    def _fit_classifiers(self, training: list[int]) -> _Classifiers:
        return _Classifiers(
            shift_rate=float(self._examples.shifts[np.isin(self._folds, training)].mean()),
            ratios=self._fit_ratios(training),
            weights={cues: self.fit_weights(training, cues) for cues in _FUSED_METHODS},
        )

    def _score_fold(self, classifiers: _Classifiers, fold: int) -> dict[str, Floats]:
        held_out = self._folds == fold
        scores = {_MAJORITY: np.full(held_out.sum(), classifiers.shift_rate - 0.5)}
        for combination, ratios in classifiers.ratios.items():
            scores[f"prosody, {combination}"] = ratios[held_out]
        for cues, weights in classifiers.weights.items():
            features = fusion_features(classifiers.ratios[self._combine], self._examples.by_timing, cues)
            scores[cues] = features[held_out] @ weights
        return scores
