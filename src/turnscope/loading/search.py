"""Finding the recordings in a folder and under it. Timings are read at once; audio waits until it is asked for."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.limits import MAX_FOLDER_DEPTH
from turnscope.core.spans import Spans
from turnscope.detection.api import examine_within, open_tracks
from turnscope.io import readers
from turnscope.io.annotations.timingfile import TierChoice, plain_path
from turnscope.io.annotations.timings import Timings, assemble, spans_of
from turnscope.io.discovery.grouping import group
from turnscope.io.discovery.inputs import files_in, find_corpus, is_audio, suffix_of
from turnscope.io.files import naming
from turnscope.io.names import distinct, natural_order, recording_key
from turnscope.io.readers import GENERAL, READERS
from turnscope.io.regions import Regions
from turnscope.loading.api import with_soundtrack

if TYPE_CHECKING:
    from turnscope.detection.registry import DetectorLike


@dataclass(frozen=True)
class Found:
    """A recording: its timings, or its audio files, or why it cannot be read."""

    name: str
    paths: list[Path]
    talk: Conversation | None = None
    problem: InputError | None = None
    names: list[str] | None = None
    regions: Regions | None = None

    def load(self, detector: DetectorLike) -> Conversation:
        if self.problem:
            raise self.problem
        if self.talk:
            return self.talk if self.talk.name == self.name else replace(self.talk, name=self.name)
        regions = self.regions or Regions(None, None, None)
        with naming(self.paths[0]):
            return examine_within(open_tracks(self.paths, names=self.names), regions, self.name, detector).conversation


@dataclass
class Search:
    choice: TierChoice = field(default_factory=TierChoice)
    regions: Regions = field(default_factory=lambda: Regions(None, None, None))
    split: str | None = None
    avoided: set[Path] = field(default_factory=set)
    """Files and folders to stay out of, resolved. Each folder joins them, so that links cannot lead in a circle."""
    skipped: dict[Path, str] = field(default_factory=dict)
    """Files that might have been recordings, and why they were not taken for one."""

    def under(self, root: Path, everywhere: bool = True) -> list[Found]:
        """Unless `everywhere`, a folder that holds recordings itself is not searched further.

        Recordings of one name get the names of their folders in front.
        """
        found = list(self._walk(root, 0, everywhere))
        names = Counter(recording_key(one.name) for one in found)
        for number, one in enumerate(found):
            if names[recording_key(one.name)] > 1 and one.paths[0] != root:
                folders = one.paths[0].parent.relative_to(root).parts
                found[number] = replace(
                    one, name="_".join([*folders[: -1 if folders[-1:] == (one.name,) else None], one.name])[-190:]
                )
        numbered = distinct([f"{one.name}\0{n:09}" for n, one in enumerate(found)], lambda key: key.partition("\0")[0])
        return [replace(one, name=numbered[f"{one.name}\0{n:09}"]) for n, one in enumerate(found)]

    def _walk(self, folder: Path, depth: int, everywhere: bool) -> Iterator[Found]:
        self.avoided.add(folder.resolve())
        try:
            with naming(folder):
                if depth > MAX_FOLDER_DEPTH:
                    raise InputError(f"lies deeper than the limit of {MAX_FOLDER_DEPTH} folders")
                entries = [entry for entry in files_in(folder) if entry.resolve() not in self.avoided]
                files = _without_results([entry for entry in entries if not entry.is_dir()], reread=not everywhere)
                below = [entry for entry in entries if entry.is_dir()]
                own = self._corpus(folder, files, below)
        except InputError as error:
            yield Found(folder.name or "recording", [folder], problem=error)
            return
        yield from (found := self._in(files, below, loose=not depth and everywhere) if own is None else own)
        if own is None and (everywhere or not found):
            for entry in below:
                if entry.resolve() not in self.avoided:
                    yield from self._walk(entry, depth + 1, everywhere)

    def _corpus(self, folder: Path, files: list[Path], below: list[Path]) -> list[Found] | None:
        if any(is_audio(file) or suffix_of(file) in READERS for file in files) or not (corpus := find_corpus(folder)):
            return None
        # A corpus's files may lie some folders down, so a folder above it looks like one too.
        inner = [entry for entry in below if find_corpus(entry)]
        if len(inner) == 1 and corpus.lies_within(inner[0]):
            return None
        return [self._timed(name, [folder], partial(corpus.load, name)) for name in corpus.recordings(self.split)]

    def _in(self, files: list[Path], below: list[Path], loose: bool) -> list[Found]:
        """Timings go before audio of their name, which is kept to listen to. Others beside tracks are skipped."""
        audio = {file.stem: file for file in files if is_audio(file)}
        ranked = sorted((f for f in files if suffix_of(f) in {*READERS, *GENERAL}), key=_preference)
        best = {stem: file for file in reversed(ranked) for stem in [plain_path(file).stem]}
        timings = [file for file in files if best.get(plain_path(file).stem) == file]
        self.skipped |= {file: "another file has the same name" for file in ranked if file not in timings}
        found = self._timings(timings, others=bool(audio or below))
        timed = {plain_path(path).stem for one in found for path in one.paths}
        found = [_with_sound(one, audio) for one in found]
        if not (untimed := [file for file in files if is_audio(file) and file.stem not in timed]):
            return found

        from turnscope.io.discovery.audiosets import audio_sets

        sets = audio_sets(untimed, loose)
        if len(sets) == 1 and len(sets[0].paths) > 1 and not loose:
            self.skipped |= {path: "lies beside the tracks of a recording" for one in found for path in one.paths}
            found = []
        return [*found, *(Found(one.name, one.paths, names=one.names, regions=self.regions) for one in sets)]

    def _timings(self, files: list[Path], others: bool) -> list[Found]:
        found, parts, unread = [], list[Timings](), {}
        for file in files:
            try:
                if isinstance(read := readers.read(file, self.choice), Conversation):
                    found.append(self._timed(read.name, [file], partial(replace, read)))
                else:
                    parts += read
            except InputError as error:
                unread[file] = error
        kinds = {suffix_of(file) for file in files if file not in unread}
        for file, fault in unread.items():
            # A table, a text or JSON may be anything, unless its like are recordings or it fails only halfway.
            kind = suffix_of(file)
            if (
                kind in READERS
                or kind in kinds
                or (fault.line and kind != ".txt")
                or not (kinds or others or kind == ".txt")
            ):
                found.append(Found(plain_path(file).stem, [file], problem=fault))
            else:
                self.skipped[file] = fault.cause
        try:
            groups = [some for members in group(parts) for some in _apart(members)]
        except InputError as error:
            return [*found, Found(plain_path(Path(error.path or files[0])).stem, files, problem=error)]
        for members in groups:
            found.append(
                self._timed(members[0].recording, [part.path for part in members], partial(self._assembled, members))
            )
        return sorted(found, key=lambda one: natural_order(one.paths[0].name))

    def _assembled(self, members: list[Timings]) -> Conversation:
        return assemble(members, self.regions.of(members[0].recording))

    def _timed(self, name: str, paths: list[Path], read: Callable[[], Conversation]) -> Found:
        try:
            return Found(name, paths, self.regions.apply(read()))
        except InputError as error:
            return Found(name, paths, problem=error)


def _without_results(files: list[Path], reread: bool) -> list[Path]:
    """What an analysis or a batch wrote holds no further recordings. With `reread`, an analysis stands for its own."""
    names = {file.name for file in files}
    if not (names >= {"analysis.json", "report.html"} or names >= {"batch.json", "index.html"}):
        return files
    own = [
        file
        for file in files
        if file.stem not in ("activity", "analysis", "batch") and file.suffix not in (".csv", ".html")
    ]
    return own or [file for file in files if reread and file.name == "analysis.json"]


def _preference(file: Path) -> int:
    return (
        0 if suffix_of(file) == ".rttm" else 1 if suffix_of(file) in READERS else 2 if suffix_of(file) != ".txt" else 3
    )


def _with_sound(one: Found, audio: dict[str, Path]) -> Found:
    beside = [audio[stem] for path in one.paths if (stem := plain_path(path).stem) in audio]
    return replace(one, talk=with_soundtrack(one.talk, beside)) if one.talk and beside else one


def _apart(members: list[Timings]) -> list[list[Timings]]:
    """Files of several speakers each, over the same time, are separate recordings whatever name they state."""
    whole = [part for part in members if sum(map(bool, part.speech.values())) > 1]
    if len(whole) < 2 or not Spans.overlap(Spans.around(map(spans_of, part.speech.values())) for part in whole):
        return [members]
    for part in members:
        part.recording = plain_path(part.path).stem
    return [[part] for part in members]
