"""The default labeller of hot spots: the windows that hold involved speech."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Self

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.engines.network import Floats
from turnscope.engines.regression import sigmoid
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Array, HeldOut
from turnscope.labelling.results import Classification, HotSpot, Validation
from turnscope.labelling.talk.context import ContextFeatures
from turnscope.labelling.talk.features.columns import Columns
from turnscope.labelling.talk.involvement import HUMOUR_HEAD, INVOLVEMENT_HEAD, InvolvementLabeller, head_logits
from turnscope.labelling.talk.neural import segments_of
from turnscope.labelling.talk.segments import Segments
from turnscope.labelling.talk.window_features import family, family_names
from turnscope.labelling.talk.windows import Windows
from turnscope.labelling.training.scoring import hot_windows

_VARIANTS = ("speech", "laughter", "laughed speech")

_POOLING_FLOORS = {
    "involvement": 1e-2,
    "involvement^2": 1e-4,
    "span_peak_involvement": 1e-3,
    "span_peak_involvement^2": 1e-5,
    "span_peak_involvement^4": 1e-8,
    "humour^2": 1e-4,
}
"""What is added to each sum of probabilities before its logarithm is taken."""

_STATIC_FAMILIES = (
    ("shares", "laughter"),
    ("shares", "both"),
    ("shares", "speech"),
    ("overlap", "laughter"),
    ("overlap", "either"),
)
_STATIC_RANKS = 3
_STATIC_FLOOR = 0.005
_STATIC_OFFSET = 4


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class HotSpotLabeller(InvolvementLabeller):
    """A logistic regression on each window's pooled network outputs, with weights for each `variant` of input."""

    kind = "hotspots-neural"
    head = INVOLVEMENT_HEAD

    validations: dict[str, Validation] = field(default_factory=dict)
    """The validation of each variant, where they were measured apart."""

    def configure(self, examples: Sequence[Example]) -> Self:
        model = replace(super().configure(examples), validations={})
        if not model.from_scratch:
            return model
        # The variants that the examples lack are neither refitted nor validated, and keep the shipped weights.
        return model.without_regressions(
            {variant(example) for example in examples if not self.why_unavailable(example)}
        )

    def validation_for(self, example: Example) -> Validation | None:
        return self.validations.get(variant(example), self.validation)

    def calibrate(self, held_out: HeldOut) -> Self:
        inputs = defaultdict(list)
        truths = defaultdict(list)
        for example, scores in held_out:
            talk = example.talk
            inputs[variant(example)].append(_regression_inputs(example, scores))
            truths[variant(example)].append(
                hot_windows(Windows.of(talk), _with_laughter_as_speech(talk), example.labels)
            )
        model = self
        for name in sorted(inputs):
            model = model.with_regression(name, np.vstack(inputs[name]), np.concatenate(truths[name]))

        # A variant whose weights were cleared may have no held-out example. It then learns from all the others.
        for name in _VARIANTS:
            if name in self.arrays and name not in inputs and not self.arrays[name].any():
                all_inputs = np.vstack(list(chain.from_iterable(inputs.values())))
                all_truths = np.concatenate(list(chain.from_iterable(truths.values())))
                model = model.with_regression(name, all_inputs, all_truths)
        return model

    def predict(self, example: Example, scores: Floats) -> Classification:
        probabilities = sigmoid(_regression_inputs(example, scores) @ self.arrays[variant(example)])
        starts, ends = Windows.of(example.talk).seconds.tolist()
        spots = map(HotSpot, starts, ends, probabilities.round(3).tolist(), strict=True)
        return Classification(example.talk.name, hotspots=list(spots))


def variant(example: Example) -> str:
    """What the input shows of laughter. Laughed speech is the strongest sign, and most inputs cannot show it."""
    if example.talk.laughter is None:
        return "speech"
    return "laughed speech" if example.features(ContextFeatures).marks_laughed_speech else "laughter"


def _window_columns(example: Example, outputs: Floats) -> Columns:
    """The named inputs of the regression, with one value for each window."""
    windows = Windows.of(example.talk)
    yield from _pooled_columns(segments_of(example), outputs, windows)
    yield from example.features(_static_columns)
    yield "intercept", np.ones(len(windows))


def _regression_inputs(example: Example, outputs: Floats) -> Array:
    return np.transpose([column for _, column in _window_columns(example, outputs)])


def _pooled_columns(segments: Segments, outputs: Floats, windows: Windows) -> Columns:
    """Log sums of powers of the segments' probabilities, which range from their total to nearly their maximum."""
    humour = sigmoid(head_logits(outputs, HUMOUR_HEAD))
    involvement = sigmoid(head_logits(outputs, INVOLVEMENT_HEAD))
    # Each span also counts once, by its peak, however long it is.
    span_firsts = np.flatnonzero(np.diff(segments.spans, prepend=-1))
    peaks = np.maximum.reduceat(involvement, span_firsts)[segments.spans]
    share_of_span = 1 / np.bincount(segments.spans)[segments.spans]
    terms = {
        "involvement": involvement,
        "involvement^2": involvement**2,
        "span_peak_involvement": share_of_span * peaks,
        "span_peak_involvement^2": share_of_span * peaks**2,
        "span_peak_involvement^4": share_of_span * peaks**4,
        "humour^2": humour**2,
    }
    by_time = np.argsort(segments.middles)
    firsts, stops = segments.middles[by_time].searchsorted(windows.seconds)
    for name, values in terms.items():
        totals = np.append(0, values[by_time].cumsum())
        sums = np.maximum(totals[stops] - totals[firsts], 0)
        yield f"sum.{name}", np.log(sums + _POOLING_FLOORS[name])


def _static_columns(talk: Conversation) -> list[tuple[str, Array]]:
    """The first few of the thesis's static features (Laskowski 2011, section 15.5.5), as logarithms."""
    windows = Windows.of(talk)
    columns: list[tuple[str, Array]] = []
    for kind, layer in _STATIC_FAMILIES:
        values = np.log(family(talk, windows, kind, layer)[:, :_STATIC_RANKS] + _STATIC_FLOOR) + _STATIC_OFFSET
        columns += zip(family_names(kind, layer)[:_STATIC_RANKS], values.T, strict=True)
    return columns


def _with_laughter_as_speech(talk: Conversation) -> Conversation:
    """For finding the true hot spots, since the labelled words may have been laughed."""
    if not talk.laughter:
        return talk
    return replace(talk, speech={name: spans | talk.laughter[name] for name, spans in talk.speech.items()})
