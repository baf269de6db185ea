"""The base class of every model that labels talk, conversations or people."""

from abc import abstractmethod
from collections.abc import Sequence
from copy import replace
from dataclasses import dataclass, field, fields
from typing import Any, Self, get_type_hints

import msgspec
import numpy as np
from numpy.typing import NDArray

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.labelling.example import Example
from turnscope.labelling.results import Classification, Validation
from turnscope.models import modelfile
from turnscope.models.base import Model

STORED_AS = "stored_as"
"""In a field's metadata: its key in model files where that is not its name, or None to keep it out of the settings."""

_LARGEST_PARAMETER = 1e15

type Array = NDArray[Any]
type HeldOut = Sequence[tuple[Example, Any]]
"""Examples, each with the `decision_function` of a model that was not fitted to it."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Labeller(Model):
    """A model that labels talk, conversations or people. Get one from `train` or `labeller`.

    Training has three steps, each of which returns a new model: `configure` fixes the classes, `fit` learns the
    `decision_function`, and `calibrate` learns how to `predict` from held-out scores. The last two methods take all
    that was fitted from the scores, so that they also work on the scores of other folds' models.

    A model file holds the `arrays` as they are, and the other fields as JSON.
    """

    task: str
    """What it labels, as named in `train`."""
    classes: tuple[str, ...] = ()
    """The labels that it can give."""
    arrays: modelfile.Arrays = field(default_factory=dict, metadata={STORED_AS: None})
    """Its fitted parameters."""
    validation: Validation | None = None
    """How well it did on recordings that it was not trained on."""

    def configure(self, examples: Sequence[Example]) -> Self:
        """Set, from all the examples, whatever must be the same in every fold, such as the classes."""
        return self

    @abstractmethod
    def fit(self, examples: Sequence[Example]) -> Self:
        """Learn the decision function from labelled examples."""

    @abstractmethod
    def decision_function(self, example: Example) -> Any:
        """The uncalibrated scores of an example, in whatever form `predict` and `calibrate` take them."""

    @abstractmethod
    def calibrate(self, held_out: HeldOut) -> Self:
        """Learn temperatures, thresholds and the like from held-out scores."""

    @abstractmethod
    def predict(self, example: Example, scores: Any) -> Classification:
        """Turn an example's scores into labels with probabilities."""

    def get_feature_names_out(self) -> tuple[str, ...]:
        """The name of each feature that the model computes from a recording, in column order.

        Returns:
            The names, or an empty tuple for a model that has no fixed table of features.
        """
        return ()

    def why_unavailable(self, example: Example) -> str | None:
        """Why the model cannot label this example, or None if it can."""
        return None if any(example.talk.speech.values()) else "nobody speaks"

    def validation_for(self, example: Example) -> Validation | None:
        """The validation that holds for input like this example."""
        return self.validation

    def label(self, example: Example) -> Classification:
        """Score and predict an example, or say in the result's notes why that is not possible."""
        if reason := self.why_unavailable(example):
            return Classification(example.talk.name, notes=[f"Not available, because {reason}."])
        return self.predict(example, self.decision_function(example))

    def stored(self) -> tuple[modelfile.Settings, modelfile.Arrays]:
        settings = {key: getattr(self, name) for key, name in self._fields_by_key().items()}
        return msgspec.to_builtins(settings), self.arrays

    @classmethod
    def restore(cls, settings: modelfile.Settings, arrays: modelfile.Arrays) -> Self:
        if not all(map(_is_plausible, arrays.values())):
            raise InputError("the model's parameters are damaged")
        types = get_type_hints(cls)
        names = cls._fields_by_key()
        try:
            values = {names[key]: msgspec.convert(value, types[names[key]]) for key, value in settings.items()}
            return cls(arrays=arrays, **values)
        except msgspec.ValidationError, KeyError, TypeError:
            raise InputError("the model's settings are damaged") from None

    @classmethod
    def _fields_by_key(cls) -> dict[str, str]:
        """The field that each key of a model file's settings goes to."""
        keys = {setting.name: setting.metadata.get(STORED_AS, setting.name) for setting in fields(cls)}
        return {key: name for name, key in keys.items() if key is not None}

    def check(self) -> None:
        """Label a tiny conversation, which shows whether a file's arrays and settings fit together."""
        speech = {"a": [(0.0, 2.0), (5.0, 6.0)], "b": [(2.5, 4.0)], "c": [(3.5, 4.5)]}
        talk = Conversation(speech, laughter={"a": [(6.0, 7.0)]})
        try:
            self.label(Example(talk))
            self.label(Example(replace(talk, laughter=None)))
        except InputError as error:
            if "this model" not in error.cause:  # a model that needs audio or words says so, and is not damaged
                raise
        except ValueError, LookupError, TypeError, ArithmeticError:
            raise InputError("the model's parameters are missing or damaged") from None

    def __repr__(self) -> str:
        return f"<{type(self).__name__} for {self.task}: {', '.join(self.classes)}>"


def _is_plausible(parameters: Array) -> bool:
    """Whether an array holds only real numbers of a sane size."""
    return parameters.dtype.kind in "fiub" and bool((np.abs(parameters.astype(np.float64)) < _LARGEST_PARAMETER).all())
