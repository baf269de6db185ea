"""Training and applying the models that label talk, conversations and people."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.labels import Label
from turnscope.io.files import naming
from turnscope.io.tables.labelfile import read_labels
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Labeller
from turnscope.labelling.people.group import GroupLabeller
from turnscope.labelling.registry import LabellerLike, blank, labeller
from turnscope.labelling.results import Classification
from turnscope.labelling.training.fitting import trained
from turnscope.labelling.training.matching import examples_for, matched

Labels = str | PathLike[str] | Iterable[Label]
"""A labels file, or its rows."""


def train(
    task: str,
    talks: Iterable[Conversation],
    labels: Labels,
    *,
    method: str | None = None,
    words: Labels = (),
    **choices: Any,
) -> Labeller:
    """A model for `acts`, `humour`, `hotspots`, `valence`, `conversation`, `participants` or `identity`.

    Its `validation` says how it did on held-out recordings. Recordings without labels are left out. `method` and the
    `choices` (`cues`, `constraint`, `search`, `estimate`) are as in the command. `words` are for that cue.
    """
    if "cues" in choices:
        choices["cues"] = (choices["cues"],) if isinstance(choices["cues"], str) else tuple(choices["cues"])
    model, talks = blank(task, method, **choices), list(talks)
    with naming(Path(labels) if isinstance(labels, str | PathLike) else None):
        cases = examples_for(task, talks, _rows(labels))
    spoken = {talk.name: own for talk, own in zip(talks, matched(talks, _rows(words)), strict=True)}
    return trained(model, [replace(case, words=spoken[case.talk.name]) for case in cases])


def classify(
    talk: Conversation, model: LabellerLike, *, among: Sequence[str] | None = None, words: Labels = ()
) -> Classification:
    """Label `talk` with a model from `train`, its file, or the shipped `acts`, `humour`, `hotspots` or `leader`.

    `among` lists the labels of the participants where only their order is unknown.
    """
    found = labeller(model)
    if among is not None:
        if not isinstance(found, GroupLabeller):
            raise InputError(f"only participants are labelled among given labels, and this model is for {found.task}")
        found = found.among(among)
    return found.label(Example(talk, words=matched([talk], _rows(words))[0]))


def _rows(labels: Labels) -> list[Label]:
    return read_labels(Path(labels)) if isinstance(labels, str | PathLike) else list(labels)
