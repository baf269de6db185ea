"""Ratios and medians over recordings or stretches of them, under many resamplings at once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from turnscope.core.spans import Spans, Ticks
from turnscope.core.time import TICKS_PER_SECOND

Values = NDArray[np.float64]

RESAMPLES = 2000
_STRETCH = 30.0  # seconds: far longer than a turn, so that stretches are nearly independent
_FEWEST_STRETCHES, _MOST_STRETCHES = 8, 400
_LEVELS = 512


@dataclass(frozen=True)
class Units:
    """A recording's observed time, cut into the equal parts that are resampled."""

    edges: Ticks

    @classmethod
    def of(cls, observed: Spans, whole: bool) -> Units:
        count = 1 if whole else int(np.clip(observed.duration // _STRETCH, _FEWEST_STRETCHES, _MOST_STRETCHES))
        if not observed:
            return cls(np.zeros(count + 1, np.int64))
        instants = np.column_stack([observed.starts, observed.ends]).ravel()
        elapsed = observed.covered_before(instants)
        return cls(np.interp(np.linspace(0, elapsed[-1], count + 1), elapsed, instants).round().astype(np.int64))

    @property
    def count(self) -> int:
        return len(self.edges) - 1

    def index(self, instants: Ticks) -> NDArray[np.intp]:
        return self.edges[1:-1].searchsorted(instants, "right")

    def total(self, instants: Ticks, weights: Values | None = None) -> Values:
        return np.bincount(self.index(instants), weights, self.count).astype(np.float64)

    def seconds(self, spans: Spans) -> Values:
        return np.diff(spans.covered_before(self.edges)) / TICKS_PER_SECOND


@dataclass(frozen=True)
class Ratio:
    """A part and its whole, for each unit."""

    parts: Values
    wholes: Values


@dataclass(frozen=True)
class Median:
    """Values, each in one of `count` units."""

    units: NDArray[np.intp]
    values: Values
    count: int


def pooled_ratio(samples: list[Ratio], weights: Values) -> Values:
    """For each row of `weights`, which says how often each unit of each sample counts. NaN without a whole."""
    parts, wholes = (
        weights @ np.concatenate([s.parts for s in samples]),
        weights @ np.concatenate([s.wholes for s in samples]),
    )
    return np.asarray(np.divide(parts, wholes, out=np.full(len(weights), np.nan), where=wholes > 0))


def pooled_median(samples: list[Median], weights: Values) -> Values:
    """Exact for the first row, which must count every unit once. The others pick from some hundreds of levels."""
    values = np.concatenate([sample.values for sample in samples])
    if not len(values):
        return np.full(len(weights), np.nan)
    firsts = np.cumsum([0, *(sample.count for sample in samples)])
    units = np.concatenate([sample.units + first for sample, first in zip(samples, firsts, strict=False)])
    levels = np.unique(np.quantile(values, np.linspace(0, 1, _LEVELS), method="nearest"))
    counts = np.zeros((firsts[-1], len(levels)))
    np.add.at(counts, (units, levels.searchsorted(values)), 1)
    below = np.cumsum(weights @ counts, axis=1)
    lower, upper = (levels[above.argmax(axis=1)] for above in (below >= below[:, -1:] / 2, below > below[:, -1:] / 2))
    medians = np.where(below[:, -1] > 0, (lower + upper) / 2, np.nan)
    medians[0] = np.median(values)
    return medians
