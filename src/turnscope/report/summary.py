"""What happened, in a few plain sentences."""

from collections.abc import Iterator

from turnscope.core.errors import counted
from turnscope.core.time import clock
from turnscope.report.findings import Findings
from turnscope.report.moments import hot_spots, shared_laughs
from turnscope.report.wording import SURE_OF_LEADER


def sentences(findings: Findings) -> Iterator[str]:
    stats = findings.stats
    speakers = sorted((p for p in stats.participants if p.talk_share), key=lambda person: -person.speech_seconds)
    if not speakers:
        yield "Nobody speaks in this recording."
        return
    silent = len(stats.participants) - len(speakers)
    who = "One person talks" if len(speakers) == 1 else f"{len(speakers)} people talk"
    rest = f", and {silent} more never {'does' if silent == 1 else 'do'}" * bool(silent)
    yield f"{who} over {_spelled(stats.duration)}{rest}."
    if len(speakers) > 1:
        most, least = (f"{_isolated(p.name)} ({_percent(p.talk_share or 0)})" for p in (speakers[0], speakers[-1]))
        if speakers[-1].speech_seconds > 0.8 * speakers[0].speech_seconds:
            yield "They share the talk about evenly."
        else:
            yield f"{most} talks most, and {least} least."
    if (median := stats.floor_transfer_offset.median) is not None:
        timing = (
            f"after a gap of {median:.1f} s"
            if median >= 0.05
            else "with no gap"
            if median > -0.05
            else f"with {-median:.1f} s of overlap"
        )
        early = sum(transfer.offset < 0 for transfer in stats.transitions) / len(stats.transitions)
        overlap = f"; in {early:.0%} of those the next person starts early" * findings.conversation.marks_overlap
        several = len(stats.transitions) > 2
        yield f"The floor changes hands {_times(len(stats.transitions))}{f', typically {timing}{overlap}' * several}."
    if stats.laugh_islands and stats.laugh_islands.count:
        together = f", and is shared {_times(count)}" if (count := len(shared_laughs(findings))) else ""
        yield f"Laughter breaks out {_times(stats.laugh_islands.count)}{together}."
    for spot in hot_spots(findings)[:1]:
        yield f"The minute from {clock(spot.start)} is {spot.words}."
    if leader := chair(findings):
        yield f"{_isolated(leader)} behaves most like a chair."
    if (likeness := findings.turn_taking.human_likeness) is not None and likeness < 0.2:
        yield "The timing is unlike that of the human conversations that turnscope knows."


def chair(findings: Findings) -> str | None:
    """Nobody, when the model is unsure."""
    leader = findings.explanation.leader
    return leader.name if leader and leader.p >= SURE_OF_LEADER else None


def _isolated(name: str) -> str:
    """A name that runs from right to left would otherwise take the figures beside it along."""
    return name if name.isascii() else f"\u2068{name}\u2069"


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.005 else "under 1%"


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def _spelled(seconds: float) -> str:
    if seconds < 119.5:
        return counted(round(seconds), "second")
    hours, minutes = divmod(round(seconds / 60), 60)
    return " and ".join([counted(hours, "hour")] * bool(hours) + [counted(minutes, "minute")] * bool(minutes))
