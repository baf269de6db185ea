"""Audacity's label files: start, end and label, with tabs between them."""

import re
from typing import NamedTuple

from turnscope.core.conversation import Conversation, activity_rows
from turnscope.core.errors import InputError, counted, quoted
from turnscope.core.time import format_seconds
from turnscope.io.annotations import speakers
from turnscope.io.annotations.labels import Meaning
from turnscope.io.annotations.layout import Part
from turnscope.io.annotations.records import TimeReader, is_number, numbered_lines
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.annotations.transcript import Transcripts
from turnscope.io.tables.units import find_unit, unit_name

_TIME = r'"?(-?[.,]?\d[\d:.,]*+(?:[eE][-+]?\d+)?)"?'
_SEPARATOR = r"(?:\s*+[;|]\s*+|\s++)"
_SEPARATED_TIMES = rf"{_TIME}{_SEPARATOR}{_TIME}(?:{_SEPARATOR}|$)"
_COMMA_SEPARATED_TIMES = r'"?([\d:.]++)"?,\s*+"?([\d:.]++)"?(?:,|$)'
LABEL_LINE = re.compile(rf"\s*+(?:{_SEPARATED_TIMES}|{_COMMA_SEPARATED_TIMES})(.*)")
"""Two times and a text, also as a spreadsheet saves them. A comma is either the separator or the decimal mark."""


class _Label(NamedTuple):
    """One line of the file, with its times as they are written."""

    line_number: int
    start: str
    end: str
    text: str


def read(file: TimingFile) -> list[Timings]:
    """Read the one recording. A label may be a speaker's name, `Name: text`, or text alone."""
    labels = _parse_labels(file.text)
    regions = [label for label in labels if label.start != label.end or label.start[0] == "-"]
    if not regions:
        raise InputError("holds no timed speech: no label has a start and a later end")

    transcripts = Transcripts(file.path)
    transcript = transcripts.of()
    unit = file.layout.time_unit or _find_unit(regions)
    read_time = TimeReader(file.text)
    attributions = speakers.attribute_labels([label.text for label in regions])
    labels_are_names = False
    for label, (speaker, activity) in zip(regions, attributions, strict=True):
        try:
            start = read_time.unchecked(label.start, "start", unit)
            end = read_time.unchecked(label.end, "end", unit)
            transcript.add(speaker, start, end, activity, label.line_number)
        except InputError as error:
            raise error.at(label.line_number) from None
        labels_are_names |= speaker == label.text

    if labels_are_names:
        transcript.timings.notes.append("The labels were taken as the speakers' names.")
    point_count = len(labels) - len(regions)
    if point_count:
        transcript.timings.notes.append(f"Left out for having no length: {counted(point_count, 'point label')}.")
    uses = [f"start, in {unit_name(unit)}", f"end, in {unit_name(unit)}", "speaker" if labels_are_names else "text"]
    transcripts.describe("Audacity labels", [Part("column", str(number), use) for number, use in enumerate(uses, 1)])
    transcripts.note_not_vocal("label")
    return transcripts.finish()


def _find_unit(labels: list[_Label]) -> float:
    """Audacity writes seconds with decimals, but other programs write whole milliseconds in the same layout."""
    if "." in labels[-1].end:
        return 1.0
    return find_unit([label.start for label in labels], [label.end for label in labels])


def _parse_labels(text: str) -> list[_Label]:
    labels = []
    for number, line in numbered_lines(text):
        if not line:
            continue
        if match := LABEL_LINE.match(line):
            start, end, label = [group for group in match.groups() if group is not None]
            labels.append(_Label(number, start, end, _unwrapped(label)))
            continue
        content = _unwrapped(line)
        # A line that starts with a backslash holds the frequencies of the label above it.
        if not content or content.startswith(("\\", "# ")):
            continue
        has_end_time = any(map(is_number, line.split("\t")[1:2]))
        is_title = not labels and not has_end_time
        if not is_title:
            raise InputError(f"{quoted(line)} is not a label: start, end and text", line=number)
    return labels


def _unwrapped(text: str) -> str:
    """Text without the separators and quotes that a spreadsheet puts around it."""
    return text.strip(" \t;,|").strip('"')


def render(talk: Conversation) -> str:
    """Write a label for each span, such as `Ann: [laughter]`.

    Speech is labelled with the name alone, provided that the whole file then reads back as it was meant.
    """
    times = []
    explicit_labels = []
    short_labels = []
    intended = []
    for start, end, name, behaviour in activity_rows(talk):
        label = f"{name}: [{behaviour}]" if name else f"[{behaviour}]"
        times.append(f"{format_seconds(start)}\t{format_seconds(end)}")
        explicit_labels.append(label)
        short_labels.append(name if behaviour == "speech" else label)
        intended.append((name or None, Meaning[behaviour.upper()]))
    read_back = speakers.attribute_labels([_unwrapped(label) for label in short_labels])
    labels = short_labels if read_back == intended else explicit_labels
    return "".join(f"{span}\t{label}\n" for span, label in zip(times, labels, strict=True))
