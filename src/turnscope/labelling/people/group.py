"""What the labellers of participants share: their classes, the quotas of those, and the form of their result."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from turnscope.core.errors import InputError, listed, quoted
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Array, Labeller
from turnscope.labelling.people.constraints import ANY, UNKNOWN, Quota, quotas_seen
from turnscope.labelling.results import Classification, Person
from turnscope.labelling.sequences import Rows

CONSTRAINTS = ("auto", "free", "unique")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class GroupLabeller(Labeller):
    """For the tasks `participants` and `identity`. Only those who speak are labelled."""

    constraint: str = "auto"
    """`free` labels each participant apart, and `unique` gives no label twice. `auto` follows the labels."""
    quotas: tuple[Quota, ...] = ()
    fewest: int = 1
    """The fewest speakers for whom the model has anything to say."""

    def __post_init__(self) -> None:
        if self.constraint not in CONSTRAINTS:
            raise InputError(f"the constraint must be one of {', '.join(CONSTRAINTS)}")

    def configure(self, cases: Sequence[Example]) -> Self:
        groups = [list(labels_of(case).values()) for case in cases]
        classes = tuple(
            sorted({label for group in groups for label in group} | ({UNKNOWN} if self.task == "identity" else set()))
        )
        if self.constraint == "free":
            quotas = (Quota(),) * len(classes)
        elif self.constraint == "unique" or self.task == "identity":
            quotas = tuple(Quota(ANY if label == UNKNOWN else 1) for label in classes)
            for case, group in zip(cases, groups, strict=True):
                if twice := [label for label, count in Counter(group).items() if count > 1 and label != UNKNOWN]:
                    raise InputError(
                        f"two participants of recording {quoted(case.talk.name)} are both {quoted(twice[0])}"
                    )
        else:
            whole = [group for case, group in zip(cases, groups, strict=True) if len(group) == len(speakers(case))]
            quotas = quotas_seen(classes, whole if len(whole) >= 3 else [])
        return replace(self, classes=classes, quotas=quotas)

    def among(self, present: Sequence[str]) -> Self:
        """For a recording whose labels are known, but not whose each is. One that is listed twice is given twice."""
        spelled = {label.casefold(): label for label in self.classes}
        if strangers := [label for label in present if label.casefold() not in spelled]:
            raise InputError(f"the model has no label {quoted(strangers[0])}, only {listed(list(self.classes))}")
        counts = Counter(spelled[label.casefold()] for label in present)
        return replace(self, quotas=tuple(Quota(counts[label], counts[label] > 0) for label in self.classes))

    def why_unavailable(self, case: Example) -> str | None:
        return super().why_unavailable(case) or (
            f"fewer than {self.fewest} speak" if len(speakers(case)) < self.fewest else None
        )

    def truth(self, case: Example) -> list[int]:
        """Each speaker's class, or -1."""
        labels = labels_of(case)
        return [self.classes.index(labels[name]) if name in labels else -1 for name in speakers(case)]

    def result(self, case: Example, labels: Rows, chances: Array | None) -> Classification:
        found = {
            name: Person(name, self.classes[label], None if chances is None else round(float(chances[row, label]), 3))
            for row, (name, label) in enumerate(zip(speakers(case), labels, strict=True))
        }
        people = [found.get(name, Person(name, None, None)) for name in case.talk.participants]
        return Classification(case.talk.name, participants=people)


def speakers(case: Example) -> list[str]:
    return [name for name, spans in case.talk.speech.items() if spans]


def labels_of(case: Example) -> dict[str, str]:
    return {one.participant: one.label for one in case.labels if one.participant and case.talk.speech[one.participant]}


def type_of(case: Example) -> str | None:
    """The conversation's own label."""
    return next((one.label for one in case.labels if one.participant is None), None)
