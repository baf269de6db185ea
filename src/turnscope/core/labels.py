"""What a model learns from: a label for a conversation, a participant, or a stretch of talk."""

from math import inf
from typing import NamedTuple

ENDINGS = ("completed", "interrupted", "abandoned")
"""The ways in which a dialog act can end."""


class Label(NamedTuple):
    """A label to train on, like one row of a labels file.

    Examples:
        A label for a participant holds for the whole recording, unless it has times.

        >>> ts.Label("monday", "Ann", "chair")
        Label(recording='monday', participant='Ann', label='chair', start=0.0, end=inf, ending=None)
        >>> ts.Label("monday", "Bob", "question", start=12.5, end=14.0).end
        14.0
    """

    recording: str
    """The name of the recording."""
    participant: str | None
    """Whom the label is about. None labels the conversation, or everyone's talk."""
    label: str
    """The class to learn."""
    start: float = 0.0
    """Where the labelled stretch starts, in seconds."""
    end: float = inf
    """Where the labelled stretch ends, in seconds."""
    ending: str | None = None
    """How a dialog act ends: `completed`, `interrupted` or `abandoned`."""
