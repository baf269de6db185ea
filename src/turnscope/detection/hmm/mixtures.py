"""Supervised models of one microphone's features, and of how participants change behaviour together.

The microphone states are those of Laskowski (2011, equation 11.21), with the two kinds of laughter of section 13.8.
"""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.decibels import Floats
from turnscope.acoustics.framing import Signal
from turnscope.core.chronogram import Behaviour
from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.progress import tracked
from turnscope.core.spans import Spans
from turnscope.core.time import BRIDGE_SECONDS
from turnscope.detection.base import Recording
from turnscope.detection.bouts import voiced_laughter
from turnscope.detection.hmm.features import FEATURE_COUNT, extract_features
from turnscope.engines.mixtures import component_scores, fit_mixture
from turnscope.models.base import Model
from turnscope.models.modelfile import Arrays, Settings
from turnscope.turntaking.markov.gedo import GeneralisedEDO

# The classes of what a microphone picks up. Model files hold these numbers.
QUIET = 0  # nobody speaks
BLEED = 1  # only others speak
ALONE = 2  # only the wearer speaks
OVERLAP = 3  # the wearer and others speak
VOICED_LAUGH = 4
UNVOICED_LAUGH = 5
CLASSES = (QUIET, BLEED, ALONE, OVERLAP, VOICED_LAUGH, UNVOICED_LAUGH)

_MIN_FRAMES_PER_COMPONENT = 100
"""A class with fewer frames gets fewer components."""
_MAX_FRAMES_PER_COMPONENT = 1_000
"""A class with more frames is subsampled."""
_DEVIATION_FLOOR = 1e-3
_VARIANCE_FLOOR = 0.01
"""As a share of each feature's variance over all frames."""
_WEIGHT_FLOOR = 1e-9
_DENSITY_FLOOR = 1e-35
_LOG_DENSITY_RANGE = 60
"""Components that score further below a frame's best one are raised to that score."""

# Parameters outside this range are taken for damage to a model file.
_SMALLEST_PARAMETER = 1e-12
_LARGEST_PARAMETER = 1e12


@dataclass(frozen=True, eq=False, repr=False)
class Mixtures(Model):
    """The supervised models of an `HMMDetector`, which `train_mixtures` returns and `save` writes to a file.

    They are diagonal Gaussians over all 43 features, each belonging to one of six classes. A model of fewer features is
    their marginal, and a model of fewer microphone states is a union of classes.
    """

    kind = "detection-mixtures"
    means: Signal
    """[components, features]: the mean of each Gaussian."""
    variances: Signal
    """[components, features]: the diagonal of each Gaussian's covariance."""
    weights: Signal
    """[components]: each one's share of all training frames."""
    classes: NDArray[np.int8]
    """[components]: from 0 to 5 for quiet, bleed, lone speech, overlap, voiced laughter and unvoiced laughter."""
    transitions: GeneralisedEDO
    """The model of changes between silence, speech and laughter, at the frame step and without minimum durations."""

    def __post_init__(self) -> None:
        count = self.classes.size
        has_right_shapes = self.means.shape == self.variances.shape == (
            count,
            FEATURE_COUNT,
        ) and self.weights.shape == self.classes.shape == (count,)
        if not has_right_shapes or not all(map(_in_range, (np.abs(self.means) + 1, self.variances, self.weights))):
            raise InputError("the model's parameters are missing or damaged")

    @classmethod
    def fit(cls, examples: Iterable[tuple[Recording, Conversation]], step: float = 0.1, components: int = 64) -> Self:
        """Fit the mixtures by expectation maximisation, and the transitions by counting.

        Args:
            examples: Recordings, each with a reference whose participants are in track order.
            step: The distance between frames in seconds.
            components: The most Gaussians for each class.

        Returns:
            The fitted models.
        """
        references = []
        rows = []
        labels = []
        for recording, reference in examples:
            reference = copy.replace(reference, laughter=reference.laughter or {})
            values = extract_features(recording, step).values
            classes = _reference_classes(recording, reference, step)
            frame_count = min(values.shape[1], classes.shape[1])
            references.append(reference)
            rows.append(values[:, :frame_count].reshape(-1, FEATURE_COUNT))
            labels.append(classes[:, :frame_count].ravel())

        mixtures = _fit_classes(np.vstack(rows), np.concatenate(labels), components)
        return cls(
            means=np.concatenate([mixture.means for mixture in mixtures], dtype=np.float32),
            variances=np.concatenate([mixture.variances for mixture in mixtures], dtype=np.float32),
            weights=np.concatenate([mixture.weights for mixture in mixtures], dtype=np.float32),
            classes=np.concatenate([mixture.classes for mixture in mixtures]),
            transitions=GeneralisedEDO(step=step, minimum=(step, step, step)).fit(references),
        )

    def stored(self) -> tuple[Settings, Arrays]:
        arrays: Arrays = {
            "means": self.means,
            "variances": self.variances,
            "weights": self.weights,
            "classes": self.classes,
            **self.transitions.arrays,
        }
        return self.transitions.settings, arrays

    @classmethod
    def restore(cls, settings: Settings, arrays: Arrays) -> Self:
        remaining = dict(arrays)
        missing = np.zeros(0)  # which `__post_init__` refuses
        return cls(
            means=remaining.pop("means", missing),
            variances=remaining.pop("variances", missing),
            weights=remaining.pop("weights", missing),
            classes=remaining.pop("classes", missing),
            transitions=GeneralisedEDO.restore(settings, remaining),
        )

    def score(self, values: Signal, columns: Sequence[int], unions: Sequence[Sequence[int]]) -> Signal:
        """Score frames under the mixture of each union of classes.

        Args:
            values: [..., features] for all 43 features.
            columns: The features to take into account.
            unions: For each mixture to score, the classes whose components it consists of.

        Returns:
            [..., unions] log densities, up to a constant.
        """
        means = self.means[:, columns]
        variances = self.variances[:, columns]
        log_densities = component_scores(values[..., columns], means, variances, self.weights)

        # One matrix product sums each union's components and renormalises their weights.
        membership = np.array([np.isin(self.classes, union) for union in unions], np.float32).T
        union_weights = np.maximum(self.weights @ membership, _WEIGHT_FLOOR)
        best = log_densities.max(axis=-1, keepdims=True)
        relative_densities = np.exp(np.maximum(log_densities - best, -_LOG_DENSITY_RANGE))
        union_densities = relative_densities @ (membership / union_weights)
        return np.asarray(np.log(union_densities + _DENSITY_FLOOR) + best)


