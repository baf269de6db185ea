"""A conversation: who speaks and laughs when, and which time was observed at all."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from turnscope.core.chronogram import Chronogram, frame
from turnscope.core.errors import InputError, quoted
from turnscope.core.limits import MAX_NAME_LENGTH, MAX_PARTICIPANTS, MAX_SECONDS
from turnscope.core.results import Table
from turnscope.core.sketch import sketch
from turnscope.core.spans import Spans
from turnscope.core.time import BRIDGE, clock, ticks

if TYPE_CHECKING:
    import pandas as pd

SpansLike = Iterable[Sequence[float]]


class Track(NamedTuple):
    """Where a participant's sound is: the file, whose own time is `(time - start) * (1 + drift)`."""

    name: str
    path: str
    start: float = 0.0
    drift: float = 0.0


@dataclass(frozen=True, init=False, repr=False)
class Conversation:
    """Exact spans of speech and laughter for each participant, within the observed regions.

    >>> talk = Conversation({"A": [(0, 2), (5, 6)], "B": [(1.5, 4)]}, name="example")
    >>> talk.participants, talk.duration
    (('A', 'B'), 6.0)
    """

    speech: Mapping[str, Spans]
    name: str
    laughter: Mapping[str, Spans] | None
    """None when the source says nothing about laughter."""
    observed: Spans
    """The time that was annotated or recorded; by default from the first onset to the last offset."""
    marks_overlap: bool
    """Whether the source can show two people speaking at once; by default, whether it ever does."""
    notes: tuple[str, ...]
    """What a reader of the results should know about the input."""
    sources: tuple[str, ...]
    """The files this was read from. They are never written over."""
    tracks: tuple[Track, ...] = field(compare=False)
    """The audio that goes with it, if any. A report links to it."""
    cut_from: Conversation | None = field(compare=False)
    """The whole, if this is a part that `crop`, a UEM or a range chose. Scoring puts collars at the whole's edges."""

    def __init__(
        self,
        speech: Mapping[str, SpansLike],
        name: str = "conversation",
        *,
        laughter: Mapping[str, SpansLike] | None = None,
        observed: SpansLike | None = None,
        marks_overlap: bool | None = None,
        notes: Iterable[str] = (),
        sources: Iterable[str] = (),
        tracks: Iterable[Track] = (),
        cut_from: Conversation | None = None,
    ) -> None:
        names = list(dict.fromkeys([*speech, *(laughter or ())]))
        if not names:
            raise InputError("a conversation needs at least one participant")
        if len(names) > MAX_PARTICIPANTS:
            raise InputError(f"{len(names)} participants are more than the limit of {MAX_PARTICIPANTS}")
        for text in (name, *names):
            check_name(text)
        spoken = {who: _as_spans(speech.get(who, ())) for who in names}
        laughed = {} if laughter is None else {who: _as_spans(laughter.get(who, ())) for who in names}
        if observed is None:
            observed = Spans.around([*spoken.values(), *laughed.values()])
        regions = _as_spans(observed)
        if marks_overlap is None:
            marks_overlap = Spans.overlap(spoken.values())
        vars(self).update(
            speech=_within(spoken, regions),
            name=name,
            laughter=None if laughter is None else _within(laughed, regions),
            observed=regions,
            marks_overlap=marks_overlap,
            notes=tuple(notes),
            sources=tuple(sources),
            tracks=tuple(tracks),
            cut_from=cut_from,
        )

    @property
    def participants(self) -> tuple[str, ...]:
        return tuple(self.speech)

    @property
    def duration(self) -> float:
        """The observed time in seconds."""
        return self.observed.duration

    def talkspurts(self, bridge: float = BRIDGE) -> dict[str, Spans]:
        """Each participant's speech with gaps shorter than `bridge` seconds closed."""
        return {name: spans.bridge(bridge) & self.observed for name, spans in self.speech.items()}

    def crop(
        self, start: float | None = None, end: float | None = None, *, regions: SpansLike | None = None
    ) -> Conversation:
        """Keep the observed time between `start` and `end` and within `regions`. Times do not shift."""
        first, last = ticks(start or 0, "start"), ticks(MAX_SECONDS if end is None else end, "end")
        if first >= last:
            raise InputError("the start must come before the end")
        kept = self.observed & Spans.from_ticks([first], [last])
        if regions is not None:
            kept &= _as_spans(regions)
        if not kept:
            known = "".join(f", which runs from {a:g} to {b:g} s" for a, b in self.observed.extent)
            raise InputError(f"the chosen time lies outside recording {quoted(self.name)}{known}")
        return replace(self, observed=kept, cut_from=self.cut_from or self)

    def chronogram(self, step: float = 0.1, size: float | None = None, bridge: float = 0.0) -> Chronogram:
        """Frames every `step` seconds, each `size` seconds long (default: the step)."""
        size = step if size is None else size
        return frame(self.talkspurts(bridge), self.laughter or {}, self.observed, step, size)

    def to_pandas(self) -> pd.DataFrame:
        """One row for each span: `recording`, `participant`, `behaviour`, `start` and `end`."""
        return activity_table([self]).to_pandas()

    def to_pyannote(self, laughter: bool = False) -> Any:
        """Speech, or laughter, as a `pyannote.core.Annotation`."""
        try:
            from pyannote.core import Annotation, Segment
        except ImportError as error:
            raise ImportError("to_pyannote() needs pyannote.core: pip install pyannote.core") from error
        annotation = Annotation(uri=self.name)
        for name, spans in ((self.laughter or {}) if laughter else self.speech).items():
            for span in spans:
                annotation[Segment(*span), name] = name
        return annotation

    def _repr_html_(self) -> str:
        return sketch(self.name, self.speech, self.laughter or {}, self.observed)

    def __repr__(self) -> str:
        return f"<Conversation {self.name!r}: {clock(self.duration)}, {', '.join(self.participants)}>"


def events(talk: Conversation) -> list[tuple[float, float, str, str]]:
    """Start, end, participant and behaviour of every span in order of time. Holes are `unobserved`, and nobody's."""
    layers = {
        "speech": talk.speech,
        "laughter": talk.laughter or {},
        "unobserved": {"": talk.observed.extent - talk.observed},
    }
    return sorted(
        (*span, name, behaviour)
        for behaviour, layer in layers.items()
        for name, spans in layer.items()
        for span in spans
    )


def activity_table(talks: Iterable[Conversation]) -> Table:
    rows = [(talk.name, name or None, kind, start, end) for talk in talks for start, end, name, kind in events(talk)]
    return Table(["recording", "participant", "behaviour", "start", "end"], rows)


def check_name(name: object) -> None:
    """Refuse a participant's or recording's name that no output format could carry."""
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"a name must be non-empty text, not {name!r}")
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"the name {quoted(name)} is longer than the limit of {MAX_NAME_LENGTH} characters")
    if not name.isprintable() and any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise InputError(f"the name {quoted(name)} holds a control character or bytes that are not text")


def _as_spans(spans: SpansLike) -> Spans:
    return spans if isinstance(spans, Spans) else Spans(spans)


def _within(layer: dict[str, Spans], regions: Spans) -> dict[str, Spans]:
    return {name: spans & regions for name, spans in layer.items()}
