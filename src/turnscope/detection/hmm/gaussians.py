"""A full-covariance Gaussian over all tracks' levels for each joint state (Laskowski 2011, section 9.4).

The Gaussians are fitted to the very recording that is being decoded. A joint state is a row of booleans that says who
vocalises. A state's sufficient statistics are one moment matrix: the sum over its frames of the outer product of
(1, levels) with itself, which holds the count, the sums and the sums of products.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.decibels import Floats, from_db, to_db

_SILENCE = 0
"""The number of the state in which nobody vocalises."""
_UNLABELLED = -1
_QUIET_SHARE = 0.35
"""Silence is fitted to this quietest share of the frames that are labelled as nobody's."""

# The weights of global covariance sharing, channel rotation and overlap synthesis in equations 9.36 and 9.37.
_SHARING_WEIGHT = 0.01
_ROTATION_WEIGHT = 0.3
_SYNTHESIS_WEIGHT = 0.3

_OVERLAP_PRIOR_FRAMES = 20
"""How many frames synthesised overlap is worth even in the shortest clip."""
_OTHER_PRIOR_FRAMES = 2
"""How many frames the synthesised version of silence or of a lone speaker is worth."""
_SYNTHESISED_FRAMES = 200
_MIN_SOLO_FRAMES = 5
"""A wearer who speaks alone in fewer frames borrows another's for synthesis."""
_VARIANCE_FLOOR = 1.0
"""In dB squared."""
_BACKGROUND_PENALTY = 1.0
"""What is subtracted from the log density of background sound."""


@dataclass(frozen=True, eq=False)
class Gaussians:
    """Log densities written as quadratic forms, so that one matrix product scores every state."""

    coefficients: Floats
    """[pairs of (1, levels), states + 1]. The last column is background sound, a second component of silence."""

    @classmethod
    def fit(cls, levels: Floats, initial_labels: NDArray[np.bool_], states: NDArray[np.bool_]) -> Self | None:
        """Fit a Gaussian for each state (equations 9.36 and 9.37).

        Args:
            levels: [frames, tracks] in dB.
            initial_labels: [frames, tracks]: who seems to speak.
            states: [states, tracks] in the order that `distinct_states` gives.

        Returns:
            The model, or None if there seems to be no silence, or nobody who speaks alone.
        """
        labels = _state_numbers(initial_labels, states)
        is_background = labels == _SILENCE
        solo_levels = [levels[labels == state] for state in np.flatnonzero(states.sum(axis=1) == 1)]
        if not any(len(frames) for frames in solo_levels) or not is_background.any():
            return None

        loudness = levels.sum(axis=1)
        is_loud = loudness > np.quantile(loudness[is_background], _QUIET_SHARE)
        labels[is_background & is_loud] = _UNLABELLED

        moments = _state_moments(levels, labels, states, solo_levels)
        background_moments = moments[_SILENCE] + _moments(levels[is_background])
        means, covariances = _means_and_covariances(np.array([*moments, background_moments]))
        _, global_covariance = _means_and_covariances(_moments(levels)[None])
        covariances += _SHARING_WEIGHT * (global_covariance - covariances)
        covariances += _VARIANCE_FLOOR * np.eye(levels.shape[1])

        coefficients = _quadratic_forms(means, covariances)
        coefficients[0, -1] -= _BACKGROUND_PENALTY  # the first row is the constant term
        return cls(coefficients)

    def score(self, levels: Floats) -> Floats:
        """The [frames, states] log densities, up to a constant, of [frames, tracks] levels in dB."""
        terms = _with_ones(levels)
        rows, columns = np.triu_indices(terms.shape[1])
        scores = (terms[:, rows] * terms[:, columns]) @ self.coefficients
        scores[:, _SILENCE] = np.logaddexp(scores[:, _SILENCE], scores[:, -1])
        return np.asarray(scores[:, :-1])


class DistinctStates(NamedTuple):
    """Joint states without repeats."""

    states: NDArray[np.bool_]
    """[states, tracks]: silence first, then each participant alone in track order, then the overlaps."""
    numbers: NDArray[np.intp]
    """For each of the original rows, which of `states` it is."""


def distinct_states(vocalising: NDArray[np.bool_]) -> DistinctStates:
    """Find the distinct rows of [rows, tracks] booleans."""
    sort_keys = np.column_stack([vocalising.sum(axis=1), ~vocalising])
    distinct_keys, numbers = np.unique(sort_keys, axis=0, return_inverse=True)
    return DistinctStates(distinct_keys[:, 1:] == 0, numbers.ravel())


