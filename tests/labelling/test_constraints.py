"""From each participant's scores to a labelling of the group."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from turnscope.labelling.people import constraints
from turnscope.labelling.people.constraints import Quota


@st.composite
def score_tables(draw):
    """[one to four participants, three labels]"""
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    return rng.normal(size=(draw(st.integers(1, 4)), 3)) * 2


@given(score_tables(), st.sampled_from([Quota(1), Quota(2), Quota()]))
def test_the_assignment_is_the_best_allowed_one(scores, second_quota):
    quotas = [Quota(1, required=True), second_quota, Quota()]
    labellings = itertools.product(range(3), repeat=len(scores))
    allowed = [labels for labels in labellings if labels.count(0) == 1 and labels.count(1) <= second_quota.limit]
    best = max(allowed, key=lambda labels: scores[range(len(labels)), labels].sum())
    assert tuple(constraints.assign_optimally(scores, quotas)) == best


@given(score_tables())
def test_the_other_searches_obey_the_quotas(scores):
    quotas = [Quota(1), Quota(1), Quota()]
    assert (constraints.assign_exhaustively(scores, quotas) == constraints.assign_optimally(scores, quotas)).all()
    assert np.bincount(constraints.assign_greedily(scores, quotas), minlength=3)[:2].max() <= 1


@given(score_tables())
def test_the_posteriors_of_one_leader_are_exact(scores):
    odds = np.exp(scores[:, 0] - scores[:, 1])
    posteriors = constraints.posteriors(scores[:, :2], [Quota(1, required=True), Quota()])
    assert posteriors[:, 0] == pytest.approx(odds / odds.sum(), abs=1e-4)
