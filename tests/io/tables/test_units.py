"""Seconds or milliseconds, in tables that do not say."""

import pandas as pd
import pytest

import turnscope as ts

SAID = ["the van is loaded", "with the chairs", "all twelve", "then off we go"]
MILLISECONDS = [(420, 1870), (3310, 4460), (5500, 6240), (6930, 7980)]


def table(times, texts=(), title="text"):
    rows = [f"A,{start},{end},{texts[index] if texts else ''}\n" for index, (start, end) in enumerate(times)]
    return f"speaker,start,end,{title}\n" + "".join(rows)


def scaled(factor, offset=0):
    return [(round(start * factor) + offset, round(end * factor) + offset) for start, end in MILLISECONDS]


def test_the_rate_of_speech_shows_milliseconds(here):
    talk = ts.load(here("a.csv", table(MILLISECONDS, SAID)))
    assert talk.speech["A"].duration == pytest.approx(4.39)
    assert talk.notes == ("The times were read as milliseconds.",)


@pytest.mark.parametrize(
    "content",
    [
        table(MILLISECONDS),
        table([*MILLISECONDS, ("NA", "NA"), (-1, -1)]),
        table(scaled(1, 0.25)),
        table(scaled(1, 0.25), SAID),
        table(scaled(16), SAID),  # samples
        table([(300, 1100), (1520, 1630), (2000, 2100), (2500, 2610), (3000, 3095)]),
        table([(300, 380), (380, 470)], ["a", "b"], "word"),
        table([(100, 900), ('"1,200"', '"2,870"')]),
        table([(420, "2.870"), ("3.310", "4.960")]),
        table([("4.2E+02", "2.87E+03"), ("3 310", "4 960")]),
        "speaker,start,duration\nA,0.42,1450\nB,3.31,1150\n",
        "420\t1870\tAnn\n3310\t4460\tBob\n",
    ],
)
def test_what_may_be_milliseconds_is_never_read_as_seconds(here, content):
    with pytest.raises(ts.InputError, match=r"milliseconds.*--time-unit ms"):
        ts.load(here("a.txt", content))


@pytest.mark.parametrize(
    ("times", "texts"),
    [
        ([(0, 90), (92, 180), (185, 290), (290, 350)], ()),  # a debate
        ([(0, 90), (92, 180), (185, 290), (290, 350)], SAID),  # the first words of each turn
        ([(0, 3), (400, 404), (900, 902), (1500, 1507)], SAID),  # excerpts
        ([(0.5, 200.25), (201.5, 399.75)], ()),
        ([(0, 150), (150, 300), (300, 450), (450, 600)], [text * 150 for text in SAID]),
    ],
)
def test_long_or_sparse_talk_in_seconds(here, times, texts):
    assert ts.load(here("a.csv", table(times, texts))).speech["A"] == ts.Spans(times)


@pytest.mark.parametrize(("unit", "factor"), [("ms", 1), ("16000Hz", 16), ("cs", 0.1)])
def test_the_user_names_the_unit(here, unit, factor):
    assert ts.load(here("a.csv", table(scaled(factor))), time_unit=unit).speech["A"].duration == pytest.approx(4.39)


def test_a_frame_takes_the_same_options():
    frame = pd.DataFrame({"speaker": ["A"], "t0": [420], "t1": [1870]})
    assert list(ts.from_pandas(frame, columns="start=t0,end=t1", time_unit="ms").speech["A"]) == [(0.42, 1.87)]
