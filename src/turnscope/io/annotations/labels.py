"""What a label or a line of transcript says about vocal activity. The words themselves go no further."""

import re
from collections import Counter
from collections.abc import Sequence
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
    """An annotator's label, which may be words or a code: a bare `pause`, `music` or `0` is no speech.

    Brackets may hold words, as in overlap or doubt, so only known events count as events.
    """
    TRANSCRIPT = auto()
    """What somebody said: a bare `Pause`, `music` or `0` is an answer. Brackets are as in an `UTTERANCE`."""
    CAPTION = auto()
    """A `TRANSCRIPT` in which whatever stands in brackets describes a sound."""


PAUSES = frozenset(
    {"sil", "silence", "silent", "pause", "noise", "nonspeech", "non-speech", "non_speech", "no speech", "0"}
)
"""Labels, in lower case, that stand for a stretch without speech."""
_SOUNDS = frozenset({"breath", "inbreath", "outbreath", "cough", "coughs", "music", "click", "sigh", "applause"})
_CODES = PAUSES | _SOUNDS
_NEVER_SAID = frozenset({"sil", "nonspeech", "non-speech", "non_speech", "no speech", "inbreath", "outbreath"})
"""The codes that are no answer to any question."""
_LAUGHS = frozenset({"laugh", "laughs", "laughter", "laughing", "chuckle", "chuckles", "giggle", "giggles"})
_ALIGNER_PAUSES = frozenset({"sil", "SIL", "!SIL", "sp", "pau", "h#", "<s>", "</s>", "<eps>", "NSN", "nsn"})

_MIN_USES_OF_CODE = 3
_MIN_SHARE_OF_CODE = 0.1
"""Among transcribed words, a bare `pause` or `noise` that makes up this share of the labels is a code."""

# Markdown's bold, and the HTML tags for styles of text.
_BOLD = re.compile(r"\*{2,3}+([^*]++)\*{2,3}+")
_STYLE_TAG = re.compile(r"</?(?:[biup]|em|strong|mark|span|font|div)(?: [^<>]{0,200})?>")

# A transcriber's mark: text in brackets, stars or notes, or one of CHAT's `&=events`.
# Square brackets around another mark, as in `[<laugh> yes]`, only show overlap.
_MARK = re.compile(
    r"\(\([^()]{0,200}\)\)|\([^()]{0,200}\)|\[[^\[\]<]{0,200}\]|<[^<>]{0,200}>|\{[^{}]{0,200}\}"
    r"|\*[^*]{1,40}\*|&=\S{1,200}|♪[^♪]{0,200}♪"
)
# Text without any of these characters holds no mark and no sign, and needs no closer look.
_MARK_CHARACTER = re.compile(r"[(\[<{*&♪@$°]")
_MAX_SPACES_IN_EVENT = 3
"""In a transcript, single brackets around a longer text hold a clause that was said."""
_MAX_WORDS_IN_STARS = 2
"""Stars around a longer text are italics."""

# What a mark may describe: a laugh, another event or a timed pause, and speech that could not be made out.
_LAUGH = re.compile(
    r"laugh|chuckl|giggl|snicker|\blach(?:t|en)|gelächter|\bri(?:res?|t|sas?|sos?|sata|e)\b|\bríe|笑|\blg\b"
)
_EVENT = re.compile(
    r"(?<![a-z])(?:sil|silence|silent|pau|pause|sp|sl|ns|br|cg|ls|p:|no[n\W_]*speech|(?:in|out)?breath\w*|(?:in|ex)hal\w*"
    r"|\w*noise|cough\w*|musi[ck]|click\w*|\w*smack\w*|sigh\w*|sniff\w*|sneez\w*|throat|applause?|static|beep\w*"
    r"|blank|ts|claps?|nonvocal|yawn\w*)(?![a-z])|^\W*(?:\d[\d.,]*|[.-]+)\W*$"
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
    if "**" in text or "</" in text:
        text = _STYLE_TAG.sub("", _BOLD.sub(r"\1", text)).strip()
    if style is not Style.WORD:
        is_code = text in _NEVER_SAID or label in ("silence", "SILENCE")
        if is_code or (style is Style.UTTERANCE and text in _CODES):
            return Meaning.NOTHING
        if text in _LAUGHS or _SPELLED_LAUGH.fullmatch(text):
            return Meaning.LAUGHTER
    if text[:1].isalnum() and not _MARK_CHARACTER.search(text):
        return Meaning.SPEECH
    if _LAUGHED_WORD.fullmatch(text):
        return Meaning.SPEECH | Meaning.LAUGHTER
    return _meaning_with_marks(text, style)


def meanings(labels: Sequence[str], style: Style = Style.TRANSCRIPT) -> list[Meaning]:
    """Classify all the labels of a column or a tier, which together show whether a bare `pause` or `0` was said.

    It is a code where the labels hold no words but one mark for speech, or where it recurs as no answer does.
    """
    counts = Counter(labels)
    by_label = {label: meaning(label, style) for label in counts}
    spoken = [label for label, what in by_label.items() if what is Meaning.SPEECH]
    maybe_codes = [label for label in spoken if label.lower() in _CODES]
    holds_only_codes = len(spoken) == len(maybe_codes) + 1 and counts.total() > len(counts)
    min_uses = max(_MIN_USES_OF_CODE, _MIN_SHARE_OF_CODE * counts.total())
    for label in maybe_codes:
        if holds_only_codes or (label != "0" and counts[label] >= min_uses):
            by_label[label] = Meaning.NOTHING
    return [by_label[label] for label in labels]


def _meaning_with_marks(text: str, style: Style) -> Meaning:
    """Take out the marks and signs that are not speech, and see whether any word remains."""
    has_laugh = False

    def spoken_part(match: re.Match[str]) -> str:
        nonlocal has_laugh
        mark = match[0]
        is_description = mark.startswith(("((", "&=", "♪")) or (style is Style.CAPTION and mark[0] in "[(")
        if mark[0] == "*" and len(mark.strip("*").split()) > _MAX_WORDS_IN_STARS:
            return mark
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
