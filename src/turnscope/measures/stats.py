"""Talk time, turns, gaps, overlaps and laughter: the statistics of one conversation."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans, Ticks
from turnscope.core.time import BRIDGE_SECONDS, TICKS_PER_SECOND, ticks
from turnscope.measures.floor import Floor, floor
from turnscope.measures.intervals import intervals
from turnscope.measures.laughter import with_laughter_stats
from turnscope.measures.records import DECIMALS, Follows, Histogram, ParticipantStats, Summary, Transfer, Turn
from turnscope.measures.results import Stats
from turnscope.measures.timeline import Indices, Mask, Timeline

_OFFSET_EDGES = np.arange(-ticks(3.0), ticks(3.0) + 1, ticks(0.2))
_MONOLOGUE_PAUSE_SECONDS = 5.0
"""A silence this long ends a monologue, even if nobody takes the floor."""
_BALANCE_DECIMALS = 9

_COARSE_GRID = ticks(0.25)
_FEWEST_TRANSFERS_TO_JUDGE = 5
"""With fewer floor transfers than this, the timings are not judged to be coarse."""


def stats(talk: Conversation, *, bridge: float = BRIDGE_SECONDS) -> Stats:
    """Measure a conversation's talk time, turns, gaps, overlaps and laughter.

    Args:
        talk: The conversation.
        bridge: Gaps in one participant's speech that are shorter than this many seconds are closed first.

    Returns:
        The statistics, with times in seconds and shares as fractions. What the input cannot give is None.

    Raises:
        InputError: If `bridge` is negative or not finite.

    Examples:
        >>> talk = ts.Conversation({"Ann": [(0, 4), (9, 12)], "Bob": [(1, 1.4), (3.5, 8)]})
        >>> result = ts.stats(talk)
        >>> [turn.participant for turn in result.turns]
        ['Ann', 'Bob', 'Ann']
        >>> bob = result.participants[1]
        >>> bob.short_feedback, bob.response_time.median
        (1, -0.5)
    """
    timeline = Timeline.of(talk, bridge)
    turns = floor(timeline)
    classed = intervals(timeline)
    participants = list(_participant_stats(talk, timeline, turns))
    turn_records = _turn_records(turns, talk.participants)
    transfers = _transfer_records(turns, turn_records)
    result = Stats(
        recording=talk.name,
        duration=talk.duration,
        bridge=bridge,
        talk_seconds=timeline.speech.duration,
        silence_seconds=round(talk.duration - timeline.speech.duration, DECIMALS),
        overlap_seconds=timeline.overlap.duration,
        balance=_balance([person.speech_seconds for person in participants]),
        pauses=Summary.of_spans(classed.pauses),
        gaps=Summary.of_spans(classed.gaps),
        within_overlaps=Summary.of_spans(classed.within_overlaps) if talk.marks_overlap else None,
        between_overlaps=Summary.of_spans(classed.between_overlaps) if talk.marks_overlap else None,
        floor_transfer_offset=Summary.of(turns.offsets),
        offset_histogram=_offset_histogram(turns.offsets),
        participants=participants,
        follows=_who_follows_whom(transfers),
        turns=turn_records,
        transitions=transfers,
        notes=[*talk.notes, *_caveats(talk, timeline, turns)],
    )
    if talk.laughter:
        return with_laughter_stats(result, talk.talkspurts(bridge), talk.laughter, talk.observed)
    return result


def _turn_records(turns: Floor, names: tuple[str, ...]) -> list[Turn]:
    holders = [names[index] for index in turns.speakers.tolist()]
    starts = (turns.starts / TICKS_PER_SECOND).tolist()
    ends = (turns.ends / TICKS_PER_SECOND).tolist()
    return list(map(Turn, holders, starts, ends, strict=True))


def _transfer_records(turns: Floor, records: list[Turn]) -> list[Transfer]:
    offsets = (turns.offsets / TICKS_PER_SECOND).tolist()
    transfers = []
    for index, offset in zip(turns.transfers.tolist(), offsets, strict=True):
        old_turn = records[index - 1]
        transfers.append(Transfer(old_turn.end, old_turn.participant, records[index].participant, offset))
    return transfers


def _who_follows_whom(transfers: list[Transfer]) -> list[Follows]:
    counts = Counter((transfer.speaker, transfer.next) for transfer in transfers)
    return [Follows(*pair, count) for pair, count in sorted(counts.items())]


class _Overlaps(NamedTuple):
    """For each talkspurt, its part in overlap."""

    started: Mask
    won: Mask
    lost: Mask
    interruptions: Indices
    """How many others' talkspurts begin during it."""


