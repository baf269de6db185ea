"""How an input is understood, before anything is measured."""

from collections.abc import Sequence
from copy import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from turnscope.core.errors import InputError, counted, printable
from turnscope.core.results import Result
from turnscope.detection.api import tracks_of
from turnscope.io.annotations.layout import Columns, Part
from turnscope.io.discovery.inputs import PathsLike
from turnscope.io.discovery.recording import Recording
from turnscope.io.discovery.search import discover
from turnscope.io.discovery.selection import Patterns, Selection
from turnscope.loading.api import conversation_of

if TYPE_CHECKING:
    from turnscope.io.audio.tracks import Tracks


class InspectedFile(Result, frozen=True):
    """One file of a recording."""

    path: str
    """As it was given or found."""
    format: str
    """What it was read as."""
    parts: list[Part]
    """What was made of each of its tiers, columns, fields or channels."""


class InspectedParticipant(Result, frozen=True):
    """One person of a recording."""

    name: str
    """The name that results will have."""
    speech_seconds: float | None = None
    """The time that the file marks as their speech, with no gaps closed. None for audio, where nothing is detected."""
    laughter_seconds: float | None = None
    """The same for laughter. None if that is unknown."""


class UnreadFile(Result, frozen=True):
    """A file or folder that is part of no recording."""

    path: str
    """As it was found."""
    reason: str
    """Why it was left out."""


class Inspection(Result, frozen=True, kw_only=True):
    """How one recording is understood.

    Examples:
        >>> _ = Path("call.csv").write_text("who,start,end\\nAnn,0,2.5\\nBob,3,4\\n")
        >>> ts.inspect("call.csv")[0].to_dict()["participants"][0]
        {'name': 'Ann', 'speech_seconds': 2.5, 'laughter_seconds': None}
    """

    recording: str
    """Its name."""
    files: list[InspectedFile]
    """The files that make it."""
    participants: list[InspectedParticipant] = []  # noqa: RUF012
    """Who is in it."""
    duration: float | None = None
    """The observed time of timings, or the length of audio, in seconds."""
    notes: list[str] = []  # noqa: RUF012
    """What was decided or left out within its files."""
    problem: str | None = None
    """Why it cannot be read, if so."""
    left_out: list[UnreadFile] = []  # noqa: RUF012
    """What in the whole input is part of no recording. The first recording carries this for all."""


def inspect(
    inputs: PathsLike,
    *,
    uem: str | PathLike[str] | None = None,
    start: float | None = None,
    end: float | None = None,
    names: Sequence[str] | None = None,
    recording: str | None = None,
    tiers: Patterns = (),
    laughter_tiers: Patterns = (),
    split: str | None = None,
    channels: str | None = None,
    align: str = "auto",
    columns: Columns | None = None,
    time_unit: str | None = None,
    encoding: str | None = None,
) -> list[Inspection]:
    """Show how `load_all` would understand an input: its recordings, tiers, columns and channels, and what is left out.

    Audio is read for its mixes, clocks, echoes and faults, but no speech is detected. A recording that cannot be read
    is returned with its `problem`.

    Args:
        inputs: A path or a list of paths.
        uem: As in `load_all`.
        start: As in `load_all`, in seconds.
        end: As in `load_all`, in seconds.
        names: As in `load_all`.
        recording: As in `load_all`.
        tiers: As in `load_all`.
        laughter_tiers: As in `load_all`.
        split: As in `load_all`.
        channels: As in `detect`.
        align: As in `detect`.
        columns: As in `load_all`.
        time_unit: As in `load_all`.
        encoding: As in `load_all`.

    Returns:
        One for each recording.

    Examples:
        >>> ts.save(ts.Conversation({"A": [(0, 2)], "B": [(3, 4)]}, "monday"), "week/monday.rttm")
        >>> _ = Path("week/agenda.pdf").write_text("...")
        >>> (monday,) = ts.inspect("week")
        >>> monday.files[0].format, monday.left_out[0].reason
        ('RTTM', 'it is neither audio nor a timing file')
    """
    selection = Selection(
        uem=uem,
        start=start,
        end=end,
        names=names,
        recording=recording,
        tiers=tiers,
        laughter_tiers=laughter_tiers,
        split=split,
        channels=channels,
        align=align,
        columns=columns,
        time_unit=time_unit,
        encoding=encoding,
    )
    return inspect_selected(inputs, selection)


def inspect_selected(inputs: PathsLike, selection: Selection) -> list[Inspection]:
    """`inspect`, with its options as one value."""
    discovery = discover(inputs, selection)
    first, *rest = map(_inspect, discovery.recordings)
    left_out = [
        UnreadFile(_shown(path), printable(f"{reason}: {detail}" if detail else reason))
        for path, reason, detail in discovery.left_out
    ]
    return [replace(first, left_out=left_out), *rest]


def _inspect(recording: Recording) -> Inspection:
    try:
        if recording.problem:
            raise recording.problem
        return _inspect_timings(recording) if recording.conversation else _inspect_audio(recording)
    except InputError as error:
        files = [InspectedFile(_shown(path), "unread", []) for path in recording.paths]
        return Inspection(recording=printable(recording.name), files=files, problem=str(error))


def _inspect_timings(recording: Recording) -> Inspection:
    talk = conversation_of(recording, "neural")
    files = [InspectedFile(_shown(file.path), file.format, file.parts) for file in recording.readings]
    files += [InspectedFile(_shown(path), "audio to listen to", []) for path in recording.audio]
    participants = [
        InspectedParticipant(name, speech.duration, talk.laughter[name].duration if talk.laughter else None)
        for name, speech in talk.speech.items()
    ]
    return Inspection(
        recording=talk.name, files=files, participants=participants, duration=talk.duration, notes=list(talk.notes)
    )


def _inspect_audio(recording: Recording) -> Inspection:
    from turnscope.detection.pipeline import prepare

    prepared, notes = prepare(tracks_of(recording), recording.align)
    return Inspection(
        recording=recording.name,
        files=_audio_files(prepared.tracks, prepared.participants),
        participants=[InspectedParticipant(name) for name in prepared.participants],
        duration=prepared.tracks.seconds,
        notes=notes,
    )


def _audio_files(tracks: Tracks, participants: list[str]) -> list[InspectedFile]:
    files: dict[Path | None, InspectedFile] = {}
    for name, source in tracks.sources_by_name().items():
        reader = source.reader
        described = f"audio at {reader.rate:g} Hz, {reader.frames / reader.rate:.1f} s"
        file = files.setdefault(reader.path, InspectedFile(_shown(reader.path), described, []))
        use = "the track of a participant" if name in participants else "left out"
        if source.channels > 1:
            use += f", from {counted(source.channels, 'channel')} added up"
        file.parts.append(Part("channel", name, use))
    return list(files.values())


def _shown(path: Path | None) -> str:
    return printable(str(path))
