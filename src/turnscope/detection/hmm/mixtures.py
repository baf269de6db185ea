"""Supervised models of one microphone's features, and of how participants change behaviour together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.spectrum import Signal
from turnscope.core.chronogram import Behaviour
from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.progress import tracked
from turnscope.detection.base import Recording
from turnscope.detection.bouts import voiced_laughter
from turnscope.detection.hmm.features import features
from turnscope.engines.mixtures import component_scores, fit_mixture
from turnscope.models import modelfile
from turnscope.models.base import Model
from turnscope.turntaking.gedo import GeneralisedEDO

QUIET, BLEED, ALONE, OVERLAP, VOICED_LAUGH, UNVOICED_LAUGH = CLASSES = range(6)
"""What a microphone hears: nobody, only others, its wearer, its wearer and others, or its wearer's laugh."""

_FRAMES_PER_COMPONENT = 100, 1_000  # the fewest and the most
_FEATURES = 43


@dataclass(frozen=True, eq=False, repr=False)
class Mixtures(Model):
    """Diagonal Gaussians over all features, each belonging to one of the classes.

    A model of fewer features is its marginal, and a model of fewer microphone states is a union of classes.
    """

    kind = "detection-mixtures"
    means: Signal
    variances: Signal
    weights: Signal
    """Each component's share of all frames."""
    classes: NDArray[np.int8]
    transitions: GeneralisedEDO
    """Of silence, speech and laughter, at the frame step and without minimum durations."""

    def __post_init__(self) -> None:
        count = self.classes.size
        shapes = [array.shape for array in (self.means, self.variances, self.weights, self.classes)]
        if shapes != [(count, _FEATURES)] * 2 + [(count,)] * 2 or not all(
            ((array > 1e-12) & (array < 1e12)).all() for array in (np.abs(self.means) + 1, self.variances, self.weights)
        ):
            raise InputError("the model's parameters are missing or damaged")

    @classmethod
    def fit(
        cls, examples: Iterable[tuple[Recording, Conversation]], step: float = 0.1, components: int = 64
    ) -> Mixtures:
        """By expectation maximisation, from recordings with references whose participants are in track order."""
        talks, values, labels = [], [], []
        for recording, talk in examples:
            talks.append(replace(talk, laughter=talk.laughter or {}))
            found, truth = features(recording, step).values, _classes(recording, talks[-1], step)
            frames = min(found.shape[1], truth.shape[1])
            values.append(found[:, :frames].reshape(-1, _FEATURES))
            labels.append(truth[:, :frames].ravel())
        rows, row_labels, parts = np.vstack(values), np.concatenate(labels), []
        scale = rows.std(axis=0, dtype=np.float64) + 1e-3
        for label in tracked("Training", CLASSES, len(CLASSES)):
            own = rows[row_labels == label]
            if count := min(components, len(own) // _FRAMES_PER_COMPONENT[0]):
                some = own[:: len(own) // (count * _FRAMES_PER_COMPONENT[1]) + 1]
                centres, spreads, shares = fit_mixture(some / scale, count, floor=0.01)
                shares = shares * len(own) / len(rows) + 1e-9
                parts.append((centres * scale, spreads * scale**2, shares, np.full(count, label)))
        means, variances, weights, classes = (
            np.concatenate(arrays, dtype=np.float32) for arrays in zip(*parts, strict=True)
        )
        transitions = GeneralisedEDO(step=step, minimum=(step, step, step)).fit(talks)
        return cls(means, variances, weights, classes.astype(np.int8), transitions)

    def stored(self) -> tuple[modelfile.Settings, modelfile.Arrays]:
        own = {field.name: getattr(self, field.name) for field in fields(self)[:-1]}
        return self.transitions.settings, {**own, **self.transitions.arrays}

    @classmethod
    def restore(cls, settings: modelfile.Settings, arrays: modelfile.Arrays) -> Self:
        rest = dict(arrays)
        own = [rest.pop(field.name, np.zeros(0)) for field in fields(cls)[:-1]]
        return cls(*own, GeneralisedEDO.restore(settings, rest))  # type: ignore[call-arg, arg-type]

    def score(self, values: Signal, columns: Sequence[int], unions: Sequence[Sequence[int]]) -> Signal:
        """[..., unions] log densities of the chosen `columns` of [..., features], for each union of classes."""
        scores = component_scores(
            values[..., columns], self.means[:, columns], self.variances[:, columns], self.weights
        )
        top = scores.max(axis=-1, keepdims=True)
        members = np.array([np.isin(self.classes, union) for union in unions], np.float32).T
        densities = np.exp(np.maximum(scores - top, -60)) @ (members / np.maximum(self.weights @ members, 1e-9))
        return np.asarray(np.log(densities + 1e-35) + top)


def _classes(recording: Recording, talk: Conversation, step: float) -> NDArray[np.int8]:
    talk = replace(talk, observed=[(0, recording.tracks.seconds)])  # type: ignore[arg-type]
    states = talk.chronogram(step, bridge=0.2).states
    speaks = states == Behaviour.SPEECH
    classes = 2 * speaks + (speaks.sum(axis=0) > speaks)
    bouts = zip(talk.participants, recording.spectra, strict=True)
    voiced = {name: voiced_laughter(spectra, (talk.laughter or {})[name]) for name, spectra in bouts}
    is_voiced = replace(talk, speech=voiced, laughter=None).chronogram(step).speech
    laughs = np.where(is_voiced, VOICED_LAUGH, UNVOICED_LAUGH)
    return np.where(states == Behaviour.LAUGHTER, laughs, classes).astype(np.int8)
