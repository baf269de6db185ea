"""The default labeller of attempts to amuse."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.engines.network import Floats
from turnscope.engines.regression import logistic_regression, sigmoid
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Array, HeldOut
from turnscope.labelling.results import Classification, Humour
from turnscope.labelling.sequences import Rows, Seconds, on_axis
from turnscope.labelling.talk.involvement import HUMOUR_HEAD, InvolvementLabeller, head_logits
from turnscope.labelling.talk.neural import segments_of
from turnscope.labelling.talk.segments import Segments

_SMOOTHING_SECONDS = 2.05
_MARGIN_SECONDS = 0.4
_JOINING_SECONDS = 2 * _MARGIN_SECONDS  # spans whose margins would meet are one
_LONGEST_RUN_INTO_LAUGH_SECONDS = 2.0
_TIME_DECIMALS = 6

_SPAN_REGRESSION = "span"
_IDENTITY_PRECISION = 20.0
"""How firmly the scaling of the logits is drawn towards leaving them as they are."""
_LEAST_SLOPE = 0.1
_EPSILON = 1e-9


class _Candidates(NamedTuple):
    """The runs of segments whose logits pass the threshold."""

    firsts: Rows
    lasts: Rows
    inputs: Array
    """[runs, 3], for the regression: the peak logit, the log of the summed probabilities, and a one."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class HumourLabeller(InvolvementLabeller):
    """Finds spans of high humour logits, and gives each the probability that it holds an attempt to amuse."""

    kind = "humour-neural"
    head = HUMOUR_HEAD

    threshold: float = 0.0
    """The smoothed logit above which a segment belongs to a span."""

    def why_unavailable(self, example: Example) -> str | None:
        if example.talk.laughter is None:
            return "the input says nothing about laughter"
        return super().why_unavailable(example)

    def configure(self, examples: Sequence[Example]) -> Self:
        model = super().configure(examples)
        return model.without_regressions([_SPAN_REGRESSION]) if model.from_scratch else model

    def calibrate(self, held_out: HeldOut) -> Self:
        truths = [self.label_indices(example) >= 0 for example, _ in held_out]
        logits = [_smoothed_logits(segments_of(example), scores) for example, scores in held_out]
        threshold = _fit_threshold(np.concatenate(logits), np.concatenate(truths))

        inputs = []
        hits = []
        for (example, _), example_logits, truth in zip(held_out, logits, truths, strict=True):
            candidates = _find_candidates(segments_of(example), example_logits, threshold)
            true_so_far = np.append(0, np.cumsum(truth))
            inputs.append(candidates.inputs)
            hits.append(true_so_far[candidates.lasts + 1] > true_so_far[candidates.firsts])
        model = replace(self, threshold=threshold)
        return model.with_regression(_SPAN_REGRESSION, np.vstack(inputs), np.concatenate(hits))

    def predict(self, example: Example, scores: Floats) -> Classification:
        talk = example.talk
        segments = segments_of(example)
        candidates = _find_candidates(segments, _smoothed_logits(segments, scores), self.threshold)
        probabilities = sigmoid(candidates.inputs @ self.arrays[_SPAN_REGRESSION])
        rows = segments.rows[candidates.firsts]
        ends = _extend_into_laughs(talk, rows, segments.ends[candidates.lasts])
        starts, ends = _add_margins(talk, rows, segments.starts[candidates.firsts], ends)
        records = zip(
            starts.round(_TIME_DECIMALS).tolist(),
            ends.round(_TIME_DECIMALS).tolist(),
            rows.tolist(),
            probabilities.round(3).tolist(),
            strict=True,
        )
        spans = [Humour(talk.participants[row], start, end, p) for start, end, row, p in sorted(records)]
        return Classification(talk.name, humour=spans)


def _smoothed_logits(segments: Segments, outputs: Floats) -> Array:
    """Each segment's humour logit, averaged with its speaker's segments nearby, since a joke is a whole remark."""
    logits = head_logits(outputs, HUMOUR_HEAD)
    return _moving_average(logits, on_axis(segments.rows, segments.middles), radius=_SMOOTHING_SECONDS)


def _moving_average(values: Array, times: Seconds, radius: float) -> Array:
    """The mean of the values within `radius` seconds of each of the ascending times."""
    totals = np.append(0, np.cumsum(values))
    firsts = times.searchsorted(times - radius)
    stops = times.searchsorted(times + radius)
    return np.asarray((totals[stops] - totals[firsts]) / (stops - firsts))


def _fit_threshold(logits: Array, truth: Array) -> float:
    """The logit with the fewest misses plus false alarms: where the Platt-scaled probability passes the base rate."""
    ones = np.ones(len(logits))
    inputs = np.column_stack([logits, ones])
    identity = np.array([1.0, 0.0])
    slope, intercept = logistic_regression(inputs, truth.astype(np.float64), ones, identity, _IDENTITY_PRECISION)
    base_logit = np.log((truth.sum() + 1) / ((~truth).sum() + 1))
    return float((base_logit - intercept) / max(slope, _LEAST_SLOPE))


def _find_candidates(segments: Segments, logits: Array, threshold: float) -> _Candidates:
    above = np.flatnonzero(logits > threshold)
    if not len(above):
        return _Candidates(above, above, np.zeros((0, 3)))
    speaker_changes = np.diff(segments.rows[above]) != 0
    pauses = segments.starts[above[1:]] - segments.ends[above[:-1]]
    run_starts = np.flatnonzero(np.append(True, speaker_changes | (pauses > _JOINING_SECONDS)))
    run_ends = np.append(run_starts[1:], len(above)) - 1
    peaks = np.maximum.reduceat(logits[above], run_starts)
    masses = np.add.reduceat(sigmoid(logits[above]) + _EPSILON, run_starts)
    inputs = np.column_stack([peaks, np.log(masses), np.ones(len(peaks))])
    return _Candidates(above[run_starts], above[run_ends], inputs)


def _extend_into_laughs(talk: Conversation, rows: Rows, ends: Seconds) -> Seconds:
    """Let each span run on into its speaker's own laugh, since a detector takes laughed words for laughter."""
    extended = ends.copy()
    for row, laughs in enumerate((talk.laughter or {}).values()):
        span_ends = ends[rows == row]
        laughs_begun = laughs.starts.searchsorted((span_ends + _JOINING_SECONDS) * TICKS_PER_SECOND)
        latest_laugh_ends = np.append(0, laughs.ends / TICKS_PER_SECOND)[laughs_begun]
        extended[rows == row] = np.clip(latest_laugh_ends, span_ends, span_ends + _LONGEST_RUN_INTO_LAUGH_SECONDS)
    return extended


def _add_margins(talk: Conversation, rows: Rows, starts: Seconds, ends: Seconds) -> tuple[Seconds, Seconds]:
    """Widen each span, but not beyond the recording or into its speaker's next span."""
    ((first, last),) = talk.observed.extent
    starts = np.maximum(starts - _MARGIN_SECONDS, first)
    has_next = np.diff(rows, append=-1) == 0
    limits = np.where(has_next, np.roll(starts, -1), last)
    return starts, np.minimum(ends + _MARGIN_SECONDS, limits)
