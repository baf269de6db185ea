"""The recogniser's emission densities: a linear discriminant transform, and then a Gaussian mixture for each state.

See Laskowski 2011, sections 14.7.3 and 14.11.2. The state of a gap stands for ten of the thesis's, so it has a mixture
for each position in the gap. An emitter is a state at a position, numbered `slot * states + state`, where the slot is 0
for speech and one more than the position for a gap.
"""

import warnings
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from turnscope.core.progress import tracked
from turnscope.engines.mixtures import component_scores, fit_mixture
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Array
from turnscope.labelling.sequences import Rows
from turnscope.labelling.thesis.observations import OBSERVERS, Observations, needs_laughter
from turnscope.labelling.thesis.steps import GAP_STATES, IN_SPEECH
from turnscope.labelling.thesis.topology import Layout
from turnscope.models.modelfile import Arrays

_DIMENSIONS = 24
_RIDGE_SHARE = 1e-3
"""The share of each feature's variance that is added to its variance within classes."""
_MIN_RIDGE = 1e-6

_FRAMES_PER_COMPONENT = 250
_MIN_FRAMES_PER_COMPONENT = 30
"""Up to `_SMALL_MIXTURE` components need only this many frames each. With fewer, a state takes its slot's density."""
_SMALL_MIXTURE = 8
_EM_ROUNDS = 8
_MIN_WEIGHT = 1e-9

_BLOCK_FRAMES = 512
"""Frames are scored in blocks, since each has a score for every component of every state."""
_MIN_LOG_RATIO = -60
"""How much less likely than a frame's best component any other is taken to be at most."""


class _MixtureSettings(NamedTuple):
    max_components: int
    variance_floor: float


_USUAL_SETTINGS = _MixtureSettings(max_components=64, variance_floor=0.1)
_LAUGHTER_SETTINGS = _MixtureSettings(max_components=2, variance_floor=8.0)
"""Most snapshots of laughter are the same, empty one. A few broad Gaussians keep common states from fitting the others
so much better than rare states can."""


class _Mixture(NamedTuple):
    means: Array
    variances: Array
    weights: Array


def fit_densities(layout: Layout, cue: str, examples: Sequence[Example], paths: Sequence[Rows]) -> dict[str, Array]:
    """The `projection`, and the `means`, `variances`, `weights` and `emitters` of all the mixtures' components."""
    values, emitters = _training_frames(layout, cue, examples, paths)
    projection = fit_projection(values, emitters)
    settings = _LAUGHTER_SETTINGS if needs_laughter(cue) else _USUAL_SETTINGS
    mixtures = _fit_mixtures(layout, values @ projection, emitters, settings)
    sizes = [len(mixture.weights) for mixture in mixtures.values()]
    weights = np.concatenate([mixture.weights for mixture in mixtures.values()]) + _MIN_WEIGHT
    return {
        "projection": projection,
        "emitters": np.repeat(list(mixtures), sizes),
        "means": np.concatenate([mixture.means for mixture in mixtures.values()]).astype(np.float32),
        "variances": np.concatenate([mixture.variances for mixture in mixtures.values()]).astype(np.float32),
        "weights": weights.astype(np.float32),
    }


