"""md-eval's convention. The expected seconds are what md-eval.pl 22 prints for these inputs."""

import json
from copy import replace

import pytest

import turnscope as ts
from turnscope.core.spans import Spans

SUBTYPES = {"laugh": "NON-LEX", "breath": "NON-LEX", "lex": "LEXEME", "eval": "SEGMENT", "noise": "NON-SPEECH"}

# Reference, hypothesis, the end of a UEM that starts at 0, collar, and whether overlap is left out.
CASES = {
    "pairs before collars": ("A 0 1, A 2 1, A 4 1, A 6 2", "x 0 1, x 2 1, x 4 1, y 6 2", None, 0.4, False),
    "pairs before overlap": ("A 0 6, B 0 4", "x 0 4, y 0 3, y 4 1.5, z 5.5 0.5", None, 0, True),
    "touching records": ("A 0 2, A 2 2", "x 0 1.9, x 2.1 1.9", None, 0.25, False),
    "a record without length": ("A 0 4, B 2 0", "x 0 4", None, 0.25, False),
    "speech outside the reference": ("A 2 4", "x 0 9", None, 0, False),
    "a segment widens the extent": ("eval 1 7, noise 0 9, A 2 4", "x 0 9", None, 0, False),
    "a breath in speech": ("A 0 9, breath 3 1", "x 0 2", None, 0, False),
    "a zone stops at a speaker": ("A 0 2, laugh 2.2 1, A 5 1", "x 0 6", None, 0, False),
    "a zone stops at a word": ("A 0 9, lex 2 0.9, breath 3 1, lex 4.2 1", "x 0 9", None, 0, False),
    "the last zone never ends": ("A 0 2, laugh 3 1", "x 0 9", 9, 0, False),
    "zones that meet": ("A 0 3, laugh 2 0.8, laugh 3.2 1, A 6 1", "x 0 7", None, 0, False),
    "no collar at NOSCORE": ("A 0 9, NOSCORE 3 2", "x 0 8", None, 0.25, False),
}
SECONDS = {
    "pairs before collars": (1.8, 0, 0, 1.2),
    "pairs before overlap": (2, 0, 0, 0.5),
    "touching records": (3, 0, 0, 0),
    "a record without length": (3, 0, 0, 0),
    "speech outside the reference": (4, 0, 0, 0),
    "a segment widens the extent": (4, 0, 3, 0),
    "a breath in speech": (7, 5, 0, 0),
    "a zone stops at a speaker": (3, 0, 1.3, 0),
    "a zone stops at a word": (7.7, 0, 0, 0),
    "the last zone never ends": (2, 0, 0.5, 0),
    "zones that meet": (2.5, 0, 1.5, 0),
    "no collar at NOSCORE": (6.5, 0.75, 0, 0),
}
"""Speech, miss, false alarm and confusion."""


def rttm(records, recording="r"):
    """Records that are written as a speaker or a subtype, a start and a duration."""
    lines = []
    for name, start, duration in map(str.split, records.split(",")):
        kind = "NOSCORE" if name == "NOSCORE" else SUBTYPES.get(name, "SPEAKER")
        subtype, speaker = (name, "A") if name in SUBTYPES else ("<NA>", name)
        lines.append(f"{kind} {recording} 1 {start} {duration} so {subtype} {speaker} <NA> <NA>\n")
    return "".join(lines)


def seconds(reference, hypothesis, **options):
    result = ts.score(reference, hypothesis, convention="md-eval", **options).seconds
    return pytest.approx((result.speech, result.miss, result.false_alarm, result.confusion), abs=1e-5)


@pytest.mark.parametrize("name", CASES)
def test_the_figures_of_md_eval(here, name):
    reference, hypothesis, uem_end, collar, skip_overlap = CASES[name]
    uem = here("a.uem", f"r 1 0 {uem_end}\n") if uem_end else None
    talks = ts.load(here("ref.rttm", rttm(reference)), uem=uem), ts.load(here("hyp.rttm", rttm(hypothesis)))
    assert seconds(*talks, collar=collar, skip_overlap=skip_overlap) == SECONDS[name]


def test_each_recording_of_a_file_has_its_own_records(here, run):
    here("ref.txt", rttm("A 0 2, A 2 2", "one") + rttm("A 0 4", "two"))
    here("hyp.rttm", rttm("x 0 4", "one") + rttm("x 0 4", "two"))

    def speech(*options):
        _, out, _ = run("score", "ref.txt", "hyp.rttm", "--json", "--collar", "0.25", *options)
        return [json.loads(line)["seconds"]["speech"] for line in out.splitlines()]

    assert speech("--convention", "md-eval") == [3, 3.5, 6.5]
    assert speech() == [3.5, 3.5, 7]


def test_other_input_is_scored_as_its_spans_and_laughs(here):
    reference = ts.Conversation({"A": [(0, 2), (5, 6)]}, laughter={"A": [(2.2, 3.2)]})
    hypothesis = ts.Conversation({"x": [(0, 6)]})
    assert seconds(reference, hypothesis) == SECONDS["a zone stops at a speaker"]
    ts.save(reference, "ref.csv")
    assert seconds(ts.load("ref.csv"), hypothesis) == SECONDS["a zone stops at a speaker"]


def test_an_edited_conversation_is_not_scored_by_its_file(here):
    edited = replace(ts.load(here("ref.rttm", rttm("A 0 2, A 2 2"))), speech={"A": Spans([(0, 3)])})
    assert seconds(edited, None, collar=0.25) == (2.5, 2.5, 0, 0)


def test_what_cannot_be_scored_is_named(here):
    path = here("ref.rttm", rttm("A 0 2"))
    reference = ts.load(path)
    with pytest.raises(ts.InputError, match="turnscope or md-eval, not 'nist'"):
        ts.score(reference, None, convention="nist")
    path.unlink()
    with pytest.raises(ts.InputError, match="a second time"):
        ts.score(reference, None, convention="md-eval")
