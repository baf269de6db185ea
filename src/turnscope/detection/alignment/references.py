"""The starts that Broadcast WAV files state."""

from collections.abc import Sequence

from turnscope.io.audio.source import Source

_DAY_SECONDS = 86_400
_LEAST_OVERLAP = 0.1
"""The fraction of the shorter of two tracks that must lie beside the other, for their references to be believed."""


def stated_starts(sources: Sequence[Source]) -> list[float | None]:
    """Each track's start after the earliest, or None if it states none that puts it beside another file."""
    references = [source.reader.time_reference for source in sources]
    known = {track: seconds for track, seconds in enumerate(references) if seconds is not None}
    starts: list[float | None] = [None] * len(sources)
    if not known:
        return starts

    # The tracks that lie beside one of them, be that across midnight.
    def beside(anchor: int) -> dict[int, float]:
        half_day = _DAY_SECONDS / 2
        shifts = {
            track: (seconds - known[anchor] + half_day) % _DAY_SECONDS - half_day for track, seconds in known.items()
        }
        return {track: shift for track, shift in shifts.items() if _overlap(sources[anchor], sources[track], shift)}

    shifts = max(map(beside, known), key=len)
    if len({sources[track].label for track in shifts}) > 1:
        for track, shift in shifts.items():
            starts[track] = shift - min(shifts.values())
    return starts


def _overlap(first: Source, second: Source, shift: float) -> bool:
    shared = min(first.seconds, shift + second.seconds) - max(shift, 0)
    return shared >= _LEAST_OVERLAP * min(first.seconds, second.seconds)
