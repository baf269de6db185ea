"""What a tier's labels look like, in any language: a transcript, bare marks of speech, or codes."""

import re
from collections import Counter
from enum import Enum, auto
from functools import cached_property

import numpy as np

from turnscope.core.spans import Spans
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.io.annotations import tiernames
from turnscope.io.annotations.coverage import MAX_OVERLAP_OF_SPEAKERS, share_within
from turnscope.io.annotations.labels import Meaning, Style, meaning
from turnscope.io.tiers.tiermap import UNTRANSCRIBED, Tier, TimedEntry


class Content(Enum):
    """The sort of labels on a tier. None of them shows by itself whether the tier is a speaker's."""

    TEXT = auto()
    """Varied words: a transcript, or comments."""
    MARKS = auto()
    """No label, or one such as `x`, which says only that something happens."""
    CODES = auto()
    """Labels that recur or are too short for their time: a coding scheme, or a child's few words."""


_SPEECH_MARK = re.compile(r"speech|sounding|sound|voice|talk(?:ing)?|speak(?:ing)?|x+\W*|yyy\W*|www\W*|0\W+|\W+")
_LETTER = re.compile(r"[^\W\d_]")
_NUMBER = re.compile(r"\d+")
_MIN_SHARE_OF_MARKS = 0.8
_FEEDBACK = re.compile(
    r"(?:\W*+(?:[mh]{2,}+|u[hm]+|huh|[aoeä]h+a?|yeah|yep|yes|ok(?:ay)?|j[ao]+|nee|genau|oui|ouais|s[iíì]m?|vale|tak"
    r"|evet|да|うん|はい|ええ|嗯+|对+|네|응)\b){1,4}\W*+"
)
"""What listeners say, and a coder or a commentator does not write."""
_MIN_SHARE_OF_FEEDBACK = 0.4
_MAX_FEEDBACK_SECONDS = 2
_MAX_FEEDBACK_CHARACTERS = 30

_SAMPLED_ENTRIES = 120
"""A tier's labels are judged by the first so many."""
_MIN_BYTES_PER_SECOND = 4
"""Speech takes 10 to 25 bytes of UTF-8 a second to write down, whatever the script."""
_MAX_RATIO_OF_RATES = 3
_MIN_WORDS_IN_PROSE = 3
_MAX_WORDS_IN_CODE = 5
_MAX_CODES = 30
_MIN_USES_OF_CODE = 3
_MIN_CODED_ENTRIES = 6
_BLOCK_TOLERANCE_SECONDS = 0.02
_MIN_BLOCK_SECONDS = 5
_MIN_SHARE_OF_TALK = 0.15
"""Comments that happen to lie in pauses last for less than this fraction of the others' speech."""


