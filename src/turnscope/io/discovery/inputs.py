"""Sorting what a user names as input into audio files, timing files and corpora."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from turnscope.core.errors import InputError, listed
from turnscope.io.annotations.timingfile import plain_path
from turnscope.io.audio.containers import AUDIO
from turnscope.io.files import check_readable, naming
from turnscope.io.names import natural_order
from turnscope.io.readers import GENERAL, READERS

if TYPE_CHECKING:
    from turnscope.io.corpora.base import Corpus

REFERENCE = "reference.rttm"

PathsLike = str | PathLike[str] | Iterable[str | PathLike[str]]


@dataclass(frozen=True)
class Inputs:
    """The files of one request, all audio or all timings, or else one corpus."""

    paths: list[Path]
    audio: bool
    notes: list[str]
    corpus: Corpus | None = None

    @classmethod
    def of(cls, inputs: PathsLike) -> Inputs:
        given = list(map(Path, [inputs] if isinstance(inputs, str | PathLike) else inputs))
        if not given:
            raise InputError("no input was given")
        paths, notes = [], []
        for path in given:
            with naming(path):
                if not path.is_dir():
                    paths.append(path)
                    continue
                files = files_in(path)
                if not any(suffix_of(file) in {*AUDIO, *READERS} for file in files) and (corpus := find_corpus(path)):
                    if len(given) > 1:
                        raise InputError("is a corpus, and cannot be given together with other input")
                    return cls([path], False, [], corpus)
                taken, passed = _chosen(files)
            paths += taken
            notes += [f"Not read, though in the same folder: {listed([file.name for file in passed])}."] * bool(passed)
        seen = set()
        for path in paths:
            check_readable(path)
            if is_audio(path) != is_audio(paths[0]):
                raise InputError(f"audio and timing files cannot be mixed, and {paths[0]} is the other kind", path)
            if (resolved := path.resolve()) in seen:
                raise InputError("was given twice", path)
            seen.add(resolved)
        return cls(paths, is_audio(paths[0]), notes)


def suffix_of(path: Path) -> str:
    return plain_path(path).suffix.lower()


def is_audio(path: Path) -> bool:
    return path.suffix.lower() in AUDIO


def find_corpus(folder: Path) -> Corpus | None:
    from turnscope.io.corpora.ami import AMI
    from turnscope.io.corpora.icsi import ICSI
    from turnscope.io.corpora.maptask import MapTask

    return next((kind(folder) for kind in (AMI, MapTask, ICSI) if kind.is_in(folder)), None)


def files_in(folder: Path) -> list[Path]:
    """The files directly inside, without hidden ones, Office's lock files and those that describe the folder."""
    found = [
        file
        for file in folder.iterdir()
        if not file.name.lower().startswith(("~$", "readme", "licence", "license")) or suffix_of(file) not in GENERAL
    ]
    return sorted((file for file in found if file.name[0] != "."), key=lambda file: natural_order(file.name))


def _chosen(files: list[Path]) -> tuple[list[Path], list[Path]]:
    """The files to read, and those left out that may hold other timings."""
    if any(map(is_audio, files)):  # a rendered scene keeps its reference beside its tracks
        files = [file for file in files if file.name != REFERENCE]
    for wanted in ({*AUDIO, ".rttm"}, READERS, GENERAL):
        if taken := [file for file in files if suffix_of(file) in wanted]:
            stems = set() if is_audio(taken[0]) else {plain_path(file).stem for file in taken}
            timings = {*READERS, *(GENERAL if wanted is READERS else ())}.difference(wanted)
            return taken, [file for file in files if suffix_of(file) in timings and plain_path(file).stem not in stems]
    raise InputError("the folder holds no audio or timing files")
