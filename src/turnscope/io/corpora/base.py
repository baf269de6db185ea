"""What the corpus readers share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from xml.etree.ElementTree import Element

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, listed, quoted
from turnscope.core.labels import Label
from turnscope.core.time import parse_time
from turnscope.io.files import naming, read_text
from turnscope.io.xml import parse_xml


class Corpus(ABC):
    """A folder of recordings with named splits. Nothing is read until it is asked for."""

    def __init__(self, root: str | PathLike[str]) -> None:
        self.root = Path(root)

    @property
    @abstractmethod
    def splits(self) -> Mapping[str, list[str]]:
        """The recordings of each split, and of `all`."""

    @abstractmethod
    def _load(self, name: str) -> Conversation: ...

    def recordings(self, split: str | None = None) -> list[str]:
        if (key := (split or "all").lower()) not in self.splits:
            raise InputError(f"there is no split {quoted(key)}, only {listed(list(self.splits), 10)}", self.root)
        return list(self.splits[key])

    def load(self, name: str) -> Conversation:
        return self._load(self._checked(name))

    def conversations(self, split: str | None = None) -> Iterator[Conversation]:
        return map(self._load, self.recordings(split))

    def lies_within(self, folder: Path) -> bool:
        """Whether all its files are in this subfolder of its root."""
        return False

    def labels(self, task: str, name: str) -> list[Label]:
        """The corpus's own labels of a recording, for a task of `train`."""
        raise InputError(f"this corpus has no labels for the task {task}; give them with --labels", self.root)

    def _checked(self, name: str) -> str:
        if name not in self.splits["all"]:
            raise InputError(f"there is no recording {quoted(name)}, only {listed(self.splits['all'])}", self.root)
        return name


def find(root: Path, pattern: str, depth: int) -> list[Path]:
    """The files that match, from the shallowest level that has any, at most `depth` folders down."""
    for level in range(depth + 1):
        if found := sorted(path for path in root.glob("*/" * level + pattern) if path.name[0] != "."):
            return found
    return []


def read_xml(path: Path) -> Element:
    with naming(path):
        return parse_xml(read_text(path))


def time_of(text: str | None) -> int | None:
    return parse_time(text) if text else None
