"""What a timing file says about one recording, and how one or more of those become a `Conversation`."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, quoted
from turnscope.core.limits import MAX_PARTICIPANTS
from turnscope.core.spans import Spans
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.io.annotations.coverage import SUMS_UP, find_summary
from turnscope.io.annotations.layout import Part
from turnscope.io.files import errors_in
from turnscope.io.names import natural_order, speaker_key

type Edges = array[int]
"""Start, end, start, end... in ticks. Such an array is quick to append to, and NumPy reads it without a copy."""

UNNAMED = ""
"""The one participant of a file that names no speakers, or the recording of a file that names none."""

_new_edges = partial(array, "q")
_NO_SPANS = Spans()


@dataclass
class Timings:
    """The spans that a reader has collected for one recording in one file."""

    recording: str
    path: Path
    speech: defaultdict[str, Edges] = field(default_factory=lambda: defaultdict(_new_edges))
    """By participant. One who is declared but silent has an empty array."""
    laughter: defaultdict[str, Edges] = field(default_factory=lambda: defaultdict(_new_edges))
    """By participant."""
    observed: Edges = field(default_factory=_new_edges)
    """The time that was annotated, only where the file states it."""
    unobserved: Edges = field(default_factory=_new_edges)
    """The time that the file excludes, along with any speech in it."""
    doubtful: Edges = field(default_factory=_new_edges)
    """The time in which somebody may speak who is not in `speech`, so that no silence in it may be measured."""
    marks_laughter: bool = False
    """Whether the file would show laughter, even if it holds none."""
    notes: list[str] = field(default_factory=list)
    """What the reader decided or left out, for the user to see."""
    medium: str = ""
    """The audio or video that the file says it transcribes. Files of different media are different recordings."""
    format: str = ""
    """The format, as users call it."""
    parts: list[Part] = field(default_factory=list)
    """What was made of each tier, column or field, for `inspect`."""
    participants_are_settled: bool = False
    """Whether the user or the reader has already told the people from the classes that are nobody."""
    delay: int = 0
    """The ticks that were added to every time, because the file's own begin before zero."""

    @property
    def participants(self) -> list[str]:
        """Everyone who speaks, laughs or is declared."""
        return list(dict.fromkeys([*self.speech, *self.laughter]))

    def edges(self, name: str, laughter: bool = False) -> Edges:
        """Return the array of a participant's speech or laughter, to append to. A new name adds a participant."""
        layer = self.laughter if laughter else self.speech
        if name not in layer and len(layer) == MAX_PARTICIPANTS:
            raise InputError(f"more participants than the limit of {MAX_PARTICIPANTS} in one recording")
        return layer[name]

    def name_only_participant(self, name: str) -> None:
        """Rename the participant of a file that has just one."""
        for layer in (self.speech, self.laughter):
            for old_name in list(layer):
                layer[name] = layer.pop(old_name)


def assemble(parts: Sequence[Timings], regions: Spans | None = None) -> Conversation:
    """Join the parts of one recording, which may be a file per speaker, per behaviour or per stretch of time.

    `regions`, from a UEM, count as observed. The caller crops to them.
    """
    speech: dict[str, Spans] = {}
    laughter: dict[str, Spans] = {}
    _share_one_clock(parts)
    for part in parts:
        _check_speech_is_new(part, speech)
        _add_to_layer(speech, part.speech)
        _add_to_layer(laughter, part.laughter)
    _drop_summary(parts, speech, laughter)
    names = sorted({*speech, *laughter}, key=natural_order)
    _check_names_differ(names, parts[-1].path)

    observed = _observed_time(parts, [*speech.values(), *laughter.values()], regions)
    laughter_is_known = any(laughter.values()) or any(part.marks_laughter for part in parts)
    with errors_in(parts[0].path):
        return Conversation(
            {name: speech.get(name, ()) for name in names},
            parts[0].recording,
            laughter=laughter if laughter_is_known else None,
            observed=observed,
            notes=_notes(parts),
            sources=[str(part.path.absolute()) for part in parts],
        )


def spans_of(edges: Edges) -> Spans:
    """Convert collected edges to a set of spans."""
    values = np.frombuffer(edges, np.int64)
    return Spans.from_ticks(values[::2], values[1::2])


def _share_one_clock(parts: Sequence[Timings]) -> None:
    """Delay all the parts as much as the one that is delayed most."""
    delay = max(part.delay for part in parts)
    for part in parts:
        if part.delay < delay:
            for edges in (
                *part.speech.values(),
                *part.laughter.values(),
                part.observed,
                part.unobserved,
                part.doubtful,
            ):
                np.frombuffer(edges, np.int64)[:] += delay - part.delay
            part.delay = delay


def _drop_summary(parts: Sequence[Timings], speech: dict[str, Spans], laughter: Mapping[str, Spans]) -> None:
    """Take out of `speech` a class that only marks whenever anyone speaks, and tell the user in its part."""
    name = find_summary(speech)
    if name is None or name in laughter:
        return
    source = next(part for part in parts if name in part.speech)
    if source.participants_are_settled:
        return
    alone = speech.pop(name) - Spans.union(speech.values())
    report = Part("class", name, f"left out: {SUMS_UP}")
    if report not in source.parts:
        source.parts.append(report)
        source.notes.append(
            f"{quoted(name)} is no participant: {SUMS_UP}. It was left out, with the {alone.duration:.1f} s "
            "in which it is alone."
        )


def _notes(parts: Sequence[Timings]) -> list[str]:
    notes = list(dict.fromkeys(note for part in parts for note in part.notes))
    if parts[0].delay:
        seconds = parts[0].delay / TICKS_PER_SECOND
        notes.append(f"Speech starts before zero, so all times are {seconds:g} s later than in the input.")
    return notes


def _check_speech_is_new(part: Timings, earlier_speech: Mapping[str, Spans]) -> None:
    """Refuse a part that is another version of an earlier one, rather than an addition to it."""
    for name, edges in part.speech.items():
        if name in earlier_speech and earlier_speech[name] & spans_of(edges):
            raise InputError(
                f"{quoted(name)} speaks at the same moment of recording {quoted(part.recording)} in an "
                "earlier file too; pass one version of a recording at a time",
                part.path,
            )


def _add_to_layer(layer: dict[str, Spans], additions: Mapping[str, Edges]) -> None:
    for name, edges in additions.items():
        if name in layer:
            layer[name] |= spans_of(edges)
        else:
            layer[name] = spans_of(edges)


def _check_names_differ(names: list[str], path: Path) -> None:
    first_spellings: dict[str, str] = {}
    for name in names:
        first = first_spellings.setdefault(speaker_key(name), name)
        if first != name:
            raise InputError(
                f"{quoted(first)} and {quoted(name)} may be one speaker or two; spell them alike, or rename one", path
            )


def _observed_time(parts: Sequence[Timings], activity: list[Spans], regions: Spans | None) -> Spans:
    """Return the extent of the activity and any stated regions, without excluded time and doubtful silences."""
    observed = Spans.around(activity)
    stated = _union(part.observed for part in parts) if regions is None else regions
    if stated:
        observed |= stated
    observed -= _union(part.unobserved for part in parts)
    doubtful = _union(part.doubtful for part in parts)
    if doubtful:
        observed -= doubtful - Spans.union(activity)
    return observed


def _union(arrays: Iterable[Edges]) -> Spans:
    sets = [spans_of(edges) for edges in arrays if edges]
    return Spans.union(sets) if sets else _NO_SPANS
