"""Pseudo-temperature: the divisor of a model's logits that best fits a window (Laskowski 2011, section 7.7)."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from turnscope.core.results import Result, Table
from turnscope.engines.regression import sigmoid
from turnscope.turntaking.base import Activity, Counts, Floats

if TYPE_CHECKING:
    import pandas as pd

_MIN_INVERSE_TEMPERATURE = 0.01
_INVERSE_TEMPERATURE_RANGE = 100.0
_BISECTIONS = 32
_WINDOWS_PER_BATCH = 64


class Temperatures(Result, frozen=True):
    """Pseudo-temperature in sliding windows. Above 1, talk is less orderly than the model expects."""

    times: list[float]
    """The centre of each window, in seconds."""
    overall: list[float]
    """The temperature of everyone together, in each window."""
    participants: dict[str, list[float]]
    """Each participant's own temperature, in each window."""

    def to_pandas(self) -> pd.DataFrame:
        """Return a table with one row for each window and participant. The overall figure has no participant."""
        series = [(None, self.overall), *self.participants.items()]
        rows = [(time, name, value) for name, values in series for time, value in zip(self.times, values, strict=True)]
        return Table(["time", "participant", "temperature"], rows).to_pandas()


class _LogitCounts(NamedTuple):
    values: Floats
    """The distinct logits. There are few, since each belongs to a set of speakers."""
    hits: Floats
    """[windows, values]: how often each was followed by speech."""
    trials: Floats
    """[windows, values]: how often each occurred."""


def fit_temperatures(logits: Floats, outcomes: Activity, bounds: Counts) -> Floats:
    """Return the temperature of the [frames, people] in each window. `bounds` holds their first and end frames.

    Bisection finds the inverse temperature at which the log posterior's gradient is zero. A Gaussian prior of mean
    and variance 1 keeps it finite for someone who is silent throughout, and a lower bound where all is surprise.
    """
    temperatures = []
    for firsts, lasts in np.array_split(bounds, bounds.shape[1] // _WINDOWS_PER_BATCH + 1, axis=1):
        values, hits, trials = _count_by_logit(logits, outcomes, firsts, lasts)
        low = np.full(len(firsts), _MIN_INVERSE_TEMPERATURE)
        width = _INVERSE_TEMPERATURE_RANGE
        for _ in range(_BISECTIONS):
            width /= 2
            middle = low + width
            likelihood_gradient = (hits - trials * sigmoid(middle[:, None] * values)) @ values
            low = np.where(likelihood_gradient > middle - 1, middle, low)
        temperatures.append(1 / low)
    return np.concatenate(temperatures)


def fit_personal_temperatures(logits: Floats, outcomes: Activity, bounds: Counts) -> Floats:
    """Do what `fit_temperatures` does for each person apart, and return [windows, people]."""
    columns = [np.s_[:, person : person + 1] for person in range(logits.shape[1])]
    return np.column_stack([fit_temperatures(logits[column], outcomes[column], bounds) for column in columns])


def _count_by_logit(logits: Floats, outcomes: Activity, firsts: Counts, lasts: Counts) -> _LogitCounts:
    """Windows overlap, so each stretch between two of their edges is counted once, and running totals do the rest."""
    covered = slice(firsts[0], lasts[-1])
    edges = np.union1d(firsts, lasts)
    values, value_index = np.unique(logits[covered], return_inverse=True)
    stretch_index = edges.searchsorted(np.arange(covered.start, covered.stop), "right")[:, None]
    cells = (stretch_index * len(values) + value_index.reshape(logits[covered].shape)).ravel()

    size = len(edges) * len(values)
    counts = [np.bincount(cells, outcomes[covered].ravel(), size), np.bincount(cells, minlength=size)]
    totals = np.array(counts, np.float64).reshape(2, len(edges), len(values)).cumsum(axis=1)
    hits, trials = totals[:, edges.searchsorted(lasts)] - totals[:, edges.searchsorted(firsts)]
    return _LogitCounts(values, hits, trials)
