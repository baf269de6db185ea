"""The time that NIST's md-eval, version 22, evaluates and scores in speaker diarisation."""

import math
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans, Ticks
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.io.formats.nist.raw import RawRecords, records_of

NON_LEX_EXTENSION_SECONDS = 0.5
"""How far the unscored zone around a `NON-LEX` record reaches, unless a word or a speaker's edge comes first."""

_TYPES_OUTSIDE_EXTENT = {"NOSCORE", "NO_RT_METADATA", "NON-SPEECH", "SPKR-INFO"}
"""Without a UEM, md-eval evaluates the extent of all other records."""
_EPSILON_SECONDS = 1e-8
"""The least by which md-eval widens a record."""

type _Stretches = list[tuple[float, float]]
"""Starts and ends in seconds. Unlike `Spans`, they have md-eval's rounding, and may touch."""


class Regions(NamedTuple):
    """md-eval's two maps of one recording."""

    evaluated: Spans
    """The time from which speakers are paired."""
    scored: Spans
    """The part of that time in which errors count, before any overlap is left out."""


def regions(reference: Conversation, collar: int) -> Regions:
    """Find what md-eval would evaluate and score. The `collar` is in ticks."""
    whole = reference.cut_from or reference
    records = records_of(reference)
    if not _are_records_of(whole, records):
        records = _as_records(whole)

    evaluated = reference.observed
    if reference.cut_from is None:
        edges = _edges(span for kind in records.keys() - _TYPES_OUTSIDE_EXTENT for span in records[kind])
        if edges.size:
            evaluated |= Spans.from_ticks([edges.min()], [edges.max()]) - evaluated.extent
    evaluated = Spans(_without(list(evaluated), _no_score_zones(records, "NOSCORE", _EPSILON_SECONDS)))

    speaker_edges = _edges(records.get("SPEAKER", ())).ravel()
    scored = list(evaluated - Spans.from_ticks(speaker_edges - collar, speaker_edges + collar))
    for extension in (_EPSILON_SECONDS, NON_LEX_EXTENSION_SECONDS):
        scored = _without(scored, _no_score_zones(records, "NON-LEX", extension))
    return Regions(evaluated, Spans(scored))


def _edges(spans: Iterable[tuple[int, int]]) -> Ticks:
    """Make an array of [spans, 2]."""
    return np.array(list(spans), np.int64).reshape(-1, 2)


def _are_records_of(talk: Conversation, records: RawRecords) -> bool:
    """Whether the records hold the conversation's speech, which may have other sources or have been edited."""
    speech, excluded = (Spans.from_ticks(*_edges(records.get(kind, ())).T) for kind in ("SPEAKER", "NOSCORE"))
    return bool(records) and speech - excluded == Spans.union(talk.speech.values())


def _as_records(talk: Conversation) -> RawRecords:
    """Take each span of speech as a `SPEAKER` record, and each laugh as a `NON-LEX` record."""
    layers = {"SPEAKER": talk.speech, "NON-LEX": talk.laughter or {}}
    return {
        kind: [
            pair for spans in layer.values() for pair in zip(spans.starts.tolist(), spans.ends.tolist(), strict=True)
        ]
        for kind, layer in layers.items()
    }


class _Role(Enum):
    """What a record is to a no-score zone."""

    EXCLUDED = auto()
    WORD = auto()
    SPEAKER = auto()


class _Event(NamedTuple):
    """The start or the end of a record, in seconds."""

    time: float
    is_start: bool
    rank: float
    """Of two starts or two ends at one time, the longer record's comes first."""
    role: _Role


def _events(records: RawRecords, excluded_type: str) -> list[_Event]:
    """Order the edges of records as md-eval does.

    It adds start and duration in floating point. Where two records touch, that rounding decides which edge is first.
    """
    events: list[_Event] = []
    for kind, role in ((excluded_type, _Role.EXCLUDED), ("LEXEME", _Role.WORD), ("SPEAKER", _Role.SPEAKER)):
        for start_ticks, end_ticks in records.get(kind, ()):
            start = start_ticks / TICKS_PER_SECOND
            duration = (end_ticks - start_ticks) / TICKS_PER_SECOND
            if duration:
                events += (_Event(start, True, -duration, role), _Event(start + duration, False, -duration, role))
    return sorted(events, key=lambda event: event[:-1])


def _no_score_zones(records: RawRecords, excluded_type: str, extension: float) -> _Stretches:
    """Widen the records of one type by up to `extension` seconds, but not into a word or past a speaker's edge.

    md-eval closes a zone at the next word or speaker's edge, so one with neither after it lasts to the end.
    """
    if not records.get(excluded_type):
        return []
    zones = []
    zone_start = None
    active = dict.fromkeys(_Role, 0)
    last_boundary = 0.0
    last_excluded_end = 0.0
    for time, is_start, _, role in _events(records, excluded_type):
        active[role] += 1 if is_start else -1
        in_word = active[_Role.WORD] > 0
        if role is not _Role.EXCLUDED:
            last_boundary = time
        elif not is_start:
            last_excluded_end = time
        starts_run = role is _Role.EXCLUDED and is_start and active[role] == 1
        is_out_of_reach = starts_run and time > last_excluded_end + 2 * extension
        meets_boundary = not active[_Role.EXCLUDED] and (in_word or role is _Role.SPEAKER)
        if zone_start is not None and (is_out_of_reach or meets_boundary):
            zones.append((zone_start, min(last_excluded_end + extension, time)))
            zone_start = None
        if starts_run and zone_start is None:
            zone_start = time if in_word else max(last_boundary, time - extension)
    return zones if zone_start is None else [*zones, (zone_start, math.inf)]


def _without(stretches: _Stretches, zones: _Stretches) -> _Stretches:
    """Take zones out of stretches of time.

    This is not quite a difference of sets. md-eval ends a stretch only at an edge after its start, so it overlooks a
    zone that starts at the same moment, unless that zone's own end is the next edge.
    """
    if not zones:
        return stretches
    # The second field orders the edges of one moment. The others count stretches and zones that open or close.
    edges = [(end, 0, 0, -1) for _, end in zones]
    edges += [(end, 1, -1, 0) for _, end in stretches]
    edges += [(start, 2, 1, 0) for start, _ in stretches]
    edges += [(start, 3, 0, 1) for start, _ in zones]
    kept = []
    start = None
    open_stretches = open_zones = 0
    for time, _, stretch_step, zone_step in sorted(edges):
        open_stretches += stretch_step
        open_zones += zone_step
        if open_stretches and not open_zones:
            start = time
        elif start is not None and time > start:
            kept.append((start, time))
            start = None
    return kept
