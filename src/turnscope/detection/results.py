"""What detection gives its users: a conversation, and its findings about the tracks and the laughs."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from turnscope.acoustics.spectrum import Spectra
from turnscope.core.conversation import Conversation, Track
from turnscope.core.results import Result
from turnscope.core.spans import Spans
from turnscope.detection.base import Activity, Recording
from turnscope.detection.bouts import VOICED_FRACTION, voiced_fractions
from turnscope.io.audio.channels import chosen_channels
from turnscope.io.audio.clock import Clock
from turnscope.io.audio.source import Source
from turnscope.io.audio.tracks import Tracks
from turnscope.measures.laughter import shared_bouts


class Laugh(Result, frozen=True):
    """One bout of laughter."""

    participant: str
    """Who laughs."""
    start: float
    """When the bout starts, in seconds."""
    end: float
    """When the bout ends, in seconds."""
    shared: bool
    """Whether it overlaps someone else's laugh."""
    voiced: bool
    """Whether `voicing` is at least 0.2."""
    voicing: float
    """The fraction of its loud frames that have a pitch."""


class Findings(Result, frozen=True):
    """What detection learns beside who speaks when. `detect --json` prints it."""

    recording: str
    """The recording's name."""
    clocks: dict[str, Clock]
    """Each track's clock: its start after the earliest track, its drift and its jumps."""
    left_out: list[str]
    """The tracks that are a copy or a mix of others."""
    laughs: list[Laugh] | None
    """Every bout in order of time, or None if laughter was not looked for."""
    notes: list[str]
    """Sentences on what was done with the tracks."""


@dataclass(frozen=True, eq=False)
class Detection:
    """What `examine` returns: who speaks and laughs when, what else was found, and a way to export clean tracks.

    Examples:
        >>> detection = ts.examine(ts.demo().conversation.sources)
        >>> detection.conversation.participants
        ('chair', 'designer', 'engineer', 'tester')
        >>> detection.findings.clocks["tester"]
        Clock(start=0.0, drift=0.0, jumps=())
        >>> [path.name for path in detection.export_audio("clean")]
        ['chair.wav', 'designer.wav', 'engineer.wav', 'tester.wav']
    """

    conversation: Conversation
    """Who speaks and laughs when."""
    findings: Findings
    """The tracks' clocks, the tracks that were left out, the laughs and the notes."""
    tracks: Tracks = field(repr=False)
    """The audio, aligned."""
    _activities: Mapping[str, Activity] = field(repr=False)

    def cut_to(self, part: Conversation) -> Detection:
        """A copy with `part`, a crop of its conversation, and only the laughs that reach into that."""
        laughs = self.findings.laughs
        if laughs is not None:
            laughs = [laugh for laugh in laughs if part.observed & Spans([(laugh.start, laugh.end)])]
        return copy.replace(self, conversation=part, findings=copy.replace(self.findings, laughs=laughs))

    def export_audio(self, folder: str | PathLike[str]) -> list[Path]:
        """Write each participant's track, aligned, and with all but their own speech and laughter faded out.

        Args:
            folder: Where to write. Each file is named after its participant.

        Returns:
            The files, in the order of the participants, and last that of any speech which was given to nobody.

        Raises:
            InputError: If a file cannot be written, or would replace one of the tracks.
        """
        from turnscope.detection.export import export

        return export(self.tracks, self._activities, Path(folder))


def build_detection(
    recording: Recording, activities: Mapping[str, Activity], notes: list[str], with_laughter: bool
) -> Detection:
    """Put each participant's activity together as a conversation and its findings."""
    tracks = recording.tracks
    sources = tracks.sources_by_name()
    laughter = {name: activity.laughter for name, activity in activities.items() if activity.laughter is not None}
    conversation = Conversation(
        {name: activity.speech for name, activity in activities.items()},
        tracks.recording,
        laughter=laughter if with_laughter and laughter else None,
        observed=[(0, tracks.seconds)],
        marks_overlap=True,
        notes=notes,
        sources=[str(path.absolute()) for path in tracks.paths],
        tracks=[_track(name, source.reader.path, source) for name, source in sources.items() if source.reader.path],
    )
    findings = Findings(
        recording=conversation.name,
        clocks={name: source.clock for name, source in sources.items()},
        left_out=[name for name in tracks.names if name not in activities],
        laughs=None if conversation.laughter is None else _describe_laughs(conversation.laughter, recording.spectra),
        notes=notes,
    )
    return Detection(conversation, findings, tracks, activities)


def _track(name: str, path: Path, source: Source) -> Track:
    clock = source.clock
    jumps = tuple((jump.time, jump.seconds, jump.drift) for jump in clock.jumps)
    return Track(name, str(path.absolute()), clock.start, clock.drift, jumps, chosen_channels(source))


def _describe_laughs(laughter: Mapping[str, Spans], spectra: Spectra) -> list[Laugh]:
    shared = {name: set(bouts) for name, bouts in shared_bouts(laughter).items()}
    laughs = []
    for (name, bouts), track in zip(laughter.items(), spectra, strict=True):
        for (start, end), fraction in zip(bouts, voiced_fractions(track, bouts).tolist(), strict=True):
            is_shared = (start, end) in shared[name]
            laughs.append(Laugh(name, start, end, is_shared, fraction >= VOICED_FRACTION, round(fraction, 3)))
    return sorted(laughs, key=lambda laugh: laugh.start)
