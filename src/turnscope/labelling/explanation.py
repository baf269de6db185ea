"""Everything that the shipped labellers, or a user's in their place, say about one conversation."""

from collections.abc import Iterable

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.results import Result, Table
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Labeller
from turnscope.labelling.registry import SHIPPED, LabellerLike, labeller
from turnscope.labelling.results import (
    RECORD_TYPES,
    Act,
    Classification,
    HotSpot,
    Humour,
    Leader,
    Validation,
    records_table,
)

TABLES = ("acts", "humour", "hotspots")
"""The tasks whose labels an analysis writes as tables, and for which a user's model can replace the shipped one."""


class Explanation(Result, frozen=True, kw_only=True):
    """The labels of an analysis. A field is None where it is not available, and `unavailable` then says why."""

    acts: list[Act] | None = None
    """The dialog acts, in order of time."""
    humour: list[Humour] | None = None
    """The likely attempts to amuse, in order of time."""
    hotspots: list[HotSpot] | None = None
    """Every window, with its probability of being a hot spot."""
    leader: Leader | None = None
    """Who behaves most like the chair of a meeting."""
    reliability: dict[str, Validation] = {}  # noqa: RUF012
    """How well each of the four models did on recordings that it was not trained on."""
    unavailable: dict[str, str] = {}  # noqa: RUF012
    """For each model that could not label this recording, the reason."""

    def tables(self, recording: str) -> dict[str, Table]:
        """The acts, humour and hot spots as tidy tables, with `recording` in the first column."""
        return {task: records_table(recording, RECORD_TYPES[task], getattr(self, task) or []) for task in TABLES}


def labellers_by_task(labellers: Iterable[LabellerLike]) -> dict[str, Labeller]:
    """The labellers that a user gave for an analysis, by task. Each is a model, a file or a shipped model's name."""
    models = {model.task: model for model in map(labeller, labellers)}
    for task in models:
        if task not in TABLES:
            raise InputError(f"an analysis takes models for {', '.join(TABLES)}; apply one for {task} with classify")
    return models


def explain(talk: Conversation, labellers: Iterable[LabellerLike] = ()) -> Explanation:
    """Label a conversation with every shipped labeller, or with the one of `labellers` that is for the same task."""
    replacements = labellers_by_task(labellers)
    example = Example(talk)
    results = {}
    reliability = {}
    unavailable = {}
    for name in SHIPPED:
        model = replacements.get(name) or labeller(name)
        results[name] = model.label(example)
        if reason := model.why_unavailable(example):
            unavailable[name] = reason
        elif validation := model.validation_for(example):
            reliability[name] = validation
    return Explanation(
        acts=results["acts"].acts,
        humour=results["humour"].humour,
        hotspots=results["hotspots"].hotspots,
        leader=_leader(results["leader"]),
        reliability=reliability,
        unavailable=unavailable,
    )


def _leader(result: Classification) -> Leader | None:
    for person in result.participants or ():
        if person.label == "leader":
            return Leader(person.name, person.p or 0.0)
    return None
