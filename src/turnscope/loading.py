"""From files or samples to conversations: reading timings, or detecting speech in audio."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, listed, quoted
from turnscope.core.spans import Spans
from turnscope.io import readers
from turnscope.io.files import naming
from turnscope.io.formats import uem as uem_format
from turnscope.io.grouping import group
from turnscope.io.inputs import Inputs, PathsLike
from turnscope.io.names import recording_key
from turnscope.io.timingfile import TierChoice
from turnscope.io.timings import Timings, assemble

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from turnscope.detection.detector import Detection
    from turnscope.detection.registry import DetectorLike
    from turnscope.io.tracks import Tracks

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
    speech, laughter = ((given,) if isinstance(given, str) else tuple(given) for given in (tiers, laughter_tiers))
    return load_chosen(inputs, TierChoice(speech, laughter), uem, start, end, names, recording, split, detector)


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


def detect(
    audio: PathsLike | ArrayLike,
    rate: float | None = None,
    *,
    names: Sequence[str] | None = None,
    detector: DetectorLike = "neural",
    laughter: bool = True,
    labels: str = "xmin",
) -> Conversation:
    """Who speaks and laughs when in audio files, or in an array of samples at `rate` Hz with a track for each person.

    `detector` is a name, a model file or an `HMMDetector`. `labels` is the rule, `xmin` or `xave`, for the first guess
    of the named detectors that fit a model to the recording.
    """
    return examine(audio, rate, names=names, detector=detector, laughter=laughter, labels=labels).conversation


def examine(
    audio: PathsLike | ArrayLike,
    rate: float | None = None,
    *,
    names: Sequence[str] | None = None,
    detector: DetectorLike = "neural",
    laughter: bool = True,
    labels: str = "xmin",
) -> Detection:
    """`detect`, with what else it learns about the tracks and a way to export them."""
    from turnscope.detection.detector import detect_in
    from turnscope.detection.registry import find_detector

    return detect_in(open_tracks(audio, rate, names), find_detector(detector, labels), laughter)


def open_tracks(audio: PathsLike | ArrayLike, rate: float | None = None, names: Sequence[str] | None = None) -> Tracks:
    from turnscope.io.tracks import Tracks

    if rate is not None:
        return Tracks.from_array(audio, rate, names)  # type: ignore[arg-type]
    if hasattr(audio, "dtype") or (isinstance(audio, Sequence) and audio and hasattr(audio[0], "dtype")):
        raise InputError("an array of samples needs its rate: detect(samples, rate)")
    return Tracks.open(audio_paths(audio), names)  # type: ignore[arg-type]


def audio_paths(inputs: PathsLike) -> list[Path]:
    """The files that `inputs` names, which must be audio."""
    files = Inputs.of(inputs)
    if not files.audio:
        raise InputError("is not an audio file (such as WAV, FLAC, MP3, M4A or Opus) or a video", files.paths[0])
    return files.paths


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


def examine_within(
    tracks: Tracks, regions: Regions, recording: str | None, detector: DetectorLike, laughter: bool = True
) -> Detection:
    """The whole is detected and then cut to the regions, so that a part agrees with the whole."""
    from turnscope.detection.detector import detect_in
    from turnscope.detection.registry import find_detector

    # Several tracks have only their folder's name to go by, so a UEM of one recording names them.
    if recording is None and len(tracks.paths) > 1 and len(regions.names) == 1:
        (recording,) = regions.names
    if recording is not None:
        tracks = replace(tracks, recording=recording)
    # Refuse a UEM or a range that does not fit before the long work, not after it.
    whole = {name: [(0, tracks.seconds)] for name in tracks.names}
    regions.apply(Conversation(whole, tracks.recording, sources=[str(tracks.paths[0])]))
    found = detect_in(tracks, find_detector(detector), laughter)
    return found.cut_to(regions.apply(found.conversation))


class Regions:
    """The time that the user asks to have measured."""

    def __init__(self, uem: str | PathLike[str] | None, start: float | None, end: float | None) -> None:
        self._path = None if uem is None else Path(uem)
        regions = {} if self._path is None else uem_format.read(self._path)
        self.names = list(regions)
        self._by_key = {recording_key(name): spans for name, spans in regions.items()}
        self._start, self._end = start, end

    def of(self, recording: str) -> Spans | None:
        if self._path is None:
            return None
        if recording_key(recording) not in self._by_key:
            raise InputError(
                f"has no regions for recording {quoted(recording)}, only for {listed(self.names)}", self._path
            )
        return self._by_key[recording_key(recording)]

    def apply(self, talk: Conversation) -> Conversation:
        if self._path is None and self._start is None and self._end is None:
            return talk
        regions = self.of(talk.name)
        with naming(talk.sources[0]):
            talk = talk.crop(self._start, self._end, regions=regions)
        return talk if self._path is None else replace(talk, sources=(*talk.sources, str(self._path.absolute())))
