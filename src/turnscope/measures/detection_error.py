"""How far detected speech is from a reference."""

from dataclasses import dataclass

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans


@dataclass(frozen=True)
class DetectionError:
    """Seconds of reference speech, and of mistakes. Results add up with `+`."""

    speech: float = 0.0
    missed: float = 0.0
    false_alarm: float = 0.0

    @property
    def rate(self) -> float:
        """(missed + false speech) / reference speech."""
        return (self.missed + self.false_alarm) / self.speech

    def __add__(self, other: DetectionError) -> DetectionError:
        return DetectionError(
            self.speech + other.speech, self.missed + other.missed, self.false_alarm + other.false_alarm
        )


def detection_error(reference: Conversation, detected: Conversation) -> DetectionError:
    """Compare same-named participants in 10 ms frames, with no collar, over the time `detected` observed."""
    names = dict.fromkeys([*reference.participants, *detected.participants])
    truth, found = (
        Conversation({name: speech.get(name, Spans()) for name in names}, observed=detected.observed)
        .chronogram(0.01)
        .speech
        for speech in (reference.talkspurts(), detected.speech)
    )
    return DetectionError(*(int(cells.sum()) / 100 for cells in (truth, truth & ~found, found & ~truth)))
