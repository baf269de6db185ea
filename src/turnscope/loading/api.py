"""From files to conversations: reading timings, or detecting speech in audio."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from turnscope.core.conversation import Conversation, Track
from turnscope.core.errors import InputError, listed, quoted
from turnscope.detection.api import examine_within, open_tracks
from turnscope.io import readers
from turnscope.io.annotations.timingfile import TierChoice
from turnscope.io.annotations.timings import Timings, assemble
from turnscope.io.discovery.grouping import group
from turnscope.io.discovery.inputs import Inputs, PathsLike
from turnscope.io.files import naming
from turnscope.io.names import recording_key
from turnscope.io.regions import Regions

if TYPE_CHECKING:
    from turnscope.detection.registry import DetectorLike

Patterns = str | Sequence[str]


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
) -> list[Conversation]:
    """Every recording in timing files, audio tracks, a folder of either, or a corpus.

    `uem` is a file of observed regions; `start` and `end` narrow them. `names` names audio tracks in order.
    `recording` picks one recording from timings, and names the one in audio files. `tiers` and `laughter_tiers`
    are names or globs of the tiers to read. `split` picks a part of a corpus. `detector` is as in `detect`.
    """
    return load_chosen(inputs, TierChoice.of(tiers, laughter_tiers), uem, start, end, names, recording, split, detector)


def load_chosen(
    inputs: PathsLike,
    choice: TierChoice,
    uem: str | PathLike[str] | None = None,
    start: float | None = None,
    end: float | None = None,
    names: Sequence[str] | None = None,
    recording: str | None = None,
    split: str | None = None,
    detector: DetectorLike = "neural",
) -> list[Conversation]:
    files = Inputs.of(inputs)
    regions = Regions(uem, start, end)
    with naming(files.paths[0]):
        if names is not None and not files.audio:
            raise InputError("names are for audio tracks; a timing file names its own speakers")
        if split is not None and not files.corpus:
            raise InputError("has no splits; they are for the folder of the ICSI, AMI or Map Task corpus")
        if (files.audio or files.corpus) and not choice.optional:
            choice.check_all_matched()
        if files.corpus:
            known = files.corpus.recordings(split)
            talks = [regions.apply(files.corpus.load(name)) for name in _picked(known, recording)]
        elif files.audio:
            talks = [examine_within(open_tracks(files.paths, names=names), regions, recording, detector).conversation]
        else:
            talks = _from_timings(files.paths, regions, choice, recording)
    return [replace(talk, notes=(*talk.notes, *files.notes)) for talk in talks] if files.notes else talks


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
) -> Conversation:
    """The one recording in `inputs`. The arguments are those of `load_all`."""
    talks = load_all(
        inputs,
        uem=uem,
        start=start,
        end=end,
        names=names,
        recording=recording,
        tiers=tiers,
        laughter_tiers=laughter_tiers,
        detector=detector,
    )
    if len(talks) > 1:
        raise InputError(
            f"the input holds {len(talks)} recordings ({listed([talk.name for talk in talks])}); "
            "pick one with recording=, or use load_all",
            talks[0].sources[0],
        )
    return talks[0]


def with_soundtrack(talk: Conversation, files: Iterable[Path]) -> Conversation:
    """With audio to listen to that is on the timings' own clock."""
    paths = [str(file.absolute()) for file in files]
    return replace(talk, tracks=tuple(Track("", path) for path in paths), sources=(*talk.sources, *paths))


def _picked(known: list[str], recording: str | None) -> list[str]:
    found = [name for name in known if recording is None or recording_key(name) == recording_key(recording)]
    if not found:
        raise InputError(f"there is no recording {quoted(str(recording))}, only {listed(known)}")
    return found


def _from_timings(paths: list[Path], regions: Regions, choice: TierChoice, recording: str | None) -> list[Conversation]:
    stored: list[Conversation] = []
    parts: list[Timings] = []
    for path in paths:
        if isinstance(found := readers.read(path, choice), Conversation):
            stored.append(found)
        else:
            parts += found
    if not choice.optional:
        choice.check_all_matched()
    groups = {members[0].recording: members for members in group(parts, recording)}
    wanted = set(_picked([*groups, *(talk.name for talk in stored)], recording))
    talks = [assemble(members, regions.of(name)) for name, members in groups.items() if name in wanted]
    talks += [talk for talk in stored if talk.name in wanted]
    if len(wanted) < len(talks):
        raise InputError("holds a recording that another input holds too", stored[-1].sources[0])
    return [regions.apply(talk) for talk in talks]