def speech_classes(speaking: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The class of each microphone, from [..., participants] booleans that say who speaks (equation 11.21)."""
    others_speak = speaking.sum(axis=-1, keepdims=True) > speaking
    if_speaking = np.where(others_speak, OVERLAP, ALONE)
    if_silent = np.where(others_speak, BLEED, QUIET)
    return np.where(speaking, if_speaking, if_silent)


class _ClassMixture(NamedTuple):
    """One class's part of the arrays in `Mixtures`."""

    means: Floats
    variances: Floats
    weights: Floats
    classes: NDArray[np.int8]


def _fit_classes(rows: Signal, labels: NDArray[np.int8], max_components: int) -> list[_ClassMixture]:
    """Fit a mixture to the [frames, features] rows of each class that has enough of them."""
    deviations = rows.std(axis=0, dtype=np.float64) + _DEVIATION_FLOOR
    mixtures = []
    for label in tracked("Training", CLASSES, len(CLASSES)):
        class_rows = rows[labels == label]
        components = min(max_components, len(class_rows) // _MIN_FRAMES_PER_COMPONENT)
        if not components:
            continue
        stride = len(class_rows) // (components * _MAX_FRAMES_PER_COMPONENT) + 1
        means, variances, weights = fit_mixture(class_rows[::stride] / deviations, components, floor=_VARIANCE_FLOOR)
        mixtures.append(
            _ClassMixture(
                means=means * deviations,
                variances=variances * deviations**2,
                weights=weights * len(class_rows) / len(rows) + _WEIGHT_FLOOR,
                classes=np.full(components, label, np.int8),
            )
        )
    return mixtures


def _reference_classes(recording: Recording, reference: Conversation, step: float) -> NDArray[np.int8]:
    """[tracks, frames]: the class of each frame. The audio decides which of the reference's laughter is voiced."""
    reference = copy.replace(reference, observed=Spans([(0, recording.tracks.seconds)]))
    behaviours = reference.chronogram(step, bridge=BRIDGE_SECONDS).states
    classes = speech_classes(behaviours.T == Behaviour.SPEECH).T

    laughter = reference.laughter or {}
    voiced = {
        name: voiced_laughter(spectra, laughter[name])
        for name, spectra in zip(reference.participants, recording.spectra, strict=True)
    }
    # Passing the voiced spans off as speech cuts them into the same frames.
    is_voiced = copy.replace(reference, speech=voiced, laughter=None).chronogram(step).speech
    laugh_classes = np.where(is_voiced, VOICED_LAUGH, UNVOICED_LAUGH)
    return np.where(behaviours == Behaviour.LAUGHTER, laugh_classes, classes).astype(np.int8)


def _in_range(parameters: Floats) -> bool:
    return bool(((parameters > _SMALLEST_PARAMETER) & (parameters < _LARGEST_PARAMETER)).all())
