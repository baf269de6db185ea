"""Telling which files turnscope made from other files of the same input."""

from collections import Counter
from pathlib import Path, PurePosixPath

from turnscope.io import receipts
from turnscope.io.discovery.inputs import is_audio, stem_of
from turnscope.io.names import absolute_as_named


class Exports:
    """Finds exported audio and converted timings whose source is still among the folders that are searched."""

    def __init__(self, inputs: list[Path], every_subfolder: bool) -> None:
        self._inputs = {absolute_as_named(path) for path in inputs}
        self._every_subfolder = every_subfolder
        self._digests: dict[tuple[Path, int], set[str]] = {}

    def among(self, folder: Path, files: list[Path]) -> set[Path]:
        """Timings that share a stem with another file are never among them: the rules for those choose one."""
        if not (folder / receipts.RECEIPTS).is_dir():
            return set()
        stems = Counter(map(stem_of, files))
        return {file for file in files if (is_audio(file) or stems[stem_of(file)] == 1) and self._is_export(file)}

    def _is_export(self, file: Path) -> bool:
        origin = receipts.origin_of(file)
        folders = absolute_as_named(file).parents
        if origin is None or not origin.down or origin.up >= len(folders):
            return False
        top = folders[origin.up]
        if self._inputs.isdisjoint([top, *top.parents]):
            return False
        if not origin.up and origin.down > 1 and not self._every_subfolder:  # its source would not be reached
            return False
        return origin.digest in self._digests_below(top, origin.down) and receipts.is_as_written(file)

    def _digests_below(self, top: Path, depth: int) -> set[str]:
        if (top, depth) not in self._digests:
            paths = top.glob("/".join("*" * depth))
            self._digests[top, depth] = {receipts.digest_of(PurePosixPath(path.relative_to(top))) for path in paths}
        return self._digests[top, depth]
