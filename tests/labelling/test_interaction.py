"""The thesis's features of how participants start and go on speaking."""

import pytest
from talkers import meetings

import turnscope as ts


def test_interaction_by_counting():
    talk = ts.Conversation({"A": [(0.04, 3.96)], "B": [(3.04, 5.96)], "mute": []}, observed=[(0, 8)])
    features = ts.interaction(talk, "counting")
    assert features.names == ("A", "B")
    assert features.talkativity.tolist() == [0.5, 0.375]
    assert features.continues.tolist() == [1, pytest.approx(19 / 20)]
    assert features.start_over[1, 0] == pytest.approx(1 / 30)
    assert features.continue_over[0, 1] == pytest.approx(0.9)
    assert features.continue_over[1, 0] == pytest.approx(1)
    assert features.feature("start-over") == pytest.approx([0, 1 / 30])
    assert features.feature("started-over") == pytest.approx([1 / 30, 0])
    assert len(features.to_pandas()) == 2 * 7 + 2 * 2


def test_the_ising_estimate_is_near_the_count():
    (talk,), _ = meetings(1)
    by_model = ts.interaction(talk, "ising")
    by_counting = ts.interaction(talk, "counting")
    assert by_model.continues == pytest.approx(by_counting.continues, abs=0.03)
