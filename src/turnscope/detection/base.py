"""What every detector is given, and what it gives back."""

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
    """All tracks, including copies and mixes."""
    kept: list[int]
    """The indices of the tracks that are someone's microphone."""
    spectra: Spectra
    """[kept tracks, frames, COLUMNS]."""
    calibration: Calibration
    """The levels, noise floors and leakage of the kept tracks."""

    @property
    def participants(self) -> list[str]:
        """The names of the kept tracks."""
        return [self.tracks.names[track] for track in self.kept]


@dataclass(frozen=True)
class Activity:
    """When one participant vocalises."""

    speech: Spans
    laughter: Spans | None = None
    """None from a detector that does not model laughter."""
    doubtful: Spans = Spans()  # noqa: RUF009
    """Sound that is probably not theirs, but is kept in exported audio while nobody else talks."""
    unassigned: Spans = Spans()  # noqa: RUF009
    """Speech that was given to nobody, and that their microphone picks up best."""

    @property
    def vocal(self) -> Spans:
        """Their speech and laughter together."""
        return self.speech | (self.laughter or Spans())


class Detector(ABC):
    """A method that tells each wearer's speech from bleed and noise."""

    @abstractmethod
    def find(self, recording: Recording) -> list[Activity]:
        """The activity of each kept track's wearer, in the order of the tracks."""
