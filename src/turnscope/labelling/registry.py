"""Finding a labeller: a blank one by task and method, a shipped one by name, or the one in a file."""

from dataclasses import fields
from os import PathLike
from typing import Any

from turnscope.core.errors import InputError, quoted
from turnscope.labelling.labeller import Labeller
from turnscope.models.registry import LABELLERS, find_model, model_class

LabellerLike = str | PathLike[str] | Labeller

SHIPPED = tuple(LABELLERS.shipped)
_GROUPS: dict[str, tuple[str, dict[str, Any]]] = {
    "discriminant": ("participants-discriminant", {}),
    "behaviour": ("participants-behaviour", {}),
}
METHODS: dict[str, dict[str, tuple[str, dict[str, Any]]]] = {
    "acts": {"neural": ("acts-neural", {}), "hmm": ("acts-hmm", {})},
    "humour": {"neural": ("humour-neural", {}), "hmm": ("acts-hmm", {"cues": ("laughter", "snapshots")})},
    "hotspots": {"neural": ("hotspots-neural", {}), "svm": ("hotspots-svm", {})},
    "valence": {"regression": ("valence-regression", {})},
    "conversation": {
        "discriminant": ("conversation-discriminant", {}),
        **{
            name: ("conversation-overlap", {"share": share}) for name, share in (("edo", 0), ("rank", 1), ("both", 0.5))
        },
    },
    "participants": _GROUPS,
    "identity": {**_GROUPS, "ngram": ("identity-ngram", {})},
}
"""For each task, each method's kind of model and its settings. The first is the default."""
CHOICES = ("cues", "constraint", "search", "estimate")


def blank(task: str, method: str | None = None, **choices: Any) -> Labeller:
    """What training starts from. For a network that is the shipped one."""
    if task not in METHODS:
        raise InputError(f"there is no task {quoted(task)}, only {', '.join(METHODS)}")
    if (method := method or next(iter(METHODS[task]))) not in METHODS[task]:
        raise InputError(f"the task {task} has no method {quoted(method)}, only {', '.join(METHODS[task])}")
    kind, settings = METHODS[task][method]
    if foreign := [
        name
        for name in choices
        if name not in CHOICES or name not in {one.name for one in fields(model_class(kind, Labeller))}
    ]:
        raise InputError(f"the method {method} has no option --{foreign[0]}")
    if method == "neural":
        return labeller(task)
    classes = labeller(task).classes if task in ("humour", "hotspots") else ()
    return model_class(kind, Labeller)(task=task, classes=classes, **(settings | choices))


def labeller(model: LabellerLike) -> Labeller:
    """The shipped model of that name, or the one in that file."""
    return find_model(model, LABELLERS, Labeller)
