"""What turnscope writes opens in the field's own libraries, and reads back the same."""

import copy
import csv
from html import unescape
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pympi
import pytest
import webvtt
from helpers import RTTM, conversations
from hypothesis import assume, example, given
from hypothesis import strategies as st
from praatio import textgrid
from pyannote.core import Segment, Timeline
from pyannote.database.util import load_rttm

import turnscope as ts

AWKWARD_NAMES = [
    ("A", "Zo\u00eb", "\u7530\u4e2d"),
    ('the "chair"', "<b>&amp;", "Dr. No, Jr.: why?"),
    ("=1+1", "'=1", "-"),
    ("Ann", "Speaker", "NA", "0"),
    ("Speaker 1", "Speaker 10", "Speaker 1 again"),
]


def non_empty(layer):
    """Speech or laughter without the participants who have none."""
    return {name: spans for name, spans in (layer or {}).items() if spans}


def assert_same_activity(back, talk):
    assert non_empty(back.speech) == non_empty(talk.speech)
    assert non_empty(back.laughter) == non_empty(talk.laughter)


@pytest.mark.parametrize("suffix", [".TextGrid", ".eaf", ".vtt", ".txt", ".csv"])
@given(st.sampled_from(AWKWARD_NAMES).flatmap(lambda names: conversations(names=names)))
@example(talk=ts.Conversation({"Ann": [(0, 1)], "Speaker": []}, laughter={"Speaker": [(2, 3)]}))
def test_every_format_reads_back(suffix, talk):
    assume(non_empty(talk.speech))
    with TemporaryDirectory() as folder:
        ts.save(talk, Path(folder, "talk" + suffix))
        back = ts.load(Path(folder, "talk" + suffix))
    assert_same_activity(back, talk)
    if suffix == ".TextGrid":  # the only one of these formats that states its own start and end
        assert back.observed == talk.observed
    else:
        activity = [*talk.speech.values(), *(talk.laughter or {}).values()]
        assert back.observed == talk.observed & ts.Spans.around(activity)
    # In a TextGrid, an empty tier called `Speaker` is nobody's unless a tier of laughter goes with it.
    nobody = talk.laughter is None and "Speaker" in talk.speech and not talk.speech["Speaker"]
    if suffix == ".eaf" or (suffix == ".TextGrid" and not nobody):
        assert set(back.participants) == set(talk.participants)
        assert (back.laughter is None) == (talk.laughter is None)


@pytest.mark.parametrize("suffix", [".TextGrid", ".eaf"])
@pytest.mark.parametrize("speech", [[], [(4, 5)]], ids=["only laughs", "speaks too"])
@pytest.mark.parametrize("name", ["Speaker", "default", "Head teacher", "Comment", "Ann Turn", "a@b", "Ann-laughter"])
def test_a_name_that_looks_like_a_kind_of_tier_keeps_its_laughter(here, name, speech, suffix):
    talk = ts.Conversation({"Ann": [(0, 1)], name: speech}, laughter={"Ann": [(1, 2)], name: [(2, 3)]})
    ts.save(talk, "talk" + suffix)
    back = ts.load("talk" + suffix)
    assert (back.speech, back.laughter) == (talk.speech, talk.laughter)


def cue_seconds(cue):
    return cue.start_time.in_milliseconds() / 1000, cue.end_time.in_milliseconds() / 1000


@given(conversations(names=("A", "<b>&", "\u7530\u4e2d")))
def test_pympi_webvtt_and_pyannote_read_our_files(talk):
    assume(non_empty(talk.speech))
    with TemporaryDirectory() as folder:
        for suffix in ("eaf", "vtt", "rttm"):
            ts.save(talk, Path(folder, f"talk.{suffix}"))
        eaf = pympi.Eaf(Path(folder, "talk.eaf"))
        cues = webvtt.read(str(Path(folder, "talk.vtt")))
        (annotation,) = load_rttm(Path(folder, "talk.rttm")).values()
    for name, spans in talk.speech.items():
        assert eaf.get_parameters_for_tier(name)["PARTICIPANT"] == name
        assert ts.Spans((start / 1000, end / 1000) for start, end, _ in eaf.get_annotation_data_for_tier(name)) == spans
        spoken_cues = [cue for cue in cues if unescape(cue.voice or "") == name and cue.text == "[speech]"]
        assert ts.Spans(map(cue_seconds, spoken_cues)) == spans
        assert ts.Spans(annotation.label_timeline(name)) == spans


