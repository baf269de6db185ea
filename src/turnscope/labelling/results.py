"""What labellers return. Times are seconds, and each `p` is a probability that was calibrated on held-out talk."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from turnscope.core.results import Result, Table

if TYPE_CHECKING:
    import pandas as pd


class Act(Result, frozen=True, gc=False):
    """A dialog act."""

    participant: str
    """Who speaks."""
    start: float
    """When it starts, in seconds."""
    end: float
    """When it ends, in seconds."""
    type: str
    """One of the model's classes, such as `s` for a statement or `b` for a backchannel."""
    ending: str | None
    """`completed`, `interrupted` or `abandoned`. None where the input cannot show overlap or the model has none."""
    p: float | None = None
    """The probability of its type, if the model gives one."""
    p_ending: float | None = None
    """The probability of its ending, if the model gives one."""


class Humour(Result, frozen=True, gc=False):
    """A span that may hold an attempt to amuse."""

    participant: str
    """Who speaks."""
    start: float
    """When it starts, in seconds."""
    end: float
    """When it ends, in seconds."""
    p: float | None
    """The probability that it holds an attempt to amuse, if the model gives one."""


class HotSpot(Result, frozen=True, gc=False):
    """A window of the conversation, which is a hot spot if it holds involved speech."""

    start: float
    """When it starts, in seconds."""
    end: float
    """When it ends, in seconds."""
    p: float
    """The probability that it is a hot spot."""


class Utterance(Result, frozen=True, gc=False):
    """An utterance with its valence."""

    participant: str
    """Who speaks or laughs."""
    start: float
    """When it starts, in seconds."""
    end: float
    """When it ends, in seconds."""
    label: str
    """The likeliest of the model's classes."""
    p: float
    """The probability of that label."""


class Person(Result, frozen=True):
    """A participant with a role, identity or other label."""

    name: str
    """The participant's name in the recording."""
    label: str | None
    """One of the model's classes, or None for someone who never speaks."""
    p: float | None
    """The probability of that label, if the model gives one."""


class Leader(Result, frozen=True):
    """The participant who behaves most like the chair of a meeting."""

    name: str
    """The participant's name in the recording."""
    p: float
    """The probability that this is the chair, given that the meeting has one."""


class Classification(Result, frozen=True, omit_defaults=True):
    """What `classify` returns. Only the fields that belong to the model's task are set, and the others are None.

    Examples:
        >>> talk = ts.Conversation({"A": [(0, 4.2), (4.6, 9), (9.5, 14)], "B": [(6.1, 6.5)]})
        >>> result = ts.classify(talk, "hotspots")
        >>> [(spot.start, spot.end) for spot in result.hotspots]
        [(0.0, 14.0)]
        >>> result.table().columns
        ['recording', 'start', 'end', 'p']
    """

    recording: str
    """The recording's name."""
    label: str | None = None
    """The label of the whole conversation, for the task `conversation`."""
    p: float | None = None
    """The probability of that label."""
    participants: list[Person] | None = None
    """Each participant's label, for the tasks `participants` and `identity`."""
    acts: list[Act] | None = None
    """The dialog acts, in order of time."""
    humour: list[Humour] | None = None
    """The likely attempts to amuse, in order of time."""
    hotspots: list[HotSpot] | None = None
    """Every window, with its probability of being a hot spot."""
    utterances: list[Utterance] | None = None
    """The utterances in order of time, for the task `valence`."""
    notes: list[str] = []  # noqa: RUF012
    """Why there is no result, if there is none."""

    def table(self) -> Table:
        """The result as a tidy table, with a row for each labelled thing and the recording in the first column."""
        for field, record_type in RECORD_TYPES.items():
            records = getattr(self, field)
            if records is not None:
                return records_table(self.recording, record_type, records)
        rows = [] if self.label is None else [(self.recording, self.label, self.p)]
        return Table(["recording", "label", "p"], rows)

    def to_pandas(self) -> pd.DataFrame:
        """The same table as a data frame. Needs pandas."""
        return self.table().to_pandas()

    def _repr_html_(self) -> str | None:
        return None if self.notes else self.table()._repr_html_()


RECORD_TYPES: dict[str, type[Result]] = {
    "participants": Person,
    "acts": Act,
    "humour": Humour,
    "hotspots": HotSpot,
    "utterances": Utterance,
}
"""What each list in a `Classification` holds."""


def records_table(recording: str, record_type: type[Result], records: Sequence[Result]) -> Table:
    """A table with a column for the recording, and one for each field of the records."""
    columns = ["participant" if field == "name" else field for field in record_type.__struct_fields__]
    return Table(["recording", *columns], [(recording, *msgspec.structs.astuple(record)) for record in records])


class LabelScore(Result, frozen=True):
    """How well a model found one label. The scores are fractions."""

    label: str
    """The class, or the ending of a dialog act."""
    count: int
    """How many frames, windows, utterances, participants or conversations truly have it."""
    precision: float | None
    """The share of its predictions that were right, or None if it was never predicted."""
    recall: float | None
    """The share of its true instances that were found, or None if there were none."""
    f: float | None
    """The harmonic mean of precision and recall, or None if it was neither true nor predicted."""


class Validation(Result, frozen=True, kw_only=True):
    """How well a model did on recordings that it was not trained on."""

    task: str
    """What the model labels."""
    recordings: int
    """How many recordings were scored."""
    measure: str
    """`accuracy`, `mean F` or `false alarm + miss`. For the last, lower is better."""
    value: float
    """The score by that measure, as a fraction."""
    interval: tuple[float, float] | None
    """Its 95% confidence interval, or None for fewer than three recordings."""
    chance: float
    """The score for always giving the commonest label."""
    labels: list[LabelScore]
    """The scores of each label."""

    def precision(self, label: str) -> float:
        """The share of a label's predictions that were right, or zero if it was never predicted."""
        for score in self.labels:
            if score.label == label:
                return score.precision or 0.0
        return 0.0
