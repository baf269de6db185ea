"""A full-covariance Gaussian over all tracks' levels for each joint state (Laskowski 2011, section 9.4).

They are fitted to the recording itself. Each model's sufficient statistics are one moment matrix: the sum
over frames of the outer product of (1, levels), which holds the count, the sums and the sums of products.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.decibels import Floats, from_db, to_db

_UNLABELLED = -1
_QUIET_SHARE = 0.35  # of the frames that are guessed to be nobody's, the part that silence is fitted to

_SHARING, _ROTATION, _SYNTHESIS = 0.01, 0.3, 0.3  # the weights in equations 9.36 and 9.37
_PRIOR_FRAMES = 20  # what synthesised overlap is worth even in the shortest clip; a tenth for a lone speaker
_SYNTHESISED_FRAMES = 200
_VARIANCE_FLOOR = 1.0  # dB squared
_BACKGROUND_PENALTY = 1.0


@dataclass(frozen=True, eq=False)
class Gaussians:
    """Log densities as quadratic forms, so that one matrix product scores every state."""

    forms: Floats
    """[pairs of (1, levels), states + 1]. The last is background sound, a second component of silence."""

    @classmethod
    def fit(cls, levels: Floats, guesses: NDArray[np.bool_], states: NDArray[np.bool_]) -> Gaussians | None:
        """Fit to [frames, tracks] levels and guesses of who speaks, or give None if nobody seems to speak alone."""
        index = {state.tobytes(): number for number, state in enumerate(states)}
        labels = np.array([index.get(guess.tobytes(), _UNLABELLED) for guess in guesses])
        background, speaking = labels == 0, states.sum(axis=1)
        alone = [levels[labels == state] for state in np.flatnonzero(speaking == 1)]
        if not any(len(frames) for frames in alone) or not background.any():
            return None
        loudness = levels.sum(axis=1)
        labels[background & (loudness > np.quantile(loudness[background], _QUIET_SHARE))] = _UNLABELLED
        quiet = from_db(np.median(levels[labels == 0], axis=0))
        observed = np.array([_moments(levels[labels == state]) for state in range(len(states))])
        per_track = observed[1:, 0, 0].sum() / len(alone)
        synthetic = np.where(speaking > 1, _SYNTHESIS * per_track + _PRIOR_FRAMES, _PRIOR_FRAMES / 10)
        moments = observed + _ROTATION * _rotated(observed, states)
        moments += synthetic[:, None, None] * _synthesised(alone, states, quiet)
        mean, covariance = _estimate(np.array([*moments, moments[0] + _moments(levels[background])]))
        covariance += _SHARING * (_estimate(_moments(levels)[None])[1] - covariance)
        forms = _quadratic_forms(mean, covariance + _VARIANCE_FLOOR * np.eye(len(quiet)))
        forms[0, -1] -= _BACKGROUND_PENALTY
        return cls(forms)

    def score(self, levels: Floats) -> Floats:
        """[frames, states] log densities, up to a constant."""
        terms = _with_ones(levels)
        rows, columns = np.triu_indices(terms.shape[1])
        scores = (terms[:, rows] * terms[:, columns]) @ self.forms
        scores[:, 0] = np.logaddexp(scores[:, 0], scores[:, -1])
        return np.asarray(scores[:, :-1])


def speaking_sets(sets: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
    """The distinct rows, with silence first and then each participant alone, and which of them each row is."""
    keyed, which = np.unique(np.column_stack([sets.sum(axis=1), ~sets]), axis=0, return_inverse=True)
    return keyed[:, 1:] == 0, which.ravel()


def _with_ones(levels: Floats) -> Floats:
    return np.column_stack([np.ones(len(levels)), levels])


def _moments(levels: Floats) -> Floats:
    terms = _with_ones(levels)
    return terms.T @ terms


def _estimate(moments: Floats) -> tuple[Floats, Floats]:
    averages = moments / moments[:, :1, :1]
    mean = averages[:, 0, 1:]
    return mean, averages[:, 1:, 1:] - mean[:, :, None] * mean[:, None, :]


def _rotated(moments: Floats, states: NDArray[np.bool_]) -> Floats:
    """Channel rotation (equation 9.34): the mean moments over every reordering of the tracks.

    No reordering is carried out. Entries that one could swap are those with the same number of speakers, the
    same roles (speaking or not) in row and column, and the same place on or off the diagonal.
    """
    role = np.pad(1 + states.astype(np.intp), ((0, 0), (1, 0)))
    group = (states.sum(axis=1)[:, None, None] * 3 + role[:, :, None]) * 3 + role[:, None, :]
    group = 2 * group + np.eye(role.shape[1], dtype=np.intp)
    rotated = np.bincount(group.ravel(), moments.ravel())[group] / np.bincount(group.ravel())[group]
    rotated[0] = 0  # silence is plentiful, and noise floors differ between tracks
    return np.asarray(rotated)


def _synthesised(alone: list[Floats], states: NDArray[np.bool_], quiet: Floats) -> Floats:
    """Overlap synthesis (equation 9.35): the moments of one frame made by adding lone speakers' frames.

    Powers are added rather than samples, which is the same on average for unrelated voices. A wearer who is
    never heard alone borrows the most talkative one's frames, with their two tracks swapped.
    """
    busiest = max(range(len(alone)), key=lambda track: len(alone[track]))
    voices = []
    for track, frames in enumerate(alone):
        if len(frames) < 5:
            swap = np.arange(len(alone))
            swap[[track, busiest]] = busiest, track
            frames = alone[busiest][:, swap]
        sample = frames[np.linspace(0, len(frames) - 1, _SYNTHESISED_FRAMES).astype(int)]
        voices.append(np.random.default_rng(track).permutation(np.maximum(from_db(sample) - quiet, 0)))
    sources = np.array(voices)
    mixtures = (to_db(sources[state].sum(axis=0) + quiet) for state in states)
    return np.array([_moments(mixture) / _SYNTHESISED_FRAMES for mixture in mixtures])


def _quadratic_forms(mean: Floats, covariance: Floats) -> Floats:
    """The coefficient of each product of two of (1, levels) in each log density."""
    count, tracks = mean.shape
    centre = np.concatenate([-mean[:, :, None], np.broadcast_to(np.eye(tracks), (count, tracks, tracks))], axis=2)
    forms = -0.5 * centre.swapaxes(1, 2) @ np.linalg.solve(covariance, centre)
    forms[:, 0, 0] -= 0.5 * np.linalg.slogdet(covariance)[1]
    rows, columns = np.triu_indices(tracks + 1)
    return np.ascontiguousarray((forms[:, rows, columns] * np.where(rows == columns, 1, 2)).T)
