"""The hidden Markov model of dialog acts (Laskowski 2011, chapter 14).

For humour, an attempt to amuse is one more type of act (section 15.6).
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from turnscope.core.errors import InputError, listed, quoted
from turnscope.core.labels import ENDINGS, Label
from turnscope.engines.decoder import decode
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import STORED_AS, Array, HeldOut, Labeller
from turnscope.labelling.marking import LABEL_TOLERANCE_SECONDS, look_up
from turnscope.labelling.results import Act, Classification, Humour
from turnscope.labelling.sequences import Rows, runs
from turnscope.labelling.thesis.bigrams import bigram_scores, fit_bigrams
from turnscope.labelling.thesis.densities import density_scores, fit_densities
from turnscope.labelling.thesis.observations import OBSERVERS, needs_laughter
from turnscope.labelling.thesis.steps import FRAME_SECONDS, Steps
from turnscope.labelling.thesis.topology import COMPLETED, Layout
from turnscope.labelling.training.scoring import false_alarm_and_miss, mean_f, recording_confusion

_CUES = (*OBSERVERS, "words")
_JOKE = "j"
_COMMONEST_TYPE = 0
_MIN_ACTS_PER_ENDING = 100
"""An ending that a type has more rarely counts as completed."""
_TIME_DECIMALS = 6

_WEIGHT_GRID = 2.0 ** np.arange(-7, 3.1, 0.5)
_INITIAL_GRID_INDEX = 10
_GRID_MOVES = (0, -1, 1, -3, 3, 6)
"""Of moves that do equally well, the earliest is taken."""
_BONUS_SCALE = 4
"""The bonus for jokes is a value of the grid, times this, times the sum of the streams' weights."""

type _GridPoint = tuple[int, ...]


