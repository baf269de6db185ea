"""The default labeller of participants: their roles, the leader, or who they are."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from turnscope.engines.regression import softmax
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import STORED_AS, Array, HeldOut
from turnscope.labelling.people.constraints import UNKNOWN, assign_optimally, posteriors
from turnscope.labelling.people.discriminant import array_name, fit_discriminant, fit_scaling, laughter_variants
from turnscope.labelling.people.group import UNLABELLED, GroupLabeller, speakers
from turnscope.labelling.people.profile.profiles import Groups, Profiles, feature_names
from turnscope.labelling.results import Classification
from turnscope.labelling.sequences import Rows
from turnscope.labelling.training.calibration import inverse_temperature
from turnscope.labelling.training.selection import standardise
from turnscope.models.modelfile import Arrays

_SHRINKAGE = 0.8
_PERSON_EMPHASIS = Groups(habits=1.0, laughter=1.2, participation=0.3)
"""The factor on each group of features that tells people apart best."""
_ROLE_EMPHASIS = Groups(habits=0.25, laughter=0.25, participation=1.0)
"""The same for roles."""
_HALF_RELIABLE_SEGMENTS = 40
"""The number of segments of speech at which a profile counts half."""
_MIN_PROFILES_PER_PERSON = 1.5
"""People are modelled one by one only if they recur this often on average."""
_NEWCOMER_SHARE = 0.3
"""The part of a label's probability that does not rest on the people who were seen with it."""
_MIN_PROBABILITY = 1e-300

_MAX_CASTS = 500
_CAST_CONCENTRATION = 6
"""The factor on the cosine similarity of two recordings' people, in the exponent of the weight of one for the other."""
_CAST_OWN_SHARE = 0.95
_CAST_OVERALL_SHARE = 0.05
_MIN_NORM = 1e-9


