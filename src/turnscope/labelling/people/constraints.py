"""From each participant's scores to a labelling of the whole group (Laskowski 2011, section 17.5.4).

Every constraint is a quota for each label: each role once, one leader, free labels, and known people among unknown
ones. The searches treat a label as so many slots, each of which one participant may take. `scores` are always
[participants, labels] log probabilities, up to a constant.
"""

from collections.abc import Sequence
from math import perm
from typing import NamedTuple

import numpy as np

from turnscope.core.errors import InputError
from turnscope.core.limits import MAX_PARTICIPANTS
from turnscope.engines.assignment import assign
from turnscope.labelling.labeller import Array
from turnscope.labelling.sequences import Rows

UNKNOWN = "unknown"
"""The identity of anyone who is not enrolled."""

_MAX_PERMUTATIONS = 1_000_000
_MAX_PROPAGATION_ROUNDS = 40
_PROPAGATION_TOLERANCE = 1e-5
_MIN_LOG_RATIO = -30
"""How much less likely than a participant's best label any other is taken to be at most."""
_EPSILON = 1e-12


class Quota(NamedTuple):
    """How often a label is given in one recording."""

    limit: int = MAX_PARTICIPANTS
    """The most participants that may get the label."""
    required: bool = False
    """Whether it also has to be given that often."""


def infer_quotas(classes: Sequence[str], groups: Sequence[Sequence[str]]) -> tuple[Quota, ...]:
    """A label that each of the fully labelled `groups` has exactly once is required once, and the others are free."""
    quotas = []
    for label in classes:
        always_once = all(group.count(label) == 1 for group in groups)
        quotas.append(Quota(1, required=True) if always_once else Quota())
    return tuple(quotas)


def assign_optimally(scores: Array, quotas: Sequence[Quota]) -> Rows:
    """The allowed labelling with the highest sum of scores."""
    participant_count = len(scores)
    slots = _slots(quotas, participant_count)
    is_within_quota = np.arange(len(slots)) < sum(min(quota.limit, participant_count) for quota in quotas)
    is_required = np.array([quota.required for quota in quotas])[slots] & is_within_quota
    # Required slots are filled first and those beyond a quota last, by a bonus that outweighs all the scores.
    priorities = is_required.astype(float) + is_within_quota
    bonuses = priorities * 2 * participant_count * (np.ptp(scores) + 1)
    return slots[[slot for _, slot in assign(scores[:, slots] + bonuses)]]


def assign_exhaustively(scores: Array, quotas: Sequence[Quota]) -> Rows:
    """The best labelling within the quotas' limits, by trying each. This is the paper's search, for up to nine."""
    slots = _slots(quotas, len(scores))
    labellings = slots[permutations(len(slots), len(scores))]
    totals = scores[np.arange(len(scores)), labellings].sum(axis=1)
    return np.asarray(labellings[totals.argmax()])


def assign_greedily(scores: Array, quotas: Sequence[Quota]) -> Rows:
    """The labelling that comes of taking the best remaining pair of participant and slot, again and again."""
    slots = _slots(quotas, len(scores))
    remaining = scores[:, slots].astype(float)
    labels = np.zeros(len(scores), np.int64)
    for _ in range(len(scores)):
        participant, slot = divmod(int(remaining.argmax()), len(slots))
        labels[participant] = slots[slot]
        remaining[participant] = -np.inf
        remaining[:, slot] = -np.inf
    return labels


def permutations(item_count: int, length: int) -> Rows:
    """[permutations, length]: each ordered choice of `length` different indices below `item_count`."""
    count = perm(item_count, length)
    if count > _MAX_PERMUTATIONS:
        raise InputError(f"an exhaustive search would have to try {count:.0e} orders; choose another")
    prefixes = np.zeros((1, 0), np.int64)
    for _ in range(length):
        is_unused = (prefixes[:, :, None] != np.arange(item_count)).all(axis=1)
        rows, items = np.nonzero(is_unused)
        prefixes = np.column_stack([prefixes[rows], items])
    return prefixes


def z_normalise(scores: Array) -> Array:
    """Each participant's scores with zero mean and unit variance, since some are easier to predict under any model."""
    centred = scores - scores.mean(axis=1, keepdims=True)
    return np.asarray(centred / (scores.std(axis=1, keepdims=True) + _EPSILON))


def posteriors(scores: Array, quotas: Sequence[Quota]) -> Array:
    """[participants, labels]: the probabilities given that no label with a limit of one is given twice.

    They are found by belief propagation, which is exact for one leader.
    """
    likelihoods = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), _MIN_LOG_RATIO))
    quotas_suffice = len(scores) <= sum(quota.limit for quota in quotas)
    if quotas_suffice and any(quota.limit == 1 for quota in quotas):
        likelihoods = likelihoods * _availability(likelihoods, quotas)
    return np.asarray(likelihoods / likelihoods.sum(axis=1, keepdims=True))


def _availability(likelihoods: Array, quotas: Sequence[Quota]) -> Array:
    """[participants, labels]: the message from each label, which is small where somebody else claims it."""
    participant_count = len(likelihoods)
    is_unique = np.array([quota.limit == 1 for quota in quotas])
    too_few_participants = is_unique.sum() > participant_count
    may_stay_unused = np.array([not quota.required or too_few_participants for quota in quotas]) + _EPSILON
    others = 1 - np.eye(participant_count)
    availability = np.ones_like(likelihoods)
    for _ in range(_MAX_PROPAGATION_ROUNDS):
        weights = likelihoods * availability
        alternatives = np.maximum(weights.sum(axis=1, keepdims=True) - weights, _EPSILON * weights)
        claims = likelihoods / alternatives
        messages = np.where(is_unique, 1 / (may_stay_unused + others @ claims), 1)
        previous = availability
        availability = np.sqrt(previous * messages)  # the geometric mean damps oscillation
        if np.abs(availability / previous - 1).max() < _PROPAGATION_TOLERANCE:
            break
    return availability


def _slots(quotas: Sequence[Quota], participant_count: int) -> Rows:
    """The label of each slot. If the quotas leave too few for everyone, each label gets spare ones at the end."""
    labels = np.arange(len(quotas))
    slots = np.repeat(labels, [min(quota.limit, participant_count) for quota in quotas])
    shortfall = max(0, participant_count - len(slots))
    return np.append(slots, np.tile(labels, shortfall))
