"""A conversation: who speaks and laughs when, and which time was observed at all."""

import copy
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from turnscope.core.chronogram import Chronogram, make_chronogram
from turnscope.core.errors import InputError, quoted
from turnscope.core.limits import MAX_NAME_LENGTH, MAX_PARTICIPANTS, MAX_SECONDS
from turnscope.core.results import Table
from turnscope.core.sketch import sketch
from turnscope.core.spans import Spans
from turnscope.core.time import BRIDGE_SECONDS, format_clock, ticks

if TYPE_CHECKING:
    import pandas as pd

type SpansLike = Iterable[Sequence[float]]
"""`Spans`, or pairs of a start and an end in seconds."""

type ActivityRow = tuple[float, float, str, str]
"""A span's start and end in seconds, its participant and its behaviour. Plain tuples are quick to make and sort."""

_FORBIDDEN_IN_NAMES = ("Cc", "Cs")
"""The Unicode categories of control characters, and of the surrogates that stand for undecodable bytes."""


class Track(NamedTuple):
    """Where a participant's sound is. Up to the first jump, a time is `(time - start) * (1 + drift)` in the file."""

    name: str
    """The participant, or empty for a recording of everyone."""
    path: str
    """The audio file."""
    start: float = 0.0
    """The time in the conversation at which the file starts, in seconds."""
    drift: float = 0.0
    """How much faster the file's clock runs than the conversation's, as a fraction."""
    jumps: tuple[tuple[float, float, float], ...] = ()
    """Each jump of that clock: its time, the seconds that were lost or (below zero) inserted, and the new drift."""
    channels: str = ""
    """The channels of the file that `--channels` chose for it, such as `5+6`, if there was a choice."""


@dataclass(frozen=True, init=False, repr=False)
class Conversation:
    """Exact spans of speech and laughter for each participant, within the observed regions.

    Args:
        speech: Each participant's speech, as `Spans` or as pairs of a start and an end in seconds.
        name: The name of the recording.
        laughter: Each participant's laughter, in the same form. Leave it out if laughter is unknown.
        observed: The time that was annotated or recorded, in seconds. Speech and laughter are cut to it. The
            default runs from the first onset to the last offset.
        marks_overlap: Whether the source can show two people speaking at once. The default is whether it ever does.
        notes: What a reader of the results should know about the input.
        sources: The files that the conversation was read from.
        tracks: The audio that goes with it.
        cut_from: The whole conversation, if this is a part of one.

    Raises:
        InputError: If there are no participants or more than 256, or a name or a span is not valid.

    Examples:
        >>> talk = ts.Conversation({"A": [(0, 2), (5, 6)], "B": [(1.5, 4)]}, name="example")
        >>> talk.participants, talk.duration
        (('A', 'B'), 6.0)
        >>> talk.speech["A"] & talk.speech["B"]
        Spans([(1.5, 2.0)])
        >>> talk.crop(start=3).speech["B"]
        Spans([(3.0, 4.0)])
    """

    speech: Mapping[str, Spans]
    """Each participant's speech. Someone who never speaks has an empty set."""
    name: str
    """The name of the recording."""
    laughter: Mapping[str, Spans] | None
    """Each participant's laughter, or None when the source says nothing about laughter."""
    observed: Spans
    """The time that was annotated or recorded. Nothing is measured outside it."""
    marks_overlap: bool
    """Whether the source can show two people speaking at once."""
    notes: tuple[str, ...]
    """What a reader of the results should know about the input."""
    sources: tuple[str, ...]
    """The files that the conversation was read from. They are never written over."""
    tracks: tuple[Track, ...] = field(compare=False)
    """The audio that goes with the conversation, if any. A report links to it."""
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
        participants = list(dict.fromkeys([*speech, *(laughter or ())]))
        if not participants:
            raise InputError("a conversation needs at least one participant")
        if len(participants) > MAX_PARTICIPANTS:
            raise InputError(f"{len(participants)} participants are more than the limit of {MAX_PARTICIPANTS}")
        check_name(name)
        for participant in participants:
            check_name(participant)

        speech_spans = _spans_for_each(participants, speech)
        laughter_spans = {} if laughter is None else _spans_for_each(participants, laughter)
        if observed is None:
            observed = Spans.around([*speech_spans.values(), *laughter_spans.values()])
        regions = _as_spans(observed)
        if marks_overlap is None:
            marks_overlap = Spans.overlap(speech_spans.values())
        vars(self).update(  # the class is frozen, so its fields cannot be assigned
            speech=_crop_each(speech_spans, regions),
            name=name,
            laughter=None if laughter is None else _crop_each(laughter_spans, regions),
            observed=regions,
            marks_overlap=marks_overlap,
            notes=tuple(notes),
            sources=tuple(sources),
            tracks=tuple(tracks),
            cut_from=cut_from,
        )

    @property
    def participants(self) -> tuple[str, ...]:
        """The name of each participant, including any who never speak."""
        return tuple(self.speech)

    @property
    def duration(self) -> float:
        """The observed time in seconds."""
        return self.observed.duration

    def talkspurts(self, bridge: float = BRIDGE_SECONDS) -> dict[str, Spans]:
        """Join each participant's speech across short gaps. Unobserved time is never filled.

        Args:
            bridge: The length in seconds of the shortest gap that separates two talkspurts.

        Returns:
            Each participant's talkspurts.
        """
        return {name: spans.bridge(bridge) & self.observed for name, spans in self.speech.items()}

    def crop(
        self, start: float | None = None, end: float | None = None, *, regions: SpansLike | None = None
    ) -> Conversation:
        """Keep a part of the conversation. Times do not shift.

        Args:
            start: The time in seconds before which nothing is kept.
            end: The time in seconds after which nothing is kept.
            regions: Spans in seconds outside which nothing is kept.

        Returns:
            A conversation whose observed time is what remains.

        Raises:
            InputError: If no observed time remains.
        """
        start_ticks = ticks(start or 0, "start")
        end_ticks = ticks(MAX_SECONDS if end is None else end, "end")
        if start_ticks >= end_ticks:
            raise InputError("the start must come before the end")
        kept = self.observed & Spans.from_ticks([start_ticks], [end_ticks])
        if regions is not None:
            kept &= _as_spans(regions)
        if not kept:
            cause = f"the chosen time lies outside recording {quoted(self.name)}"
            if self.observed:
                [(first, last)] = self.observed.extent
                cause += f", which runs from {first:g} to {last:g} s"
            raise InputError(cause)
        return copy.replace(self, observed=kept, cut_from=self.cut_from or self)

    def chronogram(self, step: float = 0.1, size: float | None = None, bridge: float = 0.0) -> Chronogram:
        """Cut the conversation into frames, each with the behaviour that fills most of it.

        Args:
            step: The time from one frame to the next, in seconds.
            size: The length of a frame in seconds, centred on its step. The default is `step`.
            bridge: Gaps in a participant's speech that are shorter than this many seconds are closed first.

        Returns:
            The frames of the observed time.
        """
        if size is None:
            size = step
        return make_chronogram(self.talkspurts(bridge), self.laughter or {}, self.observed, step, size)

    def to_pandas(self) -> pd.DataFrame:
        """List the spans in a data frame, which `from_pandas` reads back.

        Returns:
            One row for each span: `recording`, `participant`, `behaviour`, and `start` and `end` in seconds.

        Raises:
            ImportError: If pandas is not installed.
        """
        return activity_table([self]).to_pandas()

    def to_pyannote(self, laughter: bool = False) -> Any:
        """Convert the speech or the laughter for pyannote.

        Args:
            laughter: Whether to convert the laughter in place of the speech.

        Returns:
            A `pyannote.core.Annotation` with the participants as its labels.

        Raises:
            ImportError: If pyannote.core is not installed.
        """
        try:
            from pyannote.core import Annotation, Segment
        except ImportError as error:
            raise ImportError("to_pyannote() needs pyannote.core: pip install pyannote.core") from error
        layer = self.laughter if laughter else self.speech
        annotation = Annotation(uri=self.name)
        for name, spans in (layer or {}).items():
            for start, end in spans:
                annotation[Segment(start, end), name] = name
        return annotation

    def _repr_html_(self) -> str:
        return sketch(self.name, self.speech, self.laughter or {}, self.observed)

    def __repr__(self) -> str:
        return f"<Conversation {self.name!r}: {format_clock(self.duration)}, {', '.join(self.participants)}>"


