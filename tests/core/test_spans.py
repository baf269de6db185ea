"""The algebra of spans, checked against sets of tenths of a second."""

import math

import pytest
from helpers import TENTHS, spans, tenths
from hypothesis import given
from hypothesis import strategies as st

import turnscope as ts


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
