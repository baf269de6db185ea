"""Numbers and tables as people read them. The page and the terminal show the same ones."""

from typing import TYPE_CHECKING

from turnscope.core.results import Table
from turnscope.core.time import format_clock
from turnscope.measures.records import ParticipantStats, Summary
from turnscope.measures.results import Stats

if TYPE_CHECKING:
    from turnscope.turntaking.likeness import Finding

NOT_AVAILABLE = "n/a"


def number(value: float | None, spec: str = "") -> str:
    """A number in the format `spec`, or `n/a`."""
    return NOT_AVAILABLE if value is None else format(value, spec)


def length(seconds: float | None) -> str:
    """A length of time, in seconds up to a minute and as a clock time from there on."""
    if seconds is None:
        return NOT_AVAILABLE
    return f"{seconds:.1f} s" if seconds < 60 else format_clock(seconds)


def seconds(value: float | None) -> str:
    """A short time, such as a gap, to a hundredth of a second."""
    return NOT_AVAILABLE if value is None else f"{value:.2f} s"


def finding(deviation: Finding) -> str:
    """A sentence about a measure that is unlike human conversation."""
    if deviation.participant:
        sentence = f"{deviation.participant}'s {deviation.finding}"
    else:
        sentence = deviation.finding.capitalize()
    human_range = f"{deviation.low:.2f} to {deviation.high:.2f}"
    return f"{sentence} ({deviation.measure} {deviation.value:.2f}; people: {human_range})."


def card(person: ParticipantStats) -> dict[str, str]:
    """The figures on a participant's card, by their captions."""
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
    """The main figures of the whole conversation, by their captions."""
    marks_overlap = stats.within_overlaps is not None
    return {
        "Observed": length(stats.duration),
        "Participants": str(len(stats.participants)),
        "Turns": str(len(stats.turns)),
        "Silence": length(stats.silence_seconds),
        "Overlap": length(stats.overlap_seconds) if marks_overlap else NOT_AVAILABLE,
        "Balance": number(stats.balance, ".2f"),
    }


def talk_table(stats: Stats) -> Table:
    """How much each participant talks and laughs."""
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
            length(person.laughter_seconds),
        ]
        for person in stats.participants
    ]
    return Table(columns, rows)


def overlap_table(stats: Stats) -> Table:
    """Each participant's part in overlaps."""
    rows = []
    for person in stats.participants:
        counts = (person.overlaps_started, person.overlaps_won, person.overlaps_lost, person.times_interrupted)
        rows.append([person.name, *map(number, counts)])
    return Table(["Participant", "Overlaps started", "Won", "Lost", "Times interrupted"], rows)


def response_table(stats: Stats) -> Table:
    """How soon each participant takes the floor."""
    return _summary_table("Response time", {person.name: person.response_time for person in stats.participants})


def stopping_table(stats: Stats) -> Table:
    """How long each participant speaks on when someone takes the floor from them in overlap."""
    return _summary_table("Time to stop", {person.name: person.time_to_stop for person in stats.participants})


def interval_table(stats: Stats) -> Table:
    """The lengths of silences and overlaps, and the offsets of floor transfers."""
    summaries = {
        "Pauses": stats.pauses,
        "Gaps": stats.gaps,
        "Within-overlaps": stats.within_overlaps,
        "Between-overlaps": stats.between_overlaps,
        "Floor-transfer offsets": stats.floor_transfer_offset,
    }
    return _summary_table("Interval", summaries)


def laughter_table(stats: Stats) -> Table:
    """The lengths of laughs, and the times between them."""
    summaries = {
        "Laughs": stats.laugh_bouts,
        "Between one person's laughs": stats.between_bouts,
        "Islands of anyone laughing": stats.laugh_islands,
        "Between islands": stats.between_islands,
    }
    return _summary_table("Laughter", summaries)


def degree_table(stats: Stats) -> Table:
    """The time of speech and of laughter, by how many people are active at once."""
    rows = []
    for degrees in stats.degrees or ():
        if degrees.behaviour in ("speech", "laughter"):
            times = (degrees.seconds, degrees.one, degrees.two, degrees.three, degrees.four_or_more)
            rows.append([degrees.behaviour.capitalize(), *map(length, times)])
    return Table(["At once", "Anyone", "One", "Two", "Three", "Four+"], rows)


def _summary_table(title: str, summaries: dict[str, Summary | None]) -> Table:
    rows = [[name, *_summary_cells(summary)] for name, summary in summaries.items()]
    return Table([title, "Count", "Median", "90th pct", "99th pct"], rows)


def _summary_cells(summary: Summary | None) -> list[str]:
    if summary is None:
        return [NOT_AVAILABLE] * 4
    return [str(summary.count), seconds(summary.median), seconds(summary.p90), seconds(summary.p99)]
