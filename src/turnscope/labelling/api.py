"""Training and applying the models that label talk, conversations and people."""

from collections.abc import Iterable, Sequence
from copy import replace
from os import PathLike
from pathlib import Path

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.labels import Label
from turnscope.io.files import errors_in
from turnscope.io.tables.labelfile import read_labels
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Labeller
from turnscope.labelling.people.group import GroupLabeller
from turnscope.labelling.registry import LabellerLike, initial_model, labeller
from turnscope.labelling.results import Classification
from turnscope.labelling.training.fitting import train_labeller
from turnscope.labelling.training.matching import examples_for, match_labels

type Labels = str | PathLike[str] | Iterable[Label]
"""A labels file, or its rows."""


def train(
    task: str,
    talks: Iterable[Conversation],
    labels: Labels,
    *,
    method: str | None = None,
    words: Labels = (),
    cues: str | Iterable[str] | None = None,
    constraint: str | None = None,
    search: str | None = None,
    estimate: str | None = None,
) -> Labeller:
    """Train a labeller on your own labels, and measure it by cross-validation.

    Args:
        task: `acts`, `humour`, `hotspots`, `valence`, `conversation`, `participants` or `identity`.
        talks: The recordings. Those without labels are left out.
        labels: A labels file, or its rows as `Label`s, with times in seconds.
        method: The kind of model, as in the command's `--method`. None gives the task's default.
        words: Timed words, in the same form as `labels`, for the cue `words`.
        cues: The group or groups of features to use, for a method that offers a choice.
        constraint: How the participants of one recording may share labels: `auto`, `free` or `unique`.
        search: How the method `ngram` searches for the assignment of identities to participants.
        estimate: How the thesis's methods for people and conversations estimate their features.

    Returns:
        The model, fitted to all the recordings. Its `validation` says how it did on held-out ones, and `save` writes
        it to a file.

    Raises:
        InputError: The labels are too few or do not match the recordings, or the method lacks an option that is given.

    Examples:
        Tell short utterances from long ones:

        >>> talk = ts.simulate(3, 300, seed=0)
        >>> labels = [
        ...     ts.Label(talk.name, name, "long" if end - start > 1 else "short", start, end)
        ...     for name, spans in talk.speech.items()
        ...     for start, end in spans
        ... ]
        >>> model = ts.train("valence", [talk], labels, cues="interaction")
        >>> model.classes
        ('long', 'short')
        >>> model.validation.value > model.validation.chance
        True
    """
    model = initial_model(task, method, cues=cues, constraint=constraint, search=search, estimate=estimate)
    talks = list(talks)
    labels_file = Path(labels) if isinstance(labels, str | PathLike) else None
    with errors_in(labels_file):
        examples = examples_for(task, talks, _rows(labels))
    names = [talk.name for talk in talks]
    words_by_recording = dict(zip(names, match_labels(talks, _rows(words)), strict=True))
    return train_labeller(
        model, [replace(example, words=words_by_recording[example.talk.name]) for example in examples]
    )


def classify(
    talk: Conversation, model: LabellerLike, *, among: Sequence[str] | None = None, words: Labels = ()
) -> Classification:
    """Label a conversation, its participants or its talk.

    Args:
        talk: The recording.
        model: A model from `train`, its file, or the shipped `acts`, `humour`, `hotspots` or `leader`.
        among: The participants' labels, where they are known but not whose each is.
        words: Timed words, as a labels file or its rows, for a model that was trained with the cue `words`.

    Returns:
        What the model gives. If it cannot label this recording, only `notes` is set, and says why.

    Raises:
        InputError: The model cannot be found, or needs audio or words that are missing, or `among` does not suit it.

    Examples:
        >>> talk = ts.Conversation({"A": [(0, 4.2), (4.6, 9), (9.5, 14)], "B": [(6.1, 6.5)]})
        >>> [(act.start, act.type) for act in ts.classify(talk, "acts").acts if act.participant == "B"]
        [(6.1, 'b')]
    """
    model = labeller(model)
    if among is not None:
        if not isinstance(model, GroupLabeller):
            raise InputError(f"only participants are labelled among given labels, and this model is for {model.task}")
        model = model.among(among)
    (timed_words,) = match_labels([talk], _rows(words))
    return model.label(Example(talk, words=timed_words))


def _rows(labels: Labels) -> list[Label]:
    return read_labels(Path(labels)) if isinstance(labels, str | PathLike) else list(labels)
