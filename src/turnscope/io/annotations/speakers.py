"""Finding speakers' names in formats that have no place for them: in front of the text, or as the label itself."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from turnscope.io.annotations import nameshapes, tiernames
from turnscope.io.annotations.labels import Meaning, Style, meaning
from turnscope.io.annotations.nameshapes import Shape
from turnscope.io.annotations.tiernames import Kind

type AttributedText = tuple[str | None, str]
"""A speaker, if there is one, and the text without the speaker's name."""

type AttributedMeaning = tuple[str | None, Meaning]
"""A speaker, if there is one, and what the span holds."""

# `[Name]:`, `[SPEAKER_01]`, `(speaker 1)`, or `Name:` with an ordinary or a full-width colon, after any dashes or `>>`.
_PREFIX = re.compile(
    r"[>\s-]*+(?:\[([^\[\]\n]{1,200})\]:|[\[(]((?i:speaker|spk)[ _]?(?:\w{1,3}|\?))[\])]:?"
    r"|([^\s:\[(\uff1a][^:\n\uff1a]{0,199})(?::(?=\s|$)|\uff1a))"
)
# How turnscope writes a label that must read back exactly, whatever the name.
_EXPLICIT_LABEL = re.compile(r"(?P<name>.{1,200}): (?P<behaviour>\[(?:speech|laughter)\])")
_SPEECH_MARKER = re.compile(r"speech|sounding|sound|voice|talk|talking|x+", re.IGNORECASE)
_SERIAL_NUMBER = re.compile(r"(?:(?:sound|label|segment|seg|utt)[ _]?)?\d+", re.IGNORECASE)
_UNKNOWN_SPEAKER = re.compile(r"(?:speaker|spk)?[ _]?\?+", re.IGNORECASE)
_SENTENCE_ENDS = (".", "?", "!")

MAX_NAMES = 12
"""Up to this many different labels can be names, however seldom they occur."""
_MAX_RECURRING_NAMES = 64
"""Up to this many can be names if they recur."""
USES_OF_RECURRING_NAME = 3
"""How often labels must occur on average to count as recurring."""
_MIN_SHARE_OF_MAIN_SPEAKER = 0.2
"""A prefix that recurs before this share of the texts is a name, however it is spelled."""
_MIN_SHARE_OF_HEADING = 0.4
"""The same for a word such as `Question`, which some transcripts use in place of a name."""
_SIGNS_AGAINST_NAME = 2
_MIN_OPENINGS = 3
"""Where every text has a prefix, it takes this many turns to show that turns start with a capital."""
_NEARLY_ALL = 0.9


def known(name: str) -> str | None:
    """Return a speaker's name, or None if it is empty or is whisper.cpp's `speaker ?` for one it cannot tell."""
    return None if not name or (name[-1] == "?" and _UNKNOWN_SPEAKER.fullmatch(name)) else name


def split_speaker_prefixes(texts: Sequence[str]) -> list[AttributedText] | None:
    """Split each `Name: text`, or return None if that is not how these texts are written.

    Where a name is given only when the speaker changes, it holds until the next one.
    """
    matches = [_PREFIX.match(text) for text in texts]
    if not any(matches):
        return None
    prefixes = [match[match.lastindex or 0].strip() if match else "" for match in matches]
    rests = [text[match.end() :] if match else text for match, text in zip(matches, texts, strict=True)]
    plausible = _names_among(prefixes, rests)
    names = [prefix if prefix in plausible else None for prefix in prefixes]
    if not _prefixes_are_speakers(names, texts):
        return None
    names_carry_over = _named_only_at_changes(names)
    attributed: list[AttributedText] = []
    speaker = None
    for name, rest, text in zip(names, rests, texts, strict=True):
        if name:
            speaker = known(name)
            attributed.append((speaker, rest))
        else:
            attributed.append((speaker if names_carry_over else None, text))
    return attributed


