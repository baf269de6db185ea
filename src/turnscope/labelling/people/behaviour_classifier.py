"""Labelling a group as a whole by the behaviour and membership models (Laskowski 2011, section 17.5)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import perm
from typing import NamedTuple, Self

import numpy as np

from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Array, HeldOut
from turnscope.labelling.people import behaviour, constraints
from turnscope.labelling.people.behaviour import FEATURES, Family, Observed
from turnscope.labelling.people.group import GroupLabeller, type_of
from turnscope.labelling.results import Classification
from turnscope.labelling.sequences import Rows
from turnscope.labelling.training.scoring import accuracy, counted
from turnscope.models.modelfile import Arrays

_SMOOTHINGS = (3.0, 1.0, 10.0, 0.3, 30.0)
_MOST_GROUPS = 50_000


class Evidence(NamedTuple):
    observed: Observed
    model: Arrays
    types: Array
    """The log chance of each type of conversation."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class BehaviourClassifier(GroupLabeller):
    """Marginalises over the types of conversation that the labels name (equation 17.2).

    It tries every allowed labelling if there are up to 50,000. Otherwise it starts from the best one without the pairs'
    features, and changes a label or swaps two for as long as that helps.
    """

    kind = "participants-behaviour"
    cues: tuple[str, ...] = FEATURES
    families: tuple[Family, ...] = (Family(),)
    estimate: str = "ising"
    types: tuple[str, ...] = ()
    smoothing: float = 3.0

    def __post_init__(self) -> None:
        super().__post_init__()
        behaviour.check_features(self.cues)

    def configure(self, cases: Sequence[Example]) -> Self:
        return replace(super().configure(cases), types=tuple(sorted({type_of(case) or "" for case in cases})))

    def _observed(self, case: Example) -> Observed:
        return behaviour.observe(case, self.cues, self.families, self.estimate)

    def fit(self, cases: Sequence[Example]) -> Self:
        kinds = [self.types.index(type_of(case) or "") if len(self.types) > 1 else 0 for case in cases]
        seen = [
            (self._observed(case), kind, np.array(self.truth(case))) for case, kind in zip(cases, kinds, strict=True)
        ]
        members = np.full((len(self.types), len(self.classes)), 0.1)
        for _, kind, labels in seen:
            np.add.at(members[kind], labels[labels >= 0], 1)
        priors = {"members": members, "types": np.bincount(kinds, minlength=len(self.types)) + 0.1}
        logs = {name: np.log(counts / counts.sum(axis=-1, keepdims=True)) for name, counts in priors.items()}
        return replace(self, arrays={**behaviour.cumulants(seen, *members.shape), **logs})

    def decision_function(self, case: Example) -> Evidence:
        return Evidence(self._observed(case), self.arrays, self.arrays["types"])

    def calibrate(self, held_out: HeldOut) -> Self:
        def merit(model: BehaviourClassifier) -> float:
            return float(
                accuracy(
                    np.sum(
                        [
                            counted(self.task, self.classes, case, model.predict(case, found))
                            for case, found in held_out
                        ],
                        axis=0,
                    )
                )
            )

        return max((replace(self, smoothing=weight) for weight in _SMOOTHINGS), key=merit)

    def predict(self, case: Example, evidence: Evidence) -> Classification:
        singles, pairs = (
            behaviour.log_densities(values, behaviour.smoothed(evidence.model[name], self.smoothing))
            for name, values in evidence.observed._asdict().items()
        )
        singles, people = singles + evidence.model["members"][:, None], singles.shape[1]  # equation 17.19
        most, required = np.array(self.quotas).T

        def best(groups: Rows) -> Rows:
            counts = (groups[..., None] == np.arange(len(most))).sum(axis=1)
            faults = (np.maximum(counts - most, 0) + required * np.maximum(most - counts, 0)).sum(axis=1)
            groups = groups[faults == faults.min()]
            scores = behaviour.group_scores(singles, pairs, groups) + evidence.types[:, None]
            return np.asarray(groups[np.logaddexp.reduce(scores, axis=0).argmax()])

        if len(most) ** people <= _MOST_GROUPS:
            return self.result(case, best(np.indices((len(most),) * people).reshape(people, -1).T), None)
        if most.sum() == people and perm(people) <= _MOST_GROUPS:
            return self.result(
                case, best(np.repeat(np.arange(len(most)), most)[constraints.every_order(people, people)]), None
            )
        found = []
        for scores in singles:
            labels = constraints.optimal(scores, self.quotas)
            while ((better := best(_neighbours(labels, len(most)))) != labels).any():
                labels = better
            found.append(labels)
        return self.result(case, best(np.array(found)), None)


def _neighbours(labels: Rows, classes: int) -> Rows:
    """The labelling itself, those with one label changed, and those with two swapped."""
    changed = np.where(np.eye(len(labels), dtype=bool), np.arange(classes)[:, None, None], labels).reshape(
        -1, len(labels)
    )
    one, other = np.triu_indices(len(labels), 1)
    swapped, rows = np.tile(labels, (len(one), 1)), np.arange(len(one))
    swapped[rows, one], swapped[rows, other] = labels[other], labels[one]
    return np.vstack([labels, changed, swapped])
