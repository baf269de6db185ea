"""What the groups of context features share: named columns, a scale for durations, and tiles of activity."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from turnscope.labelling.labeller import Array
from turnscope.labelling.sequences import Rows, Seconds, Sequences

type Columns = Iterator[tuple[str, Array]]
"""Features, each with its name. A name is written where its values are computed, so the two cannot drift apart."""

type Offsets = tuple[float, ...]
"""The edges of successive tiles, in seconds from some instant."""

FAR_SECONDS = 30.0
"""What lies further off than this is treated as absent."""

LOG_FLOOR_SECONDS = 0.05
_LOG_SCALE = 0.7
_HALF_CLOSE_SECONDS = 0.3
_MOST_OTHERS = 4


class Activity(NamedTuple):
    """Who is active in the tiles around some instants. Both arrays are [tiles, instants]."""

    own: Array
    """The share of each tile for which the instant's own participant is active."""
    others: Array
    """The mean number of other participants who are active, up to four."""


def log_duration(seconds: Seconds) -> Array:
    """A duration on a logarithmic scale, from about -2 for none to about 2.4 for `FAR_SECONDS` or more."""
    return np.log(np.clip(seconds, 0, FAR_SECONDS) + LOG_FLOOR_SECONDS) * _LOG_SCALE


def closeness(seconds: Seconds) -> Array:
    """1 at no distance, falling towards 0."""
    return _HALF_CLOSE_SECONDS / (seconds + _HALF_CLOSE_SECONDS)


def tile_activity(sequences: Sequences, rows: Rows, times: Seconds, offsets: Offsets) -> Activity:
    """A snapshot of speech or laughter around each instant (after Laskowski 2011, section 8.2)."""
    column = np.array(offsets)[:, None]
    edges = times + column
    widths = np.diff(column, axis=0)
    own = sequences.own(rows, edges)
    others = sequences.everyone(edges) - own
    return Activity(np.maximum(own / widths, 0), np.clip(others / widths, 0, _MOST_OTHERS))


def tile_columns(name: str, offsets: Offsets, values: Iterable[Array]) -> Columns:
    """One column for each tile, named like `name[-1.5,-0.7]`."""
    return zip(_tile_names(name, offsets), values, strict=True)


@cache
def _tile_names(name: str, offsets: Offsets) -> list[str]:
    return [f"{name}[{start:g},{end:g}]" for start, end in pairwise(offsets)]
