"""TalkBank's CHAT. A bullet gives the time of the text since the one before it."""

import re

import pylangacq

from turnscope.core.errors import InputError, listed
from turnscope.core.time import ticks
from turnscope.io.annotations.labels import Meaning, meaning
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.annotations.transcript import Transcript, Transcripts

_BULLET = re.compile(r'[\x15•](?:%\w{3}:"[^"]{0,200}"_)?(\d{1,12})_(\d{1,12})-?[\x15•]')
_CODE = re.compile(r"\[[^\[\]]*\]|&[{}][ln]=\S+|&\*\S+|(?<!\S)0\S*|[⌈⌉⌊⌋]\d?|[\x01-\x04]|\+[^\w\s]+|\([\d:.]+\)|[?]")
_LAUGH_CODE = re.compile(r"\[(?:=!|%|\^)[^\[\]]{0,80}(?:laugh|chuckl|giggl)|&\{[ln]=(?:laugh|@)", re.IGNORECASE)
_ALL_LAUGHED = re.compile(r"\W*(?:<[^<>]*>|\S+) \[=! [^\[\]]*\]\W*|\W*&\{l=[^{}]*\}l=\S+\W*")


def read(file: TimingFile) -> list[Timings]:
    if broken := re.search(r"^\*[^:\n]*$", file.text, re.MULTILINE):
        raise InputError("a speaker's code must end in a colon", line=file.text.count("\n", 0, broken.start()) + 1)
    try:
        # Strict parsing refuses a file that was renamed, since it then differs from its @Media header.
        chat = pylangacq.CHAT.from_strs([file.text], parallel=False, strict=False, mor_tier=None, gra_tier=None)
    except ValueError as error:
        raise InputError(f"not valid CHAT: {error}") from None
    people = chat.participants()
    surroundings = {person.code for person in people if person.role == "Environment"}
    transcripts = Transcripts(file.path)
    for utterance in chat.utterances():
        if (code := utterance.participant) and utterance.tiers and code not in surroundings:
            _add(transcripts.of(), code, utterance.tiers[code], utterance.tiers.get("%wor", ""))
    (timings,) = transcripts.finish()
    if unheard := [person.code for person in people if person.code not in {*timings.participants, *surroundings}]:
        timings.notes.append(f"Declared, but left out for having no timed speech: {listed(unheard)}.")
    return [timings]


def _add(transcript: Transcript, speaker: str, main: str, words: str) -> None:
    timed_words = _pieces(words)[:-1]
    pieces = _pieces(main)
    for text, start, end in pieces:
        what = _meaning(text)
        transcript.add(speaker, start, end, what & ~Meaning.SPEECH if timed_words else what)
    transcript.add_words((speaker, (start or 0) / 1e6, (end or 0) / 1e6, "") for _, start, end in timed_words)


def _pieces(tier: str) -> list[tuple[str, int | None, int | None]]:
    """The text before each bullet, and then what follows the last."""
    parts = _BULLET.split(tier)
    timed = zip(parts[::3], parts[1::3], parts[2::3], strict=False)
    pieces = [(text, ticks(int(start) / 1000, "start"), ticks(int(end) / 1000, "end")) for text, start, end in timed]
    return [*pieces, (parts[-1], None, None)]


def _meaning(text: str) -> Meaning:
    what = meaning(_CODE.sub(" ", text) + " .")
    if not _LAUGH_CODE.search(text):
        return what
    if not what & Meaning.SPEECH:
        return Meaning.LAUGHTER
    return Meaning.SPEECH | (Meaning.LAUGHTER if _ALL_LAUGHED.fullmatch(text) else Meaning.LAUGH_AMONG_WORDS)