def _state_numbers(rows: NDArray[np.bool_], states: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Which of `states` each row is, or `_UNLABELLED` if the topology has no such state."""
    numbers = {state.tobytes(): number for number, state in enumerate(states)}
    return np.array([numbers.get(row.tobytes(), _UNLABELLED) for row in rows])


def _state_moments(
    levels: Floats, labels: NDArray[np.intp], states: NDArray[np.bool_], solo_levels: list[Floats]
) -> Floats:
    """Each state's observed moments, plus those from channel rotation and overlap synthesis (equation 9.36)."""
    observed = np.array([_moments(levels[labels == state]) for state in range(len(states))])
    frame_counts = observed[:, 0, 0]
    speech_frames_per_track = frame_counts[_SILENCE + 1 :].sum() / len(solo_levels)
    overlap_frames = _SYNTHESIS_WEIGHT * speech_frames_per_track + _OVERLAP_PRIOR_FRAMES
    synthesis_weights = np.where(states.sum(axis=1) > 1, overlap_frames, _OTHER_PRIOR_FRAMES)
    noise_power = from_db(np.median(levels[labels == _SILENCE], axis=0))

    moments = observed + _ROTATION_WEIGHT * _rotated_moments(observed, states)
    moments += synthesis_weights[:, None, None] * _synthesised_moments(solo_levels, states, noise_power)
    return np.asarray(moments)


def _with_ones(levels: Floats) -> Floats:
    return np.column_stack([np.ones(len(levels)), levels])


def _moments(levels: Floats) -> Floats:
    """The [1 + tracks, 1 + tracks] moment matrix of [frames, tracks] levels."""
    terms = _with_ones(levels)
    return terms.T @ terms


def _means_and_covariances(moments: Floats) -> tuple[Floats, Floats]:
    """The [states, tracks] means and [states, tracks, tracks] covariances that moment matrices imply."""
    averages = moments / moments[:, :1, :1]
    means = averages[:, 0, 1:]
    covariances = averages[:, 1:, 1:] - means[:, :, None] * means[:, None, :]
    return means, covariances


def _rotated_moments(moments: Floats, states: NDArray[np.bool_]) -> Floats:
    """Channel rotation (equation 9.34): each state's mean moments over every reordering of the tracks.

    No reordering is carried out. Instead, the entries that reorderings could swap are averaged. They are those with the
    same number of speakers, the same roles in row and column, and the same place on or off the diagonal.
    """
    # A row or column is the constant term (0), a silent track (1) or a speaking track (2).
    role_count = 3
    roles = np.pad(1 + states.astype(np.intp), ((0, 0), (1, 0)))
    on_diagonal = np.eye(roles.shape[1], dtype=np.intp)

    # Those four properties are the digits of a group number for each entry of each state's matrix.
    groups = states.sum(axis=1)[:, None, None]
    groups = groups * role_count + roles[:, :, None]
    groups = groups * role_count + roles[:, None, :]
    groups = groups * 2 + on_diagonal

    totals = np.bincount(groups.ravel(), moments.ravel())
    sizes = np.bincount(groups.ravel())
    rotated = totals[groups] / sizes[groups]
    rotated[_SILENCE] = 0  # silence is plentiful, and noise floors differ between tracks
    return np.asarray(rotated)


def _synthesised_moments(solo_levels: list[Floats], states: NDArray[np.bool_], noise_power: Floats) -> Floats:
    """Overlap synthesis (equation 9.35): each state's moments for one frame that is a sum of lone speakers' frames.

    Powers are added rather than samples, which is the same on average for unrelated voices.
    """
    voices = np.array([_sample_voice(solo_levels, track, noise_power) for track in range(len(solo_levels))])
    moments = []
    for speaking in states:
        levels = to_db(voices[speaking].sum(axis=0) + noise_power)
        moments.append(_moments(levels) / _SYNTHESISED_FRAMES)
    return np.array(moments)


def _sample_voice(solo_levels: list[Floats], track: int, noise_power: Floats) -> Floats:
    """[_SYNTHESISED_FRAMES, tracks]: the power that one wearer's speech adds to each track, in shuffled frames.

    A wearer who hardly ever speaks alone borrows the most talkative one's frames, with their two tracks swapped.
    """
    levels = solo_levels[track]
    if len(levels) < _MIN_SOLO_FRAMES:
        most_talkative = int(np.argmax([len(frames) for frames in solo_levels]))
        order = np.arange(len(solo_levels))
        order[[track, most_talkative]] = most_talkative, track
        levels = solo_levels[most_talkative][:, order]
    evenly_spaced = np.linspace(0, len(levels) - 1, _SYNTHESISED_FRAMES).astype(int)
    power = np.maximum(from_db(levels[evenly_spaced]) - noise_power, 0)
    return np.random.default_rng(track).permutation(power)


def _quadratic_forms(means: Floats, covariances: Floats) -> Floats:
    """[pairs, states]: the coefficient of each product of two of (1, levels) in each state's log density."""
    count, tracks = means.shape
    # This matrix maps (1, levels) to levels minus the mean.
    identities = np.broadcast_to(np.eye(tracks), (count, tracks, tracks))
    centring = np.concatenate([-means[:, :, None], identities], axis=2)
    forms = -0.5 * centring.swapaxes(1, 2) @ np.linalg.solve(covariances, centring)
    forms[:, 0, 0] -= 0.5 * np.linalg.slogdet(covariances).logabsdet

    # The forms are symmetric, so the upper triangle is enough if what lies off the diagonal counts twice.
    rows, columns = np.triu_indices(tracks + 1)
    multiplicity = np.where(rows == columns, 1, 2)
    return np.ascontiguousarray((forms[:, rows, columns] * multiplicity).T)
