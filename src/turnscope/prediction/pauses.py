"""The moments at which a speaker change is predicted, and what then happened."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Ticks
from turnscope.core.time import BRIDGE_SECONDS, ticks
from turnscope.measures.timeline import Timeline

WAIT_TICKS = ticks(BRIDGE_SECONDS)
"""How many ticks into a pause the prediction is made. Any shorter gap is part of a talkspurt."""
NOBODY = -1
"""Stands in for a participant's index where there is none, or more than one."""

_NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True, eq=False)
class Pauses:
    """Wherever one participant alone stops and everyone is then silent for 0.2 s. Times are ticks."""

    times: Ticks
    """When the speaker stopped."""
    speakers: NDArray[np.intp]
    """Who stopped, as an index into the conversation's participants."""
    next: NDArray[np.intp]
    """Who spoke next, or `NOBODY` if nobody is observed to go on or several do at the same instant."""
    lengths: Ticks
    """How long the silence lasts within its observed region."""

    @classmethod
    def of(cls, talk: Conversation) -> Pauses:
        """Find a conversation's pauses, in order of time."""
        timeline = Timeline.of(talk, BRIDGE_SECONDS)
        stops = timeline.speech.ends
        resumptions = np.append(timeline.speech.starts, _NEVER)[1:]
        region_ends = talk.observed.ends[talk.observed.ends.searchsorted(stops)]

        speakers = _sole_owners(stops, timeline.ends, timeline.speakers)
        resumers = _sole_owners(resumptions, timeline.starts, timeline.speakers)
        next_speakers = np.where(resumptions < region_ends, resumers, NOBODY)
        lengths = np.minimum(resumptions, region_ends) - stops
        kept = (speakers != NOBODY) & (lengths >= WAIT_TICKS)
        return cls(stops[kept], speakers[kept], next_speakers[kept], lengths[kept])

    @property
    def known(self) -> NDArray[np.bool_]:
        """For each pause, whether it is known who spoke next."""
        return np.asarray(self.next != NOBODY)

    @property
    def shifts(self) -> NDArray[np.bool_]:
        """For each pause, whether the speaker changed. This means nothing where the outcome is not `known`."""
        return np.asarray(self.next != self.speakers)


def _sole_owners(instants: Ticks, edges: Ticks, owners: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each instant, the owner of the edge that lies there, or `NOBODY` unless exactly one does."""
    order = np.argsort(edges, kind="stable")
    sorted_edges = edges[order]
    first = sorted_edges.searchsorted(instants, "left")
    matches = sorted_edges.searchsorted(instants, "right") - first
    return np.where(matches == 1, np.append(owners[order], NOBODY)[first], NOBODY)
