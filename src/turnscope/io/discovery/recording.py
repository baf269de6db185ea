"""What discovery finds: recordings, and the files that it left out."""

from collections import defaultdict
from collections.abc import Callable
from copy import replace
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, field

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, listed
from turnscope.io.annotations.layout import Part
from turnscope.io.regions import Regions


class Reading(Struct, frozen=True):
    """How a timing file was read."""

    path: Path
    format: str
    parts: list[Part]


class Candidate(Struct, frozen=True, kw_only=True):
    """A recording's files, before its timings are put together. Only the recordings that are wanted cost that work."""

    name: str
    paths: list[Path]
    """Its timing files, its corpus's folder, or else its audio files."""
    read: Callable[[], Conversation] | None = None
    """None if it has only audio."""
    participants: int = 0
    """How many its timing files name."""
    end: Callable[[], float] = float
    """When the last speech in its timing files ends, in seconds."""
    readings: list[Reading] = field(default_factory=list)
    audio: list[Path] = field(default_factory=list)
    track_names: list[str] | None = None
    problem: InputError | None = None


class Recording(Struct, frozen=True, kw_only=True):
    """One recording of the input. It has timings, or audio to detect them in, or a problem."""

    name: str
    paths: list[Path]
    """Its timing files, its corpus's folder, or else its audio files."""
    conversation: Conversation | None = None
    """Its timings, cut to the regions."""
    readings: list[Reading] = field(default_factory=list)
    audio: list[Path] = field(default_factory=list)
    track_names: list[str] | None = None
    """Names for the tracks, if they are not the usual ones."""
    channels: str | None = None
    """Which channels of a lone file make the tracks."""
    align: str = "auto"
    regions: Regions
    notes: tuple[str, ...] = ()
    """What was left out of the input. The first recording carries them for all."""
    problem: InputError | None = None
    """Why it cannot be read."""


class LeftOut(NamedTuple):
    """A file or folder that is part of no recording."""

    path: Path
    reason: str
    detail: str = ""
    """What its reader said. It may quote the file, so it stays out of a conversation's notes."""


class Discovery(Struct, frozen=True):
    """At least one recording, and everything in the input that is part of none."""

    recordings: list[Recording]
    left_out: list[LeftOut]
    has_corpus: bool

    def readable(self) -> list[Recording]:
        """The recordings, for work that needs them all. The first problem among them is raised."""
        for recording in self.recordings:
            if recording.problem:
                raise recording.problem
        first, *rest = self.recordings
        return [replace(first, notes=tuple(self._notes())), *rest]

    def only(self, advice: str) -> Recording:
        """The one recording, for work that can take no more. `advice` says what to do about several."""
        first, *rest = self.readable()
        if rest:
            names = listed([recording.name for recording in self.recordings])
            raise InputError(f"the input holds {len(self.recordings)} recordings ({names}); {advice}", first.paths[0])
        return first

    def _notes(self) -> list[str]:
        """A sentence for each reason why something was left out."""
        names = defaultdict[str, list[str]](list)
        for path, reason, _ in self.left_out:
            names[reason].append(path.name)
        return [f"Not read ({reason}): {listed(files)}." for reason, files in names.items()]
