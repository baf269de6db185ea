"""What a label or a line of transcript says about vocal activity. The words themselves go no further."""

import re
from enum import Enum, IntFlag, auto
from functools import lru_cache


class Meaning(IntFlag):
    NOTHING = 0
    SPEECH = auto()
    LAUGHTER = auto()
    LAUGH_AMONG_WORDS = auto()
    """There is a laugh somewhere in the span, but the file does not say where."""
    UNOBSERVED = auto()


class Style(Enum):
    WORD = auto()
    """One word of running speech, where a bare `noise` or `laugh` is something that was said."""
    UTTERANCE = auto()
    """Brackets may hold words, as in overlap or doubt, so only known events count as events."""
    CAPTION = auto()
    """Whatever stands in brackets describes a sound."""


PAUSES = frozenset(
    {"sil", "silence", "silent", "pause", "noise", "nonspeech", "non-speech", "non_speech", "no speech", "0"}
)
_SOUNDS = frozenset({"breath", "inbreath", "outbreath", "cough", "coughs", "music", "click", "sigh", "applause"})
_LAUGHS = frozenset({"laugh", "laughs", "laughter", "laughing", "chuckle", "chuckles", "giggle", "giggles"})
_ALIGNER_PAUSES = frozenset({"sil", "SIL", "!SIL", "sp", "pau", "h#", "<s>", "</s>", "<eps>", "NSN", "nsn"})

_MARK = re.compile(
    r"\(\([^()]{0,200}\)\)|\([^()]{0,200}\)|\[[^\[\]]{0,200}\]|<[^<>]{0,200}>|\{[^{}]{0,200}\}"
    r"|\*[^*]{1,40}\*|&=\S+|♪[^♪]{0,200}♪"
)
_MAY_MARK = re.compile(r"[(\[<{*&♪@$°]")
_LAUGH = re.compile(
    r"laugh|chuckl|giggl|snicker|\blach(?:t|en)|gelächter|\bri(?:res?|t|sas?|sos?|sata|e)\b|\bríe|笑|\blg\b"
)
_EVENT = re.compile(
    r"(?<![a-z])(?:sil|silence|silent|pau|pause|sp|sl|ns|br|cg|ls|p:|no[n\W_]*speech|(?:in|out)?breath\w*|(?:in|ex)hal\w*"
    r"|\w*noise|cough\w*|music|click\w*|\w*smack\w*|sigh\w*|sniff\w*|sneez\w*|throat|applause|static|beep\w*|blank"
    r"|nonvocal|yawn\w*)(?![a-z])|^\W*(?:\d[\d.,]*|[.-]+)\W*$"
)
_UNCLEAR = re.compile(
    r"(?<![a-z_-])(?<!no )(?:speech|speak\w*|spoken|crosstalk"
    r"|inaudible|unintelligible|indistinct|unclear|unk|xxx?)(?![a-z])"
    r"|^\(\( *\)\)$"
)
_LAUGHED_WORD = re.compile(r"\[laughter-\S+\]")  # Switchboard
_LAUGH_SIGN = re.compile(r"(?<![^\s\"])(?:@+|\$+)(?![\w@$]| ?\d)")  # Du Bois's and the GAP corpus's
_SPELLED_LAUGH = re.compile(r"(?:(?:h[ae][ -]?){2,}+h?|(?:h[ae]h[ -]?){2,}+)[.!]?")
_BREATH = re.compile(r"(?<!\w)(?:[.°]h+|h+°)(?!\w)")
_WORD = re.compile(r"[^\W_]")


@lru_cache(maxsize=2**14)
def meaning(label: str, style: Style = Style.UTTERANCE) -> Meaning:
    """`[noise]` and `(0.3)` are nothing, `((laughs))` is laughter, and `[inaudible]` is speech."""
    label = label.strip().strip('"')
    text = label.lower()
    if label in _ALIGNER_PAUSES:
        return Meaning.NOTHING
    if text == "[unobserved]":
        return Meaning.UNOBSERVED
    if style is not Style.WORD:
        if text in PAUSES or text in _SOUNDS:
            return Meaning.NOTHING
        if text in _LAUGHS or _SPELLED_LAUGH.fullmatch(text):
            return Meaning.LAUGHTER
    if text[:1].isalnum() and not _MAY_MARK.search(text):
        return Meaning.SPEECH
    if _LAUGHED_WORD.fullmatch(text):
        return Meaning.SPEECH | Meaning.LAUGHTER

    laughs = 0

    def spoken_part(match: re.Match[str]) -> str:
        nonlocal laughs
        mark = match[0]
        # In a transcript, single brackets around a whole clause hold words.
        described = mark.startswith(("((", "&=", "♪")) or (style is Style.CAPTION and mark[0] in "[(*")
        if not described and mark.count(" ") > 3:
            return mark
        if _LAUGH.search(mark):
            laughs += 1
            return " "
        if _UNCLEAR.search(mark):
            return "x"
        return " " if described or _EVENT.search(mark) else mark

    rest, marks = _MARK.subn(spoken_part, text)
    if style is not Style.WORD:
        rest, signs = _LAUGH_SIGN.subn(" ", _BREATH.sub(" ", rest))
        laughs += signs
    if _WORD.search(rest) or ("?" in rest and not marks and not laughs and style is not Style.WORD):
        return Meaning.SPEECH | Meaning.LAUGH_AMONG_WORDS if laughs else Meaning.SPEECH
    return Meaning.LAUGHTER if laughs else Meaning.NOTHING
