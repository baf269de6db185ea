"""What users are told about their recorders' clocks."""

from collections.abc import Iterator

from turnscope.core.errors import listed, quoted
from turnscope.core.time import format_clock
from turnscope.detection.alignment.clocks import Timeline
from turnscope.detection.alignment.envelopes import MAX_OFFSET_SECONDS
from turnscope.io.audio.clock import Clock
from turnscope.io.audio.tracks import Tracks

_NOTABLE_SECONDS = 1
"""A track that ends earlier than the longest by more than this gets a note."""
_PPM = 1e6


def clock_notes(tracks: Tracks, names: list[str], timeline: Timeline) -> Iterator[str]:
    """Which tracks were shifted, which jump, which end early, and which of those could not be aligned.

    `names` are in the order in which the timeline numbers the tracks.
    """
    clocks = timeline.clocks
    keeper = timeline.groups[0][0]
    for track, clock in clocks.items():
        if (clock.start, clock.drift) != (clocks[keeper].start, clocks[keeper].drift):
            note = f"{quoted(names[track])} {_describe_start(clock, clocks[keeper], names[keeper])}"
            if track in timeline.stated:
                note += ", by the files' time references"
            earliest = min(clocks, key=lambda other: (clocks[other].start, other != keeper))
            yield f"{note}. Times count from the start of {quoted(names[earliest])}."
    for track, clock in clocks.items():
        if clock.jumps:
            yield _describe_jumps(names[track], clock)

    endings = list(length_notes(tracks))
    yield from endings
    known = {*timeline.stated, *(track for echo in timeline.echoes for track in echo[:2])}
    unlinked = [names[group[0]] for group in timeline.groups if len(group) == 1 and group[0] not in known]
    if endings and unlinked and not timeline.stated:
        yield (
            f"No sound of {listed(unlinked)} was found on another track within {MAX_OFFSET_SECONDS:g} s, "
            "so they were taken to start with the others."
        )


def length_notes(tracks: Tracks) -> Iterator[str]:
    """Which tracks end early."""
    sources = tracks.sources_by_name()
    short = [name for name, source in sources.items() if source.end < tracks.seconds - _NOTABLE_SECONDS]
    if short:
        yield f"The tracks differ in length, and {listed(short)} counted as silent after ending."


def _describe_start(clock: Clock, keeper: Clock, keeper_name: str) -> str:
    seconds = clock.start - keeper.start
    text = f"started {abs(seconds):.3f} s {'before' if seconds < 0 else 'after'} {quoted(keeper_name)}"
    return f"{text} and runs {_describe_drift(clock.drift)}" if clock.drift else text


def _describe_drift(drift: float) -> str:
    return f"{abs(drift) * _PPM:.0f} ppm {'slow' if drift < 0 else 'fast'}" if drift else "in step"


def _describe_jumps(name: str, clock: Clock) -> str:
    events = []
    for jump, before in zip(clock.jumps, clock.stretches(), strict=False):
        time = format_clock(jump.time)
        if jump.seconds:
            events.append(f"{'lost' if jump.seconds > 0 else 'inserted'} {abs(jump.seconds):.3f} s at {time}")
        if jump.drift != before.drift:
            events.append(f"runs {_describe_drift(jump.drift)} from {time}")
    note = f"The clock of {quoted(name)} jumps: it {', '.join(events)}."
    if any(jump.seconds > 0 for jump in clock.jumps):
        note += " What it lost is silence on its track."
    if any(jump.seconds < 0 for jump in clock.jumps):
        note += " What it inserted is left out."
    return note
