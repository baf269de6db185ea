"""Standardising and selecting the features of a linear classifier."""

from collections.abc import Callable, Sequence

import numpy as np

from turnscope.labelling.labeller import Array

_SPREAD_FLOOR = 1e-6


def forward_selection(merit: Callable[[list[int]], float], candidates: Sequence[int], most: int = 20) -> list[int]:
    """Add the feature that raises `merit` most, for as long as one does (Laskowski 2011, section 15.4.3).

    Returns:
        At most `most` of the candidate columns, in the order chosen. Ties go to the lower column.
    """
    selected: list[int] = []
    best_merit = -np.inf
    while len(selected) < min(most, len(candidates)):
        merits = {column: merit([*selected, column]) for column in sorted(candidates) if column not in selected}
        best_column = max(merits, key=merits.__getitem__)
        if merits[best_column] <= best_merit:
            break
        selected.append(best_column)
        best_merit = merits[best_column]
    return selected


def fit_standardisation(values: Array) -> dict[str, Array]:
    """The `mean` and `spread` (standard deviation) of each column, under the names that model files use."""
    return {"mean": values.mean(axis=0), "spread": values.std(axis=0) + _SPREAD_FLOOR}


def standardise(values: Array, mean: Array, spread: Array) -> Array:
    """Turn each column into z-scores, and append a column of ones for the intercept."""
    return np.column_stack([(values - mean) / spread, np.ones(len(values))])
