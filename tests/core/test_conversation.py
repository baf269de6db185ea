"""Making and cropping conversations."""

import pickle

import pytest

import turnscope as ts


def test_cropping_keeps_times_and_what_the_source_can_show():
    talk = ts.Conversation({"A": [(10, 13), (20, 22)], "B": [(12, 15)]})
    late = talk.crop(14, 100)
    assert talk.duration == 12
    assert list(late.observed) == [(14, 22)]
    assert list(late.speech["B"]) == [(14, 15)]
    assert late.crop(15).cut_from is talk
    assert late.marks_overlap
    assert pickle.loads(pickle.dumps(late)) == late
    with pytest.raises(ts.InputError, match="runs from 10 to 22 s"):
        talk.crop(30)


@pytest.mark.parametrize(
    ("speech", "cause"),
    [
        ({}, "at least one participant"),
        ({str(number): [] for number in range(257)}, "more than the limit of 256"),
        ({" ": []}, "non-empty text"),
        ({"A" * 201: []}, "longer than the limit"),
        ({"A\nB": []}, "control character"),
    ],
)
def test_bad_participants_are_refused(speech, cause):
    with pytest.raises(ts.InputError, match=cause):
        ts.Conversation(speech)
