"""Setting a conversation among human ones of like size and segmentation.

The reference is a table of stretches of real conversation. Human-likeness is learnt from nothing else: it has seen
no example of unnatural talk.
"""

from typing import Self

import numpy as np

from turnscope.core.results import Result
from turnscope.measures.rhythm import MEASURES, Rhythm, Values
from turnscope.models import modelfile
from turnscope.models.base import Model
from turnscope.models.registry import shipped_model

_NEIGHBOURS = 200
_HALVING = 3.5  # standard deviations on one measure that halve the score
_NOTABLE = 2.5
_LEAST_SPREAD = 0.04


class Finding(Result, frozen=True):
    """A measure that is off. 95% of like human conversations lie from `low` to `high`."""

    measure: str
    participant: str | None
    finding: str
    value: float
    low: float
    high: float


class Placement(Result, frozen=True):
    """The fraction of like human conversations with a lower perplexity, and where 90% of them lie."""

    fraction_below: float
    low: float
    median: float
    high: float


def circumstances(rhythm: Rhythm) -> list[float]:
    """Coordinates in which like conversations lie within about 1 of each other."""
    return [
        np.log(np.clip(rhythm.speakers, 1, 12)) / 0.15,
        np.log(np.clip(rhythm.short_pause, 0.2, 4)) / 0.4,
        np.log(np.clip(rhythm.transfers, 3, 300)) / 0.7,
        rhythm.abutting / 0.15,
        100.0 * rhythm.marks_overlap,
    ]


class HumanReference(Model):
    """The measures of excerpts of human conversations, as columns by name."""

    kind = "human-reference"

    def __init__(self, table: modelfile.Arrays) -> None:
        self.table = table

    def stored(self) -> tuple[modelfile.Settings, modelfile.Arrays]:
        return {}, self.table

    @classmethod
    def restore(cls, settings: modelfile.Settings, arrays: modelfile.Arrays) -> Self:
        return cls(arrays)


def _reference() -> modelfile.Arrays:
    return shipped_model("human", HumanReference).table


class Peers:
    """The human conversations that are most like one conversation in everything but their naturalness."""

    def __init__(self, rhythm: Rhythm) -> None:
        self._rhythm = rhythm
        distances = np.square(_reference()["circumstances"] - np.array(circumstances(rhythm))).sum(axis=1)
        self._rows = np.argsort(distances, kind="stable")[:_NEIGHBOURS]

    def _column(self, name: str) -> Values:
        return _reference()[name][self._rows].astype(np.float64)

    def offsets(self) -> Values:
        """Their mean share of floor transfers in each bin of the histogram, with those below and above its range."""
        return np.asarray(self._column("offsets").mean(axis=0))

    def place(self, model: str, perplexity: float) -> Placement | None:
        if f"surprise_{model}" not in _reference() or self._rhythm.speakers < 2:
            return None
        # The surprise of a whole frame changes little with the number of speakers, so near sizes can stand in.
        others = np.exp(self._column(f"surprise_{model}") / self._rhythm.speakers)
        return Placement(float((others < perplexity).mean()), *np.quantile(others, [0.05, 0.5, 0.95]).round(4).tolist())

    def likeness(self) -> tuple[float | None, list[Finding]]:
        """From 0 to 1, and the measures that pull it down, the worst first. None with too few floor transfers."""
        known = {name: float(value) for name, value in self._rhythm.values.items() if not np.isnan(value)}
        if not known:
            return None, []
        deviations = {name: self._deviation(name, value) for name, value in known.items()}
        findings: dict[tuple[str, str | None], Finding] = {}
        for name in sorted(known, key=lambda name: -abs(deviations[name])):
            low, high = np.quantile(self._column(name), [0.025, 0.975]).round(3).tolist()
            if abs(deviations[name]) > _NOTABLE and not low <= known[name] <= high:
                text = MEASURES[name].too_high if deviations[name] > 0 else MEASURES[name].too_low
                person = self._rhythm.whose.get(name)
                findings.setdefault((text, person), Finding(name, person, text, round(known[name], 3), low, high))
        # Fourth powers let ordinary variation pass, and leave the score to the few measures that are far off.
        score = 1 / (1 + sum((deviation / _HALVING) ** 4 for deviation in deviations.values()))
        return float(f"{score:.4g}"), list(findings.values())

    def _deviation(self, name: str, value: float) -> float:
        """In standard deviations, taken from the half of the human conversations on the value's side."""
        scale = MEASURES[name].scale
        low, median, high, own = scale(np.append(np.quantile(self._column(name), [0.05, 0.5, 0.95]), value))
        side = high - median if own > median else median - low
        return MEASURES[name].weight * float((own - median) / max(side / 1.645, (high - low) / 5, _LEAST_SPREAD))
