"""Finding speakers' names in formats that have no place for them: in front of the text, or as the label itself."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from turnscope.io.annotations import tiernames
from turnscope.io.annotations.labels import Meaning, meaning
from turnscope.io.annotations.tiernames import Kind

type AttributedText = tuple[str | None, str]
"""A speaker, if there is one, and the text without the speaker's name."""

type AttributedMeaning = tuple[str | None, Meaning]
"""A speaker, if there is one, and what the span holds."""

# `[Name]:`, `[SPEAKER_01]`, or `Name:` with an ordinary or a full-width colon, after any dashes or `>>`.
_PREFIX = re.compile(
    r"[>\s-]*+(?:\[([^\[\]\n]{1,200})\]:|\[((?i:speaker|spk)[ _]?\w{1,3})\]"
    r"|([^\s:\[(\uff1a][^:\n\uff1a]{0,199})(?::(?=\s|$)|\uff1a))"
)
# How turnscope writes a label that must read back exactly, whatever the name.
_EXPLICIT_LABEL = re.compile(r"(?P<name>.{1,200}): (?P<behaviour>\[(?:speech|laughter)\])")
_SPEECH_MARKER = re.compile(r"speech|sounding|sound|voice|talk|talking|x+", re.IGNORECASE)
_SERIAL_NUMBER = re.compile(r"(?:(?:sound|label|segment|seg|utt)[ _]?)?\d+", re.IGNORECASE)

_MAX_NAMES = 12
"""Up to this many different labels can be names, however seldom they occur."""
_MAX_RECURRING_NAMES = 64
"""Up to this many can be names if they recur."""
USES_OF_RECURRING_NAME = 3
"""How often labels must occur on average to count as recurring."""
_MAX_WORDS_IN_NAME = 8
_MAX_WORDS_IN_NAME_SEEN_ONCE = 5


def split_speaker_prefixes(texts: Sequence[str]) -> list[AttributedText] | None:
    """Split each `Name: text`, or return None if that is not how these texts are written.

    Where a name is given only when the speaker changes, it holds until the next one.
    """
    matches = [_PREFIX.match(text) for text in texts]
    names = _plausible_names(matches)
    if not _prefixes_are_speakers(names, texts):
        return None
    names_carry_over = _named_only_at_changes(names)
    attributed: list[AttributedText] = []
    speaker = None
    for name, match, text in zip(names, matches, texts, strict=True):
        if name and match:
            speaker = name
            attributed.append((name, text[match.end() :]))
        else:
            attributed.append((speaker if names_carry_over else None, text))
    return attributed


def _plausible_names(matches: list[re.Match[str] | None]) -> list[str | None]:
    """Return the name in each prefix, or None where there is no prefix or it does not look like a name."""
    prefixes = [match[match.lastindex or 0].strip() if match else "" for match in matches]
    plausible = {prefix for prefix, count in Counter(prefixes).items() if _could_be_name(prefix, count)}
    return [prefix if prefix in plausible else None for prefix in prefixes]


def _prefixes_are_speakers(names: list[str | None], texts: Sequence[str]) -> bool:
    """Whether the prefixes follow a convention, rather than being the odd colon in running text."""
    given = [name for name in names if name]
    if len(given) <= 1:
        return len(given) == len(texts) == 1
    if 2 * len(given) >= len(texts):
        return True
    # A minority of prefixes must name several people, who recur or one of whom opens the talk.
    people = set(given)
    spoken = (name for name, text in zip(names, texts, strict=True) if meaning(text) & Meaning.SPEECH)
    first_speaker = next(spoken, None)
    names_recur = len(given) >= 2 * len(people)
    return len(people) > 1 and (names_recur or first_speaker is not None)


def _named_only_at_changes(names: list[str | None]) -> bool:
    """Whether at most two thirds of the texts have a name, and no name repeats the one before it."""
    given = [name for name in names if name]
    return 3 * len(given) <= 2 * len(names) and all(before != after for before, after in pairwise(given))


def are_names(labels: Sequence[str]) -> bool:
    """Whether labels say who speaks, rather than what is said or only that something is."""
    counts = Counter(labels)
    only_mark_speech = len(counts) <= 2 and all(not label or _SPEECH_MARKER.fullmatch(label) for label in counts)
    only_count_up = len(counts) == len(labels) > 2 and all(map(_SERIAL_NUMBER.fullmatch, counts))
    if only_mark_speech or only_count_up:
        return False
    like_names = sum(count for label, count in counts.items() if _could_be_name(label, count))
    if 3 * like_names < 2 * len(labels):  # fewer than two thirds
        return False
    labels_recur = len(counts) * USES_OF_RECURRING_NAME <= len(labels)
    return len(counts) <= (_MAX_RECURRING_NAMES if labels_recur else _MAX_NAMES)


def _could_be_name(text: str, count: int) -> bool:
    """Whether a text that occurs `count` times may be a name.

    What recurs may be spelled in any way. What stands once has to look like a name, and not like a clause.
    """
    words = text.split()
    if not words or len(words) > _MAX_WORDS_IN_NAME or text[-1] in "?!,":
        return False
    if count > 1:
        return True
    if len(words) > _MAX_WORDS_IN_NAME_SEEN_ONCE or text[-1] == ".":
        return False
    lower_case_words = sum(word[0].islower() for word in words)
    return len(words) <= 2 or 2 * lower_case_words < len(words)


def attribute_labels(labels: Sequence[str]) -> list[AttributedMeaning]:
    """Find the speaker and the meaning of each label. The labels may be names, `Name: text`, or text alone."""
    explicit = [_EXPLICIT_LABEL.fullmatch(label) for label in labels]
    plain_labels = [label for label, match in zip(labels, explicit, strict=True) if not match]
    plain = iter(_by_plain_label(plain_labels))
    return [(match["name"], meaning(match["behaviour"])) if match else next(plain) for match in explicit]


def _by_plain_label(labels: Sequence[str]) -> list[AttributedMeaning]:
    split = split_speaker_prefixes(labels)
    if split:
        return [(name, meaning(text) if text.strip() else Meaning.SPEECH) for name, text in split]

    # An empty label marks speech, and `0` is a numbered speaker here rather than a pause.
    meanings = [Meaning.SPEECH if label in ("", "0") else meaning(label) for label in labels]
    spoken = [label for label, what in zip(labels, meanings, strict=True) if what & Meaning.SPEECH]
    names = set(spoken) if are_names(spoken) else set()
    return [_attribute_label(label, what, names) for label, what in zip(labels, meanings, strict=True)]


def _attribute_label(label: str, what: Meaning, names: set[str]) -> AttributedMeaning:
    if label not in names:
        return None, what
    person, kind = tiernames.parse(label)
    if kind is Kind.LAUGHTER and person in names:  # `Ann-laughter` beside `Ann`
        return person, Meaning.LAUGHTER
    return label, what
