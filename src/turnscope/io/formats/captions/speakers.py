"""Who speaks in each cue. Each service has its own place for the name, and one file uses one place throughout."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from html import unescape
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from turnscope.io.annotations import nameshapes, speakers
from turnscope.io.annotations.labels import Meaning, Style, meaning
from turnscope.io.annotations.nameshapes import Shape
from turnscope.io.formats.captions.cues import Cue, Cues, text_of

type Utterance = tuple[str | None, str]
"""The speaker, if the cue names one, and what they say in that cue."""

type _Split = list[list[Utterance]]
"""The utterances of each cue."""

_VOICE_TAG = re.compile(r"<v(?:\.[^\s<>]*+)?\s++([^<>]++)>")
_MARKUP = re.compile(r"<[^<>]*+>|\{\\[^{}]*+\}")
r"""Tags such as `<i>`, and SubStation's overrides such as `{\an8}`."""
_QUOTED_IDENTIFIER = re.compile(r'\d++ "(.{0,200})"(?: \([^()]*+\))?')
_BRACKETED = re.compile(r"\(((?:[^()\n]|\([^()\n]{0,60}\)){0,200}+)\)|\[([^\[\]\n]{1,200}+)\](?!:)")
"""A name in brackets, which may hold more brackets, as `(Ann (she/her))` does."""
_NEXT_SPEAKER_LINE = re.compile(r"\n(?=(?:-|>>)[^:\n]{1,200}:\s)")

_MIN_NAMED_SHARE = 2 / 3
"""Brackets, first lines and identifiers have other uses, so they hold names only if this share of the cues has one."""
_MIN_USES_OF_NAME = 1.25
"""How often the names on first lines or in identifiers must occur on average. Those of subtitles are unique."""


class Attribution(NamedTuple):
    """The speakers of a file's cues, and where they were found."""

    utterances: _Split
    place: str
    """Such as `voice tag`, or empty if the file names nobody."""
    service: str = ""
    """The service that puts names in that place, if only one does."""


def attribute(parsed: Cues) -> Attribution:
    """Try each place for names, from the least ambiguous to the most."""
    cues = parsed.cues
    by_voice_tags = [_split_at_voice_tags(text_of(cue)) for cue in cues]
    if any(speaker is not None for utterances in by_voice_tags for speaker, _ in utterances):
        return Attribution(by_voice_tags, "voice tag")
    texts = [utterances[0][1] for utterances in by_voice_tags]
    if split := _by_quoted_identifiers(cues, texts):
        return Attribution(split, "cue identifier", "Webex")
    if split := _by_brackets(texts):
        is_meet = any(")\n" in text for text in texts)
        return Attribution(split, "name in brackets", "Google Meet" if is_meet else "")
    if split := _by_first_lines(texts, parsed.has_unpadded_milliseconds):
        return Attribution(split, "first line", "Microsoft Teams")
    if split := _by_prefixes(texts):
        return Attribution(split, "name before the text")
    if split := _by_bare_identifiers(cues, texts):
        return Attribution(split, "cue identifier")
    return Attribution(by_voice_tags, "")


def _split_at_voice_tags(text: str) -> list[Utterance]:
    if "<v" not in text:
        return [(None, _without_markup(text))]
    untagged, *names_and_texts = _VOICE_TAG.split(text)
    if len(names_and_texts) == 2 and not untagged:  # the usual cue, which needs none of the work below
        name, spoken = names_and_texts
        return [(speakers.known(unescape(name)), _without_markup(spoken))]
    utterances: list[Utterance] = []
    untagged = _without_markup(untagged)
    if not names_and_texts or untagged.strip("- \n"):
        utterances.append((None, untagged))
    for name, spoken in zip(names_and_texts[::2], names_and_texts[1::2], strict=True):
        utterances.append((speakers.known(unescape(name)), _without_markup(spoken)))
    return _merge_same_speaker(utterances)


