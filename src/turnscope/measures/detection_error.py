"""How far detected speech is from a reference, in frames."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans

_FRAMES_PER_SECOND = 100


@dataclass(frozen=True)
class DetectionError:
    """Seconds of reference speech, of missed speech and of false alarms. Results add up with `+`."""

    speech: float = 0.0
    missed: float = 0.0
    false_alarm: float = 0.0

    @property
    def rate(self) -> float:
        """Misses and false alarms together, as a fraction of the reference speech."""
        return (self.missed + self.false_alarm) / self.speech

    def __add__(self, other: DetectionError) -> DetectionError:
        return DetectionError(
            self.speech + other.speech, self.missed + other.missed, self.false_alarm + other.false_alarm
        )


def detection_error(reference: Conversation, detected: Conversation) -> DetectionError:
    """Compare same-named participants in 10 ms frames, with no collar, over the time that `detected` observed."""
    names = dict.fromkeys([*reference.participants, *detected.participants])

    def speech_frames(speech: Mapping[str, Spans]) -> NDArray[np.bool_]:
        everyone = {name: speech.get(name, Spans()) for name in names}
        return Conversation(everyone, observed=detected.observed).chronogram(1 / _FRAMES_PER_SECOND).speech

    reference_frames = speech_frames(reference.talkspurts())
    detected_frames = speech_frames(detected.speech)
    return DetectionError(
        speech=_seconds(reference_frames),
        missed=_seconds(reference_frames & ~detected_frames),
        false_alarm=_seconds(detected_frames & ~reference_frames),
    )


def _seconds(frames: NDArray[np.bool_]) -> float:
    return int(frames.sum()) / _FRAMES_PER_SECOND