class StreamScores(NamedTuple):
    """The decision function for one recording: all that decoding takes but the streams' weights."""

    transitions: Array
    """[from, to] probabilities."""
    activity: Array
    """[steps, states]: the log emission probabilities from speech and silence alone."""
    streams: dict[str, Array]
    """The same from each cue."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DialogActHMM(Labeller):
    """Decodes each participant's acts. Each of `cues` is a stream of emission scores, with a tuned weight.

    For the task `humour`, labels that have an ending are the other dialog acts, and the rest are the jokes.

    Its arrays are the probabilities of the `arcs`, the log probabilities of the lengths of `gaps`, and those of each
    stream as `cue.name`.
    """

    kind = "acts-hmm"
    cues: tuple[str, ...] = ("snapshots",)
    """The streams that it uses."""
    weights: tuple[float, ...] = ()
    """The weight of each of `cues`, relative to the transitions."""
    bonus: float = 0.0
    """What each frame of a joke adds to the log probability. It trades misses for false alarms."""
    types: tuple[str, ...] = ()
    """The types of act, commonest first."""
    other_endings: tuple[tuple[int, int], ...] = ()
    """The pairs of a type and an ending other than completion that have states of their own."""
    predicts_endings: bool = field(default=True, metadata={STORED_AS: "endings"})
    """Whether it learnt any such ending."""

    def __post_init__(self) -> None:
        for cue in self.cues:
            if cue not in _CUES:
                raise InputError(f"there is no cue {quoted(cue)}, only {listed(list(_CUES), len(_CUES))}")

    @property
    def layout(self) -> Layout:
        """The states that follow from `types` and `other_endings`."""
        return Layout.of(len(self.types), self.other_endings)

    def why_unavailable(self, example: Example) -> str | None:
        if example.talk.laughter is None and any(map(needs_laughter, self.cues)):
            return "the input says nothing about laughter"
        return None if len(example.features(Steps.of)) else "nobody speaks"

    def _labelled_acts(self, example: Example) -> list[Label]:
        """The true acts. For humour, a joke replaces the act that has the same times."""
        if self.task == "acts":
            return list(example.labels)
        jokes = {(row.start, row.end): row._replace(label=_JOKE) for row in example.labels if not row.ending}
        others = [row for row in example.labels if row.ending and (row.start, row.end) not in jokes]
        return [*others, *jokes.values()]

    def configure(self, examples: Sequence[Example]) -> Self:
        """The model with the types and endings that occur in `examples`."""
        acts = [act for example in examples for act in self._labelled_acts(example)]
        types = tuple(label for label, _ in Counter(act.label for act in acts).most_common())
        if self.task == "humour" and types[_COMMONEST_TYPE] == _JOKE:  # speech without a label must be no joke
            types = ("other", *types)
        counts = Counter((types.index(act.label), _ending_number(act)) for act in acts)
        other_endings = sorted(
            (act_type, ending)
            for (act_type, ending), count in counts.items()
            if ending != COMPLETED and count >= _MIN_ACTS_PER_ENDING
        )
        return replace(
            self,
            classes=tuple(sorted(types)) if self.task == "acts" else self.classes,
            types=types,
            other_endings=tuple(other_endings),
            predicts_endings=bool(other_endings),
        )

    def _path(self, example: Example) -> Rows:
        """The true state of each step. Speech without a label is a completed act of the commonest type."""
        steps = example.features(Steps.of)
        acts = self._labelled_acts(example)
        act_indices = steps.align(acts, LABEL_TOLERANCE_SECONDS)
        types = look_up([self.types.index(act.label) for act in acts], act_indices, _COMMONEST_TYPE)
        endings = look_up([_ending_number(act) for act in acts], act_indices, COMPLETED)
        return self.layout.path(steps, act_indices, types, endings)

    def fit(self, examples: Sequence[Example]) -> Self:
        layout = self.layout
        recordings = [example.features(Steps.of) for example in examples]
        paths = [self._path(example) for example in examples]
        arrays = {"arcs": layout.fit_transitions(recordings, paths), "gaps": layout.fit_gap_lengths(recordings, paths)}
        for cue in self.cues:
            if cue == "words":
                stream = fit_bigrams(layout, examples, paths)
            else:
                stream = fit_densities(layout, cue, examples, paths)
            arrays |= {f"{cue}.{name}": array for name, array in stream.items()}
        return replace(self, arrays=arrays)

    def decision_function(self, example: Example) -> StreamScores:
        streams = {cue: self._stream_scores(cue, example) for cue in self.cues}
        activity = self.layout.activity_scores(example.features(Steps.of), self.arrays["gaps"])
        return StreamScores(self.arrays["arcs"], activity, streams)

    def _stream_scores(self, cue: str, example: Example) -> Array:
        prefix = f"{cue}."
        arrays = {name.removeprefix(prefix): array for name, array in self.arrays.items() if name.startswith(prefix)}
        if cue == "words":
            return bigram_scores(self.layout, arrays, example)
        return density_scores(self.layout, arrays, OBSERVERS[cue](example), len(example.features(Steps.of)))

    def calibrate(self, held_out: HeldOut) -> Self:
        """The model with the weights, and for humour the bonus, that do best on the held-out recordings."""
        dimensions = len(self.cues)
        if self.task == "humour" and self.cues:
            dimensions += 1
        best = _coordinate_ascent(lambda point: self._with_weights(point)._objective(held_out), dimensions)
        return self._with_weights(best)

    def _with_weights(self, point: _GridPoint) -> Self:
        """The model at a point of the grid: an index for each cue, and perhaps one more for the bonus."""
        values = _WEIGHT_GRID[list(point)].tolist()
        weights = tuple(values[: len(self.cues)])
        has_bonus = len(values) > len(weights)
        bonus = values[-1] * _BONUS_SCALE * sum(weights) if has_bonus else 0.0
        return replace(self, weights=weights, bonus=bonus)

    def _objective(self, held_out: HeldOut) -> float:
        """The mean F for acts, and the negated error for humour."""
        counts = [
            recording_confusion(self.task, self.classes, example, self.predict(example, scores))
            for example, scores in held_out
        ]
        total = np.asarray(sum(counts))
        return float(mean_f(total) if self.task == "acts" else -false_alarm_and_miss(total))

    def predict(self, example: Example, scores: StreamScores) -> Classification:
        steps = example.features(Steps.of)
        emissions = self._emission_scores(scores)
        topology = self.layout.topology(scores.transitions)
        path = np.concatenate([decode(topology, [emissions[first:last]]) for first, last in runs(steps.rows)])
        acts = self._acts_along(path, example)
        if self.task == "acts":
            return Classification(example.talk.name, acts=acts)
        jokes = [Humour(act.participant, act.start, act.end, None) for act in acts if act.type == _JOKE]
        return Classification(example.talk.name, humour=jokes)

    def _emission_scores(self, scores: StreamScores) -> Array:
        """[steps, states]: the weighted sum of the streams, with the bonus for jokes."""
        total = scores.activity.copy()
        for cue, weight in zip(self.cues, self.weights, strict=True):
            total += scores.streams[cue] * weight
        if self.bonus:
            layout = self.layout
            is_joke = layout.types_of(np.arange(layout.speech_state_count)) == self.types.index(_JOKE)
            total[:, : layout.speech_state_count] += np.where(is_joke, np.float32(self.bonus), 0)
        return total

    def _acts_along(self, path: Array, example: Example) -> list[Act]:
        """The acts that the state of each step spells out, in order of time."""
        layout = self.layout
        steps = example.features(Steps.of)
        states = path[steps.speech]
        times = steps.times[steps.speech]
        last_frames = np.flatnonzero(np.isin(states, layout.final_states))
        first_frames = np.append(0, last_frames[:-1] + 1)
        decoded = zip(
            times[first_frames].round(_TIME_DECIMALS).tolist(),
            (times[last_frames] + FRAME_SECONDS).round(_TIME_DECIMALS).tolist(),
            steps.rows[steps.speech][last_frames].tolist(),
            layout.types_of(states[last_frames]).tolist(),
            layout.endings_of(states[last_frames]).tolist(),
            strict=True,
        )
        names = example.talk.participants
        has_endings = self.predicts_endings and example.talk.marks_overlap
        return [
            Act(names[row], start, end, self.types[act_type], ENDINGS[ending - COMPLETED] if has_endings else None)
            for start, end, row, act_type, ending in sorted(decoded)
        ]


def _ending_number(act: Label) -> int:
    """The act's ending as the topology numbers it."""
    return COMPLETED + ENDINGS.index(act.ending) if act.ending else COMPLETED


def _coordinate_ascent(objective: Callable[[_GridPoint], float], dimensions: int) -> _GridPoint:
    """Move along each axis of the grid in turn, until no move raises the objective."""
    cached_objective = cache(objective)
    best = (_INITIAL_GRID_INDEX,) * dimensions
    previous = None
    while best != previous:
        previous = best
        for axis in range(dimensions):
            indices = np.clip(np.add(best[axis], _GRID_MOVES), 0, len(_WEIGHT_GRID) - 1).tolist()
            candidates = [(*best[:axis], index, *best[axis + 1 :]) for index in indices]
            best = max(candidates, key=cached_objective)
    return best
