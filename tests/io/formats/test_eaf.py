"""ELAN files: time slots, dependent tiers and stated participants."""

import pytest
from helpers import layers

import turnscope as ts


def eaf(slot_milliseconds, tiers, header=""):
    """An ELAN file, from the time of each slot and the annotations that go with each tier's attributes."""
    slots = ""
    for number, milliseconds in enumerate(slot_milliseconds):
        value = "" if milliseconds is None else f' TIME_VALUE="{milliseconds}"'
        slots += f'<TIME_SLOT TIME_SLOT_ID="t{number}"{value}/>'
    body = ""
    for tier_number, (attributes, entries) in enumerate(tiers.items()):
        annotations = [annotation(f"a{tier_number}.{number}", entry) for number, entry in enumerate(entries)]
        body += f"<TIER {attributes}>{''.join(annotations)}</TIER>"
    return f"<ANNOTATION_DOCUMENT><HEADER>{header}</HEADER><TIME_ORDER>{slots}</TIME_ORDER>{body}</ANNOTATION_DOCUMENT>"


def annotation(identifier, entry):
    """An entry is two slots and a text, or the annotation that it refers to and a text."""
    if len(entry) == 3:
        first_slot, last_slot, text = entry
        tag = "ALIGNABLE_ANNOTATION"
        place = f'TIME_SLOT_REF1="t{first_slot}" TIME_SLOT_REF2="t{last_slot}"'
    else:
        parent, text = entry
        tag = "REF_ANNOTATION"
        place = f'ANNOTATION_REF="{parent}"'
    value = f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>"
    return f'<ANNOTATION><{tag} ANNOTATION_ID="{identifier}" {place}>{value}</{tag}></ANNOTATION>'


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


def test_a_tier_belongs_to_the_participant_that_its_sibling_states(here):
    tiers = {'TIER_ID="A-words" PARTICIPANT="Ann"': [(0, 1, "so")], 'TIER_ID="A-laughter"': [(1, 2, "x")]}
    tiers['TIER_ID="B-words" PARTICIPANT="unknown"'] = [(1, 2, "so")]
    talk = ts.load(here("a.eaf", eaf([0, 1000, 2000], tiers)))
    assert layers(talk) == ({"Ann": [(0, 1)], "B": [(1, 2)]}, {"Ann": [(1, 2)], "B": []})


def test_a_comment_on_unobserved_time_is_left_out(here):
    tiers = {
        'TIER_ID="A"': [(0, 1, "so"), (2, 3, "yes")],
        'TIER_ID="unobserved"': [(1, 2, "unobserved")],
        'TIER_ID="why" PARENT_REF="unobserved"': [("a1.0", "a lorry passes")],
    }
    talk = ts.load(here("a.eaf", eaf([0, 1000, 2000, 3000], tiers)))
    assert layers(talk) == ({"A": [(0, 1), (2, 3)]}, None)
    assert list(talk.observed) == [(0, 1), (2, 3)]
    assert "not used: 'why'" in talk.notes[0]


def test_eaf_times_before_zero(here):
    talk = ts.load(here("a.eaf", eaf([-250, 1000], {'TIER_ID="A"': [(0, 1, "so")]})))
    assert layers(talk)[0] == {"A": [(0, 1.25)]}


def test_a_tier_with_a_controlled_vocabulary_is_left_out(here):
    tiers = {'TIER_ID="Ann"': [(0, 1, "so")], 'TIER_ID="Bob"': [(2, 3, "well")]}
    tiers['TIER_ID="Stilte" LINGUISTIC_TYPE_REF="k"'] = [(1, 2, "lang")]
    linguistic_type = '<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="k" CONTROLLED_VOCABULARY_REF="v"/>'
    content = eaf([0, 300, 900, 1400], tiers).replace("</ANNOTATION_DOC", f"{linguistic_type}</ANNOTATION_DOC")
    assert ts.load(here("a.eaf", content)).participants == ("Ann", "Bob")
