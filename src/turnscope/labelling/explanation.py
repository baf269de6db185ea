"""Everything that the shipped labellers, or a user's in their place, say about one conversation."""

from collections.abc import Iterable

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.results import Result, Table
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Labeller
from turnscope.labelling.registry import SHIPPED, LabellerLike, labeller
from turnscope.labelling.results import LISTS, Act, HotSpot, Humour, Leader, Validation, table_of

TABLES = ("acts", "humour", "hotspots")


class Explanation(Result, frozen=True, kw_only=True):
    """None is "not available", and `unavailable` says why."""

    acts: list[Act] | None = None
    humour: list[Humour] | None = None
    hotspots: list[HotSpot] | None = None
    leader: Leader | None = None
    reliability: dict[str, Validation] = {}  # noqa: RUF012
    """How well each of the four models did on talk that it had not learnt from."""
    unavailable: dict[str, str] = {}  # noqa: RUF012

    def tables(self, recording: str) -> dict[str, Table]:
        return {name: table_of(recording, LISTS[name], getattr(self, name) or []) for name in TABLES}


def chosen(labellers: Iterable[LabellerLike]) -> dict[str, Labeller]:
    """A user's models by task."""
    models = {model.task: model for model in map(labeller, labellers)}
    if foreign := [task for task in models if task not in TABLES]:
        raise InputError(f"an analysis takes models for {', '.join(TABLES)}; apply one for {foreign[0]} with classify")
    return models


def explain(talk: Conversation, labellers: Iterable[LabellerLike] = ()) -> Explanation:
    own, case = chosen(labellers), Example(talk)
    models = {name: own.get(name) or labeller(name) for name in SHIPPED}
    unavailable = {name: reason for name, model in models.items() if (reason := model.why_unavailable(case))}
    found = {name: model.label(case) for name, model in models.items()}
    people = found["leader"].participants or ()
    return Explanation(
        **{name: getattr(found[name], name) for name in TABLES},
        leader=next((Leader(one.name, one.p or 0.0) for one in people if one.label == "leader"), None),
        reliability={
            name: how
            for name, model in models.items()
            if name not in unavailable and (how := model.validation_for(case))
        },
        unavailable=unavailable,
    )