def _overlaps(timeline: Timeline, turns: Floor) -> _Overlaps:
    every_talkspurt = np.ones(len(timeline.starts), dtype=bool)
    started = timeline.latest_earlier_end(every_talkspurt) > timeline.starts

    # The rest leave short feedback out on both sides, since it is no bid for the floor.
    bids = ~turns.feedback
    rival_ends = timeline.latest_earlier_end(bids)
    contested = bids & (rival_ends > timeline.starts)
    won = contested & (timeline.ends > rival_ends)
    onsets = timeline.starts[bids]
    onsets_within = np.searchsorted(onsets, timeline.ends) - np.searchsorted(onsets, timeline.starts, side="right")
    return _Overlaps(started, won, contested & ~won, np.where(bids, onsets_within, 0))


def _participant_stats(talk: Conversation, timeline: Timeline, turns: Floor) -> Iterator[ParticipantStats]:
    total_speech = int(timeline.lengths.sum())
    overlaps = _overlaps(timeline, turns)
    offsets = turns.offsets
    takers = turns.takers
    yielders = turns.yielders

    def overlap_count(counts: Mask | Indices) -> int | None:
        return int(counts.sum()) if talk.marks_overlap else None

    for index, name in enumerate(talk.participants):
        talkspurts = np.flatnonzero(timeline.speakers == index)
        speech = int(timeline.lengths[talkspurts].sum())
        their_turns = turns.speakers == index
        times_to_stop = -offsets[(yielders == index) & (offsets < 0)]
        laughs = talk.laughter[name] if talk.laughter else None
        yield ParticipantStats(
            name=name,
            speech_seconds=speech / TICKS_PER_SECOND,
            talk_share=speech / total_speech if total_speech else None,
            talkspurts=len(talkspurts),
            turns=int(their_turns.sum()),
            longest_monologue=_longest_monologue(
                Spans.from_ticks(timeline.starts[talkspurts], timeline.ends[talkspurts]),
                Spans.from_ticks(turns.starts[their_turns], turns.ends[their_turns]),
            ),
            short_feedback=int(turns.feedback[talkspurts].sum()),
            overlaps_started=overlap_count(overlaps.started[talkspurts]),
            overlaps_won=overlap_count(overlaps.won[talkspurts]),
            overlaps_lost=overlap_count(overlaps.lost[talkspurts]),
            times_interrupted=overlap_count(overlaps.interruptions[talkspurts]),
            response_time=Summary.of(offsets[takers == index]),
            time_to_stop=Summary.of(times_to_stop) if talk.marks_overlap else None,
            laughter_seconds=None if laughs is None else laughs.duration,
            laughs=None if laughs is None else len(laughs),
        )


def _longest_monologue(talkspurts: Spans, turns: Spans) -> float:
    monologues = talkspurts.bridge(_MONOLOGUE_PAUSE_SECONDS) & turns
    return float(monologues.lengths.max(initial=0))


def _offset_histogram(offsets: Ticks) -> Histogram:
    bins = np.searchsorted(_OFFSET_EDGES, offsets, side="right")
    below, *counts, above = np.bincount(bins, minlength=len(_OFFSET_EDGES) + 1).tolist()
    return Histogram((_OFFSET_EDGES / TICKS_PER_SECOND).tolist(), counts, below, above)


def _balance(talk_times: list[float]) -> float | None:
    """The entropy of the shares of talk, as a fraction of the entropy of equal shares."""
    total = math.fsum(talk_times)
    if len(talk_times) < 2 or not total:
        return None
    entropy = math.fsum(time / total * math.log(total / time) for time in talk_times if time)
    return round(entropy / math.log(len(talk_times)), _BALANCE_DECIMALS)


def _caveats(talk: Conversation, timeline: Timeline, turns: Floor) -> Iterator[str]:
    """Sentences that say where the input is too coarse for a measure."""
    if not len(timeline.starts):
        yield "Nobody speaks in the observed time."
    if not len(turns.transfers):
        return
    if not talk.marks_overlap:
        yield "These timings never show two people speaking at once, so overlap measures are not available."
    if len(turns.transfers) < _FEWEST_TRANSFERS_TO_JUDGE:
        return
    grid = _grid_step(timeline)
    if grid >= _COARSE_GRID:
        yield (
            f"All times lie on a grid of {grid / TICKS_PER_SECOND:g} s, which is too coarse for gaps, "
            "response times and perplexity."
        )
    elif (turns.offsets == 0).mean() > 0.5:
        yield (
            "Most turns start exactly where the last one ends, as subtitle cues do, so gaps and response "
            "times say little."
        )


def _grid_step(timeline: Timeline) -> int:
    """The step, in ticks, of the coarsest grid that holds every edge but the outer two, which a crop may have made."""
    inner_edges = np.append(timeline.starts[1:], timeline.ends[:-1])
    return int(np.gcd.reduce(inner_edges - inner_edges[0]))
