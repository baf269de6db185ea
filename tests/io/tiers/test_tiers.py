"""Which tiers hold whose speech and laughter."""

import pytest
from helpers import grid, layers

import turnscope as ts

A = [(0, 1, "hello"), (1, 2, "there")]
B = [(2.5, 4, "yes")]
TURN_A = [(0, 2.4, "hello there")]
TURN_B = [(2.4, 4.5, "yes")]
LAUGH = [(5, 6, "x")]
OTHER = [(0, 9, "left")]
PLAIN = {"A": [(0, 2)], "B": [(2.5, 4)]}


@pytest.mark.parametrize(
    "tiers",
    [
        {"A": A, "B": B},
        {"A": A, "B": B, "comments": OTHER, "A gaze": OTHER, "B-head": OTHER, "right hand": OTHER, "spare": []},
        {"A-turns": TURN_A, "A-words": A, "B-turns": TURN_B, "B-words": B, "Gesture": OTHER},
        {"A - words": A, "A - phones": A, "B - words": B, "B - phones": B},
        {"words@A": A, "ft@A": OTHER, "words@B": B, "ft@B": OTHER},
        {"Utterance_A": A, "Utterance_B": B, "A_something": OTHER},
        {"A": TURN_A, "A_Words": A, "B": B},
        {"speaker": [(0, 1, "A"), (1, 2, "A"), (2.5, 4, "B")], "words": A + B},
        {"A": [*A, (2, 3, "sil"), (3, 4, "<noise>"), (4, 5, "(0.5)")], "B": [(0, 2.5, "silent"), *B, (4, 5, "#")]},
        {"A-words": A[:1], "A-utterances": A, "B-words": B},
        {"A": A[:1], "A-backchannel": A[1:], "B": B},
        {"A-words": A, "B-words": B, "Scene": OTHER},
        {"A": A, "B": B, "Scene": OTHER},
        {"A": A, "B": B, "English": A},
        {"words": A + B, "A": A, "B": B},
    ],
    ids=lambda tiers: " ".join(tiers),
)
def test_plain_mappings(here, tiers):
    talk = ts.load(here("a.TextGrid", grid(tiers)))
    assert layers(talk) == (PLAIN, None)
    assert list(talk.observed) == [(0, 10)]


@pytest.mark.parametrize(
    "tiers",
    [
        {"A-words": A, "B-words": B, "A-laughter": LAUGH},
        {"A": A, "B": B, "Laughs A": LAUGH},
        {"A": A, "B": B, "laughter": [(5, 6, "A")]},
        {"A": [*A, (5, 6, "((laughs))")], "B": B},
        {"A-words": [*A, (5, 6, "laugh")], "B-words": B},
    ],
    ids=lambda tiers: " ".join(tiers),
)
def test_laughter(here, tiers):
    assert layers(ts.load(here("a.TextGrid", grid(tiers)))) == (PLAIN, {"A": [(5, 6)], "B": []})


def test_the_mapping_is_shown_and_a_spoken_laugh_is_a_word(here, run):
    here("a.TextGrid", grid({"A-words": [*A, (2, 3, "laugh")], "B-words": B, "B-laughter": [], "notes": OTHER}))
    assert layers(ts.load("a.TextGrid")) == ({**PLAIN, "A": [(0, 3)]}, {"A": [], "B": []})
    shown = "A: speech from 'A-words'; B: speech from 'B-words'; B: laughter from 'B-laughter'; not used: 'notes'"
    assert shown in run("stats", "a.TextGrid")[2]


@pytest.mark.parametrize(
    "tiers",
    [
        {"A-foo": A, "A-bar": LAUGH, "B-foo": B, "B-bar": [(7, 8, "x")]},
        {"A": A, "A-foo": LAUGH, "B": B},
        {"A-words": A, "text": B},
        {"gaze": OTHER},
        {"A": A, "B": B, "Head teacher": LAUGH},
    ],
    ids=lambda tiers: " ".join(tiers),
)
def test_what_is_not_plain_is_asked(here, tiers):
    with pytest.raises(ts.InputError, match="--tier and --laughter-tier") as refusal:
        ts.load(here("a.TextGrid", grid(tiers)))
    assert all(repr(name) in str(refusal.value) for name in tiers)


def test_choosing_tiers(here, run):
    here("a.TextGrid", grid({"A-foo": A, "A-bar": LAUGH, "B-foo": B, "[x]": OTHER}))
    talk = ts.load("a.TextGrid", tiers="*-FOO", laughter_tiers=["A-bar"])
    assert layers(talk) == (PLAIN, {"A": [(5, 6)], "B": []})
    assert ts.load("a.TextGrid", tiers=["A-foo", "[x]"]).participants == ("[x]", "A-foo")
    status, _, notes = run("stats", "a.TextGrid", "--tier", "A-foo", "--tier", "B-foo")
    assert status == 0
    assert "A: speech from 'A-foo'; B: speech from 'B-foo'" in notes
    assert "no tier matches 'C'" in run("stats", "a.TextGrid", "--tier", "A-foo", "--tier", "C")[2]
    assert "names none of" in run("stats", "a.TextGrid", "--tier", "*foo", "--laughter-tier", "[x]")[2]


def test_words_that_recur_on_a_tier_called_speaker_are_not_names(here):
    entries = [(n, n + 0.5, ("hello", "Yes")[n % 2]) for n in range(8)]
    assert ts.load(here("ann.TextGrid", grid({"Speaker": entries}))).participants == ("ann",)
    turns = [(0, 1, "Hello"), (1, 2, "There")]
    assert ts.load(here("ann.TextGrid", grid({"words": A, "turns": turns}))).participants == ("ann",)


def test_tiers_of_one_name_are_numbered_and_must_be_chosen(here):
    here("a.TextGrid", grid({"A": A, "B": B}).replace('"B"', '"A"'))
    with pytest.raises(ts.InputError, match=r"several tiers are called 'A'.*'A', 'A_2'"):
        ts.load("a.TextGrid")
    assert layers(ts.load("a.TextGrid", tiers=["A", "A_2"]))[0] == {"A": [(0, 2)], "A_2": [(2.5, 4)]}


def test_a_generic_tier_of_words_is_nobodys_even_beside_its_laughter(here):
    talk = ts.load(here("ann.TextGrid", grid({"Speaker": A, "Speaker-laughter": [(5, 6, "laughter")]})))
    assert layers(talk) == ({"ann": [(0, 2)]}, {"ann": [(5, 6)]})
