"""The moments at which a speaker change is predicted, and what then happened."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Ticks
from turnscope.core.time import BRIDGE, ticks
from turnscope.measures.timeline import Timeline

WAIT = ticks(BRIDGE)
"""How far into a pause the prediction is made. Any shorter gap is part of a talkspurt."""
NOBODY = -1


@dataclass(frozen=True, eq=False)
class Pauses:
    """Wherever one participant alone stops and everyone is then silent for 0.2 s. Participants are row numbers."""

    times: Ticks
    speakers: NDArray[np.intp]
    next: NDArray[np.intp]
    """`NOBODY` if nobody is observed to go on, or several do at the same instant."""
    lengths: Ticks

    @classmethod
    def of(cls, talk: Conversation) -> Pauses:
        line = Timeline.of(talk, BRIDGE)
        times = line.speech.ends
        region_ends = talk.observed.ends[talk.observed.ends.searchsorted(times)]
        resumed = np.append(line.speech.starts[1:], np.iinfo(np.int64).max)[: len(times)]
        speakers = _alone_at(times, line.ends, line.who)
        following = np.where(resumed < region_ends, _alone_at(resumed, line.starts, line.who), NOBODY)
        lengths = np.minimum(resumed, region_ends) - times
        kept = (speakers != NOBODY) & (lengths >= WAIT)
        return cls(times[kept], speakers[kept], following[kept], lengths[kept])

    @property
    def known(self) -> NDArray[np.bool_]:
        return np.asarray(self.next != NOBODY)

    @property
    def shifts(self) -> NDArray[np.bool_]:
        return np.asarray(self.next != self.speakers)


def _alone_at(instants: Ticks, edges: Ticks, who: NDArray[np.intp]) -> NDArray[np.intp]:
    """Whose edge lies at each instant, if exactly one does."""
    order = np.argsort(edges, kind="stable")
    first, last = (edges[order].searchsorted(instants, side) for side in ("left", "right"))
    return np.where(last - first == 1, np.append(who[order], NOBODY)[first], NOBODY)
