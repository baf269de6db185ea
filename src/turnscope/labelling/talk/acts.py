"""The default labeller of dialog acts: where each ends, how, and what type it is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from turnscope.core.labels import ENDINGS
from turnscope.engines.network import Floats, Network
from turnscope.engines.regression import softmax
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Array, HeldOut
from turnscope.labelling.marking import is_last, look_up
from turnscope.labelling.results import Act, Classification
from turnscope.labelling.sequences import Rows
from turnscope.labelling.talk.learning import Schedule
from turnscope.labelling.talk.neural import NeuralLabeller, segments_of
from turnscope.labelling.talk.segments import Segments
from turnscope.labelling.training.scoring import class_totals, confusion, ending_classes

TYPES = ("fh", "h", "fg", "b", "bk", "aa", "s", "q")
"""The shipped model's classes: floor holder, hold, floor grabber, backchannel, acknowledgement, agreement, statement
and question."""

_GOES_ON = 0  # the classes of the second head are this and then the `ENDINGS`
_COMPLETED = 1
_LONGEST_PAUSE_IN_ACT_SECONDS = 3.0
_TIME_DECIMALS = 6

_RULE_ITERATIONS = 12
_PRIOR_F = 0.3
_PRIOR_SEGMENTS = 50
"""A class's F is drawn towards `_PRIOR_F` as if by this many true and predicted segments."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DialogActLabeller(NeuralLabeller):
    """One head gives each segment's type. The other says whether its act goes on after it, or how it ends.

    Statements fill five sixths of all speech, so choosing the likeliest class would hide the others. The decision rules
    choose the class that adds most to the expected mean F.
    """

    kind = "acts-neural"
    fine_tuning_schedule = Schedule(steps=2000, learning_rate=2e-3, dropout=0.2, weight_decay=0.1, balance=0.3)
    scratch_schedule = Schedule(steps=2000, learning_rate=4e-3, dropout=0.2, weight_decay=0.2, balance=0.3)

    endings: bool = True
    """Whether its training labels told the endings apart."""

    @property
    def heads(self) -> tuple[int, ...]:
        return len(self.classes), len(ENDINGS) + 1

    def configure(self, examples: Sequence[Example]) -> Self:
        labels = [label for example in examples for label in example.labels]
        classes = tuple(sorted({label.label for label in labels}))
        model = super().configure(examples)
        model = model.with_network(model._network_for(classes))
        return replace(model, classes=classes, endings=any(label.ending for label in labels))

    def _network_for(self, classes: Sequence[str]) -> Network:
        """The network with outputs for other classes: each copies that of the same name, or else the mean of all."""
        weights = dict(self.network.weights)
        for name in ("out", "out_bias"):
            types, endings = np.split(weights[name], [len(self.classes)], axis=-1)
            known = dict(zip(self.classes, types.T, strict=True))
            columns = [known.get(label.lower(), types.mean(axis=-1)) for label in classes]
            weights[name] = np.concatenate([np.transpose(columns), endings], axis=-1)
        return Network(weights)

    def targets(self, example: Example) -> Rows:
        indices = self.label_indices(example)
        types = look_up([self.classes.index(label.label) for label in example.labels], indices)
        goes_on = (indices >= 0) & (is_last(indices, segments_of(example).rows) == 0)
        endings = np.where(goes_on, _GOES_ON, look_up(ending_classes(example.labels), indices))
        return np.column_stack([types, endings])

    def calibrate(self, held_out: HeldOut) -> Self:
        true_types, true_endings = np.vstack([self.targets(example) for example, _ in held_out]).T
        type_posteriors, ending_posteriors = self._posteriors(np.vstack([logits for _, logits in held_out]))
        rules = {
            "type_rule": _fit_rule(type_posteriors, true_types),
            "ending_rule": _fit_rule(ending_posteriors, true_endings),
        }
        return replace(self, arrays={**self.arrays, **rules})

    def predict(self, example: Example, scores: Floats) -> Classification:
        talk = example.talk
        segments = segments_of(example)
        type_posteriors, ending_posteriors = self._posteriors(scores)
        segment_types = _apply_rule(type_posteriors, self.arrays["type_rule"])
        segment_endings = _apply_rule(ending_posteriors, self.arrays["ending_rule"])
        firsts = _first_segments(segments, segment_types, segment_endings != _GOES_ON)
        lasts = np.append(firsts[1:], len(segments)) - 1

        act_posteriors = np.add.reduceat(type_posteriors, firsts, dtype=np.float64) / (lasts - firsts + 1)[:, None]
        types = _apply_rule(act_posteriors, self.arrays["type_rule"])
        p_types = act_posteriors[np.arange(len(types)), types]

        # An act that was cut where the network would have gone on counts as completed.
        endings = np.maximum(segment_endings[lasts], _COMPLETED)
        p_going_on = np.where(endings == _COMPLETED, ending_posteriors[lasts, _GOES_ON], 0)
        p_endings = (ending_posteriors[lasts, endings] + p_going_on).astype(np.float64)

        records = zip(
            segments.starts[firsts].round(_TIME_DECIMALS).tolist(),
            segments.ends[lasts].round(_TIME_DECIMALS).tolist(),
            segments.rows[firsts].tolist(),
            types.tolist(),
            endings.tolist(),
            p_types.round(3).tolist(),
            p_endings.round(3).tolist(),
            strict=True,
        )
        names = talk.participants
        tells_endings = self.endings and talk.marks_overlap
        acts = []
        for start, end, row, act_type, ending, p, p_ending in sorted(records):
            if tells_endings:
                acts.append(Act(names[row], start, end, self.classes[act_type], ENDINGS[ending - 1], p, p_ending))
            else:
                acts.append(Act(names[row], start, end, self.classes[act_type], None, p))
        return Classification(talk.name, acts=acts)

    def _posteriors(self, logits: Floats) -> tuple[Floats, Floats]:
        """Each segment's probabilities of the types, and of the endings."""
        return softmax(logits[:, : len(self.classes)]), softmax(logits[:, len(self.classes) :])


