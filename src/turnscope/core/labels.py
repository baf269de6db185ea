"""What a model learns from: a label for a conversation, a participant, or a stretch of talk."""

from math import inf
from typing import NamedTuple

ENDINGS = ("completed", "interrupted", "abandoned")


class Label(NamedTuple):
    """One row of a labels file."""

    recording: str
    participant: str | None
    """None labels the conversation, or everyone's talk."""
    label: str
    start: float = 0.0
    end: float = inf
    ending: str | None = None
    """Of a dialog act: `completed`, `interrupted` or `abandoned`."""
