"""Fitting a speaker-change model, and measuring it on what it was not fitted to."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from turnscope.core.errors import InputError
from turnscope.core.progress import tracked
from turnscope.engines.baumwelch import Floats
from turnscope.engines.regression import logistic_regression
from turnscope.prediction.intonation import COMBINATIONS, Intonation
from turnscope.prediction.speaker_change import Accuracy, SpeakerChange, Validation, terms

Flags = NDArray[np.bool_]

_FOLDS = 5
_FEWEST = 10  # of each class
_PRIOR, _PRECISION = np.array([0.0, 0, 1]), 2.0  # without evidence to the contrary, timing is believed and pitch is not


@dataclass(frozen=True, eq=False)
class Examples:
    """One row for each pause whose outcome is known."""

    endings: Floats
    by_timing: Floats
    shifts: Flags
    recordings: NDArray[np.intp]


def fit(examples: Examples, cues: str, combine: str) -> SpeakerChange:
    shifts = examples.shifts
    whole = len(np.unique(examples.recordings)) >= 3
    groups = (
        np.unique(examples.recordings, return_inverse=True)[1]
        if whole
        else np.arange(len(shifts)) * _FOLDS // max(len(shifts), 1)
    )
    folds = groups % _FOLDS
    if min(shifts.sum(), (~shifts).sum()) < _FEWEST:
        raise InputError(
            f"the recordings have {shifts.sum()} pauses with a speaker change and {(~shifts).sum()} without, "
            f"and at least {_FEWEST} of each are needed; each person needs a track of their own"
        )

    @cache
    def without(left_out: frozenset[int]) -> dict[str, Floats]:
        """The evidence at every pause, from models that saw none of these folds."""
        used = ~np.isin(folds, list(left_out))
        if len(np.unique(shifts[used])) < 2:
            return dict.fromkeys(COMBINATIONS, np.zeros(len(shifts)))
        return Intonation.fit(examples.endings[used], shifts[used]).evidence(examples.endings)

    def weights(cues: str, left_out: frozenset[int]) -> Floats:
        """Fitted to evidence that is itself held out, since the models are too sure of what they have seen."""
        evidence, used = np.zeros(len(shifts)), ~np.isin(folds, list(left_out))
        for fold in set(folds[used].tolist()):
            evidence[folds == fold] = without(left_out | {fold})[combine][folds == fold]
        inputs = terms(evidence, examples.by_timing, cues)[used]
        return logistic_regression(inputs, shifts[used] * 1.0, np.ones(used.sum()), _PRIOR, _PRECISION)

    scores = {
        name: np.zeros(len(shifts)) for name in ("majority", *(f"prosody, {c}" for c in COMBINATIONS), "timing", "both")
    }
    for fold in tracked("Training", range(folds.max() + 1), folds.max() + 1):
        held, left_out = folds == fold, frozenset([fold])
        scores["majority"][held] = shifts[~held].mean() - 0.5
        for name, evidence in without(left_out).items():
            scores[f"prosody, {name}"][held] = evidence[held]
        for name in ("timing", "both"):
            scores[name][held] = terms(without(left_out)[combine], examples.by_timing, name)[held] @ weights(
                name, left_out
            )
    methods = [_accuracy(name, found, shifts, groups) for name, found in scores.items()]
    validation = Validation(len(shifts), int(shifts.sum()), "recordings" if whole else "parts of recordings", methods)
    return SpeakerChange(
        Intonation.fit(examples.endings, shifts), weights(cues, frozenset()), cues, combine, validation
    )


def _accuracy(method: str, scores: Floats, shifts: Flags, groups: NDArray[np.intp]) -> Accuracy:
    right, counts = np.bincount(groups, (scores > 0) == shifts), np.bincount(groups)
    draws = np.random.default_rng(0).integers(len(counts), size=(2_000, len(counts)))
    low, high = np.percentile(right[draws].sum(axis=1) / counts[draws].sum(axis=1), [2.5, 97.5]).round(4).tolist()
    area = None if method == "majority" else _mean_auc(scores, shifts, groups % _FOLDS)
    return Accuracy(method, round(float(right.sum() / counts.sum()), 4), (low, high), area)


def _mean_auc(scores: Floats, shifts: Flags, folds: NDArray[np.intp]) -> float | None:
    """Within each fold, since each has its own model and so its own scale."""
    parts = [held for fold in range(_FOLDS) if len(np.unique(shifts[held := folds == fold])) == 2]
    areas, sizes = [auc(scores[held], shifts[held]) for held in parts], [held.sum() for held in parts]
    return round(float(np.average(areas, weights=sizes)), 4) if parts else None


def auc(scores: NDArray[np.floating], truth: Flags) -> float:
    """How often a true case outscores a false one. A tie counts half."""
    others = np.sort(scores[~truth])
    below = others.searchsorted(scores[truth], "left") + others.searchsorted(scores[truth], "right")
    return float(below.mean() / 2 / len(others))
