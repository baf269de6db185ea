"""Figures as people read them. The page and the terminal show the same tables."""

from typing import TYPE_CHECKING

from turnscope.core.results import Table
from turnscope.core.time import clock
from turnscope.measures.results import ParticipantStats, Stats, Summary

if TYPE_CHECKING:
    from turnscope.turntaking.likeness import Finding

NOT_AVAILABLE = "n/a"


def number(value: float | None, spec: str = "") -> str:
    return NOT_AVAILABLE if value is None else format(value, spec)


def length(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 60 else clock(seconds)


def seconds(value: float | None) -> str:
    return NOT_AVAILABLE if value is None else f"{value:.2f} s"


def card(person: ParticipantStats) -> dict[str, str]:
    return {
        "Turns": str(person.turns),
        "Longest monologue": length(person.longest_monologue),
        "Response time": seconds(person.response_time.median),
        "Short feedback": str(person.short_feedback),
        "Starts in overlap": number(person.overlaps_started),
        "Times interrupted": number(person.times_interrupted),
        "Laughs": number(person.laughs),
    }


def headlines(stats: Stats) -> dict[str, str]:
    return {
        "Observed": length(stats.duration),
        "Participants": str(len(stats.participants)),
        "Turns": str(len(stats.turns)),
        "Silence": length(stats.silence_seconds),
        "Overlap": NOT_AVAILABLE if stats.within_overlaps is None else length(stats.overlap_seconds),
        "Balance": number(stats.balance, ".2f"),
    }


def talk_table(stats: Stats) -> Table:
    columns = [
        "Participant",
        "Talk time",
        "Share",
        "Talkspurts",
        "Turns",
        "Longest monologue",
        "Short feedback",
        "Laughter",
    ]
    rows = [
        [
            person.name,
            length(person.speech_seconds),
            number(person.talk_share, ".0%"),
            str(person.talkspurts),
            str(person.turns),
            length(person.longest_monologue),
            str(person.short_feedback),
            NOT_AVAILABLE if person.laughter_seconds is None else length(person.laughter_seconds),
        ]
        for person in stats.participants
    ]
    return Table(columns, rows)


def overlap_table(stats: Stats) -> Table:
    rows = [
        [p.name, *map(number, (p.overlaps_started, p.overlaps_won, p.overlaps_lost, p.times_interrupted))]
        for p in stats.participants
    ]
    return Table(["Participant", "Overlaps started", "Won", "Lost", "Times interrupted"], rows)


def response_table(stats: Stats) -> Table:
    return _summaries("Response time", {person.name: person.response_time for person in stats.participants})


def stopping_table(stats: Stats) -> Table:
    return _summaries("Time to stop", {person.name: person.time_to_stop for person in stats.participants})


def interval_table(stats: Stats) -> Table:
    kinds = {
        "Pauses": stats.pauses,
        "Gaps": stats.gaps,
        "Within-overlaps": stats.within_overlaps,
        "Between-overlaps": stats.between_overlaps,
        "Floor-transfer offsets": stats.floor_transfer_offset,
    }
    return _summaries("Interval", kinds)


def finding(one: Finding) -> str:
    whose = f"{one.participant}'s " if one.participant else ""
    sentence = whose + one.finding if whose else one.finding.capitalize()
    return f"{sentence} ({one.measure} {one.value:.2f}; people: {one.low:.2f} to {one.high:.2f})."


def laughter_table(stats: Stats) -> Table:
    kinds = {
        "Laughs": stats.laugh_bouts,
        "Between one person's laughs": stats.between_bouts,
        "Islands of anyone laughing": stats.laugh_islands,
        "Between islands": stats.between_islands,
    }
    return _summaries("Laughter", kinds)


def degree_table(stats: Stats) -> Table:
    rows = [
        [row.behaviour.capitalize(), *map(length, (row.seconds, row.one, row.two, row.three, row.four_or_more))]
        for row in stats.degrees or ()
        if row.behaviour in ("speech", "laughter")
    ]
    return Table(["At once", "Anyone", "One", "Two", "Three", "Four+"], rows)


def _summaries(title: str, summaries: dict[str, Summary | None]) -> Table:
    rows = []
    for name, summary in summaries.items():
        spread = (summary.median, summary.p90, summary.p99) if summary else (None,) * 3
        rows.append([name, number(summary.count if summary else None), *map(seconds, spread)])
    return Table([title, "Count", "Median", "90th pct", "99th pct"], rows)
