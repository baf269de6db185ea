import math
import pickle

import numpy as np
import pytest
from helpers import TENTHS, conversations, spans, tenths
from hypothesis import given
from hypothesis import strategies as st

import turnscope as ts
from turnscope.core.time import parse_time


@given(spans, spans)
def test_algebra_is_that_of_sets(a, b):
    assert tenths(a | b) == tenths(a) | tenths(b)
    assert tenths(a & b) == tenths(a) & tenths(b)
    assert tenths(a - b) == tenths(b.complement(a)) == tenths(a) - tenths(b)
    assert (a - b) | (a & b) == a
    assert a.duration == len(tenths(a)) / 10


@given(st.lists(spans, max_size=4), st.integers(1, 5))
def test_union_counts_cover(sets, at_least):
    covered = {cell for cell in range(TENTHS) if sum(cell in tenths(member) for member in sets) >= at_least}
    assert tenths(ts.Spans.union(sets, at_least)) == covered


@given(spans, st.integers(0, 9), st.integers(0, 9))
def test_padding(a, before, after):
    padded = {near for cell in tenths(a) for near in range(max(0, cell - before), cell + after + 1)}
    assert tenths(a.pad(before / 10, after / 10)) == padded


@given(spans, st.integers(0, 9))
def test_bridging_closes_exactly_the_shorter_gaps(a, gap):
    gaps = a.extent - a
    assert a.extent - a.bridge(gap / 10) == gaps.select(gaps.lengths >= gap / 10)


@given(st.integers(0, 10**7))
def test_a_gap_of_exactly_the_bridge_stays_open_anywhere(hundredths):
    start = hundredths / 100
    assert len(ts.Spans([(start, start + 0.1), (start + 0.1 + 0.2, start + 1)]).bridge(0.2)) == 2
    assert len(ts.Spans([(start, start + 0.1), (start + 0.299, start + 1)]).bridge(0.2)) == 1


@pytest.mark.parametrize("pair", [(-1, 1), (2, 1), (0, math.nan), (0, math.inf), (0, 1e9)])
def test_bad_spans_are_refused(pair):
    with pytest.raises(ts.InputError):
        ts.Spans([pair])


@pytest.mark.parametrize("text", ["3723.5", "3723,5", "3723.5s", "1:02:03.5", "62:03,500", "3,723.5", "3.723,5"])
def test_time_spellings(text):
    assert parse_time(text) == 3_723_500_000


@given(conversations(), st.sampled_from([(1, 1), (2, 2), (3, 3), (1, 3), (2, 6), (4, 2)]))
def test_each_frame_takes_the_behaviour_that_fills_most_of_it(talk, shape):
    step, size = shape
    chronogram = talk.chronogram(step / 10, size / 10)
    assert chronogram.continues.tolist().count(False) <= len(talk.observed)
    for row, name in enumerate(talk.participants):
        speech = tenths(talk.speech[name])
        laughter = tenths(talk.laughter[name]) - speech if talk.laughter else set()
        for column, time in enumerate(chronogram.times):
            (region,) = (tenths([span]) for span in talk.observed if span[0] <= time < span[1])
            left = round(time * 10) + (step - size) // 2
            cells = set(range(left, left + size)) & region
            fill = [len(cells - speech - laughter), len(cells & speech), len(cells & laughter)]
            assert chronogram.states[row, column] == np.argmax(fill)


def test_unobserved_time_has_no_frames_and_is_not_bridged():
    talk = ts.Conversation({"A": [(0, 1), (1.1, 2)]}, observed=[(0, 1), (1.1, 2)])
    assert len(talk.talkspurts()["A"]) == 2
    assert talk.chronogram().speech.tolist() == [[True] * 19]
    assert np.flatnonzero(~talk.chronogram().continues).tolist() == [0, 10]


def test_cropping_keeps_times_and_what_the_source_can_show():
    talk = ts.Conversation({"A": [(10, 13), (20, 22)], "B": [(12, 15)]})
    late = talk.crop(14, 100)
    assert (talk.duration, list(late.observed), list(late.speech["B"])) == (12, [(14, 22)], [(14, 15)])
    assert late.marks_overlap
    assert pickle.loads(pickle.dumps(late)) == late
    with pytest.raises(ts.InputError, match="runs from 10 to 22 s"):
        talk.crop(30)
