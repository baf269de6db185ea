"""Optimal one-to-one assignment. SciPy's solver would take longer to import than most scoring takes to run."""

import numpy as np
from numpy.typing import NDArray

_UNASSIGNED = -1


def assign(gains: NDArray[np.float64]) -> list[tuple[int, int]]:
    """Pair rows with columns so that the total gain is largest, by the Hungarian method (Kuhn 1955).

    Args:
        gains: [rows, columns], the gain of each pair.

    Returns:
        The `(row, column)` pairs in order of rows. No row or column is used twice. Every row or every column gets a
        partner, whichever there are fewer of.
    """
    rows, columns = gains.shape
    if rows > columns:
        return sorted((row, column) for column, row in assign(gains.T))
    if not rows:
        return []
    best_columns = gains.argmax(axis=1).tolist()
    if len(set(best_columns)) == rows:
        return list(enumerate(best_columns))
    row_of_column = _augment_rows(-gains).tolist()
    return sorted((row, column) for column, row in enumerate(row_of_column) if row != _UNASSIGNED)


def _augment_rows(costs: NDArray[np.float64]) -> NDArray[np.int_]:
    """Return each column's row in the cheapest assignment. There must be at least as many columns as rows.

    Rows are added one by one, each along the shortest augmenting path. The potentials keep the reduced costs from
    going negative, so Dijkstra's search finds that path.
    """
    rows, columns = costs.shape
    root = columns  # an extra column, which holds the row that is being added
    row_potential = np.zeros(rows)
    column_potential = np.zeros(columns + 1)
    row_of_column = np.full(columns + 1, _UNASSIGNED)
    for new_row in range(rows):
        row_of_column[root] = new_row
        slack = np.full(columns, np.inf)
        came_from = np.zeros(columns, int)
        visited = np.zeros(columns + 1, bool)

        column = root
        while (row := row_of_column[column]) != _UNASSIGNED:
            visited[column] = True
            unvisited = ~visited[:columns]
            reduced_costs = costs[row] - row_potential[row] - column_potential[:columns]
            shorter = unvisited & (reduced_costs < slack)
            slack[shorter] = reduced_costs[shorter]
            came_from[shorter] = column
            column = int(np.where(unvisited, slack, np.inf).argmin())
            step = slack[column]
            row_potential[row_of_column[visited]] += step
            column_potential[visited] -= step
            slack[unvisited] -= step

        # The path ends at a free column. Each row on it moves along by one column.
        while column != root:
            row_of_column[column] = row_of_column[came_from[column]]
            column = int(came_from[column])
    return row_of_column[:columns]
