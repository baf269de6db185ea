"""From files to conversations: reading timings, or detecting speech in audio."""

from collections.abc import Iterable, Sequence
from copy import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from turnscope.core.conversation import Conversation, Track
from turnscope.detection.api import examine_recording
from turnscope.io.annotations.layout import Columns
from turnscope.io.discovery.inputs import PathsLike
from turnscope.io.discovery.recording import Recording
from turnscope.io.discovery.search import discover
from turnscope.io.discovery.selection import Patterns, Selection
from turnscope.io.files import errors_in

if TYPE_CHECKING:
    from turnscope.detection.registry import DetectorLike

_AUDIO_NOT_ANALYSED = "These timings come from a timing file. Nothing was detected in the audio of the same name."


def load_all(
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
    detector: DetectorLike = "neural",
    channels: str | None = None,
    align: str = "auto",
    columns: Columns | None = None,
    time_unit: str | None = None,
    encoding: str | None = None,
) -> list[Conversation]:
    """Read every recording in timing files, audio files, folders and corpora. Speech in audio is detected.

    Args:
        inputs: A path or a list of paths.
        uem: A UEM file of the observed regions, or a folder of such files.
        start: Leave out what lies before this time, in seconds. Times in the result do not shift.
        end: Leave out what lies after this time, in seconds.
        names: Names for the audio tracks of each recording, in order.
        recording: The one recording to read. If the input is audio and none has this name, it is given it.
        tiers: The tiers that hold speech: a name or a glob, or a list of them.
        laughter_tiers: The same for laughter.
        split: The part of a corpus to read, such as `training`.
        detector: As in `detect`.
        channels: As in `detect`.
        align: As in `detect`.
        columns: Which column of a table, or key of JSON, holds what, such as `{"start": "t0", "end": "t1"}`.
        time_unit: What a bare number in a table or in JSON counts, such as `ms`, or `16000Hz` for samples.
        encoding: The encoding of timing files that are not UTF-8, UTF-16 or Windows-1252, such as `shift_jis`.

    Returns:
        A conversation for each recording. The notes of the first name any files that were not read.

    Raises:
        InputError: If any recording cannot be read.

    Examples:
        >>> for day in ("monday", "tuesday"):
        ...     ts.save(ts.Conversation({"A": [(0, 2)], "B": [(3, 4)]}, day), f"week/{day}.rttm")
        >>> [talk.name for talk in ts.load_all("week")]
        ['monday', 'tuesday']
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
    return load_selected(inputs, selection, detector)


def load(
    inputs: PathsLike,
    *,
    uem: str | PathLike[str] | None = None,
    start: float | None = None,
    end: float | None = None,
    names: Sequence[str] | None = None,
    recording: str | None = None,
    tiers: Patterns = (),
    laughter_tiers: Patterns = (),
    detector: DetectorLike = "neural",
    channels: str | None = None,
    align: str = "auto",
    columns: Columns | None = None,
    time_unit: str | None = None,
    encoding: str | None = None,
) -> Conversation:
    """Read the one recording in timing files, audio files or a folder. Speech in audio is detected.

    Args:
        inputs: A path or a list of paths.
        uem: A UEM file of the observed regions, or a folder of such files.
        start: Leave out what lies before this time, in seconds. Times in the result do not shift.
        end: Leave out what lies after this time, in seconds.
        names: Names for the audio tracks, in order.
        recording: Which recording to read, if there are several. Audio is given this name.
        tiers: The tiers that hold speech: a name or a glob, or a list of them.
        laughter_tiers: The same for laughter.
        detector: As in `detect`.
        channels: As in `detect`.
        align: As in `detect`.
        columns: Which column of a table, or key of JSON, holds what, such as `{"start": "t0", "end": "t1"}`.
        time_unit: What a bare number in a table or in JSON counts, such as `ms`, or `16000Hz` for samples.
        encoding: The encoding of timing files that are not UTF-8, UTF-16 or Windows-1252, such as `shift_jis`.

    Returns:
        The conversation. Its notes name any files that were not read.

    Raises:
        InputError: If the input cannot be read, or holds several recordings.

    Examples:
        >>> _ = Path("call.csv").write_text("speaker,start,end\\nAnn,0,2.5\\nBob,3,4\\n")
        >>> ts.load("call.csv", start=1).speech["Ann"]
        Spans([(1.0, 2.5)])
    """
    selection = Selection(
        uem=uem,
        start=start,
        end=end,
        names=names,
        recording=recording,
        tiers=tiers,
        laughter_tiers=laughter_tiers,
        channels=channels,
        align=align,
        columns=columns,
        time_unit=time_unit,
        encoding=encoding,
    )
    found = discover(inputs, selection).only("pick one with recording=, or use load_all")
    return conversation_of(found, detector)


def load_selected(inputs: PathsLike, selection: Selection, detector: DetectorLike) -> list[Conversation]:
    """`load_all`, with its options as one value."""
    return [conversation_of(recording, detector) for recording in discover(inputs, selection).readable()]


def conversation_of(recording: Recording, detector: DetectorLike) -> Conversation:
    """A readable recording's timings, or else what is detected in its audio."""
    talk = recording.conversation
    if talk is None:
        with errors_in(recording.audio[0]):
            return examine_recording(recording, detector).conversation
    if recording.audio:
        talk = replace(with_soundtrack(talk, recording.audio), notes=(*talk.notes, _AUDIO_NOT_ANALYSED))
    return replace(talk, notes=(*talk.notes, *recording.notes)) if recording.notes else talk


def with_soundtrack(talk: Conversation, files: Iterable[Path]) -> Conversation:
    """With audio to listen to that is on the timings' own clock."""
    paths = [str(file.absolute()) for file in files]
    return replace(talk, tracks=tuple(Track("", path) for path in paths), sources=(*talk.sources, *paths))
