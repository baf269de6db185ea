"""Ratios and medians that are pooled over resampling units, for many resamples at once.

A unit is a whole recording or a stretch of one. Each row of the `weights` says how often each unit counts.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from turnscope.core.spans import Spans, Ticks
from turnscope.core.time import TICKS_PER_SECOND

type Values = NDArray[np.float64]

_STRETCH_SECONDS = 30.0
"""Far longer than a turn, so that stretches are nearly independent."""
_FEWEST_STRETCHES = 8
_MOST_STRETCHES = 400
_MEDIAN_LEVELS = 512
"""A resampled median is rounded to one of this many quantiles of the data, so that it needs no sorting."""


@dataclass(frozen=True)
class Units:
    """A recording's observed time, cut into the equal parts that are resampled."""

    edges: Ticks

    @classmethod
    def of(cls, observed: Spans, whole: bool) -> Units:
        """One unit if the recording is resampled as a `whole`, and otherwise stretches of about 30 s."""
        stretches = int(np.clip(observed.duration // _STRETCH_SECONDS, _FEWEST_STRETCHES, _MOST_STRETCHES))
        count = 1 if whole else stretches
        if not observed:
            return cls(np.zeros(count + 1, np.int64))
        region_edges = np.column_stack([observed.starts, observed.ends]).ravel()
        elapsed = observed.covered_before(region_edges)
        edges = np.interp(np.linspace(0, elapsed[-1], count + 1), elapsed, region_edges)
        return cls(edges.round().astype(np.int64))

    @property
    def count(self) -> int:
        """The number of units."""
        return len(self.edges) - 1

    def index(self, instants: Ticks) -> NDArray[np.intp]:
        """The unit in which each instant lies."""
        return self.edges[1:-1].searchsorted(instants, "right")

    def total(self, instants: Ticks, amounts: Values | None = None) -> Values:
        """For each unit, the number of instants in it, or the sum of their `amounts`."""
        return np.bincount(self.index(instants), amounts, self.count).astype(np.float64)

    def seconds(self, spans: Spans) -> Values:
        """For each unit, the seconds that `spans` cover."""
        return np.diff(spans.covered_before(self.edges)) / TICKS_PER_SECOND


@dataclass(frozen=True)
class RatioSample:
    """What one recording adds to a ratio: a numerator and a denominator for each of its units."""

    numerators: Values
    denominators: Values


@dataclass(frozen=True)
class MedianSample:
    """What one recording adds to a median: values, and the unit in which each lies."""

    values: Values
    units: NDArray[np.intp]
    unit_count: int


def pooled_ratio(samples: list[RatioSample], weights: Values) -> Values:
    """The ratio of the weighted sums, for each row of `weights`. It is NaN where the denominator is zero."""
    numerators = weights @ np.concatenate([sample.numerators for sample in samples])
    denominators = weights @ np.concatenate([sample.denominators for sample in samples])
    ratios = np.full(len(weights), np.nan)
    np.divide(numerators, denominators, out=ratios, where=denominators > 0)
    return ratios


def pooled_median(samples: list[MedianSample], weights: Values) -> Values:
    """The weighted median, for each row of `weights`. It is NaN where there are no values.

    The first row must count every unit once, and its median is exact. The others are rounded to `_MEDIAN_LEVELS`.
    """
    values = np.concatenate([sample.values for sample in samples])
    if not len(values):
        return np.full(len(weights), np.nan)
    *first_units, unit_count = np.cumsum([0, *(sample.unit_count for sample in samples)])
    units = np.concatenate([sample.units + first for sample, first in zip(samples, first_units, strict=True)])
    levels = np.unique(np.quantile(values, np.linspace(0, 1, _MEDIAN_LEVELS), method="nearest"))
    histograms = np.zeros((unit_count, len(levels)))
    np.add.at(histograms, (units, levels.searchsorted(values)), 1)

    cumulative = weights @ histograms
    cumulative.cumsum(axis=1, out=cumulative)  # in place, since this array takes megabytes
    half = cumulative[:, -1:] / 2
    lower = levels[(cumulative >= half).argmax(axis=1)]
    upper = levels[(cumulative > half).argmax(axis=1)]
    medians = np.where(cumulative[:, -1] > 0, (lower + upper) / 2, np.nan)
    medians[0] = np.median(values)
    return medians
