"""What every model that labels talk or people offers: fit, tune, label and save."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self, get_type_hints

import msgspec
from numpy.typing import NDArray

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.labelling.example import Example
from turnscope.labelling.results import Classification, Validation
from turnscope.models import modelfile
from turnscope.models.base import Model

STORED_AS = "stored_as"
"""In a field's metadata: its key in model files, where that is not its name."""

Array = NDArray[Any]
HeldOut = Sequence[tuple[Example, Any]]
"""Recordings, each with the evidence of a model that had not seen it."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Labeller(Model):
    """`fit` learns the `decision_function`, and `calibrate` learns from held-out scores how to `predict`.

    A model file holds all the fields: `arrays` as they are, and the others as JSON.
    """

    task: str
    classes: tuple[str, ...] = ()
    arrays: modelfile.Arrays = field(default_factory=dict)
    validation: Validation | None = None

    def configure(self, examples: Sequence[Example]) -> Self:
        """With whatever must be the same in every fold, given all the recordings."""
        return self

    @abstractmethod
    def fit(self, examples: Sequence[Example]) -> Self: ...

    @abstractmethod
    def decision_function(self, example: Example) -> Any: ...

    @abstractmethod
    def calibrate(self, held_out: HeldOut) -> Self: ...

    @abstractmethod
    def predict(self, example: Example, scores: Any) -> Classification: ...

    def get_feature_names_out(self) -> tuple[str, ...]:
        """The name of each feature that the model computes from a recording, in column order.

        Returns:
            The names, or an empty tuple for a model that has no fixed table of features.
        """
        return ()

    def why_unavailable(self, example: Example) -> str | None:
        """Why the model has nothing to say about this recording, if so."""
        return None if any(example.talk.speech.values()) else "nobody speaks"

    def validation_for(self, example: Example) -> Validation | None:
        """The validation that holds for input like this."""
        return self.validation

    def label(self, example: Example) -> Classification:
        if reason := self.why_unavailable(example):
            return Classification(example.talk.name, notes=[f"Not available, because {reason}."])
        return self.predict(example, self.decision_function(example))

    def stored(self) -> tuple[modelfile.Settings, modelfile.Arrays]:
        settings = {key: getattr(self, name) for key, name in self._setting_names().items()}
        return msgspec.to_builtins(settings), self.arrays

    @classmethod
    def restore(cls, settings: dict[str, Any], arrays: modelfile.Arrays) -> Self:
        types = get_type_hints(cls)
        names = cls._setting_names()
        if not all(array.dtype.kind in "fiub" and (abs(array * 1.0) < 1e15).all() for array in arrays.values()):
            raise InputError("the model's parameters are damaged")
        try:
            values = {names[key]: msgspec.convert(value, types[names[key]]) for key, value in settings.items()}
            return cls(arrays=arrays, **values)
        except msgspec.ValidationError, KeyError, TypeError:
            raise InputError("the model's settings are damaged") from None

    @classmethod
    def _setting_names(cls) -> dict[str, str]:
        """The field that each key of a model file's settings goes to."""
        return {one.metadata.get(STORED_AS, one.name): one.name for one in fields(cls) if one.name != "arrays"}

    def check(self) -> None:
        """Whether a file's arrays and settings fit together shows when they are used."""
        speech = {"a": [(0.0, 2.0), (5.0, 6.0)], "b": [(2.5, 4.0)], "c": [(3.5, 4.5)]}
        talk = Conversation(speech, laughter={"a": [(6, 7)]})
        try:
            for version in (talk, replace(talk, laughter=None)):
                self.label(Example(version))
        except InputError as error:
            if "this model" not in error.cause:  # one that needs sound or words says so
                raise
        except ValueError, LookupError, TypeError, ArithmeticError:
            raise InputError("the model's parameters are missing or damaged") from None

    def __repr__(self) -> str:
        return f"<{type(self).__name__} for {self.task}: {', '.join(self.classes)}>"
