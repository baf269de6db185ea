"""Talk time, turns, gaps, overlaps and laughter: the statistics of one conversation."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans, Ticks
from turnscope.core.time import BRIDGE, TICKS_PER_SECOND, ticks
from turnscope.measures.floor import Floor, floor
from turnscope.measures.intervals import intervals
from turnscope.measures.laughter import laughter_fields
from turnscope.measures.results import Follows, Histogram, ParticipantStats, Stats, Summary, Transfer, Turn
from turnscope.measures.timeline import Timeline

_OFFSET_EDGES = np.arange(-15, 16) * ticks(0.2)
_COARSE = ticks(0.25)
_MONOLOGUE_PAUSE = 5.0  # seconds of silence that end a monologue, even if nobody takes the floor


def stats(talk: Conversation, *, bridge: float = BRIDGE) -> Stats:
    """Measure a conversation. Gaps in one participant's speech under `bridge` seconds are closed first."""
    line = Timeline.of(talk, bridge)
    turns, between = floor(line), intervals(line)
    participants = list(_participants(talk, line, turns))

    holders = [talk.participants[index] for index in turns.who.tolist()]
    starts, ends = (turns.starts / TICKS_PER_SECOND).tolist(), (turns.ends / TICKS_PER_SECOND).tolist()
    transitions = [
        Transfer(ends[turn - 1], holders[turn - 1], holders[turn], offset)
        for turn, offset in zip(turns.transfers.tolist(), (turns.offsets / TICKS_PER_SECOND).tolist(), strict=True)
    ]
    follows = Counter((transfer.speaker, transfer.next) for transfer in transitions)
    return Stats(
        recording=talk.name,
        duration=talk.duration,
        bridge=bridge,
        talk_seconds=line.speech.duration,
        silence_seconds=round(talk.duration - line.speech.duration, 6),
        overlap_seconds=line.overlap.duration,
        balance=_balance([person.speech_seconds for person in participants]),
        pauses=_summary(between.pauses),
        gaps=_summary(between.gaps),
        within_overlaps=_summary(between.within_overlaps) if talk.marks_overlap else None,
        between_overlaps=_summary(between.between_overlaps) if talk.marks_overlap else None,
        floor_transfer_offset=Summary.of(turns.offsets),
        offset_histogram=_histogram(turns.offsets),
        participants=participants,
        follows=[Follows(*pair, count) for pair, count in sorted(follows.items())],
        turns=list(map(Turn, holders, starts, ends, strict=False)),
        transitions=transitions,
        notes=[*talk.notes, *_caveats(talk, line, turns)],
        **(laughter_fields(talk.talkspurts(bridge), talk.laughter, talk.observed) if talk.laughter else {}),
    )


def _participants(talk: Conversation, line: Timeline, turns: Floor) -> Iterator[ParticipantStats]:
    lengths = line.ends - line.starts
    total = int(lengths.sum())
    # Won, lost and interrupted leave short feedback out on both sides: it is no bid for the floor.
    bids = ~turns.feedback
    rival_ends = line.reach(bids)
    started = line.reach(np.ones(len(bids), dtype=bool)) > line.starts
    contested = bids & (rival_ends > line.starts)
    won = contested & (line.ends > rival_ends)
    onsets = line.starts[bids]
    cut_in = bids * (np.searchsorted(onsets, line.ends) - np.searchsorted(onsets, line.starts, side="right"))
    offsets, takers, yielders = turns.offsets, turns.who[turns.transfers], turns.who[turns.transfers - 1]

    def if_known(counts: np.ndarray) -> int | None:
        return int(counts.sum()) if talk.marks_overlap else None

    for index, name in enumerate(talk.participants):
        own = np.flatnonzero(line.who == index)
        spoken = int(lengths[own].sum())
        own_turns = turns.who == index
        held = Spans.from_ticks(turns.starts[own_turns], turns.ends[own_turns])
        monologues = Spans.from_ticks(line.starts[own], line.ends[own]).bridge(_MONOLOGUE_PAUSE) & held
        laughs = talk.laughter[name] if talk.laughter else None
        yield ParticipantStats(
            name=name,
            speech_seconds=spoken / TICKS_PER_SECOND,
            talk_share=spoken / total if total else None,
            talkspurts=len(own),
            turns=int(own_turns.sum()),
            longest_monologue=float(monologues.lengths.max(initial=0)),
            short_feedback=int(turns.feedback[own].sum()),
            overlaps_started=if_known(started[own]),
            overlaps_won=if_known(won[own]),
            overlaps_lost=if_known(contested[own] & ~won[own]),
            times_interrupted=if_known(cut_in[own]),
            response_time=Summary.of(offsets[takers == index]),
            time_to_stop=Summary.of(-offsets[(yielders == index) & (offsets < 0)]) if talk.marks_overlap else None,
            laughter_seconds=None if laughs is None else laughs.duration,
            laughs=None if laughs is None else len(laughs),
        )


def _summary(spans: Spans) -> Summary:
    return Summary.of(spans.ends - spans.starts)


def _histogram(offsets: Ticks) -> Histogram:
    bins = np.searchsorted(_OFFSET_EDGES, offsets, side="right")
    below, *counts, above = np.bincount(bins, minlength=len(_OFFSET_EDGES) + 1).tolist()
    return Histogram((_OFFSET_EDGES / TICKS_PER_SECOND).tolist(), counts, below, above)


def _balance(talk_times: list[float]) -> float | None:
    """The entropy of the shares of talk, as a fraction of the entropy of equal shares."""
    total = math.fsum(talk_times)
    if len(talk_times) < 2 or not total:
        return None
    entropy = math.fsum(time / total * math.log(total / time) for time in talk_times if time)
    return round(entropy / math.log(len(talk_times)), 9)


def _caveats(talk: Conversation, line: Timeline, turns: Floor) -> Iterator[str]:
    """Where the input is too coarse for a measure."""
    if not len(line.starts):
        yield "Nobody speaks in the observed time."
    if not len(turns.transfers):
        return
    if not talk.marks_overlap:
        yield "These timings never show two people speaking at once, so overlap measures are not available."
    if len(turns.transfers) >= 5:
        grid = int(np.gcd.reduce(np.append(line.starts[1:], line.ends[:-1]) - line.starts[1]))
        if grid >= _COARSE:
            yield (
                f"All times lie on a grid of {grid / TICKS_PER_SECOND:g} s, which is too coarse for gaps, "
                "response times and perplexity."
            )
        elif (turns.offsets == 0).mean() > 0.5:
            yield (
                "Most turns start exactly where the last one ends, as subtitle cues do, so gaps and response "
                "times say little."
            )
