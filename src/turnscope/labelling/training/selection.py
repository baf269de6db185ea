"""Choosing features one at a time, for a linear classifier."""

from collections.abc import Callable, Sequence

import numpy as np

from turnscope.labelling.labeller import Array


def forward_selection(merit: Callable[[list[int]], float], candidates: Sequence[int], most: int = 20) -> list[int]:
    """Add the feature that does most good, for as long as one does any (Laskowski 2011, section 15.4.3)."""
    chosen, best = list[int](), -np.inf
    while len(chosen) < min(most, len(candidates)):
        gain, feature = max((merit([*chosen, one]), -one) for one in candidates if one not in chosen)
        if gain <= best:
            break
        chosen, best = [*chosen, -feature], gain
    return chosen


def fit_standardisation(values: Array) -> dict[str, Array]:
    return {"mean": values.mean(axis=0), "spread": values.std(axis=0) + 1e-6}


def standardise(values: Array, mean: Array, spread: Array) -> Array:
    """With a last column of ones."""
    return np.column_stack([(values - mean) / spread, np.ones(len(values))])
