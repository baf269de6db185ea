"""Setting a conversation among human ones of like size and segmentation.

The reference is a table of excerpts of real conversation. Human-likeness is learnt from nothing else: it has seen
no example of unnatural talk.
"""

from typing import NamedTuple, Self

import numpy as np

from turnscope.core.results import Result
from turnscope.measures.rhythm import MEASURES, Rhythm
from turnscope.models.base import Model
from turnscope.models.modelfile import Arrays, Settings
from turnscope.models.registry import shipped_model
from turnscope.turntaking.base import Floats

_PEERS = 200
"""How many of the nearest excerpts a conversation is compared with."""

# The range that each matched property is clipped to, and how much of a difference in it is a distance of 1.
_SPEAKER_RANGE = (1, 12)
_LOG_SPEAKER_UNIT = 0.15
_SHORT_PAUSE_RANGE_SECONDS = (0.2, 4)
_LOG_SHORT_PAUSE_UNIT = 0.4
_TRANSFER_RANGE = (3, 300)
_LOG_TRANSFER_UNIT = 0.7
_ABUTTING_UNIT = 0.15
_OVERLAP_MARKING_DISTANCE = 100.0
"""So large that timings which mark overlap are never matched with timings which do not."""

_CENTRAL_95 = [0.025, 0.975]
_CENTRAL_90_AND_MEDIAN = [0.05, 0.5, 0.95]
_Z_OF_95TH_PERCENTILE = 1.645
_MAX_DEVIATIONS_IN_CENTRAL_90 = 5
"""However narrow one side of the distribution is, the central 90% spans no more standard deviations than this."""
_MIN_STANDARD_DEVIATION = 0.04

_HALVING_Z = 3.5
"""This many standard deviations on one measure halve the score."""
_NOTABLE_Z = 2.5
"""A measure that is further off than this many standard deviations is reported."""


class Finding(Result, frozen=True):
    """A measure in which a conversation is unlike human ones."""

    measure: str
    """The measure's name, such as `slowest_response`."""
    participant: str | None
    """Whose measure it is, or None if it is the whole conversation's."""
    finding: str
    """What is off, in words."""
    value: float
    """The conversation's figure, in the measure's own unit."""
    low: float
    """The 2.5th percentile among like human conversations."""
    high: float
    """The 97.5th percentile among them."""


class Placement(Result, frozen=True):
    """Where a perplexity stands among those of like human conversations."""

    fraction_below: float
    """The fraction of them that have a lower perplexity."""
    low: float
    """Their 5th percentile."""
    median: float
    """Their median."""
    high: float
    """Their 95th percentile."""


class Likeness(NamedTuple):
    """How human a conversation's timing is."""

    score: float | None
    """From 0 to 1, or None if there are too few floor transfers to tell."""
    findings: list[Finding]
    """The measures that pull the score down, the worst first."""


def matching_coordinates(rhythm: Rhythm) -> list[float]:
    """Place a conversation by its size and segmentation, so that like conversations lie within about 1 of it."""
    return [
        np.log(np.clip(rhythm.speakers, *_SPEAKER_RANGE)) / _LOG_SPEAKER_UNIT,
        np.log(np.clip(rhythm.short_pause, *_SHORT_PAUSE_RANGE_SECONDS)) / _LOG_SHORT_PAUSE_UNIT,
        np.log(np.clip(rhythm.transfers, *_TRANSFER_RANGE)) / _LOG_TRANSFER_UNIT,
        rhythm.abutting / _ABUTTING_UNIT,
        _OVERLAP_MARKING_DISTANCE if rhythm.marks_overlap else 0.0,
    ]


class HumanReference(Model):
    """A table with a row for each excerpt of human conversation, stored as columns by name.

    `circumstances` holds the `matching_coordinates`, and `offsets` the histogram of floor transfer offsets.
    `surprise_KIND` is the mean negative log probability of a whole frame under the shipped model of that kind. The
    other columns are the `MEASURES`.
    """

    kind = "human-reference"

    def __init__(self, table: Arrays) -> None:
        self.table = table

    def stored(self) -> tuple[Settings, Arrays]:
        return {}, self.table

    @classmethod
    def restore(cls, settings: Settings, arrays: Arrays) -> Self:
        return cls(arrays)


class Peers:
    """The human excerpts that are nearest to one conversation in size and segmentation."""

    def __init__(self, rhythm: Rhythm) -> None:
        self._rhythm = rhythm
        self._table = shipped_model("human", HumanReference).table
        differences = self._table["circumstances"] - np.array(matching_coordinates(rhythm))
        self._rows = np.argsort(np.square(differences).sum(axis=1), kind="stable")[:_PEERS]

    def offsets(self) -> Floats:
        """Return their mean share of floor transfers in each bin of the histogram, with the bins outside its range."""
        return np.asarray(self._column("offsets").mean(axis=0))

    def place(self, model: str, perplexity: float) -> Placement | None:
        """Rank a perplexity among theirs. Returns None for a monologue, or a model that the reference lacks."""
        column = f"surprise_{model}"
        if column not in self._table or self._rhythm.speakers < 2:
            return None
        # The surprisal of a whole frame changes little with the number of speakers, so near sizes can stand in.
        perplexities = np.exp(self._column(column) / self._rhythm.speakers)
        low, median, high = np.quantile(perplexities, _CENTRAL_90_AND_MEDIAN).round(4).tolist()
        return Placement(float((perplexities < perplexity).mean()), low, median, high)

    def likeness(self) -> Likeness:
        """Score the conversation by how far its measures lie from theirs."""
        values = {name: float(value) for name, value in self._rhythm.values.items() if not np.isnan(value)}
        if not values:
            return Likeness(None, [])
        z_scores = {name: self._z_score(name, value) for name, value in values.items()}
        # Fourth powers let ordinary variation pass, and leave the score to the few measures that are far off.
        score = 1 / (1 + sum((z_score / _HALVING_Z) ** 4 for z_score in z_scores.values()))
        return Likeness(float(f"{score:.4g}"), self._findings(values, z_scores))

    def _findings(self, values: dict[str, float], z_scores: dict[str, float]) -> list[Finding]:
        """List the measures that are far off. Of those that say the same about one person, the worst is kept."""
        notable = [name for name, z_score in z_scores.items() if abs(z_score) > _NOTABLE_Z]
        findings: dict[tuple[str, str | None], Finding] = {}
        for name in sorted(notable, key=lambda name: -abs(z_scores[name])):
            low, high = np.quantile(self._column(name), _CENTRAL_95).round(3).tolist()
            if low <= values[name] <= high:
                continue
            text = MEASURES[name].too_high if z_scores[name] > 0 else MEASURES[name].too_low
            person = self._rhythm.participants.get(name)
            findings.setdefault((text, person), Finding(name, person, text, round(values[name], 3), low, high))
        return list(findings.values())

    def _z_score(self, name: str, value: float) -> float:
        """Return the weighted distance from their median, in standard deviations of the half on the value's side."""
        measure = MEASURES[name]
        quantiles = np.quantile(self._column(name), _CENTRAL_90_AND_MEDIAN)
        low, median, high, scaled = measure.scale(np.append(quantiles, value))
        side = high - median if scaled > median else median - low
        standard_deviation = max(
            side / _Z_OF_95TH_PERCENTILE, (high - low) / _MAX_DEVIATIONS_IN_CENTRAL_90, _MIN_STANDARD_DEVIATION
        )
        return measure.weight * float((scaled - median) / standard_deviation)

    def _column(self, name: str) -> Floats:
        return self._table[name][self._rows].astype(np.float64)
