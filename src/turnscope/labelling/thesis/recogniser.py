"""The hidden Markov model of dialog acts, and of attempts to amuse as one more type (Laskowski 2011, 14 and 15.6)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from turnscope.core.errors import InputError, listed, quoted
from turnscope.core.labels import ENDINGS, Label
from turnscope.engines.decoder import Topology, decode
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Array, HeldOut, Labeller
from turnscope.labelling.marking import NEAR, look_up, marking
from turnscope.labelling.results import Act, Classification, Humour
from turnscope.labelling.sequences import Rows, runs
from turnscope.labelling.thesis import bigrams, densities
from turnscope.labelling.thesis.steps import STEP, Steps
from turnscope.labelling.thesis.topology import FRAGMENT_STATES, LAST, Layout
from turnscope.labelling.training.scoring import counted, false_alarm_and_miss, mean_f

JOKE = "j"
_WEIGHTS = 2.0 ** np.arange(-7, 3.1, 0.5)
_FEWEST_ENDINGS = 100  # an ending that a type has more rarely counts as completed


class Evidence(NamedTuple):
    arcs: Array
    given: Array
    """[steps, states] from speech and silence alone."""
    streams: dict[str, Array]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DialogActHMM(Labeller):
    """Each of `cues` is a stream of emission scores, whose weight is tuned on held-out talk.

    For the task `humour`, labels that have an ending are the other dialog acts, and the rest are the jokes.
    """

    kind = "acts-hmm"
    cues: tuple[str, ...] = ("snapshots",)
    weights: tuple[float, ...] = ()
    bonus: float = 0.0
    """What each frame of a joke gains. It trades misses for false alarms."""
    types: tuple[str, ...] = ()
    other_endings: tuple[tuple[int, int], ...] = ()
    endings: bool = True

    def __post_init__(self) -> None:
        if unknown := [cue for cue in self.cues if cue not in (known := [*densities.CUES, "words"])]:
            raise InputError(f"there is no cue {quoted(unknown[0])}, only {listed(known, 9)}")

    @property
    def layout(self) -> Layout:
        return Layout.of(len(self.types), self.other_endings)

    def why_unavailable(self, case: Example) -> str | None:
        if case.talk.laughter is None and any("laughter" in cue for cue in self.cues):
            return "the input says nothing about laughter"
        return None if len(case.features(Steps.of).rows) else "nobody speaks"

    def _acts(self, case: Example) -> list[Label]:
        if self.task == "acts":
            return list(case.labels)
        jokes = {label[3:5]: label._replace(label=JOKE) for label in case.labels if not label.ending}
        acts = [label for label in case.labels if label.ending]
        return [*(act for act in acts if act[3:5] not in jokes), *jokes.values()]

    def configure(self, cases: Sequence[Example]) -> Self:
        acts = [act for case in cases for act in self._acts(case)]
        types = tuple(label for label, _ in Counter(act.label for act in acts).most_common())
        if types[0] == JOKE and self.task == "humour":  # unlabelled speech takes the first type
            types = "other", *types
        ended = Counter((types.index(act.label), ENDINGS.index(act.ending or ENDINGS[0]) + 1) for act in acts)
        others = tuple(sorted(pair for pair, count in ended.items() if pair[1] > 1 and count >= _FEWEST_ENDINGS))
        classes = tuple(sorted(types)) if self.task == "acts" else self.classes
        return replace(self, classes=classes, types=types, other_endings=others, endings=bool(others))

    def _path(self, case: Example) -> Rows:
        """Speech without a label is of the commonest type."""
        steps, acts = case.features(Steps.of), self._acts(case)
        times = steps.times[steps.speech] + STEP / 2
        marks = marking(acts, case.talk.participants, steps.rows[steps.speech], times, NEAR)
        types = look_up([self.types.index(act.label) for act in acts], marks, 0)
        endings = look_up([ENDINGS.index(act.ending or ENDINGS[0]) + 1 for act in acts], marks, 1)
        return self.layout.path(steps, marks, types, endings)

    def fit(self, cases: Sequence[Example]) -> Self:
        layout, paths = self.layout, [self._path(case) for case in cases]
        arrays = layout.estimate([(case.features(Steps.of), path) for case, path in zip(cases, paths, strict=True)])
        for cue in self.cues:
            if cue == "words":
                found = bigrams.fit_bigrams(layout, cases, paths)
            else:
                found = densities.fit_densities(layout, cue, cases, paths)
            arrays |= {f"{cue}.{name}": array for name, array in found.items()}
        return replace(self, arrays=arrays)

    def decision_function(self, case: Example) -> Evidence:
        layout, steps, streams = self.layout, case.features(Steps.of), {}
        for cue in self.cues:
            own = {name.partition(".")[2]: array for name, array in self.arrays.items() if name.startswith(f"{cue}.")}
            if cue == "words":
                streams[cue] = bigrams.bigram_scores(layout, own, case)
            else:
                streams[cue] = densities.density_scores(layout, own, densities.CUES[cue](case), len(steps.rows))
        return Evidence(self.arrays["arcs"], layout.scores(steps, self.arrays["gaps"]), streams)

    def calibrate(self, held_out: HeldOut) -> DialogActHMM:
        """Each weight in turn climbs along a ladder, for as long as one of the next rungs is better."""

        def at(rungs: tuple[int, ...]) -> DialogActHMM:
            values = _WEIGHTS[list(rungs)].tolist()
            weights, bonus = values[: len(self.cues)], sum(values[len(self.cues) :], 0.0)
            return replace(self, weights=tuple(weights), bonus=bonus * 4 * sum(weights))

        @cache
        def merit(rungs: tuple[int, ...]) -> float:
            model = at(rungs)
            total = sum(counted(self.task, self.classes, case, model.predict(case, found)) for case, found in held_out)
            return float(mean_f(np.asarray(total)) if self.task == "acts" else -false_alarm_and_miss(np.asarray(total)))

        best, before = (10,) * (len(self.cues) + (self.task == "humour" and bool(self.cues))), None
        while best != before:
            before = best
            for cue in range(len(best)):
                near = np.clip(best[cue] + np.array([0, -1, 1, -3, 3, 6]), 0, len(_WEIGHTS) - 1).tolist()
                best = max(((*best[:cue], rung, *best[cue + 1 :]) for rung in near), key=merit)
        return at(best)

    def predict(self, case: Example, evidence: Evidence) -> Classification:
        layout, steps = self.layout, case.features(Steps.of)
        scores = sum(
            (evidence.streams[cue] * weight for cue, weight in zip(self.cues, self.weights, strict=True)),
            evidence.given,
        )
        if self.bonus:
            joking = np.repeat(layout.fragments[:, 0] == self.types.index(JOKE), FRAGMENT_STATES)
            scores[:, : layout.speaking] += joking * np.float32(self.bonus)
        arcs, closing = np.nonzero(evidence.arcs), np.flatnonzero(layout.fragments[:, 1]) * FRAGMENT_STATES + LAST
        with np.errstate(divide="ignore"):
            initial = np.log(evidence.arcs[layout.speaking + layout.types :].mean(axis=0))
        final = np.where(np.isin(np.arange(layout.size), closing), 0, -np.inf)
        topology = Topology.from_arcs(arcs[0], arcs[1], np.log(evidence.arcs[arcs]), initial, final)
        bounds = runs(steps.rows)
        states = np.concatenate([decode(topology, [scores[first:last]]) for first, last in bounds])[steps.speech]

        lasts = np.flatnonzero(np.isin(states, closing))
        starts, ends = steps.times[steps.speech][[np.append(0, lasts[:-1] + 1), lasts]] + [[0], [STEP]]
        columns = (
            starts.round(6),
            ends.round(6),
            steps.rows[steps.speech][lasts],
            *layout.fragments[states[lasts] // FRAGMENT_STATES].T,
        )
        told, names = self.endings and case.talk.marks_overlap, case.talk.participants
        acts = [
            Act(names[row], start, end, self.types[kind], ENDINGS[how - 1] if told else None)
            for start, end, row, kind, how in sorted(zip(*(column.tolist() for column in columns), strict=True))
        ]
        if self.task == "acts":
            return Classification(case.talk.name, acts=acts)
        jokes = [Humour(act.participant, act.start, act.end, None) for act in acts if act.type == JOKE]
        return Classification(case.talk.name, humour=jokes)
