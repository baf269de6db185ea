"""The one rule for what a recording is. docs/recordings.md states it for users."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from copy import replace
from pathlib import Path

from turnscope.core.errors import InputError, contained, listed, quoted
from turnscope.core.limits import MAX_NAME_LENGTH
from turnscope.io.annotations.timingfile import TierChoice
from turnscope.io.discovery.exports import Exports
from turnscope.io.discovery.folders import Walk
from turnscope.io.discovery.inputs import PathsLike, checked_paths, entries_of, is_audio, may_hold_timings
from turnscope.io.discovery.pairing import BESIDE_TRACKS
from turnscope.io.discovery.recording import Candidate, Discovery, LeftOut, Recording
from turnscope.io.discovery.results import results_among
from turnscope.io.discovery.selection import Selection
from turnscope.io.discovery.timingfiles import TimingFiles
from turnscope.io.names import folders_of, recording_key, speaker_key
from turnscope.io.regions import Regions

_NO_SPLITS = "has no splits; they are for the folder of the ICSI, AMI or Map Task corpus"
_LONGEST_QUALIFIED_NAME = MAX_NAME_LENGTH - 10  # with room for a number


def discover(
    inputs: PathsLike,
    selection: Selection,
    *,
    tiers: TierChoice | None = None,
    audio_only: bool = False,
    every_subfolder: bool = False,
    avoided: Iterable[Path] = (),
) -> Discovery:
    """The recordings in files, folders and corpora, and everything there that is part of none.

    Timings are read, and audio is only grouped. A recording that cannot be read is returned with its problem.

    Args:
        inputs: A path or several.
        selection: Which recordings, and which part of each.
        tiers: A choice of tiers that several searches share. Its owner checks that each pattern matched.
        audio_only: Whether the work needs the sound, so that timing files are of no use.
        every_subfolder: Whether to search below a folder that holds recordings itself.
        avoided: Files and folders of the same request that are no recordings, such as its labels and its output.
    """
    paths = checked_paths(inputs)
    if audio_only:
        _check_audio(paths)
    walk = Walk(
        selection=selection,
        tiers=tiers or TierChoice.of(selection.tiers, selection.laughter_tiers),
        regions=Regions(selection.uem, selection.start, selection.end),
        audio_only=audio_only,
        every_subfolder=every_subfolder,
        exports=Exports(paths, every_subfolder),
        visited={path.resolve() for path in avoided},
    )
    candidates = walk.through(paths)
    _check_each_holds_something(paths, candidates, walk)
    if selection.names is not None or selection.channels is not None:
        candidates = [_audio_first(candidate, walk.left_out) for candidate in candidates]
    named = _picked(_named_apart(candidates), selection.recording, paths, walk)
    recordings = [_read(name, candidate, walk.regions, selection) for name, candidate in named]
    discovery = Discovery(recordings, list(dict.fromkeys(walk.left_out)), walk.found_corpus)
    if tiers is None:
        _check_options_apply([discovery], selection, walk.tiers)
    return discovery


def discover_sets(
    requests: Sequence[tuple[PathsLike, Selection]], *, every_subfolder: bool = False, avoided: Iterable[Path] = ()
) -> list[Discovery]:
    """`discover` for collections of mixed origin. The first request's options hold wherever they apply."""
    _, first = requests[0]
    tiers = TierChoice.of(first.tiers, first.laughter_tiers, optional=True)
    avoided = list(avoided)
    discoveries = [
        discover(paths, selection, tiers=tiers, every_subfolder=every_subfolder, avoided=avoided)
        for paths, selection in requests
    ]
    _check_options_apply(discoveries, first, tiers)
    return discoveries


def timings_in(folder: Path, selection: Selection, tiers: TierChoice) -> list[Recording]:
    """The recordings in the timing files that lie directly in a folder, whatever audio lies beside them."""
    regions = Regions(selection.uem, selection.start, selection.end)
    files = [entry for entry in entries_of(folder) if may_hold_timings(entry) and entry.is_file()]
    written = results_among(files)
    timings = TimingFiles(tiers, selection.layout, regions, left_out=[])
    timings.add_found([file for file in files if file not in written], has_audio=False, has_subfolders=True)
    return [_read(candidate.name, candidate, regions, selection) for candidate in timings.candidates(None)]


def _check_audio(paths: list[Path]) -> None:
    for path in paths:
        if not path.is_dir() and not is_audio(path):
            raise InputError("is not an audio file (such as WAV, FLAC, MP3, M4A or Opus) or a video", path)


