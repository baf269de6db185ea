"""RTTM and UEM files."""

import copy
import gzip
from pathlib import Path
from random import Random
from unittest.mock import patch

import pytest
from helpers import LINE, RTTM
from hypothesis import given
from hypothesis import strategies as st

import turnscope as ts
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import assemble
from turnscope.io.formats.nist import bulk, rttm

HEADER = "Type,File,Channel,Start,Duration,Words,Subtype,Speaker,Confidence,Lookahead\n"

AS_SAVED = {
    "plain": RTTM,
    "windows": "\ufeff" + RTTM.replace("\n", "\r\n"),
    "old mac": RTTM.replace("\n", "\r"),
    "utf-16": RTTM.encode("utf-16"),
    "tabs": RTTM.replace(" ", "\t"),
    "aligned": RTTM.replace(" ", "\t\t", 4).replace(" ", "   "),
    "commas and a header": "Meeting 3,,,,,,,,,\n" + HEADER + RTTM.replace(" ", ",") + ",,,,,,,,,\n",
    "semicolons, decimal commas, empty cells": RTTM.replace(" ", ";").replace(".", ",").replace("<NA>", ""),
    "letter case": RTTM.replace("SPEAKER", "Speaker").replace("<NA>", "<na>").replace("laugh", "LAUGH"),
    "recording's case": RTTM.replace("meet 1 66", "Meet 1 66"),
    "title and comments": "Speaker turns, take 2\n\n;; a comment\n" + RTTM.replace("\n", "\n\n# more\n"),
    "clock times": RTTM.replace("66.500", "00:01:06.5").replace("4.500", "0:04,5"),
    "nine fields": RTTM.replace(" <NA>\n", "\n"),
    "confidences": RTTM.replace("<NA> <NA>\n", "0.93 <NA>\n"),
    "no last line break": RTTM.rstrip(),
    "unsorted and repeated": "".join(reversed((RTTM * 2).splitlines(keepends=True))),
    "other records": RTTM + "LEXEME meet 1 0 99 hi lex C <NA>\nNON-LEX meet 1 0 99 <NA> cough C <NA>\n",
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_rttm_as_people_save_it(here, form):
    talk = ts.load(here("meet.rttm", AS_SAVED[form]))
    speech = {"A": [(1, 4), (66.5, 70)], "B": [(3.5, 6)]}
    laughter = {"A": [(4.5, 5.5)]}
    assert copy.replace(talk, sources=()) == ts.Conversation(speech, "meet", laughter=laughter)


@pytest.mark.parametrize(
    ("content", "recording", "names"),
    [
        (LINE.format(0, 1, "Speaker 1") + LINE.format(1, 1, "Speaker 2"), "meet", ("Speaker 1", "Speaker 2")),
        (LINE.format(0, 1, "s10") + LINE.format(1, 1, "s2") + LINE.format(2, 1, 7), "meet", ("7", "s2", "s10")),
        (LINE.format(0, 1, "Zo\u00eb") + LINE.format(1, 1, "Zoe\u0308"), "meet", ("Zo\u00eb",)),
        (LINE.format(0, 1, "Zo\u00eb").encode("cp1252"), "meet", ("Zo\u00eb",)),
        (LINE.format(0, 1, "A").replace("meet", "meet 2"), "meet 2", ("A",)),
        (LINE.format(0, 1, "A").replace("meet", "<NA>"), "stem", ("A",)),
    ],
)
def test_rttm_names(here, content, recording, names):
    talk = ts.load(here("stem.rttm", content))
    assert (talk.name, talk.participants, talk.observed.starts[0]) == (recording, names, 0)


def test_recordings_and_files(here):
    here("in/a.rttm", LINE.format(0, 2, "A") + LINE.format(0, 9, "A").replace("meet", "other"))
    here("in/b.rttm", LINE.format(3, 2, "B"))
    assert [(talk.name, talk.participants) for talk in ts.load_all("in")] == [("meet", ("A", "B")), ("other", ("A",))]
    assert ts.load("in", recording="other").duration == 9
    with pytest.raises(ts.InputError, match="2 recordings"):
        ts.load("in")
    with pytest.raises(ts.InputError, match="one version"):
        ts.load(["in/b.rttm", here("again.rttm", LINE.format(3.1, 2, "B"))])


@pytest.mark.parametrize(
    "regions",
    ["meet 1 0 5\nmeet 1 60 80\nother 1 0 1\n", "Regions\nfile;channel;start;end\nMEET;1;0,0;5\nmeet;1;1:00;1:20\n"],
)
def test_a_uem_says_what_was_observed(here, regions):
    talk = ts.load(here("meet.rttm", RTTM), uem=here("meet.uem", regions), end=75)
    assert list(talk.observed) == [(0, 5), (60, 75)]
    assert list(talk.speech["B"]) == [(3.5, 5)]


def test_rttm_keeps_awkward_names_apart_and_holes_unobserved(here):
    names = ["a b", "a_b", "A_B", "<NA>", ";x"]
    speech = {name: [(row, 20)] for row, name in enumerate(names)}
    ts.save(ts.Conversation(speech, "my talk", observed=[(0, 8), (9, 20)]), "out.rttm")
    back = ts.load("out.rttm")
    assert back.name == "my_talk"
    assert sorted(next(iter(spans))[0] for spans in back.speech.values()) == [0, 1, 2, 3, 4]
    assert list(back.observed) == [(0, 8), (9, 20)]


RECORDS = st.tuples(
    st.sampled_from(["SPEAKER"] * 6 + ["speaker", "NON-LEX", "NOSCORE", "LEXEME", ";; SPEAKER", " SPEAKER"]),
    st.sampled_from(["meet", "meet", "a_far_longer_name_of_a_recording", "two words"]),
    st.sampled_from(["{:.2f}", "{:.0f}", "{!r}", "{:.1e}", "{:.3f}s"]),
    st.sampled_from([" ", " ", " ", "  ", "\t"]),
    st.sampled_from(["A <NA> <NA>", "B <NA>", "Zo\u00eb 0.9 <NA>", "Mary Ann <NA> <NA>"]),
)


@given(st.lists(RECORDS, min_size=1, max_size=6), st.integers(0, 999))
def test_neither_caching_nor_bulk_parsing_changes_what_is_read(kinds, seed):
    random = Random(seed)
    lines = [LINE.format(0, 1, "A")]
    for kind, recording, time, gap, rest in random.choices(kinds, k=150):
        start = time.format(random.uniform(0, 9000))
        length = time.format(random.uniform(0, 9))
        lines.append(gap.join([kind, recording, "1", start, length, "<NA>", "laugh", rest]) + "\n")
    file = TimingFile(Path("a.rttm"), "".join(lines))

    def read():
        return [assemble([timings]) for timings in rttm.read(file)]

    line_by_line = read()
    with patch.object(rttm, "_MAX_CACHED_KEYS", 0):
        assert read() == line_by_line
    with patch.object(rttm, "BULK_CHARACTERS", 0), patch.object(bulk, "BLOCK_CHARACTERS", 3000):
        assert read() == line_by_line


# The shorter file is read line by line, and the longer one in bulk.
SHORT_AND_LONG = pytest.mark.parametrize("line_count", [50, rttm.BULK_CHARACTERS // 20])


@SHORT_AND_LONG
@pytest.mark.parametrize(
    ("duration", "cause"),
    [("0.5.1", r"duration '0\.5\.1'"), ("-1", "duration is negative"), ("172800", "the record ends beyond")],
)
def test_a_fault_deep_in_a_file_is_named_by_its_line(here, line_count, duration, cause):
    lines = [LINE.format(index, 0.5, "AB"[index % 2]) for index in range(line_count)]
    lines[-10] = LINE.format(7, duration, "A")
    with pytest.raises(ts.InputError, match=f"line {line_count - 9}: {cause}"):
        ts.load(here("meet.rttm", "".join(lines)))


@SHORT_AND_LONG
def test_a_file_cut_off_in_a_name_is_refused(here, line_count):
    text = "".join(LINE.format(index, 0.5, "Ann") for index in range(line_count))
    with pytest.raises(ts.InputError, match=f"line {line_count}: the file is truncated"):
        ts.load(here("meet.rttm", text.removesuffix("n <NA> <NA>\n")))


@pytest.mark.parametrize("name", ["meet", "meet.txt", "meet.csv", "meet.rttm.gz"])
def test_rttm_under_any_name(here, name):
    text = AS_SAVED["commas and a header" if name.endswith("csv") else "plain"].encode()
    assert ts.load(here(name, gzip.compress(text) if name.endswith("gz") else text)).participants == ("A", "B")
