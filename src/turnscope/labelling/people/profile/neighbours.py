"""What comes before and after each span of speech, and so what place it has in a turn."""

import numpy as np

from turnscope.labelling.sequences import Sequences

NOBODY = -1

_FAR_SECONDS = 30.0
"""The longest pause that is told apart, and the distance to a neighbour that does not exist."""
_MAX_PAUSE_IN_TURN_SECONDS = 3
_MAX_PAUSE_SHARE_OF_OTHERS = 0.3
"""A turn goes on across a pause only if others speak for less than this share of it."""
_TOLERANCE_SECONDS = 0.01
_MAX_FEEDBACK_SECONDS = 1


class Neighbours:
    """Arrays with one entry for each span. Times are in seconds.

    Attributes:
        pause_before: The time since the speaker's own previous span.
        pause_after: The time until the speaker's own next span.
        keeps_turn: Whether the speaker is also the next to say much.
        opens_turn: Whether the speaker's previous span did not keep the turn.
        is_feedback: Whether the span is short and a whole turn by itself.
        is_substantive: Whether it is anything but feedback.
        is_opening: Whether it is substantive and the first of its turn.
        is_closing: Whether it is substantive and the last of its turn.
        start_offset: Its start minus the end of the span that someone else began last. Overlap is negative.
        reply_offset: The start of the span that someone else begins next, minus its own end.
        previous_speaker: The row of whoever else began a span last, or `NOBODY`.
    """

    def __init__(self, spans: Sequences) -> None:
        has_next = np.diff(spans.rows, append=-1) == 0
        pauses = np.where(has_next, np.roll(spans.starts, -1) - spans.ends, _FAR_SECONDS)
        self.pause_after = np.minimum(pauses, _FAR_SECONDS)
        self.pause_before = np.roll(self.pause_after, 1)

        speech_in_pause = spans.everyone(np.array([spans.ends, spans.ends + self.pause_after]))[0]
        others_are_quiet = speech_in_pause < _MAX_PAUSE_SHARE_OF_OTHERS * self.pause_after + _TOLERANCE_SECONDS
        self.keeps_turn = (self.pause_after < _MAX_PAUSE_IN_TURN_SECONDS) & others_are_quiet
        self.opens_turn = ~np.roll(self.keeps_turn, 1)
        closes_turn = ~self.keeps_turn

        self.is_feedback = self.opens_turn & closes_turn & (spans.lengths < _MAX_FEEDBACK_SECONDS)
        self.is_substantive = ~self.is_feedback
        self.is_opening = self.opens_turn & self.is_substantive
        self.is_closing = closes_turn & self.is_substantive

        earlier, later = spans.others_nearest(spans.starts, spans.rows, spans.starts)
        self.start_offset = np.where(earlier < 0, _FAR_SECONDS, spans.starts - spans.ends[earlier])
        self.reply_offset = np.where(later < 0, _FAR_SECONDS, spans.starts[later] - spans.ends)
        self.previous_speaker = np.where(earlier < 0, NOBODY, spans.rows[earlier])
