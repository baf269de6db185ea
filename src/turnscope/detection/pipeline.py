"""From microphone tracks to a Conversation."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path

import msgspec

from turnscope.acoustics.spectrum import Spectra
from turnscope.core.conversation import Conversation, Track
from turnscope.core.results import Result
from turnscope.core.spans import Spans
from turnscope.detection import bouts
from turnscope.detection.base import Activity, Detector
from turnscope.detection.preparing import prepare
from turnscope.io.audio.source import Clock
from turnscope.io.audio.tracks import Tracks
from turnscope.measures.laughter import shared

_DIARISE = "run a diariser (such as pyannote.audio) and pass its RTTM to turnscope."


class Laugh(Result, frozen=True):
    participant: str
    start: float
    end: float
    shared: bool
    """Whether it overlaps someone else's."""
    voiced: bool
    voicing: float
    """The share of its loud frames that have a pitch."""


class Findings(Result, frozen=True):
    """What detection learns beside who speaks when."""

    recording: str
    clocks: dict[str, Clock]
    left_out: list[str]
    """Tracks that are a copy or a mix of others."""
    laughs: list[Laugh] | None
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Detection:
    conversation: Conversation
    findings: Findings
    tracks: Tracks = field(repr=False)
    _activities: Mapping[str, Activity] = field(repr=False)

    def cut_to(self, part: Conversation) -> Detection:
        """With a cropped copy of its conversation, and only the laughs that reach into it."""
        laughs = self.findings.laughs and [
            one for one in self.findings.laughs if part.observed & Spans([(one.start, one.end)])
        ]
        return replace(self, conversation=part, findings=msgspec.structs.replace(self.findings, laughs=laughs))

    def export_audio(self, folder: str | PathLike[str]) -> list[Path]:
        """Write each participant's track, aligned and with all but their own speech and laughter faded out."""
        from turnscope.detection.export import export

        return export(self.tracks, self._activities, Path(folder))


def detect_in(tracks: Tracks, method: Detector, laughter: bool = True) -> Detection:
    prepared = prepare(tracks)
    recording, notes = prepared.recording, prepared.notes
    tracks = recording.tracks
    found = dict(zip((tracks.names[track] for track in recording.kept), method.find(recording), strict=True))
    speech = {name: activity.speech for name, activity in found.items()}
    laughed = {name: activity.laughter for name, activity in found.items() if activity.laughter is not None}

    if len(found) == 1:
        notes.append(f"A single track is one participant. If it holds several people's voices, {_DIARISE}")
    elif sum(map(bool, speech.values())) == 1:
        notes.append(f"Only one track has a voice of its own. If the tracks are a mix of everyone, {_DIARISE}")
    talk = Conversation(
        speech,
        tracks.recording,
        laughter=laughed if laughter and laughed else None,
        observed=[(0, tracks.seconds)],
        marks_overlap=True,
        notes=notes,
        sources=[str(path.absolute()) for path in tracks.paths],
        tracks=[
            Track(name, str(path.absolute()), one.clock.start, one.clock.drift)
            for name, one in zip(tracks.names, tracks.apart, strict=True)
            if (path := one.path)
        ],
    )
    findings = Findings(
        recording=talk.name,
        clocks={name: source.clock for name, source in zip(tracks.names, tracks.apart, strict=True)},
        left_out=[name for name in tracks.names if name not in found],
        laughs=None if talk.laughter is None else _laughs(talk.laughter, recording.spectra),
        notes=notes,
    )
    return Detection(talk, findings, tracks, found)


def _laughs(laughter: Mapping[str, Spans], spectra: Spectra) -> list[Laugh]:
    together = {name: set(spans) for name, spans in shared(laughter).items()}
    laughs = [
        Laugh(name, *span, span in together[name], share >= bouts.VOICED, round(share, 3))
        for (name, spans), track in zip(laughter.items(), spectra, strict=True)
        for span, share in zip(spans, bouts.voicing(track, spans).tolist(), strict=True)
    ]
    return sorted(laughs, key=lambda laugh: laugh.start)
