"""What a user is told about a file that is not as it should be."""

from collections.abc import Sequence
from pathlib import Path

from turnscope.core.errors import quoted


def truncated(path: Path, seconds: float) -> str:
    return f"{quoted(path.name)} is truncated or damaged: its audio ends at {seconds:.1f} s, before it should."


def unclosed(path: Path, seconds: float) -> str:
    return f"{quoted(path.name)} ends at {seconds:.1f} s without an end mark, so it may be truncated."


def stale_length(path: Path, stated_seconds: float, seconds: float) -> str:
    return (
        f"The header of {quoted(path.name)} states {stated_seconds:.1f} s, but the file holds {seconds:.1f} s, "
        "which were all read."
    )


def undecodable(path: Path, times: Sequence[float]) -> str:
    return f"{quoted(path.name)} is damaged {_places(times)}. What cannot be decoded is silent or left out."


def restarted(path: Path, times: Sequence[float]) -> str:
    return f"The timestamps of {quoted(path.name)} start anew {_places(times)}. The audio is read on without a gap."


def gaps(path: Path, lengths: Sequence[float]) -> str:
    return (
        f"{quoted(path.name)} has no audio for {sum(lengths):.1f} s where its timestamps skip. That is read as silence."
    )


def overrun(path: Path, seconds: float) -> str:
    return f"{quoted(path.name)} holds more audio than its timestamps allow for, and {seconds:.1f} s were left out."


def _places(times: Sequence[float]) -> str:
    first = f"at {min(times):.1f} s"
    return first if len(times) == 1 else f"in {len(times)} places, first {first}"
