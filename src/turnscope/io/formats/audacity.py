"""Audacity's label files: start, end and label, with tabs between them."""

import re

from turnscope.core.conversation import Conversation, events
from turnscope.core.errors import InputError, counted, quoted
from turnscope.core.time import decimal
from turnscope.io.annotations import speakers
from turnscope.io.annotations.labels import Meaning
from turnscope.io.annotations.records import TimeReader, is_number
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.annotations.transcript import Transcripts

_TIME = r'"?(-?[.,]?\d[\d:.,]*+(?:[eE][-+]?\d+)?)"?'
LABEL = re.compile(rf'\s*(?:{_TIME}\s*[\s;|]\s*{_TIME}(?:\s*[\s;|]|$)|"?([\d:.]+)"?,\s*"?([\d:.]+)"?(?:,|$))(.*)')


def read(file: TimingFile) -> list[Timings]:
    labels = _labels(file.text)
    regions = [label for label in labels if label[1] != label[2]]
    if not regions:
        raise InputError("holds no timed speech: no label has a start and a later end")
    transcripts = Transcripts(file.path)
    attributed = speakers.by_label([text for *_, text in regions])
    for (number, first, last, _), (speaker, what) in zip(regions, attributed, strict=True):
        try:
            transcripts.of().add(speaker, first, last, what)
        except InputError as error:
            raise error.at(number) from None
    if any(speaker == text for (*_, text), (speaker, _) in zip(regions, attributed, strict=True)):
        transcripts.of().timings.notes.append("The labels were taken as the speakers' names.")
    if points := len(labels) - len(regions):
        transcripts.of().timings.notes.append(f"Left out for having no length: {counted(points, 'point label')}.")
    return transcripts.finish()


def _labels(text: str) -> list[tuple[int, int, int, str]]:
    """Line number, start, end and text."""
    time = TimeReader(text)
    labels = []
    for number, line in enumerate(text.split("\n"), 1):
        if match := LABEL.match(line):
            start, end, label = (part for part in match.groups() if part is not None)
            try:
                labels.append((number, time(start, "start"), time(end, "end"), _bare(label)))
            except InputError as error:
                raise error.at(number) from None
        # A line that starts with a backslash holds the frequencies of the label above it.
        elif not _bare(line) or _bare(line).startswith(("\\", "# ")):
            continue
        elif labels or any(map(is_number, line.split("\t")[1:2])):  # only a title may stand above the labels
            raise InputError(f"{quoted(line)} is not a label: start, end and text", line=number)
    return labels


def _bare(label: str) -> str:
    return label.strip(" \t;,|").strip('"')


def render(talk: Conversation) -> str:
    """Speech is labelled with the name alone wherever that reads back as the name."""
    spans = events(talk)
    explicit = [f"{name}: [{behaviour}]" if name else f"[{behaviour}]" for _, _, name, behaviour in spans]
    short = [span[2] if span[3] == "speech" else label for span, label in zip(spans, explicit, strict=True)]
    expected = [(name or None, Meaning[behaviour.upper()]) for _, _, name, behaviour in spans]
    read_back = speakers.by_label(list(map(_bare, short)))
    labels = short if read_back == expected else explicit
    return "".join(f"{decimal(a)}\t{decimal(b)}\t{label}\n" for (a, b, _, _), label in zip(spans, labels, strict=True))
