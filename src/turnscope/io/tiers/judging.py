"""Whether one tier is nobody's speech, from how it lies over the others.

Speakers take turns. Other tiers either frame the talk, as scenes and sampled clips do, or run alongside it, as gaze,
codes and comments do. Labels alone never rule a tier out, because a speaker's may be empty, all alike or very few.
"""

from dataclasses import dataclass
from enum import StrEnum

from turnscope.core.spans import Spans
from turnscope.io.annotations import coverage
from turnscope.io.annotations.coverage import share_of_edges, share_within, take_turns
from turnscope.io.tiers.content import Content, Profile


class Verdict(StrEnum):
    """Why a tier is left out, in the words that the user sees."""

    NO_SPEECH = "it only describes sounds"
    TILES = "it fills the recording with a few codes"
    BLOCKS = "it marks blocks of one length"
    FRAMES = "it spans other people's speech"
    SUMS_UP = coverage.SUMS_UP
    SAME_TIMES = "it repeats the times of other tiers"
    GAPS = "it marks the gaps between the speakers"
    OTHER_TIER_OF_SPEAKER = "it describes someone whose speech is on another tier"
    CONTROLLED = "its labels come from a controlled vocabulary"
    ALONGSIDE = "it runs alongside the talk and takes no turns"
    NO_PARTICIPANT = "it states no participant, and is unlike the tiers that do"
    DEPENDS = "it depends on a tier that is left out"
    DOUBTFUL = "it may or may not be a participant's speech"
    """Only the user can tell."""


NEARLY_ALL = 0.9
_MIN_FRAME_RATIO = 1.5
"""A frame's spans are this many times as long as those within them."""
_MAX_TURN_SECONDS = 30
"""A speaker's annotations are shorter than this on average, unless the others only listen."""
_MAX_BLANK_SECONDS = 60
"""Empty annotations that are longer than this on average are not plainly a lecturer's."""
_MAX_FEEDBACK_SECONDS = 0.9
"""The mean length of what mere listeners say."""
_MIN_FILL = 0.35
"""Others seldom speak for this fraction of a speaker's time."""
_HIGH_FILL = 0.5
"""They do not reach this one even if whole turns are marked."""
_NEARLY_FULL = 0.75
_MIN_FRAMED_SPANS = 4

_EDGE_TOLERANCE_SECONDS = 0.02
_MIN_OVERLAP = 0.4
_MIN_OVERLAP_OF_CHANCE = 0.75
"""A tier that pays no heed to the talk overlaps it about as much as chance would have it, and a speaker far less."""
_MIN_ANNOTATIONS = 3
"""Fewer than this may all overlap the talk by accident."""
_MAX_COMMENT_SHARE = 0.3
"""Comments last for less than this fraction of the talk."""
_MIN_COMMENT_SECONDS = 1.5
"""What is said during another's turn is briefer than this on average."""


@dataclass
class _Contents:
    """The speech of finer tiers that lies within a tier's spans."""

    tiers: list[Profile]
    count: int
    mean_seconds: float
    fill: float
    """The fraction of the tier's time that it takes."""
    is_exchange: bool
    """Whether several people take turns in it."""


