"""What a listener reports."""

from turnscope.core.results import Result


class Event(Result, frozen=True, omit_defaults=True):
    """A start or stop of speech, or a prediction at a pause."""

    time: float
    """When it happened, in seconds from the start of the stream. For a prediction, when the speaker stopped."""
    event: str
    """`speech_started`, `speech_stopped`, `pause`, `turn_over` or `next_speaker`."""
    participant: str
    """Who started, stopped or paused, or for `next_speaker` who is likeliest to speak next."""
    decided: float
    """How many seconds of the stream had been received when it was reported."""
    p: float | None = None
    """The probability of a speaker change, or for `next_speaker` that this participant is next. Otherwise None."""
