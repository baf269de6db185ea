"""What a timing file says about one recording, before it becomes a Conversation."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, quoted
from turnscope.core.limits import MAX_PARTICIPANTS
from turnscope.core.spans import Spans
from turnscope.io.files import naming
from turnscope.io.names import likeness, natural_order

type Edges = "array[int]"
"""Start, end, start, end... in ticks."""

UNNAMED = ""
"""The one participant of a file that names no speakers, or the recording of a file that names none."""

_edges = partial(array, "q")


@dataclass
class Timings:
    """Readers append to these lists. A participant who is declared but silent has an empty one."""

    recording: str
    path: Path
    speech: defaultdict[str, Edges] = field(default_factory=lambda: defaultdict(_edges))
    laughter: defaultdict[str, Edges] = field(default_factory=lambda: defaultdict(_edges))
    observed: Edges = field(default_factory=_edges)
    """Only where the file states it."""
    unobserved: Edges = field(default_factory=_edges)
    doubtful: Edges = field(default_factory=_edges)
    """Where somebody speaks who is not in `speech`, so that no silence in it may be measured."""
    marks_laughter: bool = False
    """Whether the file would show laughter, even if it holds none."""
    notes: list[str] = field(default_factory=list)

    @property
    def participants(self) -> list[str]:
        return list(dict.fromkeys([*self.speech, *self.laughter]))

    def edges(self, name: str, laughter: bool = False) -> Edges:
        layer = self.laughter if laughter else self.speech
        if name not in layer and len(layer) == MAX_PARTICIPANTS:
            raise InputError(f"more participants than the limit of {MAX_PARTICIPANTS} in one recording")
        return layer[name]

    def name_only_participant(self, name: str) -> None:
        for layer in (self.speech, self.laughter):
            for old in list(layer):
                layer[name] = layer.pop(old)


def assemble(parts: Sequence[Timings], regions: Spans | None = None) -> Conversation:
    """One recording from one or more files: a file per speaker, per behaviour or per stretch of time.

    `regions`, from a UEM, count as observed. The caller crops to them.
    """
    speech: dict[str, Spans] = {}
    laughter: dict[str, Spans] = {}
    for part in parts:
        for name, edges in part.speech.items():
            if name in speech and speech[name] & spans_of(edges):
                raise InputError(
                    f"{quoted(name)} speaks at the same moment of recording {quoted(part.recording)} in an "
                    "earlier file too; pass one version of a recording at a time",
                    part.path,
                )
        for layer, found in ((speech, part.speech), (laughter, part.laughter)):
            for name, edges in found.items():
                layer[name] = layer[name] | spans_of(edges) if name in layer else spans_of(edges)

    names = sorted({*speech, *laughter}, key=natural_order)
    spellings: dict[str, str] = {}
    for name in names:
        if (first := spellings.setdefault(likeness(name), name)) != name:
            raise InputError(
                f"{quoted(first)} and {quoted(name)} may be one speaker or two; spell them alike, or rename one",
                parts[-1].path,
            )
    activity = [*speech.values(), *laughter.values()]
    observed = Spans.around(activity)
    if stated := _joined(part.observed for part in parts) if regions is None else regions:
        observed |= stated
    observed -= _joined(part.unobserved for part in parts)
    if doubtful := _joined(part.doubtful for part in parts):
        observed -= doubtful - Spans.union(activity)
    with naming(parts[0].path):
        return Conversation(
            {name: speech.get(name, ()) for name in names},
            parts[0].recording,
            laughter=laughter if any(laughter.values()) or any(part.marks_laughter for part in parts) else None,
            observed=observed,
            notes=dict.fromkeys(note for part in parts for note in part.notes),
            sources=[str(part.path.absolute()) for part in parts],
        )


def spans_of(edges: Edges) -> Spans:
    values = np.frombuffer(edges, np.int64)
    return Spans.from_ticks(values[::2], values[1::2])


_NO_TIME = Spans()


def _joined(lists: Iterable[Edges]) -> Spans:
    found = [spans_of(edges) for edges in lists if edges]
    return Spans.union(found) if found else _NO_TIME
