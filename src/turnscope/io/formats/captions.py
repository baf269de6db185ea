"""WebVTT and SubRip (SRT), with speakers as Teams writes them (`<v Name>`) or as Zoom does (`Name:`).

For timing, an SRT file is a WebVTT file with decimal commas and no header. webvtt-py is not used, because it
passes over a cue whose times it cannot read.
"""

import re
from html import escape, unescape

from turnscope.core.conversation import Conversation, events
from turnscope.core.errors import InputError, counted, quoted
from turnscope.core.limits import MAX_TEXT_LENGTH
from turnscope.core.time import milliseconds, parse_time
from turnscope.io.annotations import speakers
from turnscope.io.annotations.labels import Style, meaning
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.annotations.transcript import Transcripts

_TIME = r"(?:\d{1,4}:)?\d{1,2}:\d{1,2}(?:[.,]\d{1,3})?"
_TIMING = re.compile(rf"\s*({_TIME})\s*-->\s*({_TIME})(?:\s.*)?")
_NEARLY_TIMING = re.compile(r"\s*-?\d+:\d+\S{0,20}\s*(?:[-\u2013\u2014]+ ?>|-+\s*$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]+)>")
_TAG = re.compile(r"<[^<>]*>|\{\\[^{}]*\}")

_Part = tuple[str | None, str]


def read(file: TimingFile) -> list[Timings]:
    cues = _cues(file.text)
    parts = [_voices(text) for _, _, text in cues]
    if not any(voice for cue in parts for voice, _ in cue):
        parts = _by_prefix([cue[0][1] for cue in parts]) or parts
    transcripts = Transcripts(file.path)
    transcript = transcripts.of()
    for (start, end, _), cue in zip(cues, parts, strict=True):
        total, done = sum(len(text) + 1 for _, text in cue), 0
        for speaker, text in cue:
            first, done = start + (end - start) * done // total, done + len(text) + 1
            last = start + (end - start) * done // total
            transcript.add(speaker, first, last, meaning(text if text.strip() or not speaker else "?", Style.CAPTION))
    if shared := sum(len(cue) > 1 for cue in parts):
        note = f"The time of {counted(shared, 'cue')} with several speakers was divided by the length of their text."
        transcript.timings.notes.append(note)
    return transcripts.finish()


def _cues(text: str) -> list[tuple[int, int, str]]:
    """Each cue's times and text, which runs to the next empty line."""
    cues: list[tuple[int, int, list[str]]] = []
    said: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        timed = line.lstrip(" \t-")[:1].isdigit()
        if timed and (timing := _TIMING.fullmatch(line)):
            if said and said[-1].isdigit():
                said.pop()  # this cue's number, with no empty line before it
            try:
                cues.append((parse_time(timing[1], "start"), parse_time(timing[2], "end"), said := []))
            except InputError as error:
                raise error.at(number) from None
        elif timed and _NEARLY_TIMING.match(line):
            raise InputError(f"{quoted(line)} is not a cue's times, as in 00:01:02.500 --> 00:01:04.000", line=number)
        elif line.strip():
            said.append(line.strip())
        elif said or not line:
            said = []
    if not cues:
        raise InputError("no cues found: expected times such as 00:01:02.500 --> 00:01:04.000")
    joined = [(start, end, "\n".join(lines)) for start, end, lines in cues]
    if any(len(text) > MAX_TEXT_LENGTH for _, _, text in joined):
        raise InputError(f"a cue's text is longer than the limit of {MAX_TEXT_LENGTH:,} characters")
    return joined


def _voices(text: str) -> list[_Part]:
    before, *rest = _VOICE.split(text)
    if len(rest) == 2 and not before:
        return [(unescape(rest[0]), _plain(rest[1]))]
    parts: list[_Part] = [(None, _plain(before))]
    for name, said in zip(rest[::2], rest[1::2], strict=True):
        parts.append((unescape(name), _plain(said)))
    return _joined(parts[1:] if rest and not parts[0][1].strip("- \n") else parts)


def _plain(text: str) -> str:
    return unescape(_TAG.sub("", text)).strip()


def _by_prefix(texts: list[str]) -> list[list[_Part]] | None:
    split = speakers.prefixed(texts)
    if split is None:
        return None
    known = {name for name, _ in split}
    cues = []
    for name, text in split:
        first, *others = text.split("\n")
        parts = [(name, first)]
        for line in others:
            head, colon, rest = line.lstrip("-> ").partition(":")
            parts.append((head, rest) if colon and head in known else (parts[-1][0], line))
        cues.append(_joined(parts))
    return cues


def _joined(parts: list[_Part]) -> list[_Part]:
    result = parts[:1]
    for name, text in parts[1:]:
        if name == result[-1][0]:
            result[-1] = (name, f"{result[-1][1]} {text}")
        else:
            result.append((name, text))
    return result


def render(talk: Conversation) -> str:
    """A cue for each span, with its participant as the voice and `[speech]` or `[laughter]` as the text."""
    blocks = ["WEBVTT"]
    for start, end, name, behaviour in events(talk):
        if milliseconds(start) < milliseconds(end):
            voice = f"<v {escape(name, quote=False)}>" if name else ""
            blocks.append(f"{_stamp(start)} --> {_stamp(end)}\n{voice}[{behaviour}]")
    return "\n\n".join(blocks) + "\n"


def _stamp(seconds: float) -> str:
    minutes, rest = divmod(milliseconds(seconds), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest // 1000:02}.{rest % 1000:03}"
