"""What happened, in a few plain sentences."""

from collections.abc import Iterator

from turnscope.core.errors import counted
from turnscope.core.time import format_clock
from turnscope.measures.records import ParticipantStats
from turnscope.measures.results import Stats
from turnscope.report.findings import Findings
from turnscope.report.moments import hot_spots, shared_laughs

_LEAST_CHAIR_PROBABILITY = 0.7
_EVEN_SHARE_RATIO = 0.8
"""Talk is shared evenly if the quietest speaker has more than this fraction of the most talkative one's time."""
_FEWEST_TRANSFERS_FOR_TYPICAL = 3
_UNLIKE_HUMAN_BELOW = 0.2

# Smaller values would be shown as a gap of 0.0 s, as a share of 0%, and as under two minutes.
_LEAST_SHOWN_OFFSET_SECONDS = 0.05
_LEAST_SHOWN_SHARE = 0.005
_LEAST_SECONDS_AS_MINUTES = 119.5


def sentences(findings: Findings) -> Iterator[str]:
    """The report's opening."""
    stats = findings.stats
    speakers = [person for person in stats.participants if person.talk_share]
    if not speakers:
        yield "Nobody speaks in this recording."
        return
    yield _who_talks(stats, len(speakers))
    if len(speakers) > 1:
        yield _how_talk_is_shared(speakers)
    if stats.floor_transfer_offset.median is not None:
        yield _how_the_floor_passes(stats, stats.floor_transfer_offset.median, findings.conversation.marks_overlap)
    if stats.laugh_islands and stats.laugh_islands.count:
        yield _how_often_people_laugh(stats.laugh_islands.count, len(shared_laughs(findings.conversation)))
    if spots := hot_spots(findings):
        yield f"The minute from {format_clock(spots[0].start)} is {spots[0].description}."
    if leader := chair(findings):
        yield f"{_isolate_direction(leader)} behaves most like a chair."
    likeness = findings.turn_taking.human_likeness
    if likeness is not None and likeness < _UNLIKE_HUMAN_BELOW:
        yield "The timing is unlike that of the human conversations that turnscope knows."


def chair(findings: Findings) -> str | None:
    """The participant who behaves most like a chair, or None if the model is unsure."""
    leader = findings.explanation.leader
    return leader.name if leader and leader.p >= _LEAST_CHAIR_PROBABILITY else None


def _who_talks(stats: Stats, speakers: int) -> str:
    subject = "One person talks" if speakers == 1 else f"{speakers} people talk"
    sentence = f"{subject} over {_duration_in_words(stats.duration)}"
    silent = len(stats.participants) - speakers
    if silent:
        sentence += f", and {silent} more {'is' if silent == 1 else 'are'} never heard"  # their microphone may be dead
    return f"{sentence}."


def _how_talk_is_shared(speakers: list[ParticipantStats]) -> str:
    most, *_, least = sorted(speakers, key=lambda person: -person.speech_seconds)
    if least.speech_seconds > _EVEN_SHARE_RATIO * most.speech_seconds:
        return "They share the talk about evenly."
    return f"{_name_and_share(most)} talks most, and {_name_and_share(least)} least."


def _how_the_floor_passes(stats: Stats, median_offset: float, marks_overlap: bool) -> str:
    transfers = len(stats.transitions)
    sentence = f"The floor changes hands {_times(transfers)}"
    if transfers >= _FEWEST_TRANSFERS_FOR_TYPICAL:
        sentence += f", typically {_offset_in_words(median_offset)}"
        if marks_overlap:
            early = sum(transfer.offset < 0 for transfer in stats.transitions)
            sentence += f"; in {early / transfers:.0%} of those the next person starts early"
    return f"{sentence}."


def _how_often_people_laugh(laughs: int, shared: int) -> str:
    sentence = f"Laughter breaks out {_times(laughs)}"
    if shared:
        sentence += f", and is shared {_times(shared)}"
    return f"{sentence}."


def _offset_in_words(seconds: float) -> str:
    if seconds >= _LEAST_SHOWN_OFFSET_SECONDS:
        return f"after a gap of {seconds:.1f} s"
    if seconds > -_LEAST_SHOWN_OFFSET_SECONDS:
        return "with no gap"
    return f"with {-seconds:.1f} s of overlap"


def _name_and_share(person: ParticipantStats) -> str:
    share = person.talk_share or 0
    percentage = f"{share:.0%}" if share >= _LEAST_SHOWN_SHARE else "under 1%"
    return f"{_isolate_direction(person.name)} ({percentage})"


def _isolate_direction(name: str) -> str:
    """A name that runs from right to left would otherwise take the figures beside it along."""
    return name if name.isascii() else f"\N{FIRST STRONG ISOLATE}{name}\N{POP DIRECTIONAL ISOLATE}"


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def _duration_in_words(seconds: float) -> str:
    if seconds < _LEAST_SECONDS_AS_MINUTES:
        return counted(round(seconds), "second")
    hours, minutes = divmod(round(seconds / 60), 60)
    parts = []
    if hours:
        parts.append(counted(hours, "hour"))
    if minutes:
        parts.append(counted(minutes, "minute"))
    return " and ".join(parts)
