"""The default labeller of hot spots."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.engines.network import Floats
from turnscope.engines.regression import sigmoid
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Array, HeldOut
from turnscope.labelling.results import Classification, HotSpot, Validation
from turnscope.labelling.talk.context import ContextFeatures
from turnscope.labelling.talk.involvement import INVOLVED, JOKING, InvolvementNetwork, head_logits
from turnscope.labelling.talk.neural import segments_of
from turnscope.labelling.talk.window_features import family
from turnscope.labelling.talk.windows import Windows
from turnscope.labelling.training.scoring import hot

_STATIC = [
    *(("shares", layer) for layer in ("laughter", "both", "speech")),
    ("overlap", "laughter"),
    ("overlap", "either"),
]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class HotSpotLabeller(InvolvementNetwork):
    """A window's `p` is the chance that it holds involved speech. Each `variant` of input has weights of its own."""

    kind = "hotspots-neural"
    head = INVOLVED
    validations: dict[str, Validation] = field(default_factory=dict)
    """For each variant, where they were measured apart."""

    def configure(self, cases: Sequence[Example]) -> Self:
        return replace(self, validations={})

    def validation_for(self, case: Example) -> Validation | None:
        return self.validations.get(variant(case), self.validation)

    def calibrate(self, held_out: HeldOut) -> Self:
        arrays = dict(self.arrays)
        for name in sorted({variant(case) for case, _ in held_out}):
            own = [(case, outputs) for case, outputs in held_out if variant(case) == name]
            truth = np.concatenate([hot(Windows.of(case.talk), _vocal(case.talk), case.labels) for case, _ in own])
            arrays |= self._refitted(name, np.vstack([_summaries(*pair) for pair in own]), truth)
        return replace(self, arrays=arrays)

    def predict(self, case: Example, evidence: Floats) -> Classification:
        chances = sigmoid(_summaries(case, evidence) @ self.arrays[variant(case)]).round(3)
        spots = map(HotSpot, *Windows.of(case.talk).seconds.tolist(), chances.tolist(), strict=False)
        return Classification(case.talk.name, hotspots=list(spots))


def _vocal(talk: Conversation) -> Conversation:
    """With laughter as speech too, since marked words may have been laughed."""
    return replace(talk, speech={name: own | (talk.laughter or {}).get(name, own) for name, own in talk.speech.items()})


def variant(case: Example) -> str:
    """What the input shows of laughter. Laughed speech is the strongest sign, and most inputs cannot show it."""
    if case.talk.laughter is None:
        return "speech"
    return "laughed speech" if case.features(ContextFeatures).marks_laughed_speech else "laughter"


def _summaries(case: Example, outputs: Floats) -> Array:
    """[windows, inputs]: sums of powers of the cells' chances, from their total up to nearly their maximum, and the
    thesis's static features."""
    cells, windows = segments_of(case), Windows.of(case.talk)
    order = np.argsort(cells.middles)
    bounds = cells.middles[order].searchsorted(windows.seconds)
    joking, involved = (sigmoid(head_logits(outputs, head)) for head in (JOKING, INVOLVED))
    starts = np.flatnonzero(np.diff(cells.spans, prepend=-1))
    # Each span also counts once, by its peak, however long it is.
    peaks = np.maximum.reduceat(involved, starts)[cells.spans]
    once = 1 / np.bincount(cells.spans)[cells.spans]
    terms = np.array([involved, involved**2, once * peaks, once * peaks**2, once * peaks**4, joking**2])[:, order]
    totals = np.pad(terms.cumsum(axis=1), ((0, 0), (1, 0)))
    sums = np.log(
        np.maximum(totals[:, bounds[1]] - totals[:, bounds[0]], 0) + np.array([[1e-2, 1e-4, 1e-3, 1e-5, 1e-8, 1e-4]]).T
    )
    static = [np.log(family(case.talk, windows, *pair)[:, :3] + 0.005) + 4 for pair in _STATIC]
    return np.column_stack([*sums, *static, np.ones(len(windows))])
