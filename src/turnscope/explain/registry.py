"""Finding a labeller: a blank one by task and method, a shipped one by name, or the one in a file."""

from __future__ import annotations

from dataclasses import fields, replace
from functools import cache
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, quoted
from turnscope.explain.case import Case
from turnscope.explain.labeller import Labeller
from turnscope.io import modelfile
from turnscope.io.files import naming

LabellerLike = str | PathLike[str] | Labeller

SHIPPED = ("acts", "humour", "hotspots", "leader")
KINDS = {
    "acts-neural": "acts.Acts",
    "humour-neural": "mirth.Jokes",
    "hotspots-neural": "mirth.HotSpots",
    "acts-hmm": "thesis.recogniser.Recogniser",
    "hotspots-svm": "thesis.hotspots.SupportVectors",
    "valence-regression": "valence.Valence",
    "conversation-discriminant": "people.conversations.Conversations",
    "conversation-overlap": "people.by_overlap.ByOverlap",
    "participants-discriminant": "people.participants.Participants",
    "participants-behaviour": "people.by_behaviour.ByBehaviour",
    "identity-ngram": "people.by_ngrams.ByNGrams",
}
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


def _class(kind: str) -> type[Labeller]:
    module, _, name = KINDS[kind].rpartition(".")
    found: type[Labeller] = getattr(import_module(f"turnscope.explain.{module}"), name)
    return found


def blank(task: str, method: str | None = None, **choices: Any) -> Labeller:
    """What training starts from. For a network that is the shipped one."""
    if task not in METHODS:
        raise InputError(f"there is no task {quoted(task)}, only {', '.join(METHODS)}")
    if (method := method or next(iter(METHODS[task]))) not in METHODS[task]:
        raise InputError(f"the task {task} has no method {quoted(method)}, only {', '.join(METHODS[task])}")
    kind, settings = METHODS[task][method]
    if foreign := [
        name for name in choices if name not in CHOICES or name not in {one.name for one in fields(_class(kind))}
    ]:
        raise InputError(f"the method {method} has no option --{foreign[0]}")
    if method == "neural":
        return labeller(task)
    classes = labeller(task).classes if task in ("humour", "hotspots") else ()
    return _class(kind)(task=task, classes=classes, **(settings | choices))


def labeller(model: LabellerLike) -> Labeller:
    """The shipped model of that name, or the one in that file."""
    if isinstance(model, Labeller):
        return model
    if isinstance(model, str) and model.lower() in SHIPPED:
        return _shipped(model.lower())
    if not Path(model).exists():
        raise InputError(f"the model {quoted(str(model), 200)} is neither a file nor one of {', '.join(SHIPPED)}")
    with naming(Path(model)):
        _try_out(found := _read(Path(model)))
    return found


@cache
def _shipped(name: str) -> Labeller:
    return _read(modelfile.SHIPPED / f"{name}.npz")


def _read(path: Path) -> Labeller:
    header, arrays = modelfile.read(path)
    if header.kind not in KINDS:
        raise InputError(f"is a model of kind {quoted(header.kind)}, which labels neither talk nor people")
    return _class(header.kind).restore(header.settings, arrays)


def _try_out(model: Labeller) -> None:
    """Whether a file's arrays and settings fit together shows when they are used."""
    speech = {"a": [(0.0, 2.0), (5.0, 6.0)], "b": [(2.5, 4.0)], "c": [(3.5, 4.5)]}
    talk = Conversation(speech, laughter={"a": [(6, 7)]})
    try:
        for version in (talk, replace(talk, laughter=None)):
            model.label(Case(version))
    except InputError as error:
        if "this model" not in error.cause:  # one that needs sound or words says so
            raise
    except (ValueError, LookupError, TypeError, ArithmeticError):
        raise InputError("the model's parameters are missing or damaged") from None
