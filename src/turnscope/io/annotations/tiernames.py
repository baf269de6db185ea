"""What a tier's name says: whose it is, and what it holds."""

import re
from enum import IntEnum
from string import digits
from typing import NamedTuple


class Kind(IntEnum):
    """What a tier holds. Tiers of speech come first, from the finest to the coarsest."""

    WORDS = 0
    PHONES = 1
    INTERPAUSAL_UNITS = 2
    UTTERANCES = 3
    UNKNOWN = 4
    """The name has no known word in it, and is most likely that of a person."""
    TURNS = 5
    LAUGHTER = 6
    LIKELY_OTHER = 7
    """The name has a word such as `head`, which may also be part of what a person is called."""
    OTHER = 8
    """Neither speech nor laughter."""

    @property
    def is_speech(self) -> bool:
        """Whether a tier of this kind holds speech."""
        return self < Kind.LAUGHTER


class TierName(NamedTuple):
    """The two things that a tier's name can say."""

    person: str
    """Empty if the name has no person in it."""
    kind: Kind


_VOCABULARY = {
    Kind.WORDS: "word wort wörter mot palabra token",
    Kind.PHONES: "phone phoneme syllable syll",
    Kind.INTERPAUSAL_UNITS: "ipu speech vad sounding silence talkspurt",
    Kind.UTTERANCES: "utterance utt phrase sentence segment text txt tx transcript transcription trs orthography "
    "ortho ort verbal spch talk backchannel",
    Kind.TURNS: "turn",
    Kind.LAUGHTER: "laugh laughter laughing lachen rire risa",
    Kind.LIKELY_OTHER: "head hand face body eye smile nod event action code ref note topic task phase tone pitch "
    "noise pause overlap gap music breath da act emotion language ft ge mb ps mor gra com",
    Kind.OTHER: "comment remark notes gaze gesture gest posture translation gloss gls pos morph morpheme lemma "
    "prosody intonation nonverbal background context situation "
    # Only its name tells a tier with a few comments from someone who seldom speaks.
    "kommentar kommentare anmerkung anmerkungen bemerkung bemerkungen notizen commentaire remarque commentaar "
    "opmerking opmerkingen notities comentario comentário notas observaciones commento commenti комментарии 备注 備考",
}
_KIND_OF_WORD = {word: kind for kind, words in _VOCABULARY.items() for word in words.split()}
_KIND_OF_WORD = {f"{word}s": kind for word, kind in _KIND_OF_WORD.items()} | _KIND_OF_WORD

_MOTHER = "MOT"
"""The speaker code of CHILDES, which is not the French for `word`."""

SPEAKER_WORD = r"speakers?|spk|sprecher|sprekers?|locuteurs?|hablantes?|parlante|falantes?|diari[sz]ation"
"""A pattern for the name of a tier that says who speaks, or that holds the speech of someone without a name."""
_GENERIC_NAME = re.compile(rf"(?:{SPEAKER_WORD}|default|tier|main)?", re.IGNORECASE)
_SERIAL_ENDING = re.compile(r"(?:(?<!\d)\d{1,4}|(?<![A-Z])[A-Z])$")
_SPEAKER_CODE = re.compile(r"[A-Z]{1,3}\d{0,3}")
# A run of capitals, a word with at most one capital in front, or a number.
_TOKEN = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[^\W\d_][^\W\dA-Z_]*|\d+")
_PUNCTUATION = " _-.:/@|[]()\"'"


def tokens(name: str) -> list[str]:
    """Split a name into words and numbers, in lower case: `Spk1Words` and `spk_1-words` give the same."""
    return [token.casefold() for token in _TOKEN.findall(name)]


def parse(name: str) -> TierName:
    """Split a name such as `A-words`, `Utterance_A` or `tx@A` into its person and its kind."""
    keywords = [
        match for match in _TOKEN.finditer(name) if match[0].casefold() in _KIND_OF_WORD and match[0] != _MOTHER
    ]
    if not keywords:
        if _GENERIC_NAME.fullmatch(name.strip()):
            return TierName("", Kind.UTTERANCES)
        return TierName(name.strip(), Kind.UNKNOWN)

    kind = _deciding_kind([_KIND_OF_WORD[match[0].casefold()] for match in keywords])
    if "@" in name:  # ELAN's own convention is kind@person
        return TierName(name.rpartition("@")[2].strip(), kind)
    person = _without_keywords(name, keywords)
    return TierName("" if _GENERIC_NAME.fullmatch(person) else person, kind)


def _deciding_kind(kinds: list[Kind]) -> Kind:
    """Choose among the kinds that one name mentions. `word gloss` is no speech, and `laugh event` is laughter."""
    for kind in (Kind.OTHER, Kind.LAUGHTER, Kind.LIKELY_OTHER):
        if kind in kinds:
            return kind
    return min(kinds)


def _without_keywords(name: str, keywords: list[re.Match[str]]) -> str:
    pieces = []
    position = 0
    for keyword in keywords:
        pieces.append(name[position : keyword.start()].strip(_PUNCTUATION))
        position = keyword.end()
    pieces.append(name[position:].strip(_PUNCTUATION))
    return " ".join(piece for piece in pieces if piece)


def are_alike(name: str, other: str) -> bool:
    """Whether two names belong to one series of speakers, as `CHI` and `FA1` or `spreker 1` and `spreker 2` do."""
    if name == other:
        return False
    if _SPEAKER_CODE.fullmatch(name) and _SPEAKER_CODE.fullmatch(other):
        return len(name) == len(other) or name.rstrip(digits) == other.rstrip(digits)
    return _in_series(name) == _in_series(other)


def _in_series(name: str) -> str:
    """Replace the number or capital that ends a name such as `Speaker B`."""
    return _SERIAL_ENDING.sub("#", name)


def adds_words(longer: str, shorter: str) -> bool:
    """Whether a name is another with words put before or after it. `Child 2` beside `Child` is a second person."""
    if shorter.casefold() not in longer.casefold():
        return False
    words = tokens(longer)
    own = tokens(shorter)
    if not 0 < len(own) < len(words):
        return False
    return words[-len(own) :] == own or (words[: len(own)] == own and not words[-1].isdigit())


def without_shared_ending(names: list[str]) -> list[str]:
    """Remove the last words of the names for as long as they all share them: `A-x` and `B-x` are `A` and `B`."""
    while len(set(names)) > 1:
        heads, tails = zip(*map(split_last, names), strict=True)
        if not all(heads) or len({tail.casefold() for tail in tails}) > 1:
            break
        names = list(heads)
    return names


def split_last(name: str) -> tuple[str, str]:
    """Split a name at its last separator. Without one, the first part is empty."""
    if match := re.fullmatch(r"(.*[^ _.-])[ _.-]+([^ _.-]+)", name):
        return match[1], match[2]
    return "", name
