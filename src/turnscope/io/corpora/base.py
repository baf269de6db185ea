"""The base class of the corpus readers, and the helpers that they share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from xml.etree.ElementTree import Element

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, listed, quoted
from turnscope.core.labels import Label
from turnscope.core.time import parse_time
from turnscope.io.files import errors_in, read_text
from turnscope.io.xml import parse_xml


class Corpus(ABC):
    """A folder of recordings with named splits. Nothing is read until it is asked for.

    Args:
        root: The corpus's folder.
    """

    root: Path
    """The corpus's folder."""

    def __init__(self, root: str | PathLike[str]) -> None:
        self.root = Path(root)

    @staticmethod
    @abstractmethod
    def is_in(root: Path) -> bool:
        """Whether a folder has the layout of this corpus."""

    @property
    @abstractmethod
    def splits(self) -> Mapping[str, list[str]]:
        """The names of the recordings in each split, and in `all`."""

    @abstractmethod
    def _load(self, name: str) -> Conversation:
        """Read a recording that is known to exist."""

    def recordings(self, split: str | None = None) -> list[str]:
        """List the recordings of a split.

        Args:
            split: One of the keys of `splits`, in any letter case. By default, the whole corpus.

        Returns:
            The names of the recordings that the folder holds.

        Raises:
            InputError: If the corpus has no such split.
        """
        key = (split or "all").lower()
        if key not in self.splits:
            raise InputError(f"there is no split {quoted(key)}, only {listed(list(self.splits), 10)}", self.root)
        return list(self.splits[key])

    def load(self, name: str) -> Conversation:
        """Read one recording.

        Args:
            name: One of the names that `recordings` lists.

        Returns:
            Who speaks and laughs when.

        Raises:
            InputError: If there is no such recording, or its files cannot be read.
        """
        self._check_recording(name)
        return self._load(name)

    def conversations(self, split: str | None = None) -> Iterator[Conversation]:
        """Read the recordings of a split, one at a time.

        Args:
            split: One of the keys of `splits`. By default, the whole corpus.

        Returns:
            The conversations, in the order of `recordings`.

        Raises:
            InputError: If the corpus has no such split.
        """
        return map(self._load, self.recordings(split))

    def labels(self, task: str, name: str) -> list[Label]:
        """Read the corpus's own labels of a recording, which `train` uses when it is given no others.

        Args:
            task: A task of `train`, such as `acts`.
            name: The recording.

        Returns:
            The labels, with times in seconds.

        Raises:
            InputError: If the corpus has no labels for the task.
        """
        raise InputError(f"this corpus has no labels for the task {task}; give them with --labels", self.root)

    def lies_within(self, folder: Path) -> bool:
        """Whether all the corpus's files are in this subfolder of its root."""
        return False

    def _check_recording(self, name: str) -> None:
        if name not in self.splits["all"]:
            raise InputError(f"there is no recording {quoted(name)}, only {listed(self.splits['all'])}", self.root)


def find_files(root: Path, pattern: str, max_depth: int = 0) -> list[Path]:
    """Return the visible files that match, from the shallowest level that has any, at most `max_depth` folders down."""
    for depth in range(max_depth + 1):
        paths = sorted(path for path in root.glob("*/" * depth + pattern) if not path.name.startswith("."))
        if paths:
            return paths
    return []


def read_xml(path: Path) -> Element:
    """Return the root element of an XML file."""
    with errors_in(path):
        return parse_xml(read_text(path))


def time_attribute(element: Element, name: str) -> int | None:
    """Return an attribute that holds seconds as ticks, or None where it is missing or empty."""
    text = element.get(name)
    return parse_time(text) if text else None