class Profile:
    """Measurements of the annotations on one tier that could be speech. Each is made when it is first needed."""

    def __init__(self, tier: Tier) -> None:
        self.tier = tier

    @cached_property
    def content(self) -> Content:
        """The sort of labels."""
        count = self._words.total()
        if not self.tier.controlled and any(_LETTER.search(label) for label in self._words):
            words_per_label = sum(len(label.split()) * uses for label, uses in self._words.items()) / count
            if words_per_label > _MAX_WORDS_IN_CODE:
                return Content.TEXT
            if not self.labels_recur and (self.is_dense or words_per_label >= _MIN_WORDS_IN_PROSE):
                return Content.TEXT
        return Content.MARKS if count <= (1 - _MIN_SHARE_OF_MARKS) * len(self._sample) else Content.CODES

    @property
    def is_talk(self) -> bool:
        """Whether the labels are those that a speaker's tier usually has."""
        return self.content is not Content.CODES or self.has_feedback

    @property
    def is_transcript(self) -> bool:
        """Whether the labels are varied, and long enough to be all that was said."""
        return self.content is Content.TEXT and self.is_dense

    @property
    def count(self) -> int:
        """The number of annotations."""
        return len(self.tier.spoken)

    @property
    def speech(self) -> Spans:
        """The time of the annotations."""
        return self.tier.speech

    @cached_property
    def span_seconds(self) -> float:
        """The mean length of a run of annotations without a gap."""
        return self.speech.duration / len(self.speech) if self.speech else 0.0

    @property
    def may_be_frame(self) -> bool:
        """Whether the spans are long enough to hold others' speech, and their labels are no transcript."""
        return self.span_seconds >= _MIN_BLOCK_SECONDS and not self.is_transcript

    @property
    def labels_recur(self) -> bool:
        """Whether a few labels are used again and again."""
        different = len(self._words)
        min_count = max(_MIN_CODED_ENTRIES, _MIN_USES_OF_CODE * different)
        return 0 < different <= _MAX_CODES and self._words.total() >= min_count

    @property
    def is_dense(self) -> bool:
        """Whether the labels are about as long as a transcript of their time would be."""
        return self._bytes_per_second >= _MIN_BYTES_PER_SECOND

    @cached_property
    def has_feedback(self) -> bool:
        """Whether a brief annotation is something like `mhm`."""
        return not self.tier.controlled and any(map(_is_feedback, self.tier.spoken))

    @property
    def is_mostly_feedback(self) -> bool:
        """Whether so many of them are that this must be a listener."""
        return self.has_feedback and sum(map(_is_feedback, self._sample)) >= _MIN_SHARE_OF_FEEDBACK * len(self._sample)

    @property
    def is_blank(self) -> bool:
        """Whether no annotation has a label."""
        return self.tier.holds_only(UNTRANSCRIBED)

    @property
    def only_describes(self) -> bool:
        """Whether every label stands in brackets, as a description of a sound does."""
        return bool(self._words) and not any(meaning(label, Style.CAPTION) & Meaning.SPEECH for label in self._words)

    @cached_property
    def is_blocks(self) -> bool:
        """Whether the annotations are long and all of one length, but for a last one that may be cut short."""
        lengths = np.array([end - start for start, end, _ in self.tier.timed]) / TICKS_PER_SECOND
        if len(lengths) > 2 and lengths[-1] < lengths[0]:
            lengths = lengths[:-1]
        return bool(
            len(lengths) > 1 and lengths[0] >= _MIN_BLOCK_SECONDS and np.ptp(lengths) <= _BLOCK_TOLERANCE_SECONDS
        )

    def is_labelled_like(self, other: Profile) -> bool:
        """Whether two tiers follow one convention, as the speakers' tiers of a file do."""
        if self.shares_codes_with(other):
            return True
        if self.content is other.content is Content.TEXT:
            slower, faster = sorted([self._bytes_per_second, other._bytes_per_second])
            return self.is_dense == other.is_dense or faster <= _MAX_RATIO_OF_RATES * slower
        return self.content is other.content is Content.MARKS and not self._marks.isdisjoint(other._marks)

    def shares_codes_with(self, other: Profile) -> bool:
        """Whether half the labels of the tier with fewer occur on the other too."""
        shared = len(self._codes & other._codes)
        return shared > 0 and 2 * shared >= min(len(self._codes), len(other._codes))

    def acts_like_speaker(self, others: list[Profile]) -> bool:
        """Whether the tier takes turns with `others`, and has a speaker's name, labels or share of the talk."""
        talk = Spans.union(other.speech for other in others)
        if not self.speech or share_within(self.speech, talk) > MAX_OVERLAP_OF_SPEAKERS:
            return False
        if self.has_feedback or any(tiernames.are_alike(self._person, other._person) for other in others):
            return True
        return self.is_talk and self.count > 1 and self.speech.duration >= _MIN_SHARE_OF_TALK * talk.duration

    @property
    def _sample(self) -> list[TimedEntry]:
        return self.tier.spoken[:_SAMPLED_ENTRIES]

    @cached_property
    def _bytes_per_second(self) -> float:
        size = sum(len(label.encode(errors="replace")) * uses for label, uses in self._words.items())
        length = sum(end - start for start, end, label in self._sample if label in self._words)
        return size * TICKS_PER_SECOND / max(length, 1)

    @cached_property
    def _person(self) -> str:
        return tiernames.parse(self.tier.name).person or self.tier.name

    @cached_property
    def _marks(self) -> set[str]:
        """The labels that only mark speech. An empty one stands for the tier's own name."""
        marks = {label for _, _, label in self._sample} - self._words.keys()
        return {label if _SPEECH_MARK.fullmatch(label.lower()) else "" for label in marks}

    @cached_property
    def _codes(self) -> set[str]:
        """The labels, with all numbers made the same. A tier with a great many has no codes."""
        if len(self._words) > _MAX_CODES and self.content is Content.TEXT:
            return set()
        return {_NUMBER.sub("0", label) for label in self._words}

    @cached_property
    def _words(self) -> Counter[str]:
        """How often each label occurs that is more than a mark of speech or the tier's own name."""
        names = (self.tier.name.lower(), self.tier.participant.lower())
        counts = Counter(label for _, _, label in self._sample)
        for label in list(counts):
            if label.lower() in names or _SPEECH_MARK.fullmatch(label.lower()):
                del counts[label]
        return counts


def _is_feedback(entry: TimedEntry) -> bool:
    start, end, label = entry
    is_brief = end - start <= _MAX_FEEDBACK_SECONDS * TICKS_PER_SECOND and len(label) <= _MAX_FEEDBACK_CHARACTERS
    return is_brief and _FEEDBACK.fullmatch(label.lower()) is not None