class DiscriminantScores(NamedTuple):
    """The decision function for one recording."""

    by_class: Array
    """[speakers, classes] logits."""
    by_person: Array
    """[speakers, people seen in training] logits."""
    arrays: Arrays
    """The parameters of the model that gave them, since each fold has seen other people."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ParticipantDiscriminant(GroupLabeller):
    """A linear discriminant of profiles, with a Gaussian for each label, and one for each person seen with it.

    For identity it also learns casts, which are the people who tend to meet, and marginalises over them.

    Its arrays are the `mean` and `spread` of the features, the coefficients of the `classes` and of the `people`, each
    person's class (`owners`) and number of profiles (`seen`), and the `casts`.
    """

    kind = "participants-discriminant"
    laughter: bool = True
    """Whether it uses laughter. It also has weights for input without."""
    inverse_temperature: float = field(default=0.25, metadata={STORED_AS: "sharpness"})
    """The factor on the logits that calibrates the probabilities."""

    def get_feature_names_out(self) -> tuple[str, ...]:
        """The names of a speaker's features. Those of laughter are left out for input that says nothing about it."""
        return feature_names(laughter=self.laughter)

    def configure(self, examples: Sequence[Example]) -> Self:
        laughter = self.laughter and all(example.talk.laughter for example in examples)
        return replace(super().configure(examples), laughter=laughter)

    @property
    def _learns_people(self) -> bool:
        """A label that each recording has once is a role, which must fit strangers. Other labels go with people."""
        return not any(quota.required for quota in self.quotas)

    def fit(self, examples: Sequence[Example]) -> Self:
        profiles = [example.features(Profiles.of) for example in examples]
        targets_by_recording = [self.targets(example) for example in examples]
        is_labelled = np.concatenate(targets_by_recording) != UNLABELLED
        targets = np.concatenate(targets_by_recording)[is_labelled]
        weights = np.concatenate([_reliability(example) for example in examples])[is_labelled]
        names = np.concatenate([speakers(example) for example in examples])[is_labelled]
        people, class_of_person = self._group_by_person(targets, names)
        class_emphasis = _PERSON_EMPHASIS if self.task == "identity" else _ROLE_EMPHASIS
        person_emphasis = _PERSON_EMPHASIS if self._learns_people else _ROLE_EMPHASIS

        arrays = {"owners": class_of_person, "seen": np.bincount(people)}
        for laughter in laughter_variants(self.laughter):
            values = np.vstack([profile.values(laughter=laughter) for profile in profiles])[is_labelled]
            parameters = fit_scaling(values)
            inputs = standardise(values, parameters["mean"], parameters["spread"])[:, :-1]
            factors = _column_factors(class_emphasis, profiles[0], laughter)
            parameters["classes"] = _fit_with_emphasis(inputs, factors, targets, len(self.classes), weights)
            factors = _column_factors(person_emphasis, profiles[0], laughter)
            parameters["people"] = _fit_with_emphasis(inputs, factors, people, len(class_of_person), weights)
            arrays |= {array_name(name, laughter): array for name, array in parameters.items()}
        if self.task == "identity":
            arrays["casts"] = self._fit_casts(targets_by_recording)
        return replace(self, arrays=arrays)

    def _group_by_person(self, targets: Rows, names: Array) -> tuple[Rows, Rows]:
        """The person of each profile, and the class of each person.

        Names serve only here, to group the profiles. Someone with an identity of their own is one person under any
        name. Where people are not worth learning, each class stands for one person.
        """
        if self._learns_people:
            has_many_people = np.array([self.task != "identity" or label == UNKNOWN for label in self.classes])
            keys = targets.astype(str) + " " + np.where(has_many_people[targets], names, "")
            _, first_profiles, people = np.unique(keys, return_index=True, return_inverse=True)
            if len(first_profiles) <= len(targets) / _MIN_PROFILES_PER_PERSON:
                return people, targets[first_profiles]
        classes, people = np.unique(targets, return_inverse=True)
        return people, classes

    def _fit_casts(self, targets_by_recording: Sequence[Rows]) -> Array:
        """[casts, classes]: how much likelier than usual each label is in a recording, and in those like it."""
        counts = np.zeros((len(targets_by_recording), len(self.classes)))
        for row, targets in enumerate(targets_by_recording):
            counts[row] = np.bincount(targets[targets != UNLABELLED], minlength=len(self.classes))
        enrolled = counts * (np.array(self.classes) != UNKNOWN)
        enrolled /= np.linalg.norm(enrolled, axis=1, keepdims=True) + _MIN_NORM
        casts = enrolled[:: len(enrolled) // _MAX_CASTS + 1]
        local_counts = np.exp(_CAST_CONCENTRATION * casts @ enrolled.T) @ counts
        overall = (counts.sum(axis=0) + 0.5) / (counts + 0.5 / len(counts)).sum()
        local = _CAST_OWN_SHARE * local_counts / local_counts.sum(axis=1, keepdims=True) + _CAST_OVERALL_SHARE * overall
        return np.asarray(local / overall)

    def decision_function(self, example: Example) -> DiscriminantScores:
        laughter = self.laughter and example.talk.laughter is not None
        values = example.features(Profiles.of).values(laughter=laughter)
        mean = self.arrays[array_name("mean", laughter)]
        spread = self.arrays[array_name("spread", laughter)]
        inputs = standardise(values, mean, spread) * _reliability(example)[:, None]
        return DiscriminantScores(
            by_class=inputs @ self.arrays[array_name("classes", laughter)],
            by_person=inputs @ self.arrays[array_name("people", laughter)],
            arrays=self.arrays,
        )

    def _log_probabilities(self, scores: DiscriminantScores, factor: float) -> Array:
        """[speakers, classes] at the inverse temperature `factor`, before the quotas apply."""
        person_counts = scores.arrays["seen"]
        person_has_class = scores.arrays["owners"][:, None] == np.arange(len(self.classes))
        class_counts = person_counts @ person_has_class
        of_classes = softmax(factor * scores.by_class + np.log(class_counts + 0.5))
        of_people = softmax(factor * scores.by_person + np.log(person_counts))
        probabilities = _NEWCOMER_SHARE * of_classes + (1 - _NEWCOMER_SHARE) * of_people @ person_has_class
        if "casts" in scores.arrays:
            casts = scores.arrays["casts"]
            cast_posteriors = softmax(np.log(probabilities @ casts.T).sum(axis=0))
            probabilities *= cast_posteriors @ casts
        return np.asarray(np.log(probabilities + _MIN_PROBABILITY))

    def calibrate(self, held_out: HeldOut) -> Self:
        """The model with the temperature that suits the held-out scores."""
        labelled = [(self.targets(example), scores) for example, scores in held_out]

        def target_probabilities(factor: float) -> Array:
            parts = []
            for targets, scores in labelled:
                probabilities = posteriors(self._log_probabilities(scores, factor), self.quotas)
                is_labelled = targets != UNLABELLED
                parts.append(probabilities[is_labelled, targets[is_labelled]])
            return np.concatenate(parts)

        return replace(self, inverse_temperature=inverse_temperature(target_probabilities, highest=1))

    def predict(self, example: Example, scores: DiscriminantScores) -> Classification:
        log_probabilities = self._log_probabilities(scores, self.inverse_temperature)
        labels = assign_optimally(log_probabilities, self.quotas)
        return self._classification(example, labels, posteriors(log_probabilities, self.quotas))


def _reliability(example: Example) -> Array:
    """How much each speaker's profile counts, from 0 to 1, by how much speech it rests on."""
    counts = np.array([len(spans) for spans in example.talk.speech.values() if spans])
    return np.asarray(counts / (counts + _HALF_RELIABLE_SEGMENTS))


def _column_factors(emphasis: Groups[float], profiles: Profiles, laughter: bool) -> Array:
    """The factor of each group of features, repeated for each of its columns."""
    widths = [table.shape[1] for table in profiles.tables.select(laughter=laughter)]
    return np.repeat(emphasis.select(laughter=laughter), widths)


def _fit_with_emphasis(inputs: Array, factors: Array, classes: Rows, class_count: int, weights: Array) -> Array:
    """A discriminant of `inputs` whose shrinkage favours the columns with large `factors`."""
    coefficients = fit_discriminant(inputs * factors, classes, class_count, weights, _SHRINKAGE)
    coefficients[:-1] *= factors[:, None]
    return coefficients
