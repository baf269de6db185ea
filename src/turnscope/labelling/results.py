"""What labellers return. Times are seconds, and each `p` is a probability that was calibrated on held-out talk."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from turnscope.core.results import Result, Table

if TYPE_CHECKING:
    import pandas as pd


class Act(Result, frozen=True, gc=False):
    participant: str
    start: float
    end: float
    type: str
    ending: str | None
    """None where the input cannot show overlap, or the model knows no endings."""
    p: float | None = None
    p_ending: float | None = None


class Humour(Result, frozen=True, gc=False):
    participant: str
    start: float
    end: float
    p: float | None


class HotSpot(Result, frozen=True, gc=False):
    start: float
    end: float
    p: float


class Utterance(Result, frozen=True, gc=False):
    participant: str
    start: float
    end: float
    label: str
    p: float


class Person(Result, frozen=True):
    name: str
    label: str | None
    """None for someone who never speaks, unless the labels must go round."""
    p: float | None


class Leader(Result, frozen=True):
    name: str
    p: float


class Classification(Result, frozen=True, omit_defaults=True):
    """Only what the model gives is set."""

    recording: str
    label: str | None = None
    p: float | None = None
    participants: list[Person] | None = None
    acts: list[Act] | None = None
    humour: list[Humour] | None = None
    hotspots: list[HotSpot] | None = None
    utterances: list[Utterance] | None = None
    notes: list[str] = []  # noqa: RUF012
    """Why there is no result, if there is none."""

    def table(self) -> Table:
        for field, kind in LISTS.items():
            if (records := getattr(self, field)) is not None:
                return table_of(self.recording, kind, records)
        return Table(["recording", "label", "p"], [(self.recording, self.label, self.p)] * (self.label is not None))

    def to_pandas(self) -> pd.DataFrame:
        return self.table().to_pandas()

    def _repr_html_(self) -> str | None:
        return None if self.notes else self.table()._repr_html_()


LISTS: dict[str, type[Result]] = {
    "participants": Person,
    "acts": Act,
    "humour": Humour,
    "hotspots": HotSpot,
    "utterances": Utterance,
}


def table_of(recording: str, kind: type[Result], records: Sequence[Result]) -> Table:
    columns = ["participant" if field == "name" else field for field in kind.__struct_fields__]
    return Table(["recording", *columns], [(recording, *msgspec.structs.astuple(record)) for record in records])


class LabelScore(Result, frozen=True):
    label: str
    count: int
    precision: float | None
    recall: float | None
    f: float | None


class Validation(Result, frozen=True, kw_only=True):
    """How well a model did on talk that it had not learnt from."""

    task: str
    recordings: int
    measure: str
    """`accuracy`, `mean F` or `false alarm + miss`."""
    value: float
    interval: tuple[float, float] | None
    """95%, from resampling the recordings."""
    chance: float
    """The value for always giving the commonest label."""
    labels: list[LabelScore]

    def precision(self, label: str) -> float:
        return next((score.precision or 0.0 for score in self.labels if score.label == label), 0.0)