def _without_markup(text: str) -> str:
    return unescape(_MARKUP.sub("", text)).strip()


def _by_quoted_identifiers(cues: Sequence[Cue], texts: Sequence[str]) -> _Split | None:
    """Webex: `7 "Ann Lee" (1730458112)` above the times. The text may repeat the name."""
    matches = [_QUOTED_IDENTIFIER.fullmatch(cue.identifier) for cue in cues]
    names = [match[1].strip() if match else "" for match in matches]
    if not any(names) or sum(map(bool, matches)) < _MIN_NAMED_SHARE * len(cues):
        return None
    return [[(name or None, text.removeprefix(f"{name}:"))] for name, text in zip(names, texts, strict=True)]


def _by_bare_identifiers(cues: Sequence[Cue], texts: Sequence[str]) -> _Split | None:
    """The name alone above the times. A true identifier is unique, so one that recurs is something else."""
    identifiers = ["" if cue.identifier.isdigit() else cue.identifier for cue in cues]
    if not _recur_as_names(Counter(filter(None, identifiers)), len(cues)):
        return None
    return [[(name or None, text)] for name, text in zip(identifiers, texts, strict=True)]


def _by_first_lines(texts: Sequence[str], is_teams: bool) -> _Split | None:
    """Teams: the name on a line of its own. A cue of one line is that of an unknown speaker."""
    heads_and_rests = [text.partition("\n")[::2] for text in texts]
    heads = Counter(head for head, rest in heads_and_rests if rest and ":" not in head)
    are_full_names = len(heads) <= speakers.MAX_NAMES and all(map(_is_full_name, heads))
    if not _recur_as_names(heads, len(texts), must_recur=not (is_teams or are_full_names)):
        return None
    names = {head for head, count in heads.items() if nameshapes.could_be_name(head, count) or _is_handle(head)}
    return [
        [(head, rest) if head in names else (None, text)]
        for (head, rest), text in zip(heads_and_rests, texts, strict=True)
    ]


def _is_full_name(line: str) -> bool:
    return line[0].isupper() and nameshapes.shape_of(line) is Shape.FULL


def _is_handle(line: str) -> bool:
    """Whether a line in the place of a name is short and unpunctuated enough to be one, however it is spelled."""
    return len(line.split()) <= nameshapes.MAX_WORDS_IN_NAME_SEEN_ONCE and line[-1] not in ".?!,。"


def _recur_as_names(counts: Counter[str], cue_count: int, must_recur: bool = True) -> bool:
    """Whether most cues have one of these lines, and they are few, and look like names."""
    enough = _MIN_NAMED_SHARE * cue_count
    if counts.total() < enough:
        return False
    if must_recur:
        many = len(counts) > speakers.MAX_NAMES
        if counts.total() < len(counts) * (speakers.USES_OF_RECURRING_NAME if many else _MIN_USES_OF_NAME):
            return False

    def is_name(line: str, count: int) -> bool:
        is_frequent = count >= speakers.USES_OF_RECURRING_NAME or not must_recur
        is_spelled_as_one = nameshapes.shape_of(line).is_proper or (is_frequent and _is_handle(line))
        return is_spelled_as_one and not nameshapes.is_heading(line) and line[0] not in "[(♪#"

    return sum(count for line, count in counts.items() if is_name(line, count)) >= enough


def _by_brackets(texts: Sequence[str]) -> _Split | None:
    """Google Meet: `(Ann Lee)` on a line above each speaker's words. Others put `[Ann]` in front of them.

    Subtitles describe sounds and manner in the same way, but not before most of what is said.
    """
    openings = {index: _split_bracketed(text) for index, text in enumerate(texts) if text.startswith(("(", "["))}
    labels = Counter(label for label, rest in openings.values() if label is not None and _is_spoken(rest))
    sound_count = len(openings) - labels.total()
    proper_count = sum(count for label, count in labels.items() if _is_bracketed_name(label, count))
    if not any(labels) or proper_count < _MIN_NAMED_SHARE * (len(texts) - sound_count):
        return None

    def is_name(label: str, is_above_words: bool) -> bool:
        opens_a_cue = label in labels
        if opens_a_cue and is_above_words:
            return not _is_sound(label)
        return (opens_a_cue or is_above_words) and _is_bracketed_name(label, labels[label])

    return [_split_at_bracketed_lines(text, is_name) for text in texts]


