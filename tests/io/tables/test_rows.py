"""Tables of timings, as people and programs save them."""

import gzip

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
    "total of one column.csv": "start,end,duration,speaker\n1.5,4,2.5,Ann\n3.5,66.25,62.75,Bob\nSum:,,65.25,\n",
    "mean.csv": CLEAN + "Mean,2.5,35.13\nTotal,0,66.25\n",
    "quotation.csv": 'speaker,start,end,text\nAnn,1.5,4,"We will, I said\nBob,3.5,66.25,no matter what"\n',
    "quotation in the middle.tsv": 'Spkr\tStTime\tContent\tEnTime\nAnn\t1.5\t"so\t4\nBob\t3.5\tno"\t66.25\n',
    "cell of two lines.csv": 'speaker,text,start,end\nAnn,"well\nyes, no",1.5,4\nBob,so,3.5,66.25\n',
    "last cell of two lines.tsv": 'start\tend\ttext\tspeaker\n1.5\t4\t"well\nyes"\tAnn\n3.5\t66.25\tso\tBob\n',
    "sort of speaker.csv": "segment_onset,segment_offset,speaker_type\n1.5,4,Ann\n3.5,66.25,Bob\n",
    "words as labels.csv": "speaker,start,end,label\nAnn,1.5,4,I have one comment\nBob,3.5,66.25,Music\n",
    "shared tier.csv": "tier,speaker,start,end,text\nwords,Ann,1.5,4,hi\nwords,Bob,3.5,66.25,so\n",
    "column for each.csv": "start,end,Ann,Bob\n1.5,4,hi,\n3.5,66.25,,so\n",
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


@pytest.mark.parametrize("times", ["8,7", "-1,-1", "-1,7", "7,-1", "7,1e9", "7,inf", "-0:03,0:07"])
@pytest.mark.parametrize("title", ["speaker", "tier"])
def test_a_row_with_impossible_times_is_untimed_speech(here, title, times):
    talk = ts.load(here("a.csv", f"{title},start,end\nA,0,1\nA,2,3\nA,{times}\nA,9,10\nB,10,11\n"))
    assert layers(talk) == ({"A": [(0, 1), (2, 3), (9, 10)], "B": [(10, 11)]}, None)
    assert list(talk.observed) == [(0, 3), (9, 11)]
    assert any("1 utterance had impossible times (line 4)" in note for note in talk.notes)


def test_durations_under_the_title_of_ends_are_refused(here):
    rows = "".join(f"A,{3 * number},2\n" for number in range(50))
    with pytest.raises(ts.InputError, match=r"line 3: .*before it starts.*49 of 50"):
        ts.load(here("a.csv", "speaker,start,end\n" + rows))


def test_what_is_left_out_is_counted(here):
    content = "speaker,start,end,text\nPart one\nA,0,1,hi\nA,1,2,(pause 1.00)\nMean,2,3,total\nTotal,,3\n"
    talk = ts.load(here("a.csv", content))
    assert layers(talk) == ({"A": [(0, 1)], "Mean": [(2, 3)]}, None)
    assert talk.notes == (
        "Left out as headings, comments or totals: 2 rows (lines 2, 6).",
        "Left out as pauses, noises or other events: 1 row.",
    )


def test_a_speaker_called_sum_may_speak_last_and_only_once(here):
    assert ts.load(here("a.csv", CLEAN + "Sum,67,70\n")).participants == ("Ann", "Bob", "Sum")


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("puhuja,alku,loppu\nAnn,1.5,4\nBob,3.5,66.25\n", "speaker=Puhuja,start=alku,end=loppu"),
        ("puhuja alku loppu muu\nAnn 1.5 4 x\nBob 3.5 66.25 y\n", "speaker=puhuja,start=alku,end=loppu"),
        ("speaker;a;b\nAnn;1,5;4\nBob;3,5;66,25\n", "start=2,end=3"),
        ("Visit 3, in May\nAnn,1.5,2.5\nBob,3.5,62.75\n", "speaker=1,start=2,duration=3"),
        ("u1 1.5 4 Ann well, yes\nu2  3.5  66.25  Bob so\n", "start=2,end=3,speaker=4,text=5"),
        ("name,who,start,end\nAnn,x,1.5,4\nBob,y,3.5,66.25\n", "speaker=name"),
        ("speaker,start,offset\nAnn,1.5,2.5\nBob,3.5,62.75\n", "duration=offset"),
        ("file,speaker,start,end\n1.wav,Ann,1.5,4\n2.wav,Bob,3.5,66.25\n", "recording=none"),
    ],
)
def test_the_user_names_the_columns(here, content, columns):
    assert layers(ts.load(here("a.txt", content), columns=columns)) == (EXPECTED, None)


@pytest.mark.parametrize("columns", ["speaker=puhuja", "start=2,end=9", "start=0,end=1"])
def test_columns_that_are_not_there(here, columns):
    with pytest.raises(ts.InputError, match="--columns"):
        ts.load(here("a.csv", CLEAN), columns=columns)


def test_long_runs_of_empty_lines_keep_the_numbers_of_lines(here):
    path = here("a.csv.gz", gzip.compress((CLEAN + "\n,,\n" * 150_000 + "Ann,soon,4\n").encode()))
    with pytest.raises(ts.InputError, match="line 300004: start 'soon'"):
        ts.load(path)


@pytest.mark.parametrize(
    "content",
    [
        "0.0\t1.0\tA: how many\n1.0\t2.0\tB: 0\n2.0\t3.0\tA: of what\n3.0\t4.0\tB: Music\n",
        "tier,start,end,text\nA,0,1,how many\nB,1,2,0\nA,2,3,of what\nB,3,4,Music\nB,3.5,4,I think so\nB,5,6,noise\n",
    ],
    ids=["labels", "tiers"],
)
def test_short_answers_in_labels_and_tiers(here, content):
    assert list(ts.load(here("a.txt", content)).speech["B"]) == [(1, 2), (3, 4)]