def activity_rows(talk: Conversation) -> list[ActivityRow]:
    """List every span in order of time. Holes in the observed time are `unobserved`, with an empty name."""
    layers = {
        "speech": talk.speech,
        "laughter": talk.laughter or {},
        "unobserved": {"": talk.observed.extent - talk.observed},
    }
    rows = []
    for behaviour, layer in layers.items():
        for name, spans in layer.items():
            rows += [(start, end, name, behaviour) for start, end in spans]
    return sorted(rows)


def activity_table(talks: Iterable[Conversation]) -> Table:
    """Make a table with one row for each span of each conversation."""
    rows = []
    for talk in talks:
        rows += [
            (talk.name, name or None, behaviour, start, end) for start, end, name, behaviour in activity_rows(talk)
        ]
    return Table(["recording", "participant", "behaviour", "start", "end"], rows)


def check_name(name: object) -> None:
    """Refuse a participant's or recording's name that no output format could carry."""
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"a name must be non-empty text, not {name!r}")
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"the name {quoted(name)} is longer than the limit of {MAX_NAME_LENGTH} characters")
    if not name.isprintable() and any(unicodedata.category(character) in _FORBIDDEN_IN_NAMES for character in name):
        raise InputError(f"the name {quoted(name)} holds a control character or bytes that are not text")


def _as_spans(spans: SpansLike) -> Spans:
    return spans if isinstance(spans, Spans) else Spans(spans)


def _spans_for_each(participants: list[str], layer: Mapping[str, SpansLike]) -> dict[str, Spans]:
    return {name: _as_spans(layer.get(name, ())) for name in participants}


def _crop_each(layer: dict[str, Spans], regions: Spans) -> dict[str, Spans]:
    return {name: spans & regions for name, spans in layer.items()}
