"""What every way of detecting is given, and what it gives back."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from turnscope.acoustics.spectrum import Spectra
from turnscope.core.spans import Spans
from turnscope.detection.calibration import Calibration
from turnscope.io.audio.tracks import Tracks


@dataclass(frozen=True, eq=False)
class Recording:
    """Tracks on one clock, and the measurements of those that are someone's microphone."""

    tracks: Tracks
    kept: list[int]
    spectra: Spectra
    calibration: Calibration


@dataclass(frozen=True)
class Activity:
    """One participant's."""

    speech: Spans
    laughter: Spans | None = None
    """None from a method that knows nothing of laughter."""
    doubtful: Spans = Spans()  # noqa: RUF009
    """Sound that is probably not theirs, but is kept in exported audio while nobody else talks."""


class Detector(ABC):
    @abstractmethod
    def find(self, recording: Recording) -> list[Activity]:
        """What the wearer of each kept track does."""
