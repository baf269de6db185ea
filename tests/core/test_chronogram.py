"""Cutting a conversation into frames."""

import numpy as np
from helpers import conversations, tenths
from hypothesis import given
from hypothesis import strategies as st

import turnscope as ts


@given(conversations(), st.sampled_from([(1, 1), (2, 2), (3, 3), (1, 3), (2, 6), (4, 2)]))
def test_each_frame_takes_the_behaviour_that_fills_most_of_it(talk, shape):
    step, size = shape
    chronogram = talk.chronogram(step / 10, size / 10)
    # A region has a frame for each step of which it holds at least half.
    frames_per_region = [(2 * len(tenths([region])) + step) // (2 * step) for region in talk.observed]
    assert chronogram.continues.tolist() == [index > 0 for count in frames_per_region for index in range(count)]
    for row, name in enumerate(talk.participants):
        speech = tenths(talk.speech[name])
        laughter = tenths(talk.laughter[name]) - speech if talk.laughter else set()
        for column, time in enumerate(chronogram.times):
            [region] = [tenths([(start, end)]) for start, end in talk.observed if start <= time < end]
            left = round(time * 10) + (step - size) // 2
            cells = set(range(left, left + size)) & region
            fill = [len(cells - speech - laughter), len(cells & speech), len(cells & laughter)]
            assert chronogram.states[row, column] == np.argmax(fill)


def test_unobserved_time_has_no_frames_and_is_not_bridged():
    talk = ts.Conversation({"A": [(0, 1), (1.1, 2)]}, observed=[(0, 1), (1.1, 2)])
    assert len(talk.talkspurts()["A"]) == 2
    assert talk.chronogram().speech.tolist() == [[True] * 19]
    assert np.flatnonzero(~talk.chronogram().continues).tolist() == [0, 10]
