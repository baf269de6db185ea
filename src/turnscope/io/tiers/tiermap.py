"""Tiers as Praat and ELAN keep them, and the map from tiers to participants."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from turnscope.core.spans import Spans
from turnscope.io.annotations.labels import Meaning, Style, meaning
from turnscope.io.annotations.tiernames import Kind

type Entry = tuple[int | None, int | None, str]
"""An annotation's start and end in ticks, and its label."""
type TimedEntry = tuple[int, int, str]

# The one label on each of the tiers that turnscope writes, and the ending of the name of a tier of laughter.
SPEECH_LABEL = "speech"
LAUGHTER_LABEL = "laughter"
UNOBSERVED_LABEL = "unobserved"
LAUGHTER_SUFFIX = "-laughter"

_SPOKEN = frozenset(what for what in map(Meaning, range(2 ** len(Meaning))) if Meaning.SPEECH in what)
"""Every meaning that includes speech. Testing the flag is slower."""
UNTRANSCRIBED = "?"
"""Stands for an empty label, and is one that `meaning` takes as speech."""
_GAPLESS_SHARE = 0.75
"""A tier counts as having no gaps if this share of its annotations start where the one before ends."""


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
    controlled: bool = False
    """Whether its labels come from a controlled vocabulary."""
    stated_kind: Kind | None = None
    """What it holds, if the format has a way to say so."""

    @property
    def labels(self) -> list[str]:
        """The label of each entry."""
        return [label for _, _, label in self.entries]

    @property
    def timed(self) -> list[TimedEntry]:
        """The entries that have a start and an end."""
        return [(start, end, label) for start, end, label in self.entries if start is not None and end is not None]

    @cached_property
    def spoken(self) -> list[TimedEntry]:
        """The timed entries whose labels mean speech, as they all do if one sign such as `*` is the only label."""
        labels = set(self.labels)
        if len(labels) > 1 or not all(map(is_sign, labels)):
            labels = {label for label in labels if meaning(label, Style.UTTERANCE) in _SPOKEN}
        return [entry for entry in self.timed if entry[2] in labels]

    @cached_property
    def speech(self) -> Spans:
        """The time of the `spoken` entries."""
        return _spans_of(self.spoken)

    def spans(self, wanted: Callable[[str], bool]) -> Spans:
        """Return the time of the timed entries whose labels are `wanted`."""
        return _spans_of([entry for entry in self.timed if wanted(entry[2])])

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
    reasons: dict[Tier, str] = field(default_factory=dict)
    """Why tiers are left out that, by their names, could have been speech."""


def is_sign(label: str) -> bool:
    """Whether a label has neither letters nor digits."""
    return not any(map(str.isalnum, label))


def resolve_empty_labels(entries: list[Entry]) -> list[Entry]:
    """An empty annotation is speech not yet transcribed, unless the tier came from Praat and has no gaps."""
    labelled = [(start, end, label) for start, end, label in entries if label]
    if len(labelled) == len(entries):
        return entries
    touching = sum(end == next_start for (_, end, _), (next_start, _, _) in pairwise(entries))
    if labelled and touching >= _GAPLESS_SHARE * (len(entries) - 1):
        return labelled
    return [(start, end, label or UNTRANSCRIBED) for start, end, label in entries]


def _spans_of(entries: list[TimedEntry]) -> Spans:
    return Spans.from_ticks([start for start, _, _ in entries], [end for _, end, _ in entries])