def _names_among(prefixes: list[str], rests: list[str]) -> set[str]:
    """Tell the prefixes that name a speaker from those that were spoken, such as `Diagnosis`.

    One that stands before much of the file is a name. Any other is, unless two signs speak against it.
    """
    counts = Counter(filter(None, prefixes))
    prefixes_are_usual = 3 * counts.total() > 2 * len(prefixes)
    shapes = {prefix: nameshapes.shape_of(prefix) for prefix in counts}
    names = {prefix for prefix in counts if known(prefix) is None}
    doubtful = set()
    for prefix, count in counts.items():
        if not nameshapes.could_be_name(prefix, count):
            continue
        recurs = count >= USES_OF_RECURRING_NAME
        is_heading = nameshapes.is_heading(prefix) and not (recurs and shapes[prefix] is Shape.FULL)
        min_share = _MIN_SHARE_OF_HEADING if is_heading else _MIN_SHARE_OF_MAIN_SPEAKER
        if recurs and count >= min_share * len(prefixes) and (prefixes_are_usual or shapes[prefix].is_proper):
            names.add(prefix)
        elif not is_heading:
            doubtful.add(prefix)
    if not doubtful:
        return names

    running_on = _signs_of_running_on(doubtful, prefixes, rests)
    usual_shapes = {shapes[prefix] for prefix in names | doubtful if counts[prefix] > 1}
    spoken_words = {word.strip(".,?!") for word in set(" ".join(rests).split())}
    for prefix in doubtful:
        shape = shapes[prefix]
        signs = running_on[prefix]
        if signs and prefixes_are_usual and shape in (Shape.FULL, Shape.NUMBERED, Shape.CAPITALS):
            signs -= 1  # recognisers start some turns in lower case
        if shape is Shape.CLAUSE:
            signs += 1 if prefixes_are_usual else 2
        if counts[prefix] < USES_OF_RECURRING_NAME:
            signs += bool(usual_shapes) and shape not in usual_shapes
            # A word that is also said in lower case is a common noun.
            signs += shape is Shape.SINGLE and prefix.istitle() and prefix.lower() in spoken_words
        if signs < _SIGNS_AGAINST_NAME:
            names.add(prefix)
    return names


def _signs_of_running_on(doubtful: set[str], prefixes: list[str], rests: list[str]) -> Counter[str]:
    """Count against each prefix after which the text always goes on in lower case, as a sentence does after a colon.

    That is one sign where most turns and sentences start with a capital, and two where nearly all do.
    """
    initials = [rest.lstrip()[:1] for rest in rests]
    in_lower_case = {prefix for prefix, initial in zip(prefixes, initials, strict=True) if initial.islower()}
    in_upper_case = {prefix for prefix, initial in zip(prefixes, initials, strict=True) if initial.isupper()}
    running_on = (doubtful & in_lower_case) - in_upper_case

    capitals = []
    previous_prefix = ""
    previous_rest = "."
    for prefix, rest, initial in zip(prefixes, rests, initials, strict=True):
        opens = prefix != previous_prefix if prefix else previous_rest.rstrip().endswith(_SENTENCE_ENDS)
        if opens and prefix not in running_on and (initial.isupper() or initial.islower()):
            capitals.append(initial.isupper())
        previous_prefix = prefix
        previous_rest = rest
    if not capitals or 2 * sum(capitals) < len(capitals):
        return Counter()
    has_enough_openings = len(capitals) >= _MIN_OPENINGS or not all(prefixes)
    nearly_all = has_enough_openings and sum(capitals) >= _NEARLY_ALL * len(capitals)
    return Counter(dict.fromkeys(running_on, 1 + nearly_all))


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
    labels_recur = len(counts) * USES_OF_RECURRING_NAME <= len(labels)
    if len(counts) > (_MAX_RECURRING_NAMES if labels_recur else MAX_NAMES):
        return False
    like_names = sum(count for label, count in counts.items() if nameshapes.could_be_name(label, count))
    return 3 * like_names >= 2 * len(labels)  # at least two thirds


def attribute_labels(labels: Sequence[str]) -> list[AttributedMeaning]:
    """Find the speaker and the meaning of each label. The labels may be names, `Name: text`, or text alone."""
    explicit = [_EXPLICIT_LABEL.fullmatch(label) for label in labels]
    plain_labels = [label for label, match in zip(labels, explicit, strict=True) if not match]
    plain = iter(_by_plain_label(plain_labels))
    return [(match["name"], meaning(match["behaviour"])) if match else next(plain) for match in explicit]


def _by_plain_label(labels: Sequence[str]) -> list[AttributedMeaning]:
    split = split_speaker_prefixes(labels)
    if split:
        return [(name, meaning(text, Style.TRANSCRIPT) if text.strip() else Meaning.SPEECH) for name, text in split]

    # An empty label marks speech, and `0` is a numbered speaker here rather than a pause.
    meanings = [Meaning.SPEECH if label in ("", "0") else meaning(label, Style.UTTERANCE) for label in labels]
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
