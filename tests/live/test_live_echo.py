from functools import cache

import numpy as np
import pytest
from echoes import echo_of
from helpers import RATE, render, taking_turns

import turnscope as ts

TALK = taking_turns(2, 24)
CALL = render(TALK, bleed=200)
ECHOED = CALL + np.array([echo_of(CALL[1], 0.5, 18), echo_of(CALL[0], 0.23, 12)])
LEARNING_SECONDS = 5
"""By then each side has been echoed."""


@cache
def events():
    return ts.Listener(TALK.participants, RATE).push(ECHOED)


def edges(found, since):
    late = [event for event in found if event.event.startswith("speech") and event.time > since]
    return sorted((event.participant, event.time, event.event) for event in late)


def same_edges(found, since):
    expected = edges(ts.Listener(TALK.participants, RATE).push(CALL), since)
    return edges(found, since) == [(name, pytest.approx(time, abs=0.15), kind) for name, time, kind in expected]


def test_an_echo_starts_no_speech_once_it_has_been_heard():
    assert same_edges(events(), LEARNING_SECONDS)


def test_a_new_delay_is_followed():
    tracks = CALL.copy()
    tracks[1] += np.r_[echo_of(CALL[0], 0.2, 12)[: 9 * RATE], echo_of(CALL[0], 0.55, 15)[9 * RATE :]]
    assert same_edges(ts.Listener(TALK.participants, RATE).push(tracks), since=15)


def test_block_size_changes_no_event():
    listener = ts.Listener(TALK.participants, RATE)
    cuts = np.cumsum(np.random.default_rng(0).integers(3, 3_000, 300))
    assert [event for block in np.split(ECHOED, cuts, axis=1) for event in listener.push(block)] == events()
