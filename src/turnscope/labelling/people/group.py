"""What the labellers of participants share: their classes, the quotas of those, and the form of their result."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from turnscope.core.errors import InputError, listed, quoted
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import STORED_AS, Array, Labeller
from turnscope.labelling.people.constraints import UNKNOWN, Quota, infer_quotas
from turnscope.labelling.results import Classification, Person
from turnscope.labelling.sequences import Rows

CONSTRAINTS = ("auto", "free", "unique")
UNLABELLED = -1

_MIN_RECORDINGS_FOR_QUOTAS = 3
"""Fewer fully labelled recordings than this do not show that a label is always given once."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class GroupLabeller(Labeller):
    """The base of the models for the tasks `participants` and `identity`. Only those who speak are labelled."""

    constraint: str = "auto"
    """`free` labels each participant independently, and `unique` gives no label twice. `auto` follows the labels."""
    quotas: tuple[Quota, ...] = ()
    """How often each of `classes` may be given in one recording."""
    min_speakers: int = field(default=1, metadata={STORED_AS: "fewest"})
    """The fewest speakers for whom the model has anything to say."""

    def __post_init__(self) -> None:
        if self.constraint not in CONSTRAINTS:
            raise InputError(f"the constraint must be one of {', '.join(CONSTRAINTS)}")

    def configure(self, examples: Sequence[Example]) -> Self:
        """The model with the classes that occur in `examples`, and with their quotas."""
        labels = {label for example in examples for label in speaker_labels(example).values()}
        if self.task == "identity":
            labels.add(UNKNOWN)
        classes = tuple(sorted(labels))
        return replace(self, classes=classes, quotas=self._quotas_for(classes, examples))

    def _quotas_for(self, classes: Sequence[str], examples: Sequence[Example]) -> tuple[Quota, ...]:
        if self.constraint == "free":
            return (Quota(),) * len(classes)
        if self.constraint == "unique" or self.task == "identity":
            for example in examples:
                _check_labels_are_unique(example)
            return tuple(Quota() if label == UNKNOWN else Quota(1) for label in classes)
        complete_groups = []
        for example in examples:
            labels = list(speaker_labels(example).values())
            if len(labels) == len(speakers(example)):
                complete_groups.append(labels)
        if len(complete_groups) < _MIN_RECORDINGS_FOR_QUOTAS:
            return (Quota(),) * len(classes)
        return infer_quotas(classes, complete_groups)

    def among(self, present: Sequence[str]) -> Self:
        """The model for a recording whose labels are known, but not whose each is.

        Args:
            present: The labels, in any order and letter case. One that is listed twice is given twice.

        Raises:
            InputError: If one is not among `classes`.
        """
        spellings = {label.casefold(): label for label in self.classes}
        for label in present:
            if label.casefold() not in spellings:
                raise InputError(f"the model has no label {quoted(label)}, only {listed(list(self.classes))}")
        counts = Counter(spellings[label.casefold()] for label in present)
        return replace(self, quotas=tuple(Quota(counts[label], required=label in counts) for label in self.classes))

    def why_unavailable(self, example: Example) -> str | None:
        reason = super().why_unavailable(example)
        if reason is None and len(speakers(example)) < self.min_speakers:
            return f"fewer than {self.min_speakers} speak"
        return reason

    def targets(self, example: Example) -> Rows:
        """The index of each speaker's true class, or `UNLABELLED`."""
        indices = {name: self.classes.index(label) for name, label in speaker_labels(example).items()}
        return np.array([indices.get(name, UNLABELLED) for name in speakers(example)])

    def _classification(self, example: Example, labels: Rows, probabilities: Array | None = None) -> Classification:
        """The result for each speaker's class in `labels`, with its entry of [speakers, classes] `probabilities`."""
        people = {name: Person(name, None, None) for name in example.talk.participants}
        for row, (name, label) in enumerate(zip(speakers(example), labels, strict=True)):
            probability = None if probabilities is None else round(float(probabilities[row, label]), 3)
            people[name] = Person(name, self.classes[label], probability)
        return Classification(example.talk.name, participants=list(people.values()))


def speakers(example: Example) -> list[str]:
    """The participants who speak at all."""
    return [name for name, spans in example.talk.speech.items() if spans]


def speaker_labels(example: Example) -> dict[str, str]:
    """The true label of each speaker who has one."""
    speech = example.talk.speech
    return {row.participant: row.label for row in example.labels if row.participant and speech[row.participant]}


def conversation_type(example: Example) -> str:
    """The true label of the conversation itself, or an empty string."""
    return next((row.label for row in example.labels if row.participant is None), "")


def _check_labels_are_unique(example: Example) -> None:
    for label, count in Counter(speaker_labels(example).values()).items():
        if count > 1 and label != UNKNOWN:
            raise InputError(f"two participants of recording {quoted(example.talk.name)} are both {quoted(label)}")
