"""Narrowing a recording to the regions of a UEM file or a folder of those, a start and an end."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, listed, quoted
from turnscope.core.spans import Spans
from turnscope.io.files import naming
from turnscope.io.formats import uem as uem_format
from turnscope.io.names import recording_key


class Regions:
    """The time that the user asks to have measured."""

    def __init__(self, uem: str | PathLike[str] | None, start: float | None, end: float | None) -> None:
        self._path = None if uem is None else Path(uem)
        files = [] if self._path is None else sorted(self._path.rglob("*.[uU][eE][mM]")) or [self._path]
        regions = {
            name: spans for file in files if file.name[:2] != "._" for name, spans in uem_format.read(file).items()
        }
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
