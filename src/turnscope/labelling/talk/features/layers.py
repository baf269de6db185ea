"""The views of a conversation that the context features are computed from."""

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans
from turnscope.labelling.sequences import Sequences

BRIEF_SECONDS = 0.8
"""What is shorter may be a backchannel, and what is longer is a remark."""

_TALKSPURT_GAP_SECONDS = 0.5
_TURN_GAP_SECONDS = 2.0
_LEAST_LAUGHED_SPEECH_SHARE = 0.02


class Layers:
    """A conversation's speech and laughter at several grains.

    Attributes:
        speech: The spans of speech as the input gives them, which may be words or whole utterances.
        laughter: The laughs, and none if the input says nothing about laughter.
        laughed_speech: Where someone speaks and laughs at once.
        bridged: The speech with pauses closed up to 0.5 s (`talkspurt`), and up to 2 s (`turn`).
        remarks: The talkspurts that are not brief.
        marks_laughed_speech: Whether enough of the laughter is also speech to show that the input marks this.
    """

    def __init__(self, talk: Conversation) -> None:
        speech = list(talk.speech.values())
        laughs = [talk.laughter[name] if talk.laughter else Spans() for name in talk.speech]
        talkspurts = [spans.bridge(_TALKSPURT_GAP_SECONDS) for spans in speech]
        self.speech = Sequences(speech)
        self.laughter = Sequences(laughs)
        self.laughed_speech = Sequences(laughed & spoken for laughed, spoken in zip(laughs, speech, strict=True))
        self.bridged = {
            "talkspurt": Sequences(talkspurts),
            "turn": Sequences(spans.bridge(_TURN_GAP_SECONDS) for spans in speech),
        }
        self.remarks = Sequences(spans.select(spans.lengths > BRIEF_SECONDS) for spans in talkspurts)
        least_seconds = _LEAST_LAUGHED_SPEECH_SHARE * self.laughter.lengths.sum()
        self.marks_laughed_speech = bool(self.laughed_speech.lengths.sum() > least_seconds)
