"""What a listener reports."""

from turnscope.core.results import Result


class Event(Result, frozen=True, omit_defaults=True):
    time: float
    """When it happened, in seconds from the start of the stream. For a prediction, when the speaker stopped."""
    event: str
    """`speech_started`, `speech_stopped`, `pause`, `turn_over` or `next_speaker`."""
    participant: str
    decided: float
    """How much of the stream had been heard when it was reported."""
    p: float | None = None
    """The chance of a speaker change, or for `next_speaker` that this participant is next."""
