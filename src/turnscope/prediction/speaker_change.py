"""A user's own speaker-change model: intonation and timing, weighed against each other on their recordings."""

from dataclasses import dataclass, fields
from os import PathLike
from typing import Self

import msgspec
import numpy as np

from turnscope.acoustics.ffv import FILTERS
from turnscope.acoustics.whitening import Whitening
from turnscope.core.errors import InputError, quoted
from turnscope.core.results import Result, Table
from turnscope.engines.baumwelch import Floats, GaussianHMMs
from turnscope.engines.regression import sigmoid
from turnscope.models import modelfile
from turnscope.models.base import Model
from turnscope.models.registry import SPEAKER_CHANGE, find_model
from turnscope.prediction.intonation import COMBINATIONS, MODELS, STATES, Intonation

CUES = ("both", "prosody", "timing")

_HMM_SHAPES = [(MODELS, STATES), (MODELS, STATES, STATES), *[(MODELS, STATES, len(FILTERS))] * 2]
_SHAPES = {
    "weights": (3,),
    "mean": (len(FILTERS),),
    "rotation": (len(FILTERS),) * 2,
    **{
        f"{side}_{field.name}": shape
        for side in ("hold", "shift")
        for field, shape in zip(fields(GaussianHMMs), _HMM_SHAPES, strict=True)
    },
}


class Accuracy(Result, frozen=True):
    method: str
    accuracy: float
    interval: tuple[float, float]
    """95%, by resampling what was held out."""
    auc: float | None


class Validation(Result, frozen=True):
    pauses: int
    shifts: int
    held_out: str
    """`recordings`, or with fewer than three of those, `parts of recordings`."""
    methods: list[Accuracy]

    def table(self) -> Table:
        rows = [
            (
                row.method,
                f"{row.accuracy:.1%}",
                "{:.1%} to {:.1%}".format(*row.interval),
                "" if row.auc is None else f"{row.auc:.2f}",
            )
            for row in self.methods
        ]
        return Table(["method", "accuracy", "95% interval", "AUC"], rows)


class _Settings(msgspec.Struct, frozen=True):
    cues: str
    combine: str
    validation: Validation


@dataclass(frozen=True, eq=False, repr=False)
class SpeakerChange(Model):
    kind = "speaker-change"
    intonation: Intonation
    weights: Floats
    """Of one, the intonation's evidence and timing's log odds."""
    cues: str
    combine: str
    validation: Validation

    @property
    def needs_audio(self) -> bool:
        return self.cues != "timing"

    def p_shift(self, by_timing: Floats, endings: Floats | None) -> Floats:
        evidence = 0 * by_timing if endings is None else self.intonation.evidence(endings)[self.combine]
        return sigmoid(terms(evidence, by_timing, self.cues) @ self.weights)

    def stored(self) -> tuple[modelfile.Settings, modelfile.Arrays]:
        parts = (self.intonation.whitening, self.intonation.hold, self.intonation.shift)
        arrays = [self.weights, *(getattr(part, field.name) for part in parts for field in fields(part))]
        settings = msgspec.to_builtins(_Settings(self.cues, self.combine, self.validation))
        return settings, dict(zip(_SHAPES, arrays, strict=True))

    @classmethod
    def of(cls, model: str | PathLike[str] | SpeakerChange) -> SpeakerChange:
        """The model itself, or the one in that file."""
        return find_model(model, SPEAKER_CHANGE, cls)

    @classmethod
    def restore(cls, settings: modelfile.Settings, arrays: modelfile.Arrays) -> Self:
        try:
            checked = msgspec.convert(settings, _Settings)
        except msgspec.ValidationError as error:
            raise InputError(f"the model's settings are damaged ({error})") from None
        check_choices(checked.cues, checked.combine)
        if {name: array.shape for name, array in arrays.items()} != _SHAPES or not all(
            array.dtype.kind == "f"
            and np.isfinite(array).all()
            and ("mean" in name or "_" not in name or array.min() > 0)
            for name, array in arrays.items()
        ):
            raise InputError("the model's parameters are missing or damaged")
        weights, *rest = (arrays[name] for name in _SHAPES)
        intonation = Intonation(Whitening(*rest[:2]), GaussianHMMs(*rest[2:6]), GaussianHMMs(*rest[6:]))
        return cls(intonation, weights, checked.cues, checked.combine, checked.validation)


def check_choices(cues: str, combine: str) -> None:
    for name, value, known in (("cues", cues, CUES), ("combine", combine, COMBINATIONS)):
        if value not in known:
            raise InputError(f"{name} must be {' or '.join(known)}, not {quoted(value)}")


def terms(evidence: Floats, by_timing: Floats, cues: str) -> Floats:
    """[pauses, 3]. Frames are far from independent, so a large ratio counts for little more than a moderate one."""
    odds = np.log((by_timing + 1e-4) / (1 + 1e-4 - by_timing))
    return np.column_stack(
        [np.ones(len(odds)), np.arcsinh(evidence / 5) * (cues != "timing"), odds * (cues != "prosody")]
    )