def _check_options_apply(discoveries: list[Discovery], selection: Selection, tiers: TierChoice) -> None:
    """An option that applies to nothing in the input is a mistake."""
    recordings = [recording for discovery in discoveries for recording in discovery.recordings]
    path = recordings[0].paths[0]
    if selection.split is not None and not any(discovery.has_corpus for discovery in discoveries):
        raise InputError(_NO_SPLITS, path)
    if not any(recording.audio for recording in recordings):
        if selection.names is not None:
            raise InputError("names are for audio tracks; a timing file names its own speakers", path)
        if selection.channels is not None:
            raise InputError("channels are for audio files", path)
    # The tiers of a file that could not be read are unknown, and its own problem says more.
    if tiers.seen or not any(recording.problem for recording in recordings):
        tiers.check_all_matched()


def _audio_first(candidate: Candidate, left_out: list[LeftOut]) -> Candidate:
    """Whoever names tracks or picks channels wants the audio, even if it has timings."""
    if not candidate.audio or candidate.paths == candidate.audio:
        return candidate
    left_out += [LeftOut(path, BESIDE_TRACKS) for path in candidate.paths]
    return Candidate(name=candidate.name, paths=candidate.audio, audio=candidate.audio)


def _check_each_holds_something(paths: list[Path], candidates: list[Candidate], walk: Walk) -> None:
    """A folder that gives no recording is a mistake, even beside inputs that do."""
    for folder in filter(Path.is_dir, paths):
        files = (file for candidate in candidates for file in (*candidate.paths, *candidate.audio))
        if any(file.is_relative_to(folder) for file in files):
            continue
        cause = "the folder holds no audio" if walk.audio_only else "the folder holds no audio or timing files"
        unread = [entry for entry in walk.left_out if entry.path.is_relative_to(folder)]
        if unread:
            first = max(unread, key=lambda entry: bool(entry.detail))
            cause += f" ({quoted(first.path.name)} was not read: {first.detail or first.reason})"
        raise InputError(cause, folder)


def _named_apart(candidates: list[Candidate]) -> list[tuple[str, Candidate]]:
    """Recordings of one name get the names of their folders in front, and failing that a number behind."""
    counts = Counter(recording_key(candidate.name) for candidate in candidates)
    if len(counts) == len(candidates):
        return [(candidate.name, candidate) for candidate in candidates]
    folders = folders_of(candidate.paths[0] for candidate in candidates)
    root = Path(os.path.commonpath(folders))
    named = []
    taken = set[str]()
    for candidate, folder in zip(candidates, folders, strict=True):
        name = candidate.name
        if counts[recording_key(name)] > 1:
            above = folder.parent if folder.name == name and folder != root else folder
            name = "_".join([*above.relative_to(root).parts, name])[-_LONGEST_QUALIFIED_NAME:]
        unique = name
        number = 1
        while speaker_key(recording_key(unique)) in taken:
            number += 1
            unique = f"{name}_{number}"
        taken.add(speaker_key(recording_key(unique)))
        named.append((unique, candidate))
    return named


def _picked(
    named: list[tuple[str, Candidate]], wanted: str | None, inputs: list[Path], walk: Walk
) -> list[tuple[str, Candidate]]:
    """The recording that the user asked for. A name that none has is given to audio."""
    first = named[0][1]
    if wanted is None:
        # Several tracks have only their folder's name to go by, so a UEM of one recording names them.
        if len(named) == len(walk.regions.names) == 1 and first.read is None and len(first.audio) > 1:
            return [(walk.regions.names[0], first)]
        return named
    failed = [candidate for _, candidate in named if candidate.problem]
    matching = [(name, candidate) for name, candidate in named if recording_key(name) == recording_key(wanted)]
    if matching:
        walk.left_out += [LeftOut(candidate.paths[0], "it cannot be read") for candidate in failed]
        return matching
    if failed:
        return [(failed[0].name, failed[0])]
    if len(named) == 1 and first.read is None:
        return [(wanted, first)]
    if all(map(is_audio, inputs)):
        return [(wanted, Candidate(name=wanted, paths=inputs, audio=inputs))]
    names = listed([name for name, _ in named])
    raise InputError(f"there is no recording {quoted(wanted)}, only {names}", inputs[0])


def _read(name: str, candidate: Candidate, regions: Regions, selection: Selection) -> Recording:
    names = selection.names
    name = name.encode(errors="backslashreplace").decode()  # a file's name may hold bytes that are not text
    recording = Recording(
        name=name,
        paths=candidate.paths,
        readings=candidate.readings,
        audio=candidate.audio,
        track_names=candidate.track_names if names is None else list(names),
        channels=selection.channels,
        align=selection.align,
        regions=regions,
        problem=candidate.problem,
    )
    if candidate.read is None:
        return recording
    try:
        with contained(candidate.paths[0], "read"):
            conversation = regions.apply(candidate.read())
        if conversation.name != name:
            conversation = replace(conversation, name=name)
    except InputError as error:
        return replace(recording, problem=error)
    return replace(recording, conversation=conversation)
