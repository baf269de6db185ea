"""Tiers as Praat and ELAN keep them, and the map from tiers to participants."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from turnscope.core.spans import Spans
from turnscope.io.annotations.labels import Meaning, meaning
from turnscope.io.annotations.tiernames import Kind

type Entry = tuple[int | None, int | None, str]
"""An annotation's start and end in ticks, and its label."""

# The one label on each of the tiers that turnscope writes, and the ending of the name of a tier of laughter.
SPEECH_LABEL = "speech"
LAUGHTER_LABEL = "laughter"
UNOBSERVED_LABEL = "unobserved"
LAUGHTER_SUFFIX = "-laughter"


@dataclass(eq=False)
class Tier:
    """A named row of annotations."""

    name: str
    entries: list[Entry]
    participant: str = ""
    """Whose tier it is, if the file states that."""
    type_name: str = ""
    """ELAN's linguistic type."""
    parent: Tier | None = None
    """The tier that this one depends on."""
    own_times: bool = True
    """False for a tier that only repeats or subdivides its parent's annotations."""

    @property
    def labels(self) -> list[str]:
        """The label of each entry."""
        return [label for _, _, label in self.entries]

    @cached_property
    def speech(self) -> Spans:
        """The time of the entries whose labels mean speech."""
        return self.spans(lambda label: Meaning.SPEECH in meaning(label))

    def spans(self, wanted: Callable[[str], bool]) -> Spans:
        """Return the time of the timed entries whose labels are `wanted`."""
        pairs = [(start, end) for start, end, label in self.entries if start is not None and end and wanted(label)]
        starts, ends = np.array(pairs, np.int64).reshape(-1, 2).T
        return Spans.from_ticks(starts, ends)

    def has_no_label_but(self, wanted: str) -> bool:
        """Whether every entry has this label, which is also true of an empty tier."""
        return all(label == wanted for _, _, label in self.entries)

    def holds_only(self, wanted: str) -> bool:
        """Whether there are entries, and every one has this label."""
        return bool(self.entries) and self.has_no_label_but(wanted)


@dataclass
class TierMap:
    """Which tiers hold whose speech and laughter. An empty name stands for a person who is not named."""

    speech: dict[str, list[Tier]]
    """Each person's tiers of speech, the finest first."""
    kinds: dict[Tier, Kind]
    """What each tier of the file holds."""
    laughter: dict[str, list[Tier]] = field(default_factory=dict)
    """Each person's tiers of laughter."""
    shared_laughter: list[Tier] = field(default_factory=list)
    """The tiers whose labels say who laughs."""
