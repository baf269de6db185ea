"""EXMARaLDA's basic transcriptions: the timeline, the speaker table and the types of tier."""

import pytest
from helpers import layers

import turnscope as ts

SPEECH = {
    'speaker="S0" category="v" type="t"': [(0, 1, "na "), (1, 2, "gut ")],
    'speaker="S1" category="v" type="t"': [(3, 4, "ja ")],
}


def exb(times, tiers, abbreviations=("MB", "DA")):
    table = "".join(
        f'<speaker id="S{number}"><abbreviation>{name}</abbreviation></speaker>'
        for number, name in enumerate(abbreviations)
    )
    timeline = "".join(
        f'<tli id="T{number}"/>' if time is None else f'<tli id="T{number}" time="{time}"/>'
        for number, time in enumerate(times)
    )
    body = ""
    for attributes, entries in tiers.items():
        events = "".join(f'<event start="T{start}" end="T{end}">{text}</event>' for start, end, text in entries)
        body += f"<tier {attributes}>{events}</tier>"
    return (
        f"<basic-transcription><head><speakertable>{table}</speakertable></head>"
        f"<basic-body><common-timeline>{timeline}</common-timeline>{body}</basic-body></basic-transcription>"
    )


def test_only_transcriptions_are_speech_and_described_laughs_are_laughter(here):
    others = {
        'speaker="S0" category="en" type="a"': [(0, 4, "all right")],
        'speaker="S1" category="nv" type="d"': [(0, 1, "nickt"), (2, 3, "lacht")],
        'category="nn" type="t"': [(2, 3, "Applaus")],
    }
    talk = ts.load(here("a.exb", exb(range(5), SPEECH | others)))
    assert layers(talk) == ({"DA": [(3, 4)], "MB": [(0, 2)]}, {"DA": [(2, 3)], "MB": []})
    assert "not used: 'MB [en]', 'DA [nv]', '[nn]'" in talk.notes[0]
    assert layers(ts.load("a.exb", tiers="MB [en]"))[0] == {"MB": [(0, 4)]}


def test_untimed_items_share_a_short_stretch(here):
    talk = ts.load(here("a.xml", exb([0, None, None, 6, 7], SPEECH)))
    assert layers(talk)[0] == {"DA": [(6, 7)], "MB": [(0, 4)]}
    assert "2 points of the timeline had no time" in talk.notes[1]


def test_a_long_stretch_without_times_is_untimed_speech(here):
    talk = ts.load(here("a.exb", exb([0, 1, None, 100, 101], SPEECH)))
    assert layers(talk)[0] == {"DA": [(100, 101)], "MB": [(0, 1)]}
    assert "1 utterance had no time" in talk.notes[1]


@pytest.mark.parametrize(("abbreviations", "names"), [("XX", ("X S0", "X S1")), (("", ""), ("S0", "S1"))])
def test_speakers_without_an_abbreviation_of_their_own(here, abbreviations, names):
    assert ts.load(here("a.exb", exb(range(5), SPEECH, abbreviations))).participants == names


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (exb(range(4), SPEECH), "timeline item 'T4'"),
        (exb([None] * 5, SPEECH), "no timed speech"),
        (exb([0, 1, "soon", 3, 4], SPEECH), "'soon' is not a time"),
        (exb([0, 1, "nan", 3, 4], SPEECH), "not a finite number"),
        ("<segmented-transcription/>", "not an EXMARaLDA basic transcription"),
    ],
    ids=["item", "untimed", "word", "nan", "segmented"],
)
def test_damaged_exb(here, content, cause):
    with pytest.raises(ts.InputError, match=cause):
        ts.load(here("a.exb", content))
