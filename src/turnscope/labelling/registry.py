"""Finding a labeller: an untrained one by task and method, a shipped one by name, or the one in a file."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from os import PathLike
from typing import Any

from turnscope.core.errors import InputError, quoted
from turnscope.labelling.labeller import Labeller
from turnscope.models.registry import LABELLERS, find_model, model_class

type LabellerLike = str | PathLike[str] | Labeller
"""A labeller, its file, or the name of a shipped one."""

SHIPPED = tuple(LABELLERS.shipped)


@dataclass(frozen=True)
class Method:
    """What a value of `--method` stands for."""

    kind: str
    """The kind of model, as `models.registry` knows it."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Fields of the model that differ from its defaults."""


_PARTICIPANT_METHODS = {
    "discriminant": Method("participants-discriminant"),
    "behaviour": Method("participants-behaviour"),
}
METHODS = {
    "acts": {"neural": Method("acts-neural"), "hmm": Method("acts-hmm")},
    "humour": {"neural": Method("humour-neural"), "hmm": Method("acts-hmm", {"cues": ("laughter", "snapshots")})},
    "hotspots": {"neural": Method("hotspots-neural"), "svm": Method("hotspots-svm")},
    "valence": {"regression": Method("valence-regression")},
    "conversation": {
        "discriminant": Method("conversation-discriminant"),
        "edo": Method("conversation-overlap", {"share": 0}),
        "rank": Method("conversation-overlap", {"share": 1}),
        "both": Method("conversation-overlap", {"share": 0.5}),
    },
    "participants": _PARTICIPANT_METHODS,
    "identity": {**_PARTICIPANT_METHODS, "ngram": Method("identity-ngram")},
}
"""The methods of each task. The first is the default."""


def initial_model(
    task: str,
    method: str | None = None,
    *,
    cues: str | Iterable[str] | None = None,
    constraint: str | None = None,
    search: str | None = None,
    estimate: str | None = None,
) -> Labeller:
    """The model that training starts from, which for a network is the shipped one.

    The arguments are those of `train`. An option that is None is not given.
    """
    if task not in METHODS:
        raise InputError(f"there is no task {quoted(task)}, only {', '.join(METHODS)}")
    methods = METHODS[task]
    method = method or next(iter(methods))
    if method not in methods:
        raise InputError(f"the task {task} has no method {quoted(method)}, only {', '.join(methods)}")

    if cues is not None:
        cues = (cues,) if isinstance(cues, str) else tuple(cues)
    options = {"cues": cues, "constraint": constraint, "search": search, "estimate": estimate}
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    model_type = model_class(methods[method].kind, Labeller)
    accepted = {setting.name for setting in fields(model_type)}
    for name in given:
        if name not in accepted:
            raise InputError(f"the method {method} has no option --{name}")

    if method == "neural":
        return labeller(task)
    # The two detection tasks have fixed classes. The others take theirs from the labels.
    classes = labeller(task).classes if task in ("humour", "hotspots") else ()
    return model_type(task=task, classes=classes, **{**methods[method].settings, **given})


def labeller(model: LabellerLike) -> Labeller:
    """Load a model that labels talk, conversations or people.

    Args:
        model: The name of a shipped one (`acts`, `humour`, `hotspots` or `leader`), or a file that `train` made.
            A labeller is returned as it is.

    Returns:
        The model, for `classify` and `analyze`.

    Raises:
        InputError: There is no such name or file, or the file is damaged or holds another kind of model.

    Examples:
        >>> model = ts.labeller("humour")
        >>> model.classes
        ('other', 'humour')
        >>> model.validation.measure, model.validation.recordings
        ('false alarm + miss', 64)
    """
    return find_model(model, LABELLERS, Labeller)
