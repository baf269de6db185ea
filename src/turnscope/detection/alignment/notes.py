"""What users are told about their recorders' clocks."""

from collections.abc import Iterator

from turnscope.core.errors import listed, quoted
from turnscope.detection.alignment.clocks import MAX_OFFSET_SECONDS, Clocks
from turnscope.io.audio.clock import Clock
from turnscope.io.audio.tracks import Tracks

_NOTABLE_SECONDS = 1
"""Audio that is cut off or missing gets a note if it is longer than this."""
_PPM = 1e6


def clock_notes(tracks: Tracks, clocks: Clocks) -> Iterator[str]:
    """Which tracks were shifted, which end early, and which of those could not be aligned."""
    for name, clock in zip(tracks.names, clocks, strict=True):
        if clock:
            yield _describe_clock(name, clock, tracks.names[0])
    short = [
        name for name, source in tracks.sources_by_name().items() if source.end < tracks.seconds - _NOTABLE_SECONDS
    ]
    if not short:
        return
    yield f"The tracks differ in length, and {listed(short)} counted as silent after ending."
    unlinked = [name for name, clock in zip(tracks.names, clocks, strict=True) if clock is None]
    if unlinked:
        yield (
            f"No sound of {listed(unlinked)} was found on another track within {MAX_OFFSET_SECONDS:g} s, "
            "so they were taken to start with the others."
        )


def _describe_clock(name: str, clock: Clock, first_name: str) -> str:
    side = "before" if clock.start < 0 else "after"
    note = f"{quoted(name)} started {abs(clock.start):.3f} s {side} {quoted(first_name)}"
    if clock.drift:
        pace = "slow" if clock.drift < 0 else "fast"
        note += f" and runs {abs(clock.drift) * _PPM:.0f} ppm {pace}"
    note += f". Times are on the clock of {quoted(first_name)}"
    if clock.start < -_NOTABLE_SECONDS:
        note += f", so its first {-clock.start:.0f} s are left out"
    return note + "."
