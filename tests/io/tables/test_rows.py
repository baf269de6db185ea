"""Tables of timings, as people and programs save them."""

import pytest
from helpers import layers

import turnscope as ts

CLEAN = "speaker,start,end\nAnn,1.5,4\nBob,3.5,66.25\n"
EXPECTED = {"Ann": [(1.5, 4)], "Bob": [(3.5, 66.25)]}

AS_SAVED = {
    "clean.csv": CLEAN,
    "semicolons.csv": "\ufeffsep=;\r\nSPEAKER;START;END\r\nAnn;1,5;4\r\n;;\r\nBob;3,5;66,25\r\n",
    "quoted commas.csv": 'Speaker,Start,End\nAnn,"1,5",4\nBob,"3,5","66,25"\n',
    "title.csv": "Interview 3, from start to end\n\n" + CLEAN + "\nCoded in May\n",
    "clock.tsv": "Start time\tEnd time\tParticipant\n00:01.5\t00:04.0\tAnn\n0:00:03,500\t01:06.25\t Bob \n",
    "duration.csv": "Onset (s),Dur,Who\n1.5,2.5,Ann\n3.5,62.75,Bob\n",
    "offset and duration.csv": "offset,duration,speaker_id\n1.5,2.5,Ann\n3.5,62.75,Bob\n",
    "milliseconds.csv": 'speakerName,startMs,endMs\nAnn,1500,4000\nBob,3500,"66,250"\n',
    "units in cells.csv": "speaker,start,end\nAnn,1500 ms,4s\nBob,3.5 s,66.25 sec\n",
    "index.csv": ",segment,label,speaker,start,end\n0,x,A,Ann,1.5,4\n1,y,B,Bob,3.5,66.25\n",
    "words for units.csv": "speaker,start,end\nAnn,1.5s,0m 4s\nBob,3.5s,1m06.25s\n",
    "kinds.csv": "speaker,start,end,type\nAnn,1.5,4,question\nAnn,0,99,Gaze\nBob,3.5,66.25,Speech\n",
    "total.csv": CLEAN + "Total,5,70.25\n",
    "joined.csv": CLEAN + CLEAN,
    "spaces.txt": CLEAN.replace(",", "  "),
    "text.csv": "speaker,start,end,text\nAnn,1.5,4,well, yes\nAnn,4,5,[noise]\nsilence,70,80,\nBob,3.5,66.25,\n",
    "stray quote.tsv": 'speaker\tstart\tend\ttext\nAnn\t1.5\t4\t"well\nBob\t3.5\t66.25\tso\n',
    "gap.csv": "Participant,Start,End\n9.Ann.1,00:01.5,00:04.0\n9.Bob.1,00:03.5,01:06.25\n",
    "praat.tsv": "tmin\ttier\ttext\ttmax\n1.5\tAnn-words\thi\t4\n3.5\tBob-words\tso\t66.25\n0\tgaze\tup\t9\n",
    "whisper.tsv": "start\tend\ttext\n1500\t4000\t[Ann]: hi\n3500\t66250\t[Bob]: so\n",
    "label.csv": "start,stop,label\n1.5,4,Ann\n3.5,66.25,Bob\n",
    "audacity.txt": "1.5\t4\tAnn\n\\\t100\t2000\n2\t2\tcheck this\n3.5\t66.25\tBob\n70\t71\tSIL\n",
    "audacity with commas.txt": "1,500000\t4,000000\tAnn\n3,500000\t66,250000\tBob\n",
    "audacity with text.txt": "1.5\t4\tAnn: Well, yes.\n3.5\t66.25\tBob: So?\n",
}


@pytest.mark.parametrize("name", AS_SAVED)
def test_as_people_save_them(here, name):
    assert layers(ts.load(here(name, AS_SAVED[name]))) == (EXPECTED, None)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Ann,1.5,4\n", "no header row"),
        ("speaker,start,end\nAnn,1500,4000\n", "look like milliseconds"),
        ("speaker,start,end\nAnn,1,5,4,5\n", "line 2: the row has 5 cells"),
        ("speaker,start,end,text\nAnn,1,5,4,5,hi\n", "line 2: the row has 6 cells"),
        ("speaker;start;end\nAnn;0.5;1,234\n", "line 2: end '1,234' is ambiguous"),
        (CLEAN + "Ann,9,8\nAnn,19,8\n", "line 4: an utterance ends at 8 s.*2 of 4"),
        (CLEAN + "Ann,soon,8\n", "line 4: start 'soon'"),
        (CLEAN + 'Ann,"9,10\nBob,11,12\n', "line 4: a quotation mark"),
        (CLEAN + "ann,70,80\n", "may be one speaker or two"),
        (CLEAN + "Ann.,70,80\n", "may be one speaker or two"),
        ("puhuja,start,end\nA,0,1\nB,1,2\nA,2,3\n", "if 'puhuja' names the speakers"),
        ("speaker,start,end,text\nAnn,,,hi\n", "no timed speech: 1 utterance"),
        ("speaker,start,end\n" + "".join(f"A,{n % 60}:00.0,{n % 60}:30.0\n" for n in range(70)), "hours were missing"),
    ],
    ids=lambda value: value[-25:],
)
def test_what_is_ambiguous_is_named(here, content, cause):
    with pytest.raises(ts.InputError, match=cause):
        ts.load(here("a.csv", content))


def test_rows_without_times_or_speakers_are_never_pauses(here):
    talk = ts.load(here("a.csv", "speaker,start,end\nA,0,1\nA,,\nA,5,6\n,6,8\nA,8,9\nA,10,11\n"))
    assert list(talk.observed) == [(0, 1), (5, 6), (8, 11)]
    assert ts.stats(talk).pauses.count == 1
    untimed_note, unattributed_note = talk.notes
    assert "1 utterance had no time" in untimed_note
    assert "1 utterance had no speaker" in unattributed_note
