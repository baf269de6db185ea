"""A participant's context in a chronogram, as a vector of fixed length (Laskowski 2011, chapter 8)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from turnscope.core.errors import InputError

type Activity = NDArray[np.bool_]

_LANDMARK_FEATURES = 7


def landmarks(activity: Activity, rows: ArrayLike, frames: ArrayLike) -> NDArray[np.float32]:
    """Describe places in a chronogram by their distances to landmarks (Laskowski 2011, section 8.3).

    Args:
        activity: [participants, frames], such as a chronogram's `speech` or `laughter`.
        rows: The participant of each place, or one for all.
        frames: The frame of each place, or one for all.

    Returns:
        [places, 7]. Three pairs of columns hold the frames back and on to the participant's own nearest silence, to
        their own nearest activity, and to anyone else's. A landmark that does not exist lies just beyond the edge. The
        last column is how many others are active.

    Examples:
        >>> talk = ts.Conversation({"A": [(0, 2)], "B": [(1, 1.5), (3, 4)]})
        >>> ts.landmarks(talk.chronogram().speech, rows=[1], frames=[12])
        array([[3., 3., 1., 1., 1., 1., 1.]], dtype=float32)
    """
    rows, frames = np.broadcast_arrays(rows, frames)
    features = np.empty((len(rows), _LANDMARK_FEATURES), np.float32)
    active_counts = activity.sum(axis=0)
    for row in np.unique(rows):
        is_active = activity[row]
        others_are_active = active_counts > is_active
        own_frames = frames[rows == row]
        columns = []
        for is_landmark in (~is_active, is_active, others_are_active):
            positions = np.concatenate([[-1], np.flatnonzero(is_landmark), [len(is_landmark)]])
            columns.append(own_frames - positions[positions.searchsorted(own_frames) - 1])
            columns.append(positions[positions.searchsorted(own_frames, "right")] - own_frames)
        columns.append(active_counts[own_frames] - is_active[own_frames])
        features[rows == row] = np.column_stack(columns)
    return features


def snapshots(
    activity: Activity,
    rows: ArrayLike,
    frames: ArrayLike,
    *,
    reach: int = 50,
    tile: int = 5,
    interlocutors: int = 3,
    ranking_reach: int | None = None,
) -> NDArray[np.float32]:
    """Describe places in a chronogram by snapshots of their neighbourhood (Laskowski 2011, section 8.4, algorithm 4).

    Args:
        activity: [participants, frames], such as a chronogram's `speech` or `laughter`.
        rows: The participant of each place, or one for all.
        frames: The frame of each place, or one for all.
        reach: The frames that a snapshot covers on either side.
        tile: The frames that are averaged into one value. The frame itself is a tile of its own, in the middle.
        interlocutors: How many other participants a snapshot shows.
        ranking_reach: The frames on either side within which the others are ranked by activity. By default it is
            `reach`. A tie goes to whoever is more active overall.

    Returns:
        [places, 1 + interlocutors, tiles]: the mean activity in each tile, from 0 to 1. The participant comes first,
        and then the others by rank. Missing participants, and frames beyond the edges, are silent.

    Raises:
        InputError: If `tile` is below one, or another count is negative.

    Examples:
        B gives feedback while A speaks:

        >>> talk = ts.Conversation({"A": [(0, 9)], "B": [(6.1, 6.5)]})
        >>> ts.snapshots(talk.chronogram().speech, rows=[1], frames=[63], reach=10, interlocutors=1)
        array([[[0. , 0.4, 1. , 0.2, 0. ],
                [1. , 1. , 1. , 1. , 1. ]]], dtype=float32)
    """
    if ranking_reach is None:
        ranking_reach = reach
    if tile < 1 or min(reach, interlocutors, ranking_reach) < 0:
        raise InputError("a tile must be at least one frame, and neither reach nor the interlocutors below zero")
    rows, frames = np.broadcast_arrays(rows, frames)

    # With running totals, a window's activity is one subtraction. `totals[:, centres]` stops just before a place.
    margin = max(reach, ranking_reach)
    totals = np.pad(activity, ((0, interlocutors), (margin + 1, margin))).cumsum(axis=1, dtype=np.int32)
    padded_length = totals.shape[1]
    centres = frames + margin

    nearby_activity = (totals[:, centres + ranking_reach + 1] - totals[:, centres - ranking_reach]).T
    priorities = nearby_activity + totals[:, -1] / padded_length  # the fraction breaks ties
    priorities[np.arange(len(rows)), rows] = np.inf
    ranked_rows = np.argsort(-priorities, axis=1)[:, : interlocutors + 1]

    later_edges = np.append(np.arange(0, reach, tile), reach) + 1
    edges = np.concatenate([1 - later_edges[::-1], later_edges])
    flat_indices = (ranked_rows * padded_length + centres[:, None])[..., None] + edges
    active_frames = np.diff(totals.take(flat_indices)).astype(np.float32)
    return np.asarray(active_frames / np.diff(edges).astype(np.float32))