def _first_segments(segments: Segments, types: Rows, is_ending: Array) -> Rows:
    """Where acts begin: after an ending or a long pause, and where the type changes for more than one segment."""
    same_span = np.diff(segments.spans) == 0
    inside_span = same_span[:-1] & same_span[1:]
    is_blip = inside_span & (types[1:-1] != types[:-2]) & (types[1:-1] != types[2:])
    smoothed = types.copy()
    smoothed[1:-1] = np.where(is_blip, types[:-2], types[1:-1])
    type_changes = np.diff(smoothed) != 0

    # Of two endings in a row within one span, only the later stands.
    after_ending = is_ending[:-1] & ~(is_ending[1:] & same_span)
    speaker_changes = np.diff(segments.rows) != 0
    after_long_pause = segments.starts[1:] - segments.ends[:-1] > _LONGEST_PAUSE_IN_ACT_SECONDS
    return np.flatnonzero(np.append(True, after_ending | speaker_changes | after_long_pause | type_changes))


def _apply_rule(posteriors: Array, rule: Array) -> Rows:
    """The class of each row, under a [2, classes] rule of a gain and a cost for each class."""
    gains, costs = rule
    return np.asarray((posteriors * gains - costs).argmax(axis=1))


def _fit_rule(posteriors: Floats, truth: Rows) -> Array:
    """The decision rule with the highest mean F, by a damped fixed-point iteration.

    Giving a segment of posterior p to a class adds (2p - F) / (true + predicted) to that class's F, where F and the
    counts themselves follow from the rule.
    """
    classes = posteriors.shape[1]
    f_scores = np.full(classes, _PRIOR_F)
    sizes = 2.0 * np.bincount(truth[truth >= 0], minlength=classes) + _PRIOR_SEGMENTS
    for _ in range(_RULE_ITERATIONS):
        rule = np.array([2 / sizes, f_scores / sizes]) * sizes.min()
        correct, true, predicted = class_totals(confusion(truth, _apply_rule(posteriors, rule), classes))
        measured_f = (2 * correct + _PRIOR_F * _PRIOR_SEGMENTS) / (true + predicted + _PRIOR_SEGMENTS)
        f_scores = (f_scores + measured_f) / 2
        sizes = (sizes + true + predicted + _PRIOR_SEGMENTS) / 2
    return np.asarray(rule)
