"""The corpus readers, on small corpora in their makers' layouts."""

import pytest
from helpers import layers

import turnscope as ts
from turnscope.core.labels import Label

NITE = 'xmlns:nite="http://nite.sourceforge.net/"'
DADB = """\
0,1,Bmr001-c0_1,A,0+1+one,z,Bmr001-c0,me1,z,,,,,
2,5,Bmr001-c0_2,A,2+2.5+so|XXXX+XXXX+{@reject@}|3+4+it|4+5+is,fh|s^j.%--,Bmr001-c0,me1,x,,,b.e,,
6,9,Bmr001-c1_3,A,6+7+is|8+9+it,qy^rt.%-,Bmr001-c1,fe2,x,,,10=l=a.a,,
9,12,Bmr001-c1_4,A,11+12+yes,s^aa,Bmr001-c1,fe2,x,,,,,
20,29,Bmr001-c1_5,D,,,Bmr001-c1,fe2,,,,,,
"""
TRANS = "Bmr001-c0_2,so | @reject@ it - is ==,so | @reject@ it - is ==\n"
MRT = """<?xml version="1.0" encoding="iso-8859-1"?>
<!DOCTYPE Meeting SYSTEM "Meeting1.dtd">
<Meeting><Transcript>
<Segment StartTime="2" EndTime="5.5" Participant="me1">So, it is <VocalSound Description="breath-laugh"/></Segment>
<Segment StartTime="5.9" EndTime="9" Participant="fe2">
<Emphasis>Is</Emphasis> <VocalSound Description="laugh"/> it?</Segment>
<Segment StartTime="9" EndTime="12" Participant="fe2">Yes. <Comment Description="while laughing"/></Segment>
<Segment StartTime="9" EndTime="10" CloseMic="false"><VocalSound Description="laugh"/></Segment>
<Segment StartTime="30" EndTime="31" Participant="me1"><VocalSound Description="laugh"/></Segment>
</Transcript></Meeting>"""


@pytest.fixture
def icsi(here):
    here("icsi/mrda/data/Bmr001.dadb", DADB)
    here("icsi/mrda/data/Bmr001.trans", TRANS)
    here("icsi/transcripts/Bmr001.mrt", MRT)
    here("icsi/LICENCE.txt", "x")
    return ts.ICSI("icsi")


def filled_splits(corpus):
    return [split for split, names in corpus.splits.items() if names]


def test_icsi_speech_and_laughter(icsi):
    speech, laughter = layers(icsi.load("Bmr001"))
    assert speech == {"fe2": [(6, 7), (8, 9), (11, 12)], "me1": [(2, 2.5), (3, 5)]}
    assert laughter == {"fe2": [(7, 8), (10, 12)], "me1": [(5, 5.5)]}
    assert [laugh.laughed_speech for laugh in icsi.laughs("Bmr001")] == [False, False, True, False]


def test_icsi_laughter_is_unknown_without_the_transcripts(icsi):
    (icsi.root / "transcripts/Bmr001.mrt").unlink()
    assert ts.load("icsi").laughter is None


def test_icsi_dialog_acts(icsi):
    assert [(act.start, act.type, act.ending, act.joke, act.involved) for act in icsi.acts("Bmr001")] == [
        (2, "fh", "completed", False, True),
        (3, "s", "abandoned", True, True),
        (6, "q", "interrupted", False, False),
        (11, "aa", "completed", False, False),
    ]


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("humour", [("joke", 3)]),
        ("hotspots", [("involved", 2), ("involved", 3)]),
        ("amusement", []),
        ("conversation", [("Bmr", 0)]),
        ("words", [("so", 2), ("it", 3), ("is", 4), ("is", 6), ("it", 8), ("yes", 11)]),
    ],
)
def test_icsi_labels(icsi, task, expected):
    assert [(label.label, label.start) for label in icsi.labels(task, "Bmr001")] == expected


def test_icsi_splits(icsi, run):
    assert filled_splits(icsi) == ["all", "evaluation", "participant-training"]
    assert run("stats", "icsi", "--split", "evaluation", "--recording", "bmr001")[0] == 0
    assert "no split 'test'" in run("stats", "icsi", "--split", "test")[2]
    assert "no recording" in run("stats", "icsi", "--split", "training")[2]


@pytest.fixture
def ami(here):
    here(
        "ami/corpusResources/meetings.xml",
        '<r><meeting observation="ES1" visibility="unseen">'
        '<speaker nxt_agent="A" channel="1" global_name="M1" role="PM"/><speaker nxt_agent="B" global_name="F2"/>'
        "</meeting></r>",
    )
    here(
        "ami/words/ES1.A.words.xml",
        f'<r {NITE}><w nite:id="w0" starttime="1" endtime="2">So</w><w starttime="2" endtime="3" punc="true">.</w>'
        '<vocalsound starttime="3" endtime="3" type="laugh"/><vocalsound starttime="4" endtime="5" type="laugh"/>'
        '<vocalsound starttime="5" endtime="6" type="cough"/></r>',
    )
    here("ami/words/ES1.B.words.xml", "<r/>")
    return ts.AMI("ami")


def test_ami_speech_and_laughter(ami):
    (talk,) = ts.load_all("ami", split="unseen")
    assert layers(talk) == ({"F2": [], "M1": [(1, 2)]}, {"F2": [], "M1": [(4, 5)]})
    assert "1 laugh" in talk.notes[0]


def test_ami_roles_and_dialog_acts(ami, here):
    here("ami/ontologies/da-types.xml", f'<r {NITE} nite:id="root"><da-type nite:id="t1" name="stl"/></r>')
    here(
        "ami/dialogueActs/ES1.A.dialog-act.xml",
        '<r><dact><pointer href="da-types.xml#id(t1)"/><child href="ES1.A.words.xml#id(w0)"/></dact></r>',
    )
    assert ami.roles("ES1") == {"M1": "PM"}
    assert ami.labels("acts", "ES1") == [Label("ES1", "M1", "stl", 1, 2)]


def test_map_task(here):
    here("mt/Data/timed-units/q7ec1.g.timed-units.xml", '<r><tu start="0" end="1">go</tu><sil start="1" end="2"/></r>')
    here(
        "mt/Data/timed-units/q7ec1.f.timed-units.xml",
        '<r><noi start="1" end="2" type="laugh"/><noi start="2" end="3" type="breath"/></r>',
    )
    assert layers(ts.load("mt")) == ({"follower": [], "giver": [(0, 1)]}, {"follower": [(1, 2)], "giver": []})
    assert filled_splits(ts.MapTask("mt")) == ["all", "eye-contact", "development"]
    with pytest.raises(ts.InputError, match="pass the corpus's folder"):
        ts.load("mt/Data/timed-units/q7ec1.g.timed-units.xml")