def density_scores(layout: Layout, arrays: Arrays, observations: Observations, step_count: int) -> Array:
    """[steps, states]: the log density of each step's observations, but for a constant in each row."""
    scores = np.zeros((step_count, layout.state_count), np.float32)
    values = observations.values @ arrays["projection"]
    frame_slots = _slots(observations)
    component_slots, component_states = np.divmod(arrays["emitters"], layout.state_count)
    for slot in np.unique(component_slots):
        in_slot = component_slots == slot
        components = _Mixture(arrays["means"][in_slot], arrays["variances"][in_slot], arrays["weights"][in_slot])
        states, first_components = np.unique(component_states[in_slot], return_index=True)
        columns = slice(states[0], states[-1] + 1)
        frames = np.flatnonzero(frame_slots == slot)
        if not len(frames):
            continue
        for block in np.array_split(frames, len(frames) // _BLOCK_FRAMES + 1):
            by_frame = _mixture_scores(values[block], components, first_components)
            steps, first_frames = np.unique(observations.steps[block], return_index=True)
            scores[steps, columns] += np.add.reduceat(by_frame, first_frames)
    return scores


def fit_projection(values: Array, classes: Rows) -> Array:
    """[features, dimensions]: the directions that best tell the classes apart, with unit variance within classes."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    if len(np.unique(classes)) == len(classes):  # no class has any spread to measure
        return np.eye(values.shape[1], dtype=np.float32)[:, :_DIMENSIONS]
    ridge = _RIDGE_SHARE * values.var(axis=0) + _MIN_RIDGE
    analysis = LinearDiscriminantAnalysis(solver="eigen", covariance_estimator=_RidgeCovariance(ridge))
    # It warns that classes with few frames look like a regression, and divides by zero if all classes are alike.
    with warnings.catch_warnings(action="ignore", category=UserWarning), np.errstate(divide="ignore", invalid="ignore"):
        analysis.fit(values, classes)
    return np.asarray(analysis.scalings_[:, :_DIMENSIONS], np.float32)


class _RidgeCovariance:
    """A covariance estimator for scikit-learn that adds a fixed amount to each feature's variance.

    The built-in shrinkage leaves the covariance singular where no feature varies, depends on the features' units, and
    copies all the frames to double precision.
    """

    def __init__(self, ridge: Array) -> None:
        self.ridge = ridge

    def fit(self, values: Array) -> Self:
        centred = values - values.mean(axis=0, dtype=float).astype(values.dtype)
        self.covariance_ = (centred.T @ centred).astype(float) / len(values) + np.diag(self.ridge)
        return self


def _slots(observations: Observations) -> Rows:
    return observations.gap_positions - IN_SPEECH


def _training_frames(
    layout: Layout, cue: str, examples: Sequence[Example], paths: Sequence[Rows]
) -> tuple[Array, Rows]:
    """[frames, features] of all the recordings, and the emitter of each frame."""
    recordings = [OBSERVERS[cue](example) for example in examples]
    values = np.vstack([observations.values for observations in recordings])
    slots = np.concatenate([_slots(observations) for observations in recordings])
    states = np.concatenate([path[observations.steps] for observations, path in zip(recordings, paths, strict=True)])
    return values, slots * layout.state_count + states


def _fit_mixtures(layout: Layout, values: Array, emitters: Rows, settings: _MixtureSettings) -> dict[int, _Mixture]:
    """A mixture for every emitter of each slot that occurs, in ascending order."""
    order = np.argsort(emitters, kind="stable")
    present, starts = np.unique(emitters[order], return_index=True)
    frames_of = dict(zip(present.tolist(), np.split(order, starts[1:]), strict=True))
    slots = emitters // layout.state_count
    speech_states = range(layout.speech_state_count)
    gap_states = range(layout.speech_state_count, layout.state_count)

    mixtures = {}
    for slot in tracked("Training", np.unique(present // layout.state_count), GAP_STATES + 1):
        pooled = _fit_mixture(values[slots == slot], 1, settings.variance_floor)
        for state in gap_states if slot else speech_states:
            emitter = int(slot) * layout.state_count + state
            frames = values[frames_of.get(emitter, [])]
            count = min(_component_count(len(frames)), settings.max_components)
            mixtures[emitter] = _fit_mixture(frames, count, settings.variance_floor) if count else pooled
    return mixtures


def _component_count(frame_count: int) -> int:
    """How many components so many frames can support."""
    small = min(frame_count // _MIN_FRAMES_PER_COMPONENT, _SMALL_MIXTURE)
    return max(frame_count // _FRAMES_PER_COMPONENT, small)


def _fit_mixture(frames: Array, component_count: int, variance_floor: float) -> _Mixture:
    if component_count == 1:
        return _Mixture(frames.mean(axis=0)[None], frames.var(axis=0)[None] + variance_floor, np.ones(1))
    stride = max(1, len(frames) // (component_count * _FRAMES_PER_COMPONENT))
    return _Mixture(*fit_mixture(frames[::stride].astype(float), component_count, variance_floor, rounds=_EM_ROUNDS))


def _mixture_scores(values: Array, components: _Mixture, first_components: Rows) -> Array:
    """[frames, mixtures] log densities, where the components of each mixture begin at one of `first_components`."""
    scores = component_scores(values, *components)
    densities = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), _MIN_LOG_RATIO))
    return np.asarray(np.log(np.add.reduceat(densities, first_components, axis=1)))