@dataclass
class Suspect:
    """A tier, and those that it is compared with."""

    profile: Profile
    talk: list[Profile]
    """The other people's tiers that are labelled as speech is."""
    coded: list[Profile]
    """The rest of the other people's tiers."""
    is_named_like_speaker: bool

    def judge_as_frame(self) -> Verdict | None:
        """Return a verdict if the tier's long spans hold other people's speech."""
        profile = self.profile
        others = self._unframing(self.talk) or self._unframing(self.coded)
        inner = [other for other in others if other.span_seconds * _MIN_FRAME_RATIO <= profile.span_seconds]
        if not inner:
            return None
        framed = [other.speech & profile.speech for other in inner]
        count = sum(map(len, framed))
        contents = _Contents(
            tiers=inner,
            count=count,
            mean_seconds=sum(spans.duration for spans in framed) / max(count, 1),
            fill=share_within(profile.speech, Spans.union(framed)),
            is_exchange=count >= _MIN_FRAMED_SPANS and take_turns(framed),
        )
        is_peer = any(map(profile.is_labelled_like, self.talk + inner))
        if share_within(_speech_of(others), profile.speech) >= NEARLY_ALL:
            return self._judge_over_all(contents, is_peer)
        is_unlike_speakers = inner[0] in self.talk and not is_peer and not self.is_named_like_speaker
        is_telling = contents.is_exchange or profile.content is Content.CODES
        return self._frame_verdict if is_unlike_speakers and is_telling and contents.fill >= _HIGH_FILL else None

    @property
    def _frame_verdict(self) -> Verdict:
        return Verdict.BLOCKS if self.profile.is_blocks else Verdict.FRAMES

    def _judge_over_all(self, contents: _Contents, is_peer: bool) -> Verdict | None:
        """Judge a tier that covers all the others. A peer is labelled as one of them is."""
        profile = self.profile
        is_text = profile.content is Content.TEXT
        is_full = contents.fill >= _HIGH_FILL and contents.count >= _MIN_FRAMED_SPANS
        is_like_speaker = is_peer and contents.fill < _NEARLY_FULL
        may_be_speaker = self.is_named_like_speaker or is_like_speaker
        if is_full and (contents.is_exchange or not may_be_speaker):
            if is_peer and self.is_named_like_speaker:
                return None
            return Verdict.DOUBTFUL if is_like_speaker and not profile.is_blank else self._frame_verdict
        if self.is_named_like_speaker or self._is_lecturer(contents):
            return None
        if profile.is_blocks and not is_text:
            return Verdict.BLOCKS
        if self._lacks_participant(contents.tiers):
            return Verdict.NO_PARTICIPANT
        if contents.fill < _MIN_FILL and (is_text or contents.mean_seconds < _MAX_FEEDBACK_SECONDS):
            return self._judge_over_little(is_peer)
        if not is_peer and (contents.is_exchange or profile.content is Content.CODES):
            return Verdict.FRAMES if contents.tiers[0] in self.talk else Verdict.DOUBTFUL
        if profile.span_seconds >= _MAX_TURN_SECONDS and contents.count >= 2 * _MIN_FRAMED_SPANS:
            return Verdict.FRAMES if contents.is_exchange and profile.is_blank else Verdict.DOUBTFUL
        return None

    def _is_lecturer(self, contents: _Contents) -> bool:
        """Whether the others say little and briefly, and either that is feedback or this tier holds words."""
        if contents.fill >= _MIN_FILL or contents.mean_seconds >= _MIN_COMMENT_SECONDS:
            return False
        if all(other.is_mostly_feedback for other in contents.tiers):
            return True
        return self.profile.content is Content.TEXT and not self._lacks_participant(contents.tiers)

    def _judge_over_little(self, is_peer: bool) -> Verdict | None:
        """Judge a tier that covers the little that the others say: a lecturer's, or that of a quiet scene."""
        profile = self.profile
        if profile.content is Content.MARKS:
            is_one_block = profile.is_blank and profile.span_seconds >= _MAX_BLANK_SECONDS
            return Verdict.DOUBTFUL if is_one_block else None
        return None if is_peer else Verdict.DOUBTFUL

    def judge_as_annotation(self) -> Verdict | None:
        """Return a verdict if the tier codes, translates or comments on the talk."""
        profile = self.profile
        if not self.talk or profile.content is Content.MARKS:
            return None
        anyone = _speech_of(self.talk)
        overlap = share_within(profile.speech, anyone)
        if overlap >= NEARLY_ALL and self._repeats_times(anyone):
            return Verdict.SAME_TIMES
        if self.is_named_like_speaker or profile.has_feedback or profile.tier.participant:
            return None

        chance = share_within(Spans.around([anyone, profile.speech]), anyone)
        takes_no_turns = overlap >= max(_MIN_OVERLAP, _MIN_OVERLAP_OF_CHANCE * chance)
        is_peer = any(map(profile.is_labelled_like, self.talk))
        if not is_peer and not profile.is_talk and self._marks_gaps():
            return Verdict.GAPS
        if profile.tier.controlled and not is_peer and (takes_no_turns or len(self.talk) > 1):
            return Verdict.CONTROLLED
        if self._lacks_participant(self.talk):
            has_other_type = all(other.tier.type_name != profile.tier.type_name for other in self.talk)
            if has_other_type or self._is_written_otherwise() or (takes_no_turns and not self._is_brief()):
                return Verdict.NO_PARTICIPANT
        if takes_no_turns and (profile.count >= _MIN_ANNOTATIONS or (profile.may_be_frame and not is_peer)):
            is_like_comments = (
                overlap >= NEARLY_ALL * chance and profile.speech.duration < _MAX_COMMENT_SHARE * anyone.duration
            )
            return self._judge_overlapping(is_peer, is_like_comments)
        if self._lacks_participant(self.talk) and not profile.acts_like_speaker(self.talk):
            return Verdict.DOUBTFUL
        return None

    def _judge_overlapping(self, is_peer: bool, is_like_comments: bool) -> Verdict | None:
        """Tell a tier that takes no turns from a listener's."""
        profile = self.profile
        is_beside_exchange = take_turns([other.speech for other in self.talk])
        if not is_peer and not (profile.is_transcript and self._is_brief()):
            is_beside_transcript = not self._is_brief() and any(other.is_transcript for other in self.talk)
            return Verdict.ALONGSIDE if is_beside_exchange or is_beside_transcript else Verdict.DOUBTFUL
        if not is_beside_exchange or not is_like_comments or profile.content is not Content.TEXT or self._is_brief():
            return None
        return Verdict.ALONGSIDE if self._is_written_otherwise() else Verdict.DOUBTFUL

    def _repeats_times(self, anyone: Spans) -> bool:
        """Whether the tier starts and stops where others do, and is not one speaker's part of a tier of all speech."""
        profile = self.profile
        speech = [other.speech for other in self.talk]
        if profile.tier.participant and self.is_named_like_speaker:
            return False
        if share_of_edges(profile.speech, speech, _EDGE_TOLERANCE_SECONDS) < NEARLY_ALL:
            return False
        if not profile.is_talk and not any(map(profile.is_labelled_like, self.talk)):
            return True
        return any(share_within(spans, profile.speech) >= NEARLY_ALL for spans in (anyone, *speech))

    def _marks_gaps(self) -> bool:
        """Whether the annotations run from where one of several speakers stops to where one starts, or the reverse."""
        if len(self.talk) < 2 or self.profile.count < _MIN_ANNOTATIONS:
            return False
        speech = [other.speech for other in self.talk]
        silences = [Spans.around(speech) - spans for spans in speech]
        return share_of_edges(self.profile.speech, speech + silences, _EDGE_TOLERANCE_SECONDS) >= NEARLY_ALL

    def _unframing(self, others: list[Profile]) -> list[Profile]:
        """Leave out the coarser tiers that frame this one in turn."""
        own = self.profile
        return [
            other
            for other in others
            if other.span_seconds < own.span_seconds or share_within(own.speech, other.speech) < NEARLY_ALL
        ]

    def _lacks_participant(self, others: list[Profile]) -> bool:
        return not self.profile.tier.participant and all(other.tier.participant for other in others)

    def _is_written_otherwise(self) -> bool:
        """Whether the name is in lower case, and no speaker's is."""
        return self.profile.tier.name.islower() and not any(other.tier.name.islower() for other in self.talk)

    def _is_brief(self) -> bool:
        return self.profile.span_seconds < _MIN_COMMENT_SECONDS


def _speech_of(profiles: list[Profile]) -> Spans:
    return Spans.union(profile.speech for profile in profiles)
