"""Walking through the input, and finding the candidates for recordings in each place."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct, field

from turnscope.core.errors import InputError, quoted
from turnscope.core.limits import MAX_FOLDER_DEPTH
from turnscope.io.annotations.timingfile import TierChoice
from turnscope.io.discovery import results
from turnscope.io.discovery.exports import Exports
from turnscope.io.discovery.inputs import REFERENCE, entries_of, find_corpus, is_audio, may_hold_timings, suffix_of
from turnscope.io.discovery.pairing import BESIDE_TRACKS, pair_audio_and_timings
from turnscope.io.discovery.recording import Candidate, LeftOut, Reading
from turnscope.io.discovery.selection import Selection
from turnscope.io.discovery.timingfiles import TimingFiles
from turnscope.io.files import errors_in
from turnscope.io.names import natural_order
from turnscope.io.readers import READERS
from turnscope.io.regions import Regions

if TYPE_CHECKING:
    from turnscope.io.corpora.base import Corpus

_EXPORTED = "turnscope made it from another file of this input"
_EARLIER_RESULT = "it is an earlier result"


class _Listing(Struct, frozen=True):
    """What a folder holds that may be, or lead to, a recording."""

    folder: Path
    timings: list[Path]
    audio: list[Path]
    subfolders: list[Path]
    of_corpus: list[Candidate] = field(default_factory=list)


class Walk(Struct):
    """One search through the input."""

    selection: Selection
    tiers: TierChoice
    regions: Regions
    audio_only: bool
    every_subfolder: bool
    visited: set[Path]
    """Resolved paths to stay out of. Each folder joins them, so that links cannot lead in a circle."""
    exports: Exports
    left_out: list[LeftOut] = field(default_factory=list)
    found_corpus: bool = False
    _analyses: list[Path] = field(default_factory=list)

    def through(self, inputs: list[Path]) -> list[Candidate]:
        """Files and folders that are given together are one place: the parts of a recording may lie in several."""
        self.visited.update(path.resolve() for path in inputs)
        files = [path for path in inputs if not path.is_dir()]
        listings = [self._list(path, depth=0) for path in inputs if path.is_dir()]
        candidates = self._in_place(files, listings)
        for listing in listings:
            candidates += self._below(listing, candidates, depth=0)
        if self._analyses and not self.audio_only:
            candidates += self._earlier_analyses(inputs, candidates)
        return candidates

    def _below(self, listing: _Listing, found: list[Candidate], depth: int) -> list[Candidate]:
        """What the subfolders hold. Unless every one is wanted, a folder with recordings is searched no further."""
        if not self.every_subfolder and _any_within(found, listing.folder):
            reason = "only batch searches below a folder of recordings"
            self.left_out += [LeftOut(folder, reason) for folder in listing.subfolders if not _is_analysis(folder)]
            return []
        candidates = []
        for folder in listing.subfolders:
            if folder.resolve() in self.visited:
                continue
            self.visited.add(folder.resolve())
            try:
                inner = self._list(folder, depth + 1)
            except InputError as error:
                candidates.append(Candidate(name=folder.name, paths=[folder], problem=error))
                continue
            own = self._in_place([], [inner])
            candidates += [*own, *self._below(inner, own, depth + 1)]
        return candidates

    def _list(self, folder: Path, depth: int) -> _Listing:
        with errors_in(folder):
            if depth > MAX_FOLDER_DEPTH:
                raise InputError(f"lies deeper than the limit of {MAX_FOLDER_DEPTH} folders")
            entries = [entry for entry in entries_of(folder) if entry.resolve() not in self.visited]
            subfolders = [entry for entry in entries if entry.is_dir()]
            files = self._without_results(folder, [entry for entry in entries if not entry.is_dir()])
            corpus = None if self.audio_only else _corpus_in(folder, files, subfolders)
        if corpus:
            tables = [file for file in files if may_hold_timings(file) and suffix_of(file) != ".txt"]
            self.left_out += [LeftOut(file, "it is no part of the corpus") for file in tables]
            return _Listing(folder, [], [], [], self._of_corpus(folder, corpus))
        audio = [file for file in files if is_audio(file)]
        timings = []
        for file in files:
            if is_audio(file):
                continue
            if reason := self._why_not_read(file, beside_audio=bool(audio)):
                self.left_out.append(LeftOut(file, reason))
            elif may_hold_timings(file):
                timings.append(file)
        return _Listing(folder, timings, audio, subfolders)

    def _without_results(self, folder: Path, files: list[Path]) -> list[Path]:
        written = results.results_among(files)
        if folder / "analysis.json" in written:
            self._analyses.append(folder)
        files = [file for file in files if file not in written]
        exported = self.exports.among(folder, files)
        self.left_out += [LeftOut(file, _EXPORTED) for file in files if file in exported]
        return [file for file in files if file not in exported]

    def _why_not_read(self, file: Path, beside_audio: bool) -> str | None:
        if suffix_of(file) == ".uem":
            return None if self.regions.was_read_from(file) else "a UEM is used only with --uem"
        if not may_hold_timings(file):
            return "it is neither audio nor a timing file"
        if beside_audio and file.name == REFERENCE:
            return BESIDE_TRACKS
        return "only audio is used here" if self.audio_only else None

    def _in_place(self, given: list[Path], listings: list[_Listing]) -> list[Candidate]:
        """The candidates among files that the user has `given` and those that lie directly in some folders."""
        timings = TimingFiles(self.tiers, self.selection.layout, self.regions, self.left_out)
        for file in given:
            if not is_audio(file):
                timings.add_given(file)
        for listing in listings:
            timings.add_found(listing.timings, bool(listing.audio), bool(listing.subfolders))
        timed = timings.candidates(self.selection.recording)

        # A folder that holds one audio file stands for that file, so `ann/ bob/` are two tracks of one recording.
        lone = [listing for listing in listings if len(listings) > 1 and len(listing.audio) == 1]
        given = [*given, *(listing.audio[0] for listing in lone)]
        candidates = []
        for listing in listings:
            candidates += listing.of_corpus
            if listing.audio and listing not in lone:
                here = [candidate for candidate in timed if candidate.paths[0].parent == listing.folder]
                timed = [candidate for candidate in timed if candidate.paths[0].parent != listing.folder]
                candidates += pair_audio_and_timings(here, listing.audio, set(), self.left_out)
        candidates += pair_audio_and_timings(
            timed, [file for file in given if is_audio(file)], set(given), self.left_out
        )
        return _in_order(candidates, [*given, *(listing.folder for listing in listings)])

    def _of_corpus(self, folder: Path, corpus: Corpus) -> list[Candidate]:
        self.found_corpus = True
        names = corpus.recordings(self.selection.split)
        if not names:
            raise InputError(f"holds no recording of the split {quoted(self.selection.split or 'all')}", folder)
        readings = [Reading(folder, f"the {type(corpus).__name__} corpus", [])]
        return [
            Candidate(name=name, paths=[folder], read=partial(corpus.load, name), readings=readings) for name in names
        ]

    def _earlier_analyses(self, inputs: list[Path], found: list[Candidate]) -> list[Candidate]:
        """Analyses stand for their recordings only in an input that holds nothing else."""
        bare = [path for path in inputs if not any(candidate.paths[0].is_relative_to(path) for candidate in found)]
        candidates = []
        for folder in self._analyses:
            if any(folder.is_relative_to(path) for path in bare):
                candidates += self._in_place(results.timings_of_analysis(folder), [])
            else:
                self.left_out.append(LeftOut(folder / "analysis.json", _EARLIER_RESULT))
        return candidates


def _corpus_in(folder: Path, files: list[Path], subfolders: list[Path]) -> Corpus | None:
    if any(is_audio(file) or suffix_of(file) in READERS for file in files):
        return None
    corpus = find_corpus(folder)
    if corpus is None:
        return None
    # A corpus's files may lie some folders down, so a folder above it looks like one too.
    inner = [subfolder for subfolder in subfolders if find_corpus(subfolder)]
    return None if len(inner) == 1 and corpus.lies_within(inner[0]) else corpus


def _any_within(candidates: list[Candidate], folder: Path) -> bool:
    return any(path.parent == folder for candidate in candidates for path in candidate.paths)


def _is_analysis(folder: Path) -> bool:
    return (folder / "analysis.json").is_file() and (folder / "report.html").is_file()


def _in_order(candidates: list[Candidate], inputs: list[Path]) -> list[Candidate]:
    """In the order of the inputs, and within a folder by file name."""
    places = {path: number for number, path in enumerate(inputs)}

    def position(candidate: Candidate) -> tuple[int, object]:
        path = candidate.paths[0]
        return places.get(path, places.get(path.parent, 0)), natural_order(path.name)

    return sorted(candidates, key=position)
