"""Who holds the floor: turns, short feedback and floor transfers.

The floor goes to whoever next speaks alone, unless that talkspurt is short feedback. A talkspurt of at most
one second is short feedback if it lies outside its speaker's turns. It begins no turn if it is wholly
overlapped, or if the holder speaks alone again within one second of its end and before its own speaker does.
"""

from dataclasses import dataclass

import numpy as np

from turnscope.core.spans import Ticks
from turnscope.core.time import ticks
from turnscope.measures.timeline import Indices, Mask, Timeline

_LONGEST_FEEDBACK = ticks(1.0)
_RESUMES_WITHIN = ticks(1.0)


@dataclass(frozen=True, eq=False)
class Floor:
    """Turns in order of time. Times are ticks."""

    starts: Ticks
    ends: Ticks
    speakers: Indices
    """Each turn's speaker, as an index into the conversation's participants."""
    transfers: Indices
    """The turns that directly follow another speaker's: an entry `i` is a transfer from turn `i - 1` to turn `i`."""
    feedback: Mask
    """For each talkspurt of the timeline, whether it is short feedback."""

    @property
    def offsets(self) -> Ticks:
        """For each transfer, the new turn's start minus the old turn's end, which is negative in overlap."""
        return self.starts[self.transfers] - self.ends[self.transfers - 1]

    @property
    def takers(self) -> Indices:
        """For each transfer, who takes the floor."""
        return self.speakers[self.transfers]

    @property
    def yielders(self) -> Indices:
        """For each transfer, who gives the floor up."""
        return self.speakers[self.transfers - 1]


def floor(timeline: Timeline) -> Floor:
    """Group the talkspurts into turns, and mark those that are short feedback."""
    short = timeline.lengths <= _LONGEST_FEEDBACK
    holding = timeline.solos[_holds_floor(timeline, short)]

    # A turn is a run of floor-holding talkspurts by one speaker within one observed region.
    speakers = timeline.speakers[holding]
    regions = timeline.region[holding]
    boundaries = np.ones(len(holding) + 1, dtype=bool)
    boundaries[1:-1] = (speakers[1:] != speakers[:-1]) | (regions[1:] != regions[:-1])
    first_talkspurts = holding[boundaries[:-1]]
    last_talkspurts = holding[boundaries[1:]]

    starts = timeline.starts[first_talkspurts]
    ends = timeline.ends[last_talkspurts]
    holders = timeline.speakers[first_talkspurts]
    turn_regions = timeline.region[first_talkspurts]
    transfers = np.flatnonzero(turn_regions[1:] == turn_regions[:-1]) + 1
    feedback = short & ~_in_own_turn(timeline, starts, ends, holders)
    return Floor(starts, ends, holders, transfers, feedback)


def _holds_floor(timeline: Timeline, short: Mask) -> Mask:
    """For each solo talkspurt, whether it takes or keeps the floor."""
    # Each decision depends on the one before it, and a Python loop reads lists faster than arrays.
    starts = timeline.starts[timeline.solos].tolist()
    ends = timeline.ends[timeline.solos].tolist()
    speakers = timeline.speakers[timeline.solos].tolist()
    regions = timeline.region[timeline.solos].tolist()
    is_short = short[timeline.solos].tolist()

    def holder_resumes(current: int, holder: int) -> bool:
        deadline = ends[current] + _RESUMES_WITHIN
        for later in range(current + 1, len(speakers)):
            if starts[later] > deadline or regions[later] != regions[current] or speakers[later] == speakers[current]:
                return False
            if speakers[later] == holder:
                return True
        return False

    holds = np.ones(len(speakers), dtype=bool)
    last_holding = 0
    for current in range(1, len(speakers)):
        holder = speakers[last_holding]
        may_be_feedback = (
            is_short[current] and speakers[current] != holder and regions[current] == regions[last_holding]
        )
        if may_be_feedback and holder_resumes(current, holder):
            holds[current] = False
        else:
            last_holding = current
    return holds


def _in_own_turn(timeline: Timeline, turn_starts: Ticks, turn_ends: Ticks, holders: Indices) -> Mask:
    """For each talkspurt, whether it starts within one of its speaker's turns."""
    inside = np.zeros(len(timeline.starts), dtype=bool)
    for speaker in set(holders.tolist()):
        talkspurts = timeline.speakers == speaker
        turns = holders == speaker
        onsets = timeline.starts[talkspurts]
        turns_begun = np.searchsorted(turn_starts[turns], onsets, side="right")
        inside[talkspurts] = onsets < np.append(0, turn_ends[turns])[turns_begun]
    return inside
