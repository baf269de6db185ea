"""WebVTT, SubRip (SRT), and the transcripts of meeting services that are laid out like them.

For timing, an SRT file is a WebVTT file with decimal commas and no header. webvtt-py is not used, because it
passes over a cue whose times it cannot read.
"""

from html import escape

from turnscope.core.conversation import Conversation, activity_rows
from turnscope.core.errors import InputError, counted
from turnscope.core.time import milliseconds
from turnscope.io.annotations.labels import Meaning, Style, meaning
from turnscope.io.annotations.layout import Part
from turnscope.io.annotations.timingfile import TimingFile, plain_path
from turnscope.io.annotations.timings import Timings
from turnscope.io.annotations.transcript import Transcript, Transcripts
from turnscope.io.formats.captions import speakers
from turnscope.io.formats.captions.cues import Cue, Cues, is_timing_line, parse
from turnscope.io.formats.captions.speakers import Attribution, Utterance

_FORMAT_NAMES = {".vtt": "WebVTT", ".srt": "SubRip"}
_UNPADDED_NOTE = "The milliseconds have no leading zeros, as Microsoft Teams writes them: 2.90 was read as 2.090 s."


def is_captions(lines: list[str]) -> bool:
    """Whether the first lines of a file of unknown format are those of captions."""
    return any(map(is_timing_line, lines))


def read(file: TimingFile) -> list[Timings]:
    """Read the one recording."""
    parsed = parse(file.text)
    attribution = speakers.attribute(parsed)
    transcripts = Transcripts(file.path)
    transcript = transcripts.of()
    for cue, utterances in zip(parsed.cues, attribution.utterances, strict=True):
        try:
            _add_cue(transcript, cue, utterances)
        except InputError as error:
            raise error.at(cue.line_number) from None
    _describe(transcript.timings, parsed, attribution)
    return transcripts.finish()


def _add_cue(transcript: Transcript, cue: Cue, utterances: list[Utterance]) -> None:
    """Add a cue's utterances, which share its time by the length of their text."""
    if len(utterances) == 1 or not 0 <= cue.start < cue.end:
        speaker, text = utterances[0]
        transcript.add(speaker, cue.start, cue.end, _activity(speaker, text), cue.line_number)
        return
    duration = cue.end - cue.start
    total_characters = sum(len(text) + 1 for _, text in utterances)
    characters = 0
    start = cue.start
    for speaker, text in utterances:
        characters += len(text) + 1
        end = cue.start + duration * characters // total_characters
        transcript.add(speaker, start, end, _activity(speaker, text), cue.line_number)
        start = end


def _activity(speaker: str | None, text: str) -> Meaning:
    is_name_alone = speaker and not text.strip()
    return Meaning.SPEECH if is_name_alone else meaning(text, Style.CAPTION)


def _describe(timings: Timings, parsed: Cues, attribution: Attribution) -> None:
    """Record the format, the use of each field, and what was decided."""
    is_unpadded = parsed.has_unpadded_milliseconds
    service = attribution.service or ("Microsoft Teams" if is_unpadded else "")
    suffix = plain_path(timings.path).suffix.lower()
    timings.format = f"{service} transcript" if service else _FORMAT_NAMES.get(suffix, "captions")

    times_use = "start and end, with unpadded milliseconds" if is_unpadded else "start and end"
    timings.parts.append(Part("field", "cue times", times_use))
    if attribution.place:
        timings.parts.append(Part("field", attribution.place, "speaker"))
    timings.parts.append(Part("field", "cue text", "tells speech from laughter and other sounds"))

    if is_unpadded:
        timings.notes.append(_UNPADDED_NOTE)
    shared_count = sum(len(utterances) > 1 for utterances in attribution.utterances)
    if shared_count:
        timings.notes.append(
            f"The time of {counted(shared_count, 'cue')} with several speakers was divided by the length of their text."
        )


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
