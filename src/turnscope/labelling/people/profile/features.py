"""Named features of every speaker, and the smoothed statistics that most of them are made of."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from turnscope.labelling.labeller import Array
from turnscope.labelling.sequences import Sequences

_HISTOGRAM_PRIOR_COUNT = 10.0
"""How many observations the whole group's histogram counts for in each speaker's."""


class Feature(NamedTuple):
    """One or several columns of a profile. They travel with their names, so the two cannot get out of step."""

    name: str
    """The name of the column. For several columns it is a template, which each of `bins` fills in."""
    values: Array
    """[speakers], or [speakers, bins]."""
    bins: Sequence[float] | Array | None = None

    def column_names(self) -> list[str]:
        """One name for each column of `values`."""
        if self.bins is None:
            return [self.name]
        return [self.name.format(centre) for centre, _ in zip(self.bins, self.values.T, strict=True)]


def sum_by_speaker(spans: Sequences, values: Array) -> Array:
    """[speakers]: the sum of `values`, of which there is one for each span."""
    return np.bincount(spans.rows, values, len(spans.sets))


def count_by_speaker(spans: Sequences) -> Array:
    """[speakers]: the number of spans."""
    return sum_by_speaker(spans, np.ones(len(spans.rows)))


def histogram(name: str, spans: Sequences, seconds: Array, centres: Array, selected: Array) -> Feature:
    """Each speaker's histogram of `seconds` over the `selected` spans, as square roots of relative frequencies.

    A value is split between the two nearest of the bins' `centres`. The histogram is smoothed towards the whole
    group's, which fills in for a speaker with few spans.
    """
    bin_count = len(centres)
    positions = np.interp(seconds, centres, np.arange(bin_count))
    lower_bins = np.minimum(positions.astype(np.int64), bin_count - 2)
    lower_cells = spans.rows * bin_count + lower_bins
    cell_count = len(spans.sets) * bin_count
    in_lower = np.bincount(lower_cells, selected * (lower_bins + 1 - positions), cell_count)
    in_upper = np.bincount(lower_cells + 1, selected * (positions - lower_bins), cell_count)
    counts = (in_lower + in_upper).reshape(-1, bin_count)
    counts = counts + _HISTOGRAM_PRIOR_COUNT * (counts.sum(axis=0) + 1 / bin_count) / (counts.sum() + 1)
    return Feature(name + "_{:.2g}s", np.sqrt(counts / counts.sum(axis=1, keepdims=True)), centres)


def log_rate(name: str, counts: Array, exposures: Array, prior_exposure: float) -> Feature:
    """The logarithm of each speaker's `counts` per unit of exposure, such as a second or an opportunity.

    Each speaker is credited with a further `prior_exposure` at the rate of the whole group.
    """
    prior_count = prior_exposure * (counts.sum() + 0.5) / (exposures.sum() + 1)
    return Feature(name, np.log((counts + prior_count) / (exposures + prior_exposure)))
