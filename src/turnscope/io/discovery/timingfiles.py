"""From timing files to recordings: which of them are read, and which are parts of one recording."""

import itertools
from collections import defaultdict
from copy import replace
from functools import partial
from pathlib import Path

from msgspec import Struct, field

from turnscope.core.conversation import Conversation, check_name
from turnscope.core.errors import InputError, contained
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.io import readers
from turnscope.io.annotations.layout import Layout
from turnscope.io.annotations.timingfile import TierChoice
from turnscope.io.annotations.timings import UNNAMED, Timings, assemble, spans_of
from turnscope.io.discovery.grouping import group, seem_unrelated
from turnscope.io.discovery.inputs import stem_of, suffix_of
from turnscope.io.discovery.recording import Candidate, LeftOut, Reading
from turnscope.io.files import errors_in
from turnscope.io.readers import AMBIGUOUS_SUFFIXES, READERS
from turnscope.io.regions import Regions

_TEXT_SUFFIXES = {".txt", ".text"}

_SAME_NAME = "another file has the same name"
_SAME_RECORDING = "another file holds the same recording"
_NO_TIMINGS = "no timings were found in it"


class TimingFiles(Struct):
    """Timing files that lie in one folder, or that a user gave together."""

    tiers: TierChoice
    layout: Layout
    regions: Regions
    left_out: list[LeftOut]
    """Added to as files are passed over."""
    _parts: list[Timings] = field(default_factory=list)
    _candidates: list[Candidate] = field(default_factory=list)
    _given: set[Path] = field(default_factory=set)

    def add_given(self, file: Path) -> None:
        """A file that the user named is never passed over."""
        self._given.add(file)
        try:
            self._read(file)
        except InputError as error:
            self._add_problem(file, error)

    def add_found(self, files: list[Path], has_audio: bool, has_subfolders: bool) -> None:
        """Of a folder's files of one stem, the first that holds timings is read.

        A table, JSON or text may hold anything. One that cannot be read is a faulty recording only if it fails
        halfway, or if the folder's recordings are its like.
        """
        by_stem = defaultdict[str, list[Path]](list)
        for file in files:
            by_stem[stem_of(file)].append(file)
        read_suffixes = set[str]()
        errors: dict[Path, InputError] = {}
        for versions in by_stem.values():
            read = self._read_first(sorted(versions, key=_format_rank), errors)
            if read:
                read_suffixes.add(suffix_of(read))
        if has_audio or any(suffix_of(file) in READERS for file in files):
            expected = set[str]()
        elif read_suffixes or has_subfolders:
            expected = read_suffixes
        else:
            expected = AMBIGUOUS_SUFFIXES - _TEXT_SUFFIXES
        for file, error in errors.items():
            failed_halfway = error.line is not None and suffix_of(file) not in _TEXT_SUFFIXES and not has_audio
            if suffix_of(file) in {*READERS, *expected} or failed_halfway:
                self._add_problem(file, error)
            else:
                self.left_out.append(LeftOut(file, _NO_TIMINGS, error.cause))

    def candidates(self, insisted_name: str | None) -> list[Candidate]:
        """`insisted_name`, if it is no file's, joins files of one participant each whatever they hold."""
        try:
            groups = group(self._parts, insisted_name)
        except InputError as error:
            file = Path(error.path or self._parts[0].path)
            paths = list(dict.fromkeys(part.path for part in self._parts))
            return [*self._candidates, Candidate(name=stem_of(file), paths=paths, problem=error)]
        recordings = [parts for members in groups for parts in _kept_apart(self._without_copies(members))]
        return [*self._candidates, *map(self._candidate, recordings)]

    def _read(self, file: Path) -> None:
        with contained(file, "read"):
            content = readers.read(file, self.tiers, self.layout)
        if isinstance(content, Conversation):
            stored = Candidate(
                name=content.name,
                paths=[file],
                read=lambda: content,
                participants=len(content.participants),
                readings=[Reading(file, "turnscope's JSON", [])],
            )
            self._candidates.append(stored)
            return
        if any(UNNAMED in (part.recording, *part.participants) for part in content):
            with errors_in(file):
                check_name(stem_of(file))  # so that a name which will not do fails this file and no other
        self._parts += content

    def _read_first(self, versions: list[Path], errors: dict[Path, InputError]) -> Path | None:
        """The file that was read. Only a table, JSON or text that holds no timings gives way to the next."""
        for number, file in enumerate(versions):
            try:
                self._read(file)
            except InputError as error:
                errors[file] = error
                if suffix_of(file) not in READERS:
                    continue
            self.left_out += [LeftOut(other, _SAME_NAME) for other in versions[number + 1 :]]
            return None if file in errors else file
        return None

    def _add_problem(self, file: Path, error: InputError) -> None:
        self._candidates.append(Candidate(name=stem_of(file), paths=[file], problem=error))

    def _without_copies(self, members: list[Timings]) -> list[Timings]:
        """Without a found file's version of what a file of a preferred format holds too."""
        best_rank = min(_format_rank(part.path) for part in members)
        preferred = [part for part in members if _format_rank(part.path) == best_rank]
        kept = []
        for part in members:
            may_be_copy = _format_rank(part.path) > best_rank and part.path not in self._given
            if may_be_copy and any(_clash(part, other) for other in preferred):
                self.left_out.append(LeftOut(part.path, _SAME_RECORDING))
            else:
                kept.append(part)
        return kept

    def _candidate(self, parts: list[Timings]) -> Candidate:
        return Candidate(
            name=parts[0].recording,
            paths=[part.path for part in parts],
            read=partial(self._assemble, parts),
            participants=len({name for part in parts for name in part.participants}),
            readings=[Reading(part.path, part.format, part.parts) for part in parts],
            end=partial(_end_of_speech, parts),
        )

    def _assemble(self, parts: list[Timings]) -> Conversation:
        return assemble(parts, self.regions.of(parts[0].recording))


def _format_rank(file: Path) -> int:
    """RTTM goes first, then the other formats with an extension of their own, then tables and JSON, then text."""
    suffix = suffix_of(file)
    if suffix in READERS:
        return 0 if suffix == ".rttm" else 1
    if stem_of(file).endswith("-ms98-a-trans"):
        return 4  # Switchboard's word alignments lie beside these, and are finer
    return 3 if suffix in _TEXT_SUFFIXES else 2


def _end_of_speech(parts: list[Timings]) -> float:
    return max((max(edges) for part in parts for edges in part.speech.values() if edges), default=0) / TICKS_PER_SECOND


def _clash(first: Timings, second: Timings) -> bool:
    """Whether one speaker speaks at the same moment in both."""
    shared = first.speech.keys() & second.speech.keys()
    return any(spans_of(first.speech[name]) & spans_of(second.speech[name]) for name in shared)


def _kept_apart(members: list[Timings]) -> list[list[Timings]]:
    """Conversations that cannot be parts of one are separate recordings, named for their files.

    Many programs write the same recording's name, such as `audio`, into every file.
    """
    conversations = [part for part in members if sum(map(bool, part.speech.values())) > 1]
    if len(conversations) < 2:
        return [members]
    if not any(itertools.starmap(_clash, itertools.pairwise(conversations))) and not seem_unrelated(conversations):
        return [members]
    note = "Another file states the same recording and covers the same time, so this one is named for its file."
    return [[replace(part, recording=stem_of(part.path), notes=[*part.notes, note])] for part in members]
