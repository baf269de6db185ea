"""The default labeller of participants: roles, a leader, or who they are."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from turnscope.engines.regression import softmax
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import STORED_AS, Array, HeldOut
from turnscope.labelling.people import constraints
from turnscope.labelling.people.constraints import UNKNOWN
from turnscope.labelling.people.discriminant import discriminants
from turnscope.labelling.people.group import GroupLabeller, speakers
from turnscope.labelling.people.profile import Profiles, scaling
from turnscope.labelling.results import Classification
from turnscope.labelling.training.calibration import inverse_temperature
from turnscope.labelling.training.selection import standardise
from turnscope.models.modelfile import Arrays

_HALF_HEARD = 40  # spans of speech at which a profile counts half
_NEWCOMERS = 0.3  # the part of a label's score that does not rest on the people seen with it
_MOST_CASTS = 500
_PERSON, _ROLE = (1.0, 1.2, 0.3), (0.25, 0.25, 1.0)  # the emphasis on habits, laughter and part that tells each best


class Evidence(NamedTuple):
    by_class: Array
    by_person: Array
    model: Arrays


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ParticipantDiscriminant(GroupLabeller):
    """A linear discriminant of profiles, with a Gaussian for each label, and one for each person seen with it.

    For identity it also learns who tends to meet whom, and marginalises over those casts.
    """

    kind = "participants-discriminant"
    laughter: bool = True
    """Whether it heeds laughter. It also has weights for input without."""
    inverse_temperature: float = field(default=0.25, metadata={STORED_AS: "sharpness"})

    def configure(self, cases: Sequence[Example]) -> Self:
        return replace(super().configure(cases), laughter=self.laughter and all(case.talk.laughter for case in cases))

    @property
    def _personal(self) -> bool:
        """Whether to learn the people too. A label that each recording has once is a role, and must fit strangers."""
        return not any(quota.required for quota in self.quotas)

    def fit(self, cases: Sequence[Example]) -> Self:
        profiles, truths = (
            [case.features(Profiles.of) for case in cases],
            [np.array(self.truth(case)) for case in cases],
        )
        truth = np.concatenate(truths)
        known = truth >= 0
        truth, weights = truth[known], np.concatenate([_trust(case) for case in cases])[known]
        # A name groups examples only while learning. Someone with a label of their own is one person under any name.
        names = np.concatenate([speakers(case) for case in cases])[known]
        anonymous = np.array([self.task != "identity" or label == UNKNOWN for label in self.classes])[truth]
        _, firsts, people = np.unique(
            np.char.add(truth.astype(str), np.char.add(" ", np.where(anonymous, names, ""))),
            return_index=True,
            return_inverse=True,
        )
        if not self._personal or len(firsts) > len(truth) / 1.5:
            _, firsts, people = np.unique(truth, return_index=True, return_inverse=True)
        arrays = {"owners": truth[firsts], "seen": np.bincount(people)}
        for laughter in {False, self.laughter}:
            values = np.vstack([one.values(laughter) for one in profiles])[known]
            inputs = standardise(values, **(own := scaling(values)))[:, :-1]
            for name, groups, count, personal in (
                ("classes", truth, len(self.classes), self.task == "identity"),
                ("people", people, len(firsts), self._personal),
            ):
                emphasis = profiles[0].emphasis(_PERSON if personal else _ROLE, laughter)
                own[name] = discriminants(inputs * emphasis, groups, count, weights, 0.8)
                own[name][:-1] *= emphasis[:, None]
            arrays |= {f"{name}{'_laughter' * laughter}": array for name, array in own.items()}
        if self.task == "identity":
            arrays["casts"] = self._casts(truths)
        return replace(self, arrays=arrays)

    def _casts(self, truths: Sequence[Array]) -> Array:
        """[casts, classes]: how likely each label is among the people of a recording, or of recordings like it."""
        counts = np.array([np.bincount(own[own >= 0], minlength=len(self.classes)) for own in truths]) * 1.0
        known = counts * (np.array(self.classes) != UNKNOWN)
        known /= np.linalg.norm(known, axis=1, keepdims=True) + 1e-9
        alike = np.exp(6 * known[:: len(known) // _MOST_CASTS + 1] @ known.T) @ counts
        overall = (counts.sum(axis=0) + 0.5) / (counts + 0.5 / len(counts)).sum()
        return np.asarray((0.95 * alike / alike.sum(axis=1, keepdims=True) + 0.05 * overall) / overall)

    def decision_function(self, case: Example) -> Evidence:
        suffix = "_laughter" * (laughter := self.laughter and case.talk.laughter is not None)
        mean, spread, classes, people = (self.arrays[name + suffix] for name in ("mean", "spread", "classes", "people"))
        inputs = standardise(case.features(Profiles.of).values(laughter), mean, spread) * _trust(case)[:, None]
        return Evidence(inputs @ classes, inputs @ people, self.arrays)

    def scores(self, evidence: Evidence, factor: float) -> Array:
        """[speakers, classes] log chances, before the quotas."""
        seen, owned = evidence.model["seen"], evidence.model["owners"][:, None] == np.arange(len(self.classes))
        chances = _NEWCOMERS * softmax(factor * evidence.by_class + np.log(seen @ owned + 0.5))
        chances += (1 - _NEWCOMERS) * softmax(factor * evidence.by_person + np.log(seen)) @ owned
        if (casts := evidence.model.get("casts")) is not None:
            chances *= softmax(np.log(chances @ casts.T).sum(axis=0)) @ casts
        return np.asarray(np.log(chances + 1e-300))

    def calibrate(self, held_out: HeldOut) -> Self:
        truths = [np.array(self.truth(case)) for case, _ in held_out]

        def of_truth(factor: float) -> Array:
            found = (constraints.chances(self.scores(evidence, factor), self.quotas) for _, evidence in held_out)
            return np.concatenate(
                [own[truth >= 0, truth[truth >= 0]] for own, truth in zip(found, truths, strict=True)]
            )

        return replace(self, inverse_temperature=inverse_temperature(of_truth, highest=1))

    def predict(self, case: Example, evidence: Evidence) -> Classification:
        scores = self.scores(evidence, self.inverse_temperature)
        return self.result(case, constraints.optimal(scores, self.quotas), constraints.chances(scores, self.quotas))


def _trust(case: Example) -> Array:
    counts = np.array([len(spans) for spans in case.talk.speech.values() if spans])
    return np.asarray(counts / (counts + _HALF_HEARD))
