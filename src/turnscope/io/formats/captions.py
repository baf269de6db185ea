"""WebVTT and SubRip (SRT), with speakers as Teams writes them (`<v Name>`) or as Zoom does (`Name:`).

For timing, an SRT file is a WebVTT file with decimal commas and no header. webvtt-py is not used, because it
passes over a cue whose times it cannot read.
"""

import re
from html import escape, unescape
from typing import NamedTuple

from turnscope.core.conversation import Conversation, activity_rows
from turnscope.core.errors import InputError, counted, quoted
from turnscope.core.limits import MAX_TEXT_LENGTH
from turnscope.core.time import milliseconds, parse_time
from turnscope.io.annotations import speakers
from turnscope.io.annotations.labels import Meaning, Style, meaning
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.annotations.transcript import Transcript, Transcripts

_TIME = r"(?:\d{1,4}:)?\d{1,2}:\d{1,2}(?:[.,]\d{1,3})?"
_TIMING_LINE = re.compile(rf"\s*({_TIME})\s*-->\s*({_TIME})(?:\s.*)?")
_DAMAGED_TIMING_LINE = re.compile(r"\s*-?\d+:\d+\S{0,20}\s*(?:[-\u2013\u2014]+ ?>|-+\s*$)")
_VOICE_TAG = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]+)>")
_MARKUP = re.compile(r"<[^<>]*>|\{\\[^{}]*\}")
r"""Tags such as `<i>`, and SubStation's overrides such as `{\an8}`."""

type _Utterance = tuple[str | None, str]
"""The speaker, if the cue names one, and what they say in that cue."""


class _Cue(NamedTuple):
    """Start and end in ticks, and the lines of text."""

    start: int
    end: int
    lines: list[str]


def is_captions(lines: list[str]) -> bool:
    """Whether the first lines of a file of unknown format are those of captions."""
    return any("-->" in line and line[:1].isdigit() for line in lines)


def read(file: TimingFile) -> list[Timings]:
    """Read the one recording. Speakers come from voice tags or, in a file without any, from `Name:` prefixes."""
    cues = _parse_cues(file.text)
    utterances_by_cue = _split_by_speaker(cues)
    transcripts = Transcripts(file.path)
    transcript = transcripts.of()
    for cue, utterances in zip(cues, utterances_by_cue, strict=True):
        _add_cue(transcript, cue, utterances)
    shared_count = sum(len(utterances) > 1 for utterances in utterances_by_cue)
    if shared_count:
        transcript.timings.notes.append(
            f"The time of {counted(shared_count, 'cue')} with several speakers was divided by the length of their text."
        )
    return transcripts.finish()


def _parse_cues(text: str) -> list[_Cue]:
    """Find each cue's times and its text, which runs to the next empty line."""
    cues = []
    lines: list[str] = []  # between cues, this list belongs to no cue, and what it collects is dropped
    for number, line in enumerate(text.split("\n"), 1):
        starts_with_digit = line.lstrip(" \t-")[:1].isdigit()  # spares most lines both patterns
        timing = _TIMING_LINE.fullmatch(line) if starts_with_digit else None
        if timing:
            if lines and lines[-1].isdigit():
                lines.pop()  # this cue's number, with no empty line before it
            lines = []
            try:
                cues.append(_Cue(parse_time(timing[1], "start"), parse_time(timing[2], "end"), lines))
            except InputError as error:
                raise error.at(number) from None
        elif starts_with_digit and _DAMAGED_TIMING_LINE.match(line):
            raise InputError(f"{quoted(line)} is not a cue's times, as in 00:01:02.500 --> 00:01:04.000", line=number)
        elif line.strip():
            lines.append(line.strip())
        elif lines or not line:  # a line of spaces ends a cue only once the cue has some text
            lines = []
    if not cues:
        raise InputError("no cues found: expected times such as 00:01:02.500 --> 00:01:04.000")
    return cues


