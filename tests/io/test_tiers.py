"""TextGrid and EAF files, and which of their tiers are whose."""

import pytest
from helpers import grid, layers

import turnscope as ts

A, B, LAUGH = [(0, 1, "hello"), (1, 2, "there")], [(2.5, 4, "yes")], [(5, 6, "x")]
TURN_A, TURN_B, OTHER = [(0, 2.4, "hello there")], [(2.4, 4.5, "yes")], [(0, 9, "left")]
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
        {"A-foo": A, "A-bar": OTHER, "B-foo": B, "B-bar": OTHER},
        {"A-words": A, "B-words": B, "Scene": OTHER},
        {"A": A, "A-foo": LAUGH, "B": B},
        {"Deutsch": A, "English": A},
        {"A-words": A, "text": B},
        {"gaze": OTHER},
        {"A": A, "B": B, "Scene": OTHER},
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
    assert run("stats", "a.TextGrid", "--tier", "A-foo", "--tier", "B-foo")[0] == 0
    assert "no tier matches 'C'" in run("stats", "a.TextGrid", "--tier", "A-foo", "--tier", "C")[2]
    assert "names none of" in run("stats", "a.TextGrid", "--tier", "*foo", "--laughter-tier", "[x]")[2]


def test_the_forms_of_a_textgrid(here):
    short = grid({"A": A, "B": [(2.5, 4, 'item [2]: "xmin" = 3\n! no comment')]})
    chronological = (
        '"Praat chronological TextGrid text file"\n0 10 ! Time domain.\n2 ! Number of tiers.\n'
        '"IntervalTier" "A" 0 10\n"IntervalTier" "B" 0 10\n1 0 2\n"a"\n2 2.5 4e0\n"b"'
    )
    for content in (short.rstrip(), short.encode("utf-16"), short.replace("\n", "\r\n"), chronological):
        assert layers(ts.load(here("a.TextGrid", content))) == (PLAIN, None)
    for content, cause in ((short[:-12], "truncated"), (short.replace("2.5", "-2.5"), "line 26: start is negative")):
        with pytest.raises(ts.InputError, match=cause):
            ts.load(here("a.TextGrid", content))


def eaf(slots, tiers, header=""):
    order = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="t{n}"{"" if ms is None else f" TIME_VALUE={str(ms)!r}"}/>'
        for n, ms in enumerate(slots)
    )
    body = ""
    for number, (attributes, annotations) in enumerate(tiers.items()):
        body += f"<TIER {attributes}>"
        for at, (*where, text) in enumerate(annotations):
            kind = "ALIGNABLE" if len(where) == 2 else "REF"
            place = ('TIME_SLOT_REF1="t{}" TIME_SLOT_REF2="t{}"' if len(where) == 2 else 'ANNOTATION_REF="{}"').format(
                *where
            )
            body += f'<ANNOTATION><{kind}_ANNOTATION ANNOTATION_ID="a{number}.{at}" {place}>'
            body += f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></{kind}_ANNOTATION></ANNOTATION>"
        body += "</TIER>"
    return f"<ANNOTATION_DOCUMENT><HEADER>{header}</HEADER><TIME_ORDER>{order}</TIME_ORDER>{body}</ANNOTATION_DOCUMENT>"


def test_eaf_dependent_tiers_unaligned_slots_and_time_origin(here):
    tiers = {
        'TIER_ID="one" PARTICIPANT="Ann"': [(0, 3, "so [noise] yes")],
        'TIER_ID="split" PARENT_REF="one" LINGUISTIC_TYPE_REF="words"': [
            (0, 1, "so"),
            (1, 2, "[noise]"),
            (2, 3, "yes"),
        ],
        'TIER_ID="english" PARENT_REF="one"': [("a0.0", "so yes")],
        'TIER_ID="ref@Bob"': [(4, 5, "001"), (6, 7, "002")],
        'TIER_ID="tx@Bob" PARENT_REF="ref@Bob"': [("a3.0", "well"), ("a3.1", "((laughs))")],
    }
    media = '<MEDIA_DESCRIPTOR MEDIA_URL="a.wav" TIME_ORIGIN="10000"/><MEDIA_DESCRIPTOR TIME_ORIGIN="77"/>'
    talk = ts.load(here("a.eaf", eaf([0, None, None, 3000, 4000, 5000, 6000, 7000], tiers, media)))
    assert layers(talk) == ({"Ann": [(10, 11), (12, 13)], "Bob": [(14, 15)]}, {"Ann": [], "Bob": [(16, 17)]})
    assert any("10 s later" in note for note in talk.notes)


def test_eaf_segments_without_text_are_speech_and_those_without_times_are_no_pause(here):
    tiers = {'TIER_ID="A"': [(0, 1, ""), (2, 3, "lost"), (4, 5, "")], 'TIER_ID="B"': [(6, 7, "")]}
    talk = ts.load(here("a.eaf", eaf([0, 1000, None, None, 9000, 10000, 10500, 11000], tiers)))
    assert layers(talk)[0] == {"A": [(0, 1), (9, 10)], "B": [(10.5, 11)]}
    assert list(talk.observed) == [(0, 1), (9, 11)]
    assert any("1 utterance had no time" in note for note in talk.notes)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (eaf([0, 1], {'TIER_ID="A"': [(0, 5, "x")]}), "time slot 't5'"),
        (eaf([0, 1], {'TIER_ID="A" PARENT_REF="A"': [(0, 1, "x")]}), "depends on itself"),
        (eaf([0, 1], {'TIER_ID="A"': [(0, 1, "x")]})[:-30], "truncated"),
        (eaf([5, 1], {'TIER_ID="A"': [(0, 1, "x")]}), "before it starts"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a/>', "entities"),
        ("<a>" * 100_000 + "</a>" * 100_000, "not an ELAN file"),
    ],
    ids=lambda value: value[-20:],
)
def test_damaged_eaf(here, content, cause):
    with pytest.raises(ts.InputError, match=cause):
        ts.load(here("a.eaf", content))


def test_words_that_recur_on_a_tier_called_speaker_are_not_names(here):
    entries = [(n, n + 0.5, ("hello", "Yes")[n % 2]) for n in range(8)]
    assert ts.load(here("ann.TextGrid", grid({"Speaker": entries}))).participants == ("ann",)
    turns = [(0, 1, "Hello"), (1, 2, "There")]
    assert ts.load(here("ann.TextGrid", grid({"words": A, "turns": turns}))).participants == ("ann",)


def test_a_tier_belongs_to_the_participant_that_its_sibling_states(here):
    tiers = {'TIER_ID="A-words" PARTICIPANT="Ann"': [(0, 1, "so")], 'TIER_ID="A-laughter"': [(1, 2, "x")]}
    tiers['TIER_ID="B-words" PARTICIPANT="unknown"'] = [(1, 2, "so")]
    talk = ts.load(here("a.eaf", eaf([0, 1000, 2000], tiers)))
    assert layers(talk) == ({"Ann": [(0, 1)], "B": [(1, 2)]}, {"Ann": [(1, 2)], "B": []})
