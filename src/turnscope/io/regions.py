"""Narrowing a recording to the regions of a UEM file or a folder of those, a start and an end."""

import itertools
from collections import defaultdict
from copy import replace
from os import PathLike
from pathlib import Path

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, listed, quoted
from turnscope.core.spans import Spans
from turnscope.io.files import errors_in
from turnscope.io.formats.nist import uem as uem_format
from turnscope.io.names import recording_key


class Regions:
    """The time that the user asks to have measured. `start` and `end` are in seconds."""

    def __init__(
        self, uem: str | PathLike[str] | None = None, start: float | None = None, end: float | None = None
    ) -> None:
        self._path = None if uem is None else Path(uem)
        self._start = start
        self._end = end
        files = _uem_files(self._path)
        self._files = {file.resolve() for file in files}
        self._by_recording = defaultdict[str, dict[Path, Spans]](dict)
        spellings: dict[str, str] = {}
        for file in files:
            for name, spans in uem_format.read(file).items():
                spellings.setdefault(recording_key(name), name)
                self._by_recording[recording_key(name)][file] = spans
        self.names = list(spellings.values())
        """The recordings that the UEM files list."""

    def was_read_from(self, file: Path) -> bool:
        return file.resolve() in self._files

    def of(self, recording: str) -> Spans | None:
        """A recording's regions, or None without a UEM. Files that cover different stretches of it add up."""
        if self._path is None:
            return None
        by_file = self._by_recording.get(recording_key(recording))
        if not by_file:
            cause = f"has no regions for recording {quoted(recording)}, only for {listed(self.names)}"
            raise InputError(cause, self._path)
        for (file, spans), (other_file, other_spans) in itertools.combinations(by_file.items(), 2):
            if spans != other_spans and spans & other_spans:
                cause = f"gives other regions for recording {quoted(recording)} than {file} does; pass one of the two"
                raise InputError(cause, other_file)
        return Spans.union(by_file.values())

    def apply(self, talk: Conversation) -> Conversation:
        """The conversation, cut to its regions."""
        if self._path is None and self._start is None and self._end is None:
            return talk
        regions = self.of(talk.name)
        with errors_in(talk.sources[0]):
            talk = talk.crop(self._start, self._end, regions=regions)
        files = self._by_recording.get(recording_key(talk.name), ())
        return replace(talk, sources=(*talk.sources, *(str(file.absolute()) for file in files))) if files else talk


def _uem_files(path: Path | None) -> list[Path]:
    if path is None:
        return []
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.rglob("*.uem", case_sensitive=False) if not file.name.startswith("."))
    if not files:
        raise InputError("the folder holds no UEM files", path)
    return files
