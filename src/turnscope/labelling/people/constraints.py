"""From each participant's scores to a labelling of the group (Laskowski 2011, section 17.5.4).

A label has a quota, the most participants that may get it. A `required` label also has to be given that often. Each
role once, one leader, free labels, and known people among unknown ones are all quotas.
"""

from collections import Counter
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
ANY = MAX_PARTICIPANTS
_ROUNDS = 40


class Quota(NamedTuple):
    most: int = ANY
    required: bool = False


def quotas_seen(classes: Sequence[str], groups: Sequence[Sequence[str]]) -> tuple[Quota, ...]:
    """A label that each of the fully labelled `groups` has exactly once is required once, and others are free."""
    counts = [Counter(group) for group in groups]
    return tuple(Quota(1, True) if counts and all(c[label] == 1 for c in counts) else Quota() for label in classes)


def _seats(quotas: Sequence[Quota], people: int) -> Rows:
    """A column for each time that a label may be given. With too few, any label may be given again."""
    seats = np.repeat(np.arange(len(quotas)), [min(quota.most, people) for quota in quotas])
    return np.append(seats, np.tile(np.arange(len(quotas)), max(0, people - len(seats))))


def optimal(scores: Array, quotas: Sequence[Quota]) -> Rows:
    """The labels with the highest sum of [participants, labels] log `scores`."""
    seats = _seats(quotas, len(scores))
    first = np.arange(len(seats)) < sum(min(quota.most, len(scores)) for quota in quotas)
    urgent = (np.array([quota.required for quota in quotas])[seats] & first) * 1.0 + first
    return seats[[seat for _, seat in assign(scores[:, seats] + urgent * 2 * len(scores) * (np.ptp(scores) + 1))]]


def exhaustive(scores: Array, quotas: Sequence[Quota]) -> Rows:
    """The same labels as `optimal`, by trying every order. This is the paper's search, and suits up to nine people."""
    seats = _seats(quotas, len(scores))
    orders = every_order(len(seats), len(scores))
    return np.asarray(seats[orders[scores[np.arange(len(scores)), seats[orders]].sum(axis=1).argmax()]])


def every_order(seats: int, people: int) -> Rows:
    """[orders, people]: each way to seat them."""
    if perm(seats, people) > 1_000_000:
        raise InputError(f"an exhaustive search would have to try {perm(seats, people):.0e} orders; choose another")
    orders = np.zeros((1, 0), np.int64)
    for _ in range(people):
        order, seat = np.nonzero((orders[:, :, None] != np.arange(seats)).all(axis=1))
        orders = np.column_stack([orders[order], seat])
    return orders


def greedy(scores: Array, quotas: Sequence[Quota]) -> Rows:
    """The best remaining pair of participant and label, again and again."""
    seats = _seats(quotas, len(scores))
    table, labels = scores[:, seats].astype(float), np.zeros(len(scores), np.int64)
    for _ in scores:
        person, seat = divmod(int(table.argmax()), len(seats))
        labels[person], table[person], table[:, seat] = seats[seat], -np.inf, -np.inf
    return labels


def normalised(scores: Array) -> Array:
    """Each participant's scores with zero mean and unit variance, since some are easier to predict under any model."""
    return np.asarray((scores - scores.mean(axis=1, keepdims=True)) / (scores.std(axis=1, keepdims=True) + 1e-12))


def chances(scores: Array, quotas: Sequence[Quota]) -> Array:
    """[participants, labels] under the quotas, by belief propagation, which is exact for one leader."""
    odds = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
    single = np.array([quota.most == 1 for quota in quotas])
    optional = np.array([not quota.required or single.sum() > len(scores) for quota in quotas]) + 1e-12
    if len(scores) > sum(quota.most for quota in quotas):
        single[:] = False
    room, apart = np.ones_like(odds), 1 - np.eye(len(odds))
    for _ in range(_ROUNDS if single.any() else 0):
        weights = odds * room
        claims = odds / np.maximum(weights.sum(axis=1, keepdims=True) - weights, 1e-12 * weights)
        before, room = room, np.sqrt(room * np.where(single, 1 / (optional + apart @ claims), 1))
        if np.abs(room / before - 1).max() < 1e-5:
            break
    return np.asarray(odds * room / (odds * room).sum(axis=1, keepdims=True))
