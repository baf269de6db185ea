"""How well each way of telling shifts from holds does on held-out pauses."""

import numpy as np
from numpy.typing import NDArray

from turnscope.core.results import Result, Table
from turnscope.engines.bootstrap import bootstrap_interval

_DECIMALS = 4


class Accuracy(Result, frozen=True):
    """One method's results on held-out pauses."""

    method: str
    """`majority`, `prosody, mean`, `prosody, product`, `timing` or `both`."""
    accuracy: float
    """The fraction of pauses that it rightly calls a shift or a hold."""
    interval: tuple[float, float]
    """The 95% bootstrap interval of that fraction, from resampling the recordings or parts that were held out."""
    auc: float | None
    """The area under the ROC curve, from 0 to 1, averaged over the folds. It is None for `majority`."""


class Validation(Result, frozen=True):
    """The cross-validation of a speaker-change model."""

    pauses: int
    """The number of pauses whose outcome is known."""
    shifts: int
    """The number of those after which the speaker changed."""
    held_out: str
    """`recordings`, or with fewer than three of those, `parts of recordings`."""
    methods: list[Accuracy]
    """The results of each method."""

    def table(self) -> Table:
        """The results as text, with a row for each method."""
        rows = []
        for row in self.methods:
            low, high = row.interval
            area = "" if row.auc is None else f"{row.auc:.2f}"
            rows.append((row.method, f"{row.accuracy:.1%}", f"{low:.1%} to {high:.1%}", area))
        return Table(["method", "accuracy", "95% interval", "AUC"], rows)


def measure_accuracy(method: str, correct: NDArray[np.bool_], groups: NDArray[np.intp], area: float | None) -> Accuracy:
    """The share of pauses that are `correct`, with an interval from resampling whole `groups` of them."""
    hits = np.bincount(groups, correct)
    sizes = np.bincount(groups)
    interval = bootstrap_interval(lambda counts: (counts @ hits) / (counts @ sizes), len(sizes))
    low, high = np.round(interval, _DECIMALS).tolist()
    return Accuracy(method, round(float(hits.sum() / sizes.sum()), _DECIMALS), (low, high), area)


def mean_auc(scores: NDArray[np.float64], shifts: NDArray[np.bool_], folds: NDArray[np.intp]) -> float | None:
    """The mean AUC of the folds that hold both classes, weighted by their sizes.

    Scores are not pooled, since each fold has its own model and so its own scale.
    """
    areas = []
    sizes = []
    for fold in np.unique(folds):
        held_out = folds == fold
        if has_both_classes(shifts[held_out]):
            areas.append(auc(scores[held_out], shifts[held_out]))
            sizes.append(held_out.sum())
    if not areas:
        return None
    return round(float(np.average(areas, weights=sizes)), _DECIMALS)


def has_both_classes(shifts: NDArray[np.bool_]) -> bool:
    """Whether there is at least one shift and one hold."""
    return bool(shifts.any() and not shifts.all())


def auc(scores: NDArray[np.floating], positive: NDArray[np.bool_]) -> float:
    """The area under the ROC curve: how often a positive example outscores a negative one. A tie counts half."""
    negatives = np.sort(scores[~positive])
    below = negatives.searchsorted(scores[positive], "left")
    not_above = negatives.searchsorted(scores[positive], "right")
    return float((below + not_above).mean() / 2 / len(negatives))
