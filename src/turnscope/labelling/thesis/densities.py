"""Emission streams of the recogniser that are a linear discriminant and a mixture for each state (14.7, 14.11)."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.progress import tracked
from turnscope.engines.mixtures import component_scores, fit_mixture
from turnscope.labelling.example import Example, tracks_of
from turnscope.labelling.labeller import Array
from turnscope.labelling.sequences import Rows
from turnscope.labelling.thesis.context import landmarks, snapshots
from turnscope.labelling.thesis.steps import GAP_STATES, STEP, Steps
from turnscope.labelling.thesis.topology import Layout
from turnscope.models.modelfile import Arrays

_DIMENSIONS, _COMPONENTS = 24, 64
_FRAMES_PER_COMPONENT = 250
_FEWEST_FRAMES = 30  # a state that has fewer takes the density of all that are in its place
_BLOCK = 512


class Observations(NamedTuple):
    values: Array
    steps: Rows
    places: Rows
    """In a gap, or -1 in speech."""


def _snapshots(case: Example, laughter: bool, interlocutors: int) -> Observations:
    walk, talk = case.features(Steps.of), case.talk
    frames, steps, places = walk.observed()
    # A chronogram would take laughed speech for speech alone.
    layer = Conversation(talk.laughter or {}, observed=talk.observed).chronogram(STEP) if laughter else walk.chronogram
    found = snapshots(layer.speech, walk.rows[steps], frames, interlocutors=interlocutors)
    return Observations(found.reshape(len(steps), -1), steps, places)


def _landmarks(case: Example) -> Observations:
    walk = case.features(Steps.of)
    frames, steps, places = walk.observed()
    return Observations(np.log1p(landmarks(walk.chronogram.speech, walk.rows[steps], frames)), steps, places)


def _prosody(case: Example) -> Observations:
    """Twelve frames of 8 ms for each frame of speech (equation 14.2)."""
    from turnscope.prosodics.features import prosody_of

    walk, (tracks, rows) = case.features(Steps.of), tracks_of(case.talk)
    sound, steps = prosody_of(tracks, "all"), np.repeat(walk.speech, 12)
    frames = (sound.times.searchsorted(walk.times[walk.speech])[:, None] + np.arange(12)).ravel()
    values = sound.features[np.take(rows, walk.rows[steps]), np.minimum(frames, len(sound.times) - 1)]
    return Observations(values, steps, np.full(len(steps), -1))


CUES: dict[str, Callable[[Example], Observations]] = {
    "snapshots": partial(_snapshots, laughter=False, interlocutors=3),
    "own-snapshots": partial(_snapshots, laughter=False, interlocutors=0),
    "landmarks": _landmarks,
    "laughter": partial(_snapshots, laughter=True, interlocutors=3),
    "own-laughter": partial(_snapshots, laughter=True, interlocutors=0),
    "prosody": _prosody,
}


def fit_densities(layout: Layout, cue: str, cases: Sequence[Example], paths: Sequence[Rows]) -> dict[str, Array]:
    """`emitters` numbers each component's state and place, as `(place + 1) * states + state`."""
    # Most snapshots of laughter are the same, empty one. A few broad Gaussians keep common states from fitting the
    # others so much better than rare states can.
    seen, (most, floor) = list(map(CUES[cue], cases)), (2, 8.0) if "laughter" in cue else (_COMPONENTS, 0.1)
    values = np.vstack([one.values for one in seen])
    emitters = np.concatenate(
        [(one.places + 1) * layout.size + path[one.steps] for one, path in zip(seen, paths, strict=True)]
    )
    order = np.argsort(emitters, kind="stable")
    present, firsts = np.unique(emitters[order], return_index=True)
    members = dict(zip(present.tolist(), np.split(order, firsts[1:]), strict=True))
    projection = _discriminants(values, list(members.values()))
    values, parts = values @ projection, []
    for place in tracked("Training", np.unique(present // layout.size), GAP_STATES + 1):
        pooled = _mixture(values[emitters // layout.size == place], 1, floor)
        for state in range(layout.speaking, layout.size) if place else range(layout.speaking):
            own = values[members.get(emitter := place * layout.size + state, [])]
            components = min(max(len(own) // _FRAMES_PER_COMPONENT, min(len(own) // _FEWEST_FRAMES, 8)), most)
            found = _mixture(own, components, floor) if components else pooled
            parts.append((*found, np.full(len(found[0]), emitter)))
    means, variances, weights, numbers = map(np.concatenate, zip(*parts, strict=True))
    mixtures = {"means": means, "variances": variances, "weights": weights + 1e-9}
    return {"projection": projection, "emitters": numbers, **{k: v.astype(np.float32) for k, v in mixtures.items()}}


def _mixture(rows: Array, components: int, floor: float) -> tuple[Array, Array, Array]:
    if components == 1:
        return rows.mean(axis=0)[None], rows.var(axis=0)[None] + floor, np.ones(1)
    return fit_mixture(
        rows[:: max(1, len(rows) // (components * _FRAMES_PER_COMPONENT))].astype(float), components, floor, rounds=8
    )


def _discriminants(values: Array, classes: Sequence[Rows]) -> Array:
    """The directions that best tell the classes apart, scaled to unit variance within them."""
    means, within = np.array([values[own].mean(axis=0, dtype=float) for own in classes]), 0.0
    for own, mean in zip(classes, means, strict=True):
        centred = values[own] - mean.astype(np.float32)
        within = within + (centred.T @ centred).astype(float) / len(values)
    whitening = np.linalg.inv(
        np.linalg.cholesky(within + 1e-3 * np.diag(np.diag(within)) + 1e-6 * np.eye(len(means[0])))
    )
    between = np.cov(means @ whitening.T, rowvar=False, aweights=[len(own) for own in classes], bias=True)
    return np.asarray(whitening.T @ np.linalg.eigh(between)[1][:, ::-1][:, :_DIMENSIONS], np.float32)


def density_scores(layout: Layout, model: Arrays, seen: Observations, steps: int) -> Array:
    """[steps, states]"""
    scores, values = np.zeros((steps, layout.size), np.float32), seen.values @ model["projection"]
    for place in np.unique(model["emitters"] // layout.size):
        own = model["emitters"] // layout.size == place
        states, firsts = np.unique(model["emitters"][own] % layout.size, return_index=True)
        mixtures, columns = (
            [model[name][own] for name in ("means", "variances", "weights")],
            slice(states[0], states[-1] + 1),
        )
        frames = np.flatnonzero(seen.places + 1 == place)
        for some in np.array_split(frames, len(frames) // _BLOCK + 1) if len(frames) else ():
            found = component_scores(values[some], *mixtures)
            found = np.exp(np.maximum(found - found.max(axis=1, keepdims=True), -60))
            where, starts = np.unique(seen.steps[some], return_index=True)
            scores[where, columns] += np.add.reduceat(np.log(np.add.reduceat(found, firsts, axis=1)), starts)
    return scores
