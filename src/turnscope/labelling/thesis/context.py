"""A participant's context in a chronogram, as a vector of fixed length (Laskowski 2011, chapter 8).

Both functions take [participants, frames] of activity, such as a chronogram's `speech` or `laughter`, and the rows and
frames of the places to describe.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from turnscope.core.errors import InputError

Activity = NDArray[np.bool_]


def landmarks(activity: Activity, rows: ArrayLike, frames: ArrayLike) -> NDArray[np.float32]:
    """[places, 7] (section 8.3): the frames back and on to one's own nearest silence, to one's own nearest activity,
    and to anyone else's, and then how many others are active. What is not there lies just beyond the edge."""
    rows, frames = np.broadcast_arrays(rows, frames)
    found, total = np.empty((len(rows), 7), np.float32), activity.sum(axis=0)
    for row in np.unique(rows):
        own, now, columns = activity[row], frames[rows == row], []
        for marked in (~own, own, total > own):
            places = np.concatenate([[-1], np.flatnonzero(marked), [len(own)]])
            columns += [now - places[places.searchsorted(now) - 1], places[places.searchsorted(now, "right")] - now]
        found[rows == row] = np.column_stack([*columns, total[now] - own[now]])
    return found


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
    """[places, 1 + interlocutors, tiles] (algorithm 4): mean activity in tiles of `tile` frames, to `reach` each way.

    The frame itself is the middle tile. The participant comes first, and then those most active within
    `ranking_reach`, by default the same. A tie goes to whoever is more active overall, and empty places are silent.
    """
    ranking_reach = reach if ranking_reach is None else ranking_reach
    if tile < 1 or min(reach, interlocutors, ranking_reach) < 0:
        raise InputError("a tile must be at least one frame, and neither reach nor the interlocutors below zero")
    rows, frames = np.broadcast_arrays(rows, frames)
    margin, after = max(reach, ranking_reach), np.append(np.arange(0, reach, tile), reach) + 1
    edges = np.concatenate([1 - after[::-1], after])
    totals = np.pad(activity, ((0, interlocutors), (margin + 1, margin))).cumsum(axis=1, dtype=np.int32)
    now = frames + margin
    local = (totals[:, now + ranking_reach + 1] - totals[:, now - ranking_reach]).T + totals[:, -1] / totals.shape[1]
    local[np.arange(len(rows)), rows] = np.inf
    ranked = np.argsort(-local, axis=1)[:, : interlocutors + 1]
    places = (ranked * totals.shape[1] + now[:, None])[..., None] + edges
    return np.asarray(np.diff(totals.take(places)).astype(np.float32) / np.diff(edges).astype(np.float32))
