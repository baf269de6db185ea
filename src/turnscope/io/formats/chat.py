"""TalkBank's CHAT transcripts. A bullet, `•start_end•` in milliseconds, times the text since the bullet before it.

Only headers, speakers' codes and bullets are parsed, so a slip in the words cannot stop a file from being read.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import batched
from typing import NamedTuple

from turnscope.core.errors import InputError, listed
from turnscope.core.time import TICKS_PER_MILLISECOND, TICKS_PER_SECOND
from turnscope.io.annotations.labels import Meaning, meaning
from turnscope.io.annotations.layout import Part
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import UNNAMED, Timings
from turnscope.io.annotations.transcript import Transcript, Transcripts

_TIER_BREAK = re.compile(r"\n(?=[@*%])")
_BULLET = re.compile(r'[\x15•](?:%\w{3}:"[^"]{0,200}"_)?(\d{1,12})_(\d{1,12})-?[\x15•]')
_WORD_TIERS = ("%wor", "%xwor")
_NOBODY = "Environment"
"""The role of a participant that stands for the noises of the room."""
_ID_CODE = 2
_ID_ROLE = 7
"""The places of these among the fields of an `@ID` header."""

_UNALIGNABLE = re.compile(r"(?<![^\s<])(?:xxx|yyy|www)\b|&[-+~]")
"""Unintelligible speech, and the mark of a filler or a fragment. Some aligners leave these out of `%wor`."""
_NOT_LETTERS = re.compile(r"[\W_]+")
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


class _Piece(NamedTuple):
    """The text before a bullet, and the bullet's times in ticks. What follows a tier's last bullet has none."""

    text: str
    start: int | None = None
    end: int | None = None


@dataclass(slots=True)
class _Utterance:
    """A main tier, and the `%wor` tier under it if there is one."""

    line_number: int
    medium: str
    speaker: str
    main_tier: str
    word_tier: str = ""


@dataclass
class _Chat:
    """What a file says about who speaks when."""

    utterances: list[_Utterance] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)
    """By the code of each declared participant."""
    dependent_tiers: dict[str, None] = field(default_factory=dict)
    """Their names, as an ordered set."""


def read(file: TimingFile) -> list[Timings]:
    """Read a recording for each `@Media`. Participants have their codes as names; the role `Environment` is nobody."""
    chat = _parse(file.text)
    utterances = [utterance for utterance in chat.utterances if chat.roles.get(utterance.speaker) != _NOBODY]
    media = {utterance.medium for utterance in utterances}
    transcripts = Transcripts(file.path)
    for utterance in utterances:
        try:
            _add_utterance(transcripts.of(utterance.medium if len(media) > 1 else UNNAMED), utterance)
        except InputError as error:
            raise error.at(utterance.line_number) from None
    recordings = transcripts.finish()

    heard = {name for timings in recordings for name in timings.participants}
    silent = [code for code, role in chat.roles.items() if code not in heard and role != _NOBODY]
    for timings in recordings:
        timings.format = "CHAT"
        timings.medium = timings.recording or min(media)
        timings.parts += _parts(chat, timings.participants)
        if silent:
            timings.notes.append(f"Declared, but left out for having no timed speech: {listed(silent)}.")
    return recordings


def _parse(text: str) -> _Chat:
    chat = _Chat()
    medium = ""
    next_line_number = 1
    for tier in _TIER_BREAK.split(text):
        line_number = next_line_number
        next_line_number += tier.count("\n") + 1
        name, colon, content = tier.partition(":")
        if name.startswith("*"):
            if not colon or "\n" in name or "\t" in name.rstrip() or "\x15" in name or not name[1:].strip():
                raise InputError("a speaker's code must end in a colon", line=line_number)
            chat.utterances.append(_Utterance(line_number, medium, name[1:].strip(), " ".join(content.split())))
        elif name in _WORD_TIERS and chat.utterances:
            chat.utterances[-1].word_tier = content
        elif name == "@Media":
            medium = content.partition(",")[0].strip()
        elif name in ("@Participants", "@ID"):
            chat.roles.update(_declared(name, content))
        if colon and name.startswith("%") and name[1:].isalnum():
            chat.dependent_tiers[name] = None
    return chat


def _declared(header: str, content: str) -> Iterator[tuple[str, str]]:
    """Yield the code and the role of each participant in a header."""
    if header == "@Participants":
        entries = filter(None, map(str.split, content.split(",")))
        yield from ((entry[0], entry[-1]) for entry in entries)
        return
    fields = [value.strip() for value in content.split("|")]
    if len(fields) > _ID_ROLE and fields[_ID_CODE] and fields[_ID_ROLE]:
        yield fields[_ID_CODE], fields[_ID_ROLE]


def _parts(chat: _Chat, participants: list[str]) -> Iterator[Part]:
    for code in dict.fromkeys([*chat.roles, *(utterance.speaker for utterance in chat.utterances)]):
        if code in participants:
            use = f"speech of {code}"
        elif chat.roles.get(code) == _NOBODY:
            use = f"left out: its role is {_NOBODY}"
        else:
            use = "left out: it has no timed speech"
        yield Part("tier", f"*{code}", use)
    for name in chat.dependent_tiers:
        yield Part("tier", name, "the times of words" if name in _WORD_TIERS else "left out: it is a dependent tier")


def _add_utterance(transcript: Transcript, utterance: _Utterance) -> None:
    """Add one utterance. Where a `%wor` tier times its words, they give the speech, and the main tier the rest."""
    speaker = utterance.speaker
    pieces = _split_at_bullets(utterance.main_tier)
    words = _words(utterance.word_tier) if utterance.word_tier else []
    has_timed_words = any(word.end for word in words)
    spoken_pieces = []
    for piece in pieces:
        activity = _activity(piece.text)
        if has_timed_words and activity & Meaning.SPEECH:
            spoken_pieces.append(piece)
            activity &= ~Meaning.SPEECH
        transcript.add(speaker, piece.start, piece.end, activity, utterance.line_number)
    if not has_timed_words:
        return
    if _UNALIGNABLE.search(utterance.main_tier):
        words = _with_unalignable(words, " ".join(piece.text for piece in pieces))
    first, last = (spoken_pieces[0], spoken_pieces[-1]) if spoken_pieces else (_Piece(""), _Piece(""))
    # Only an event needs its text. Any other word is speech, also one that is spelled like an aligner's `sil`.
    timed = [(speaker, _seconds(start), _seconds(end), text if "&=" in text else "") for text, start, end in words]
    lines = [utterance.line_number] * len(timed)
    transcript.add_words(timed, _seconds(first.start), _seconds(last.end), lines)


def _seconds(time: int | None) -> float | None:
    return None if time is None else time / TICKS_PER_SECOND


def _split_at_bullets(tier: str) -> list[_Piece]:
    *texts_and_times, rest = _BULLET.split(tier)
    pieces = [
        _Piece(text, int(start) * TICKS_PER_MILLISECOND, int(end) * TICKS_PER_MILLISECOND)
        for text, start, end in batched(texts_and_times, 3, strict=True)
    ]
    return [*pieces, _Piece(rest)] if rest.strip() else pieces


def _words(word_tier: str) -> list[_Piece]:
    """List the words of a `%wor` tier. A bullet times only the word before it, and one without a length none."""
    words = []
    for text, start, end in _split_at_bullets(word_tier):
        tokens = _tokens(text)
        if start != end and tokens:
            timed_word = _Piece(tokens.pop(), start, end)
            words += [*_untimed(tokens), timed_word]
        else:
            words += _untimed(tokens)
    return words


def _tokens(text: str) -> list[str]:
    """Split a text into its words and events, without codes and punctuation."""
    stripped = text.strip()
    if stripped.isalpha():  # the usual piece of a `%wor` tier
        return [stripped]
    return [token for token in _NOT_SPOKEN.sub(" ", text).split() if _letters(token)]


def _untimed(tokens: list[str]) -> list[_Piece]:
    return [_Piece(token) for token in tokens if "&=" not in token]


def _letters(token: str) -> str:
    return _NOT_LETTERS.sub("", token)


def _with_unalignable(words: list[_Piece], main_text: str) -> list[_Piece]:
    """Put the fillers, fragments and unintelligible speech that `%wor` omits among its words, without times."""
    remaining = words[::-1]
    complete = []
    for token in _tokens(main_text):
        is_listed = bool(remaining) and _letters(remaining[-1].text) == _letters(token)
        if not is_listed and _UNALIGNABLE.search(token):
            complete.append(_Piece(token))
        elif remaining and (is_listed or "&=" not in token):
            complete.append(remaining.pop())
    return complete + remaining[::-1]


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
