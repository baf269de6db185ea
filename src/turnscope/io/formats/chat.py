"""TalkBank's CHAT transcripts. A bullet, `•start_end•` in milliseconds, times the text since the bullet before it."""

import re
from typing import NamedTuple

import pylangacq

from turnscope.core.errors import InputError, listed
from turnscope.core.time import TICKS_PER_SECOND, ticks
from turnscope.io.annotations.labels import Meaning, meaning
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.annotations.transcript import Transcript, Transcripts

_BULLET = re.compile(r'[\x15•](?:%\w{3}:"[^"]{0,200}"_)?(\d{1,12})_(\d{1,12})-?[\x15•]')
_SPEAKER_WITHOUT_COLON = re.compile(r"^\*[^:\n]*$", re.MULTILINE)

_NOT_SPOKEN = re.compile(
    r"""
    \[[^\[\]]*\]        # a code in brackets, such as [=! nods]
    | &[{}][ln]=\S+     # the start or the end of a long event
    | &\*\S+            # a word that another speaker puts in
    | (?<!\S)0\S*       # an action without speech, or an omitted word
    | [⌈⌉⌊⌋]\d?         # an overlap marker
    | [\x01-\x04]       # underlining and italics
    | \+[^\w\s]+        # a linker or a special terminator
    | \([\d:.]+\)       # a pause
    | [?]
    """,
    re.VERBOSE,
)
_LAUGH_CODE = re.compile(r"\[(?:=!|%|\^)[^\[\]]{0,80}(?:laugh|chuckl|giggl)|&\{[ln]=(?:laugh|@)", re.IGNORECASE)
_CODE_COVERS_ALL = re.compile(r"\W*(?:<[^<>]*>|\S+) \[=! [^\[\]]*\]\W*|\W*&\{l=[^{}]*\}l=\S+\W*")
"""Text that lies wholly in the scope of one code, such as `<no way> [=! laughing] !`."""


class _TimedText(NamedTuple):
    """The text before a bullet, and the bullet's times in ticks."""

    text: str
    start: int
    end: int


def read(file: TimingFile) -> list[Timings]:
    """Read the one recording. Participants have their codes as names, and the role `Environment` is nobody."""
    if match := _SPEAKER_WITHOUT_COLON.search(file.text):
        raise InputError("a speaker's code must end in a colon", line=file.text.count("\n", 0, match.start()) + 1)
    try:
        # Strict parsing refuses a file that was renamed, since it then differs from its @Media header.
        chat = pylangacq.CHAT.from_strs([file.text], parallel=False, strict=False, mor_tier=None, gra_tier=None)
    except ValueError as error:
        raise InputError(f"not valid CHAT: {error}") from None

    declared = chat.participants()
    environment = {person.code for person in declared if person.role == "Environment"}
    transcripts = Transcripts(file.path)
    for utterance in chat.utterances():
        speaker = utterance.participant
        if speaker and utterance.tiers and speaker not in environment:
            _add_utterance(transcripts.of(), speaker, utterance.tiers[speaker], utterance.tiers.get("%wor", ""))
    (timings,) = transcripts.finish()

    accounted_for = {*timings.participants, *environment}
    silent = [person.code for person in declared if person.code not in accounted_for]
    if silent:
        timings.notes.append(f"Declared, but left out for having no timed speech: {listed(silent)}.")
    return [timings]


def _add_utterance(transcript: Transcript, speaker: str, main_tier: str, word_tier: str) -> None:
    """Add one utterance. Where a `%wor` tier times its words, they give the speech, and the main tier the rest."""
    words, _ = _split_at_bullets(word_tier)
    pieces, untimed_text = _split_at_bullets(main_tier)
    for text, start, end in [*pieces, (untimed_text, None, None)]:
        activity = _activity(text)
        if words:
            activity &= ~Meaning.SPEECH
        transcript.add(speaker, start, end, activity)
    transcript.add_words((speaker, word.start / TICKS_PER_SECOND, word.end / TICKS_PER_SECOND, "") for word in words)


def _split_at_bullets(tier: str) -> tuple[list[_TimedText], str]:
    """Return the text before each bullet, and what follows the last."""
    pieces = []
    position = 0
    for bullet in _BULLET.finditer(tier):
        start = ticks(int(bullet[1]) / 1000, "start")
        end = ticks(int(bullet[2]) / 1000, "end")
        pieces.append(_TimedText(tier[position : bullet.start()], start, end))
        position = bullet.end()
    return pieces, tier[position:]


def _activity(text: str) -> Meaning:
    # With a full stop after it, a lone word such as `noise` counts as spoken rather than as a label.
    activity = meaning(_NOT_SPOKEN.sub(" ", text) + " .")
    if not _LAUGH_CODE.search(text):
        return activity
    if not activity & Meaning.SPEECH:
        return Meaning.LAUGHTER
    if _CODE_COVERS_ALL.fullmatch(text):
        return Meaning.SPEECH | Meaning.LAUGHTER
    return Meaning.SPEECH | Meaning.LAUGH_AMONG_WORDS
