"""Two recordings, or two sets of them, side by side."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.results import Result, Table
from turnscope.core.time import BRIDGE, TICKS_PER_SECOND
from turnscope.measures.bootstrap import RESAMPLES, Median, Ratio, Units, pooled_median, pooled_ratio
from turnscope.measures.floor import floor
from turnscope.measures.intervals import intervals
from turnscope.measures.rhythm import Rhythm
from turnscope.measures.timeline import Timeline
from turnscope.turntaking.base import TurnTakingModel
from turnscope.turntaking.likeness import Peers
from turnscope.turntaking.registry import DEFAULT, ModelLike, turn_taking_model

if TYPE_CHECKING:
    import pandas as pd

_ENOUGH_RECORDINGS = 5


class Compared(Result, frozen=True):
    """`difference` is `b` minus `a`, and `interval` its 95% bootstrap interval."""

    name: str
    a: float | None
    b: float | None
    difference: float | None
    interval: tuple[float, float] | None


class Side(Result, frozen=True):
    recordings: int
    duration: float
    resampled: str
    """`recordings`, or `stretches` of them where there are too few."""


class Comparison(Result, frozen=True):
    measures: list[Compared]
    a: Side
    b: Side
    model: str

    def to_pandas(self) -> pd.DataFrame:
        rows = [[m.name, m.a, m.b, m.difference, *(m.interval or (None, None))] for m in self.measures]
        return Table(["name", "a", "b", "difference", "low", "high"], rows).to_pandas()


def compare(
    a: Conversation | Iterable[Conversation],
    b: Conversation | Iterable[Conversation],
    *,
    bridge: float = BRIDGE,
    model: ModelLike = DEFAULT,
) -> Comparison:
    """Each measure for `a` and `b`, pooled over their recordings. The same input always gives the same intervals."""
    scorer, sides, estimates = turn_taking_model(model), [], []
    for seed, given in enumerate((a, b)):
        talks = [given] if isinstance(given, Conversation) else list(given)
        if not talks:
            raise InputError("each side of a comparison needs at least one recording")
        whole = len(talks) >= _ENOUGH_RECORDINGS
        sides.append(Side(len(talks), round(sum(t.duration for t in talks), 6), "recordings" if whole else "stretches"))
        estimates.append(_estimates(talks, whole, bridge, scorer, np.random.default_rng(seed)))
    measures = [_compared(name, estimates[0][name], estimates[1][name]) for name in estimates[0]]
    return Comparison(measures, sides[0], sides[1], scorer.kind)


def _estimates(
    talks: Sequence[Conversation], whole: bool, bridge: float, model: TurnTakingModel, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """For each measure, its value and then its resampled values."""
    units = [Units.of(talk.observed, whole) for talk in talks]
    count = sum(own.count for own in units)
    weights = np.vstack([np.ones(count), rng.multinomial(count, np.full(count, 1 / count), RESAMPLES)])
    ratios, medians = zip(*(_samples(*pair, bridge, model) for pair in zip(talks, units, strict=True)), strict=True)
    found = {name: pooled_median([own[name] for own in medians], weights) for name in medians[0]}
    found |= {name: pooled_ratio([own[name] for own in ratios], weights) for name in ratios[0]}
    found["perplexity"] = np.exp(found["perplexity"])
    if not whole:  # these belong to whole recordings, so stretches say nothing of how they would vary
        for name in ("speakers", "human_likeness"):
            found[name][1:] = np.nan
    return found


def _samples(
    talk: Conversation, units: Units, bridge: float, model: TurnTakingModel
) -> tuple[dict[str, Ratio], dict[str, Median]]:
    line, rhythm = Timeline.of(talk, bridge), Rhythm.of(talk)
    turns, between = floor(line), intervals(line)
    observed, spoken = units.seconds(talk.observed), units.seconds(line.speech)
    transfers, offsets, once = turns.starts[turns.transfers], turns.offsets, np.full(units.count, 1 / units.count)
    laughter = sum(map(units.seconds, (talk.laughter or {}).values()), 0 * observed)
    times, scores = model.score(talk)
    frames = (times * TICKS_PER_SECOND).astype(np.int64)
    likeness = Peers(rhythm).likeness()[0]

    def per_minute(instants: np.ndarray) -> Ratio:
        return Ratio(units.total(instants), observed / 60)

    def median(starts: np.ndarray, lengths: np.ndarray) -> Median:
        return Median(units.index(starts), lengths / TICKS_PER_SECOND, units.count)

    overlaps = talk.marks_overlap
    ratios = {
        "speakers": Ratio(once * rhythm.speakers, once),
        "silence_share": Ratio(observed - spoken, observed),
        "overlap_share": Ratio(units.seconds(line.overlap) * overlaps, spoken * overlaps),
        "laughter_seconds_per_minute": Ratio(laughter, observed / 60 * (talk.laughter is not None)),
        "turns_per_minute": per_minute(turns.starts),
        "short_feedback_per_minute": per_minute(line.starts[turns.feedback]),
        "transfers_in_overlap": Ratio(
            units.total(transfers[offsets < 0]) * overlaps, units.total(transfers) * overlaps
        ),
        "perplexity": Ratio(units.total(frames, -scores / max(rhythm.speakers, 1)), units.total(frames)),
        "human_likeness": Ratio(once * (likeness or 0), once * (likeness is not None)),
    }
    return ratios, {
        "floor_transfer_offset": median(transfers, offsets),
        "turn_length": median(turns.starts, turns.ends - turns.starts),
        "talkspurt_length": median(line.starts, line.ends - line.starts),
        "gap_length": median(between.gaps.starts, between.gaps.ends - between.gaps.starts),
        "pause_length": median(between.pauses.starts, between.pauses.ends - between.pauses.starts),
        "overlap_length": median(line.overlap.starts, line.overlap.ends - line.overlap.starts),
    }


def _compared(name: str, a: np.ndarray, b: np.ndarray) -> Compared:
    first, second, difference = (None if np.isnan(x) else round(float(x), 6) for x in (a[0], b[0], b[0] - a[0]))
    resampled = (b - a)[1:][~np.isnan(b - a)[1:]]
    if difference is None or len(resampled) < 0.95 * RESAMPLES:
        return Compared(name, first, second, difference, None)
    low, high = np.quantile(resampled, [0.025, 0.975]).round(6).tolist()
    return Compared(name, first, second, difference, (min(low, difference), max(high, difference)))
