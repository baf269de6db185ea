"""What a tier's name says: whose it is, and what it holds."""

import re
from enum import IntEnum


class Kind(IntEnum):
    """Tiers of speech come first, from the finest to the coarsest."""

    WORDS = 0
    PHONES = 1
    STRETCHES = 2
    UTTERANCES = 3
    UNKNOWN = 4
    TURNS = 5
    LAUGHTER = 6
    LIKELY_OTHER = 7
    """A word such as `head`, which may also be part of what a person is called."""
    OTHER = 8


_VOCABULARY = {
    Kind.WORDS: "word wort wörter mot palabra token",
    Kind.PHONES: "phone phoneme syllable syll",
    Kind.STRETCHES: "ipu speech vad sounding silence talkspurt",
    Kind.UTTERANCES: "utterance utt phrase sentence segment text txt tx transcript transcription trs orthography "
    "ortho ort verbal spch talk backchannel",
    Kind.TURNS: "turn",
    Kind.LAUGHTER: "laugh laughter laughing lachen rire risa",
    Kind.LIKELY_OTHER: "head hand face body eye smile nod event action code ref note topic task phase tone pitch "
    "noise pause overlap gap music breath da act emotion language ft ge mb ps mor gra com",
    Kind.OTHER: "comment remark kommentar commentaire gaze gesture gest posture translation gloss gls pos morph "
    "morpheme lemma prosody intonation nonverbal background context situation",
}
_KINDS = {word + plural: kind for kind, words in _VOCABULARY.items() for word in words.split() for plural in ("", "s")}
_NOBODY = re.compile(r"(?:speakers?|spk|default|tier|main|diari[sz]ation)?", re.IGNORECASE)
_TOKEN = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[^\W\d_][^\W\dA-Z_]*|\d+")
_JOINTS = " _-.:/@|[]()\"'"


def tokens(name: str) -> list[str]:
    """The words and numbers of a name, in lower case: `Spk1Words` and `spk_1-words` give the same."""
    return [token.casefold() for token in _TOKEN.findall(name)]


def parse(name: str) -> tuple[str, Kind]:
    """The person, which is empty if the name has none, and the kind."""
    found = [(match.span(), _KINDS[word]) for match in _TOKEN.finditer(name) if (word := match[0].casefold()) in _KINDS]
    kinds = [kind for _, kind in found]
    if not kinds:
        return ("", Kind.UTTERANCES) if _NOBODY.fullmatch(name.strip()) else (name.strip(), Kind.UNKNOWN)
    # The gloss of words is no tier of speech.
    kind = max(kinds) if max(kinds) >= Kind.LAUGHTER else min(kinds)
    kind = Kind.LAUGHTER if kind is Kind.LIKELY_OTHER and Kind.LAUGHTER in kinds else kind
    if "@" in name:  # ELAN's own convention is kind@person
        return name.rpartition("@")[2].strip(), kind
    edges = [0, *(edge for span, _ in found for edge in span), len(name)]
    pieces = (name[start:end].strip(_JOINTS) for start, end in zip(edges[::2], edges[1::2], strict=True))
    person = " ".join(filter(None, pieces))
    return "" if _NOBODY.fullmatch(person) else person, kind


def without_shared_ending(names: list[str]) -> list[str]:
    """`A-x` and `B-x` are `A` and `B`."""
    while len(set(names)) > 1:
        heads, tails = zip(*(split_last(name) for name in names), strict=True)
        if not all(heads) or len({tail.casefold() for tail in tails}) > 1:
            break
        names = list(heads)
    return names


def split_last(name: str) -> tuple[str, str]:
    """A name before and after its last separator. Without one, the first part is empty."""
    match = re.fullmatch(r"(.*[^ _.-])[ _.-]+([^ _.-]+)", name)
    return (match[1], match[2]) if match else ("", name)
