"""What every model that labels talk or people offers: fit, tune, label and save."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self, get_type_hints

import msgspec
from numpy.typing import NDArray

from turnscope.core.errors import InputError
from turnscope.explain.case import Case
from turnscope.explain.results import Classification, Validation
from turnscope.io import modelfile

Array = NDArray[Any]
HeldOut = Sequence[tuple[Case, Any]]
"""Recordings, each with the evidence of a model that had not seen it."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Labeller(ABC):
    """`fitted` learns the parameters that give `evidence`; `tuned` learns from held-out evidence how to `decide`.

    A model file holds all the fields: `arrays` as they are, and the others as JSON.
    """

    kind: ClassVar[str]
    task: str
    classes: tuple[str, ...] = ()
    arrays: modelfile.Arrays = field(default_factory=dict)
    validation: Validation | None = None

    def prepared(self, cases: Sequence[Case]) -> Self:
        """With whatever must be the same in every fold, given all the recordings."""
        return self

    @abstractmethod
    def fitted(self, cases: Sequence[Case]) -> Self: ...

    @abstractmethod
    def evidence(self, case: Case) -> Any: ...

    @abstractmethod
    def tuned(self, held_out: HeldOut) -> Self: ...

    @abstractmethod
    def decide(self, case: Case, evidence: Any) -> Classification: ...

    def lacks(self, case: Case) -> str | None:
        """Why the model has nothing to say about this recording, if so."""
        return None if any(case.talk.speech.values()) else "nobody speaks"

    def measured(self, case: Case) -> Validation | None:
        """The validation that holds for input like this."""
        return self.validation

    def label(self, case: Case) -> Classification:
        if reason := self.lacks(case):
            return Classification(case.talk.name, notes=[f"Not available, because {reason}."])
        return self.decide(case, self.evidence(case))

    def save(self, path: str | PathLike[str]) -> None:
        settings = {one.name: getattr(self, one.name) for one in fields(self) if one.name != "arrays"}
        modelfile.write(Path(path), self.kind, msgspec.to_builtins(settings), self.arrays)

    @classmethod
    def restore(cls, settings: dict[str, Any], arrays: modelfile.Arrays) -> Self:
        types = get_type_hints(cls)
        if not all(array.dtype.kind in "fiub" and (abs(array * 1.0) < 1e15).all() for array in arrays.values()):
            raise InputError("the model's parameters are damaged")
        try:
            return cls(arrays=arrays, **{name: msgspec.convert(value, types[name]) for name, value in settings.items()})
        except (msgspec.ValidationError, KeyError, TypeError):
            raise InputError("the model's settings are damaged") from None

    def __repr__(self) -> str:
        return f"<{type(self).__name__} for {self.task}: {', '.join(self.classes)}>"
