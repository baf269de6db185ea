"""What a label or a line of transcript says about vocal activity. The words themselves go no further."""

import re
from enum import Enum, IntFlag, auto
from functools import lru_cache


class Meaning(IntFlag):
    """What a labelled span holds."""

    NOTHING = 0
    SPEECH = auto()
    LAUGHTER = auto()
    LAUGH_AMONG_WORDS = auto()
    """There is a laugh somewhere in the span, but the file does not say where."""
    UNOBSERVED = auto()
    """The span is a hole in the annotation."""


class Style(Enum):
    """The sort of text that a label is, which decides what its words and brackets mean."""

    WORD = auto()
    """One word of running speech, where a bare `noise` or `laugh` is something that was said."""
    UTTERANCE = auto()
    """Brackets may hold words, as in overlap or doubt, so only known events count as events."""
    CAPTION = auto()
    """Whatever stands in brackets describes a sound."""


PAUSES = frozenset(
    {"sil", "silence", "silent", "pause", "noise", "nonspeech", "non-speech", "non_speech", "no speech", "0"}
)
"""Labels, in lower case, that stand for a stretch without speech."""
_SOUNDS = frozenset({"breath", "inbreath", "outbreath", "cough", "coughs", "music", "click", "sigh", "applause"})
_LAUGHS = frozenset({"laugh", "laughs", "laughter", "laughing", "chuckle", "chuckles", "giggle", "giggles"})
_ALIGNER_PAUSES = frozenset({"sil", "SIL", "!SIL", "sp", "pau", "h#", "<s>", "</s>", "<eps>", "NSN", "nsn"})

# A transcriber's mark: text in brackets, stars or notes, or one of CHAT's `&=events`.
_MARK = re.compile(
    r"\(\([^()]{0,200}\)\)|\([^()]{0,200}\)|\[[^\[\]]{0,200}\]|<[^<>]{0,200}>|\{[^{}]{0,200}\}"
    r"|\*[^*]{1,40}\*|&=\S+|♪[^♪]{0,200}♪"
)
# Text without any of these characters holds no mark and no sign, and needs no closer look.
_MARK_CHARACTER = re.compile(r"[(\[<{*&♪@$°]")
_MAX_SPACES_IN_EVENT = 3
"""In a transcript, single brackets around a longer text hold a clause that was said."""

# What a mark may describe: a laugh, another event or a timed pause, and speech that could not be made out.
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
_SPELLED_LAUGH = re.compile(r"(?:(?:h[ae][ -]?){2,}+h?|(?:h[ae]h[ -]?){2,}+)[.!]?")  # `haha`, `heh heh`
_BREATH = re.compile(r"(?<!\w)(?:[.°]h+|h+°)(?!\w)")  # `.hh`, `°hh` and `hh°`
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")

_CACHED_LABELS = 2**14


@lru_cache(maxsize=_CACHED_LABELS)
def meaning(label: str, style: Style = Style.UTTERANCE) -> Meaning:
    """Classify a label: `[noise]` and `(0.3)` are nothing, `((laughs))` is laughter, and `[inaudible]` is speech."""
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
    if text[:1].isalnum() and not _MARK_CHARACTER.search(text):
        return Meaning.SPEECH
    if _LAUGHED_WORD.fullmatch(text):
        return Meaning.SPEECH | Meaning.LAUGHTER
    return _meaning_with_marks(text, style)


def _meaning_with_marks(text: str, style: Style) -> Meaning:
    """Take out the marks and signs that are not speech, and see whether any word remains."""
    has_laugh = False

    def spoken_part(match: re.Match[str]) -> str:
        nonlocal has_laugh
        mark = match[0]
        is_description = mark.startswith(("((", "&=", "♪")) or (style is Style.CAPTION and mark[0] in "[(*")
        if not is_description and mark.count(" ") > _MAX_SPACES_IN_EVENT:
            return mark
        if _LAUGH.search(mark):
            has_laugh = True
            return " "
        if _UNCLEAR.search(mark):
            return "x"  # stands for the words that could not be made out
        if is_description or _EVENT.search(mark):
            return " "
        return mark

    spoken, mark_count = _MARK.subn(spoken_part, text)
    is_unclear_speech = False
    if style is not Style.WORD:
        spoken = _BREATH.sub(" ", spoken)
        spoken, sign_count = _LAUGH_SIGN.subn(" ", spoken)
        has_laugh = has_laugh or sign_count > 0
        is_unclear_speech = "?" in spoken and not mark_count and not has_laugh

    if is_unclear_speech or _LETTER_OR_DIGIT.search(spoken):
        return Meaning.SPEECH | Meaning.LAUGH_AMONG_WORDS if has_laugh else Meaning.SPEECH
    return Meaning.LAUGHTER if has_laugh else Meaning.NOTHING
