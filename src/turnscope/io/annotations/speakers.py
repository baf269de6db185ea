"""Finding speakers' names in formats that have no place for them: in front of the text, or as the label itself."""

import re
from collections import Counter
from collections.abc import Sequence

from turnscope.io.annotations.labels import Meaning, meaning
from turnscope.io.annotations.tiernames import Kind, parse

_PREFIX = re.compile(
    r"[>\s-]*+(?:\[([^\[\]\n]{1,200})\]:|\[((?i:speaker|spk)[ _]?\w{1,3})\]"
    r"|([^\s:\[(\uff1a][^:\n\uff1a]{0,199})(?::(?=\s|$)|\uff1a))"
)
_EXPLICIT = re.compile(r"(.{1,200}): (\[(?:speech|laughter)\])")
_NOT_A_NAME = re.compile(r"speech|sounding|sound|voice|talk|talking|x+", re.IGNORECASE)
_SERIAL = re.compile(r"(?:(?:sound|label|segment|seg|utt)[ _]?)?\d+", re.IGNORECASE)

Attributed = list[tuple[str | None, str]]
"""For each text, its speaker if it has one, and the rest of it."""


def prefixed(texts: Sequence[str]) -> Attributed | None:
    """Split `Name: text`, or return None if that is not how these texts are written.

    Where a name is given only when the speaker changes, it holds until the next one.
    """
    matches = [_PREFIX.match(text) for text in texts]
    found = [match[match.lastindex or 0].strip() if match else None for match in matches]
    counts = Counter(found)
    names = [name if name and _could_be_name(name, counts[name]) else None for name in found]
    given = [name for name in names if name]
    first = next((name for name, text in zip(names, texts, strict=True) if meaning(text) & Meaning.SPEECH), None)
    if len(given) == 1 < len(texts):
        return None
    if 2 * len(given) < len(texts) and not (len(set(given)) > 1 and (first or 2 * len(set(given)) <= len(given))):
        return None
    at_changes = 3 * len(given) <= 2 * len(texts) and all(map(str.__ne__, given, given[1:], strict=False))
    result: Attributed = []
    for name, match, text in zip(names, matches, texts, strict=True):
        if name and match:
            result.append((name, text[match.end() :]))
        else:
            result.append((result[-1][0] if at_changes and result else None, text))
    return result if given else None


def are_names(labels: Sequence[str]) -> bool:
    """Whether labels say who speaks, rather than what is said or only that something is."""
    counts = Counter(labels)
    if all(not label or _NOT_A_NAME.fullmatch(label) for label in counts) and len(counts) < 3:
        return False
    if len(counts) == len(labels) > 2 and all(map(_SERIAL.fullmatch, counts)):
        return False
    like_names = sum(count for label, count in counts.items() if _could_be_name(label, count))
    return 3 * like_names >= 2 * len(labels) and len(counts) <= max(12, min(len(labels) / 3, 64))


def _could_be_name(text: str, count: int) -> bool:
    """What recurs may be spelled in any way. What stands once has to look like a name, and not like a clause."""
    words = text.split()
    if not words or len(words) > 8 or text[-1] in "?!,":
        return False
    small = sum(word[0].islower() for word in words)
    return count > 1 or (len(words) <= 5 and text[-1] != "." and (len(words) <= 2 or 2 * small <= len(words) - 1))


def by_label(labels: Sequence[str]) -> list[tuple[str | None, Meaning]]:
    """The speaker and the meaning of labels that may be names, `Name: text`, or text alone."""
    explicit = [_EXPLICIT.fullmatch(label) for label in labels]
    rest = [label for label, match in zip(labels, explicit, strict=True) if not match]
    others = iter(_by_plain_label(rest))
    return [(match[1], meaning(match[2])) if match else next(others) for match in explicit]


def _by_plain_label(labels: Sequence[str]) -> list[tuple[str | None, Meaning]]:
    if split := prefixed(labels):
        return [(name, meaning(text) if text.strip() else Meaning.SPEECH) for name, text in split]
    meanings = [Meaning.SPEECH if label in ("", "0") else meaning(label) for label in labels]
    spoken = [label for label, what in zip(labels, meanings, strict=True) if what & Meaning.SPEECH]
    names = set(spoken) if are_names(spoken) else set()

    def attributed(label: str, what: Meaning) -> tuple[str | None, Meaning]:
        if label not in names:
            return None, what
        person, kind = parse(label)
        return (person, Meaning.LAUGHTER) if kind is Kind.LAUGHTER and person in names else (label, what)

    return list(map(attributed, labels, meanings, strict=False))