def _split_by_speaker(cues: list[_Cue]) -> list[list[_Utterance]]:
    texts = ["\n".join(cue.lines) for cue in cues]
    if max(map(len, texts)) > MAX_TEXT_LENGTH:
        raise InputError(f"a cue's text is longer than the limit of {MAX_TEXT_LENGTH:,} characters")
    by_voice_tags = [_split_at_voice_tags(text) for text in texts]
    if any(speaker for utterances in by_voice_tags for speaker, _ in utterances):
        return by_voice_tags
    plain_texts = [utterances[0][1] for utterances in by_voice_tags]
    return _split_at_name_prefixes(plain_texts) or by_voice_tags


def _split_at_voice_tags(text: str) -> list[_Utterance]:
    untagged, *names_and_texts = _VOICE_TAG.split(text)
    if len(names_and_texts) == 2 and not untagged:  # the usual cue, which needs none of the work below
        name, spoken = names_and_texts
        return [(unescape(name), _without_markup(spoken))]
    utterances: list[_Utterance] = []
    untagged = _without_markup(untagged)
    if not names_and_texts or untagged.strip("- \n"):
        utterances.append((None, untagged))
    for name, spoken in zip(names_and_texts[::2], names_and_texts[1::2], strict=True):
        utterances.append((unescape(name), _without_markup(spoken)))
    return _merge_same_speaker(utterances)


def _without_markup(text: str) -> str:
    return unescape(_MARKUP.sub("", text)).strip()


def _split_at_name_prefixes(texts: list[str]) -> list[list[_Utterance]] | None:
    """Split cues that are written as `Name: text`, or return None if these are not.

    Within a cue, a later line changes the speaker only to a name that starts some cue.
    """
    attributed = speakers.split_speaker_prefixes(texts)
    if attributed is None:
        return None
    known_names = {name for name, _ in attributed}
    utterances_by_cue = []
    for speaker, text in attributed:
        first_line, *later_lines = text.split("\n")
        utterances = [(speaker, first_line)]
        for line in later_lines:
            prefix, colon, spoken = line.lstrip("-> ").partition(":")
            if colon and prefix in known_names:
                speaker = prefix
                utterances.append((speaker, spoken))
            else:
                utterances.append((speaker, line))
        utterances_by_cue.append(_merge_same_speaker(utterances))
    return utterances_by_cue


def _merge_same_speaker(utterances: list[_Utterance]) -> list[_Utterance]:
    merged = utterances[:1]
    for speaker, text in utterances[1:]:
        previous_speaker, previous_text = merged[-1]
        if speaker == previous_speaker:
            merged[-1] = (speaker, f"{previous_text} {text}")
        else:
            merged.append((speaker, text))
    return merged


def _add_cue(transcript: Transcript, cue: _Cue, utterances: list[_Utterance]) -> None:
    """Add a cue's utterances, which share its time by the length of their text."""
    duration = cue.end - cue.start
    total_characters = sum(len(text) + 1 for _, text in utterances)
    characters = 0
    start = cue.start
    for speaker, text in utterances:
        characters += len(text) + 1
        end = cue.start + duration * characters // total_characters
        is_name_alone = speaker and not text.strip()
        activity = Meaning.SPEECH if is_name_alone else meaning(text, Style.CAPTION)
        transcript.add(speaker, start, end, activity)
        start = end


def render(talk: Conversation) -> str:
    """Write WebVTT: a cue for each span, with its participant as the voice and `[speech]` or `[laughter]` as text."""
    blocks = ["WEBVTT"]
    for start, end, name, behaviour in activity_rows(talk):
        if milliseconds(start) < milliseconds(end):
            voice = f"<v {escape(name, quote=False)}>" if name else ""
            blocks.append(f"{_timestamp(start)} --> {_timestamp(end)}\n{voice}[{behaviour}]")
    return "\n\n".join(blocks) + "\n"


def _timestamp(seconds: float) -> str:
    whole_seconds, thousandths = divmod(milliseconds(seconds), 1000)
    minutes, whole_seconds = divmod(whole_seconds, 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:02}:{minutes:02}:{whole_seconds:02}.{thousandths:03}"
