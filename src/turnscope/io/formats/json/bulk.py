"""Adding the ordinary records of a long list all at once, which is much quicker than one by one.

What `Transcript` makes of a record without a time depends on its neighbours. A record of timed speech between two
others of that kind is nobody's neighbour, so it needs no more than a place in its speaker's edges.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from turnscope.core.limits import MAX_SECONDS
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.io.annotations.timings import UNNAMED
from turnscope.io.annotations.transcript import Transcripts
from turnscope.io.formats.json.names import Names
from turnscope.io.formats.json.segments import Table
from turnscope.io.names import clean_name

_MIN_RECORDS = 200
"""Fewer are added more quickly one by one."""


def add_ordinary(
    transcripts: Transcripts, table: Table, recordings: Names, is_speech: ArrayLike, breaks: ArrayLike = ()
) -> list[int]:
    """Add the records of timed speech that lie between two others, and return the indices of the rest.

    `breaks` are the indices of records that are not neighbours of those before them.
    """
    count = len(table.starts)
    if count < _MIN_RECORDS:
        return list(range(count))
    seconds = np.array([table.starts, table.ends], float).T  # a missing time becomes NaN
    is_possible = ((seconds >= 0) & (seconds <= MAX_SECONDS)).all(axis=1)
    edges = np.rint(np.where(is_possible[:, None], seconds, 0) * TICKS_PER_SECOND).astype(np.int64)
    is_ordinary = np.asarray(is_speech, bool) & (edges[:, 0] < edges[:, 1])

    recording_codes = _codes(recordings)
    follows_ordinary = np.zeros(count + 1, bool)
    follows_ordinary[1:-1] = is_ordinary[:-1] & is_ordinary[1:] & (recording_codes[:-1] == recording_codes[1:])
    follows_ordinary[np.asarray(breaks, int)] = False
    is_inner = follows_ordinary[:-1] & follows_ordinary[1:]

    inner = np.flatnonzero(is_inner)
    participants = (recording_codes * count + _codes(table.speakers))[inner]
    order = np.argsort(participants, kind="stable")
    for indices in np.split(inner[order], np.flatnonzero(np.diff(participants[order])) + 1) if len(inner) else ():
        transcript = transcripts.of(recordings[indices[0]] or UNNAMED)
        speaker = table.speakers[indices[0]]
        transcript.timings.edges(clean_name(speaker) if speaker else UNNAMED).frombytes(edges[indices].tobytes())
        transcript.timed_count += len(indices)
    rest: list[int] = np.flatnonzero(~is_inner).tolist()
    return rest


def _codes(names: Names) -> NDArray[np.int64]:
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    return np.fromiter(map(numbers.__getitem__, names), np.int64, len(names))
