"""What tiers say about a recording's clock: times before zero, and the clips that were sampled from it."""

from turnscope.core.errors import quoted
from turnscope.core.spans import Spans
from turnscope.core.time import ticks
from turnscope.io.annotations import tiernames
from turnscope.io.annotations.coverage import share_within
from turnscope.io.annotations.labels import meaning
from turnscope.io.annotations.tiernames import Kind
from turnscope.io.annotations.timings import Timings, spans_of
from turnscope.io.tiers.content import Profile
from turnscope.io.tiers.tiermap import Tier, TierMap

_ROUNDING_SECONDS = 0.05
"""A time that is negative by less than this is zero. It is not worth moving a file off the clock of its audio."""
_MIN_SPEECH_IN_CLIPS = 0.9
"""Annotators finish an utterance that crosses the edge of a clip, so not all speech lies within."""


def signed_ticks(seconds: float, what: str = "time") -> int:
    """Like `ticks`, but allow a time before zero. `start_at_zero` must then be called on the tiers."""
    if not seconds < 0:
        return ticks(seconds, what)
    return 0 if seconds > -_ROUNDING_SECONDS else -ticks(-seconds, what)


def start_at_zero(tiers: list[Tier]) -> int:
    """Delay all the tiers until no speech or laughter starts before zero, and return the delay in ticks."""
    vocal = [tier for tier in tiers if (tier.stated_kind or tiernames.parse(tier.name).kind) <= Kind.LAUGHTER]
    starts = (start for tier in vocal for start, _, label in tier.timed if start < 0 and meaning(label))
    delay = -min(starts, default=0)

    def delayed(time: int | None) -> int | None:
        return None if time is None else max(time + delay, 0)

    for tier in tiers:
        tier.entries = [(delayed(start), delayed(end), label) for start, end, label in tier.entries]
    return delay


def exclude_unsampled_time(timings: Timings, tiers: list[Tier], mapping: TierMap) -> None:
    """If the speech lies in blocks of one length that a spare tier marks, measure no silence between those."""
    speech_tiers = {tier for own in mapping.speech.values() for tier in own}
    spare = [tier for tier in tiers if tier not in speech_tiers and not tier.parent and Profile(tier).is_blocks]
    if not spare:
        return
    speech = Spans.union(spans_of(edges) for edges in timings.speech.values())
    blocks = {tier: tier.spans(lambda _: True) for tier in spare}
    for tier in sorted(spare, key=lambda tier: blocks[tier].duration):
        clips = blocks[tier]
        if len(clips) > 1 and share_within(speech, clips) >= _MIN_SPEECH_IN_CLIPS:
            between = clips.extent - clips
            for start, end in zip(between.starts.tolist(), between.ends.tolist(), strict=True):
                timings.doubtful.extend((start, end))
            timings.notes.append(
                f"The speech lies in the {len(clips)} clips that tier {quoted(tier.name)} marks. The silences "
                "between them were left out of the observed time."
            )
            return
