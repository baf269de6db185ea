"""A user's own speaker-change model: intonation and timing, weighed against each other on their recordings."""

from dataclasses import dataclass
from os import PathLike
from typing import Self

import msgspec
import numpy as np

from turnscope.acoustics.ffv import FILTERS
from turnscope.acoustics.whitening import Whitening
from turnscope.core.errors import InputError, quoted
from turnscope.engines.baumwelch import Floats, GaussianHMMs
from turnscope.engines.regression import sigmoid
from turnscope.models.base import Model
from turnscope.models.modelfile import Arrays, Settings
from turnscope.models.registry import SPEAKER_CHANGE, find_model
from turnscope.prediction.intonation import COMBINATIONS, MODELS, STATES, Intonation
from turnscope.prediction.timing import PROBABILITY_MARGIN
from turnscope.prediction.validation import Validation

CUES = ("both", "prosody", "timing")

_RATIO_SCALE = 5
"""The size of log-likelihood ratio from which it counts only logarithmically."""

_HMM_SHAPES = {
    "initial": (MODELS, STATES),
    "transitions": (MODELS, STATES, STATES),
    "means": (MODELS, STATES, len(FILTERS)),
    "variances": (MODELS, STATES, len(FILTERS)),
}
_SHAPES = {
    "weights": (3,),
    "mean": (len(FILTERS),),
    "rotation": (len(FILTERS), len(FILTERS)),
    **{f"hold_{name}": shape for name, shape in _HMM_SHAPES.items()},
    **{f"shift_{name}": shape for name, shape in _HMM_SHAPES.items()},
}
"""The arrays in a model file."""
_POSITIVE_ARRAYS = ("_initial", "_transitions", "_variances")


class _Settings(msgspec.Struct, frozen=True):
    cues: str
    combine: str
    validation: Validation


@dataclass(frozen=True, eq=False, repr=False)
class SpeakerChange(Model):
    """The probability of a speaker change at a pause, as `train_speaker_change` fits it."""

    kind = "speaker-change"

    intonation: Intonation
    """The hidden Markov models of the pitch movement before holds and before shifts."""
    weights: Floats
    """The logistic regression's bias, and its weights of intonation and of timing."""
    cues: str
    """What the regression weighs: `prosody`, `timing` or `both`."""
    combine: str
    """How the likelihoods of each class's models are combined: `mean` or `product`."""
    validation: Validation
    """How well each method did on held-out pauses."""

    @classmethod
    def of(cls, model: str | PathLike[str] | SpeakerChange) -> SpeakerChange:
        """The model itself, or the one in that file."""
        return find_model(model, SPEAKER_CHANGE, cls)

    @property
    def needs_audio(self) -> bool:
        """Whether the model uses prosody, and so cannot work from timings alone."""
        return self.cues != "timing"

    def p_shift(self, by_timing: Floats, endings: Floats | None) -> Floats:
        """Each pause's probability of a speaker change.

        Args:
            by_timing: That probability from timing alone, for each pause.
            endings: The [pauses, frames, filters] intonation features, or None if the model needs no audio.
        """
        if endings is None:
            ratios = np.zeros_like(by_timing)
        else:
            ratios = self.intonation.log_likelihood_ratios(endings)[self.combine]
        return sigmoid(fusion_features(ratios, by_timing, self.cues) @ self.weights)

    def stored(self) -> tuple[Settings, Arrays]:
        whitening = self.intonation.whitening
        arrays = {
            "weights": self.weights,
            "mean": whitening.mean,
            "rotation": whitening.rotation,
            **{f"hold_{name}": getattr(self.intonation.hold, name) for name in _HMM_SHAPES},
            **{f"shift_{name}": getattr(self.intonation.shift, name) for name in _HMM_SHAPES},
        }
        return msgspec.to_builtins(_Settings(self.cues, self.combine, self.validation)), arrays

    @classmethod
    def restore(cls, settings: Settings, arrays: Arrays) -> Self:
        try:
            checked = msgspec.convert(settings, _Settings)
        except msgspec.ValidationError as error:
            raise InputError(f"the model's settings are damaged ({error})") from None
        check_choices(checked.cues, checked.combine)
        if not _are_sound(arrays):
            raise InputError("the model's parameters are missing or damaged")
        intonation = Intonation(
            Whitening(arrays["mean"], arrays["rotation"]),
            hold=GaussianHMMs(*(arrays[f"hold_{name}"] for name in _HMM_SHAPES)),
            shift=GaussianHMMs(*(arrays[f"shift_{name}"] for name in _HMM_SHAPES)),
        )
        return cls(intonation, arrays["weights"], checked.cues, checked.combine, checked.validation)


def _are_sound(arrays: Arrays) -> bool:
    """Whether a file's arrays have the right shapes and are finite, with positive probabilities and variances."""
    if {name: array.shape for name, array in arrays.items()} != _SHAPES:
        return False
    if not all(array.dtype.kind == "f" and np.isfinite(array).all() for array in arrays.values()):
        return False
    return all(array.min() > 0 for name, array in arrays.items() if name.endswith(_POSITIVE_ARRAYS))


def check_choices(cues: str, combine: str) -> None:
    """Raise `InputError` unless both are among the known choices."""
    for name, value, known in (("cues", cues, CUES), ("combine", combine, COMBINATIONS)):
        if value not in known:
            raise InputError(f"{name} must be {' or '.join(known)}, not {quoted(value)}")


def fusion_features(ratios: Floats, by_timing: Floats, cues: str) -> Floats:
    """The regression's [pauses, 3] inputs: a constant, intonation and timing. A cue that is not used is zero.

    Intonation's log-likelihood `ratios` are compressed. Frames are far from independent, so a large ratio counts for
    little more than a moderate one.
    """
    features = np.zeros((len(by_timing), 3))
    features[:, 0] = 1
    if cues != "timing":
        features[:, 1] = np.arcsinh(ratios / _RATIO_SCALE)
    if cues != "prosody":
        features[:, 2] = np.log((by_timing + PROBABILITY_MARGIN) / (1 + PROBABILITY_MARGIN - by_timing))
    return features