@given(conversations(names=("A", "=B", "\u7530\u4e2d")))
def test_to_and_from_pandas_and_pyannote(talk):
    assume(non_empty(talk.speech))
    back = ts.from_pandas(talk.to_pandas())
    assert_same_activity(back, talk)
    assert back.name == talk.name

    observed = Timeline([Segment(*span) for span in talk.observed])
    back = ts.from_pyannote(talk.to_pyannote(), laughter=talk.to_pyannote(laughter=True), observed=observed)
    assert_same_activity(back, talk)
    assert (back.name, back.observed) == (talk.name, talk.observed)


def test_a_frame_of_timedeltas_and_numbered_speakers():
    frame = pd.DataFrame({"Speaker": [0, 1], "Onset": pd.to_timedelta([1, 2.5], unit="s"), "Duration": [1e-05, 2]})
    assert ts.from_pandas(frame, "x") == ts.Conversation({"0": [(1, 1.00001)], "1": [(2.5, 4.5)]}, "x")
    with pytest.raises(ts.InputError, match=r"row 2: .* duration is negative"):
        ts.from_pandas(frame.assign(Duration=[1, -1]))


def test_convert(here, run):
    here("two.rttm", RTTM + RTTM.replace("meet", "other"))
    assert run("convert", "two.rttm", "-o", "two.csv")[0] == 0
    assert [talk.speech for talk in ts.load_all("two.csv")] == [talk.speech for talk in ts.load_all("two.rttm")]
    status, _, error = run("convert", "two.rttm", "-o", "two.eaf")
    assert status == 2
    assert "pick one with --recording" in error
    assert run("convert", "two.rttm", "-o", "one.txt", "--recording", "other")[0] == 0
    assert Path("one.txt").read_text().splitlines()[1:3] == ["3.500\t6.000\tB", "4.500\t5.500\tA: [laughter]"]
    assert "is an input" in run("convert", "two.csv", "-o", "two.csv")[2]
    here("names.csv", "speaker,start,end\nMary Ann,0,1\n")
    assert "Mary Ann as Mary_Ann" in run("convert", "names.csv", "-o", "names.rttm")[2]


@given(conversations(names=("A", "Zo\u00eb", "\u7530\u4e2d", "o'<b>")))
def test_json_and_an_analysis_folder_read_back(talk):
    with TemporaryDirectory() as folder:
        ts.save(talk, Path(folder, "talk.json"))
        assert copy.replace(ts.load(Path(folder, "talk.json")), sources=()) == talk

        assume(talk.observed)
        ts.analyze(talk).save(folder)
        back = ts.load(Path(folder, "activity.rttm"), uem=Path(folder, "activity.uem"))
        assert (back.speech, back.observed) == (talk.speech, talk.observed)
        assert back.laughter == (talk.laughter if talk.laughter and any(talk.laughter.values()) else None)


@given(conversations(names=("A", 'the "chair"', "\u7530\u4e2d")))
def test_praatio_reads_our_textgrids(talk):
    with TemporaryDirectory() as folder:
        ts.save(talk, Path(folder, "talk.TextGrid"))
        grid = textgrid.openTextgrid(str(Path(folder, "talk.TextGrid")), includeEmptyIntervals=False)
    expected = {**talk.speech, **{f"{name}-laughter": spans for name, spans in (talk.laughter or {}).items()}}
    if len(talk.observed) > 1:
        expected["unobserved"] = talk.observed.extent - talk.observed
    assert {tier.name: ts.Spans(entry[:2] for entry in tier.entries) for tier in grid.tiers} == expected


def test_names_stay_text_in_a_spreadsheet(here):
    ts.analyze(ts.Conversation({"=1+1": [(0, 3)], '-a,"b"': [(2, 6)]}, "@x")).save(".")
    with Path("transitions.csv").open(newline="") as file:
        assert list(csv.reader(file))[1] == ["'@x", "3.0", "'=1+1", '\'-a,"b"', "-1.0"]