def _split_bracketed(text: str) -> tuple[str | None, str]:
    """Return what the brackets at the start of a text hold, if it has any, and the rest."""
    match = _BRACKETED.match(text)
    return (match[match.lastindex or 0].strip(), text[match.end() :]) if match else (None, text)


def _is_spoken(text: str) -> bool:
    return bool(meaning(text, Style.CAPTION) & Meaning.SPEECH)


def _is_bracketed_name(label: str, count: int) -> bool:
    if not label or speakers.known(label) is None:
        return True  # an unknown speaker
    shape = nameshapes.shape_of(label)
    is_frequent_handle = count >= speakers.USES_OF_RECURRING_NAME and _is_handle(label)
    return (shape.is_proper or is_frequent_handle) and not _is_sound(label)


def _is_sound(label: str) -> bool:
    """Whether brackets hold a known sound, or a manner such as `whispering`. `Paul Coughlin` is neither."""
    if not label or (nameshapes.shape_of(label) in (Shape.FULL, Shape.NUMBERED) and not label.isupper()):
        return False
    is_manner = (label.islower() or label.isupper()) and label.lower().endswith(("ing", "ly"))
    return is_manner or not meaning(f"({label})") & Meaning.SPEECH


def _split_at_bracketed_lines(text: str, is_name: Callable[[str, bool], bool]) -> list[Utterance]:
    """Split one cue at each line that starts with a name. Meet ends all but a cue's last speaker with a dash."""
    lines = [line for line in text.split("\n") if line != "-"] or [text]
    utterances: list[Utterance] = []
    speaker = None
    for number, line in enumerate(lines, 1):
        label, rest = _split_bracketed(line)
        if label is not None and is_name(label, not rest and number < len(lines)):
            speaker = speakers.known(label)
            utterances.append((speaker, rest))
        else:
            utterances.append((speaker, line))
    return _merge_same_speaker(utterances)


def _by_prefixes(texts: Sequence[str]) -> _Split | None:
    """Zoom and subtitles: `Name: text`.

    Within a cue, a later line changes the speaker if it starts with a dash, or with a name that is known already.
    """
    turns_by_cue = [_NEXT_SPEAKER_LINE.split(text) if "\n" in text else [text] for text in texts]
    attributed = speakers.split_speaker_prefixes([turn for turns in turns_by_cue for turn in turns])
    if attributed is None:
        return None
    known_names = {name for name, _ in attributed}
    remaining = iter(attributed)
    split = []
    for cue_text, turns in zip(texts, turns_by_cue, strict=True):
        utterances = [next(remaining) for _ in turns]
        split.append(_split_at_known_names(utterances, known_names) if "\n" in cue_text else utterances)
    return split


def _split_at_known_names(turns: list[Utterance], known_names: set[str | None]) -> list[Utterance]:
    utterances = []
    for speaker, text in turns:
        first_line, *later_lines = text.split("\n")
        utterances.append((speaker, first_line))
        for line in later_lines:
            prefix, colon, spoken = line.lstrip("-> ").partition(":")
            if colon and prefix in known_names:
                speaker = prefix
                utterances.append((speaker, spoken))
            else:
                utterances.append((speaker, line))
    return _merge_same_speaker(utterances)


def _merge_same_speaker(utterances: list[Utterance]) -> list[Utterance]:
    return [(speaker, " ".join(text for _, text in run)) for speaker, run in groupby(utterances, itemgetter(0))]
