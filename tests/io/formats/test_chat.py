"""CHAT's word times, media and slips."""

import pylangacq
import pytest
from helpers import layers

import turnscope as ts
from turnscope.io import readers
from turnscope.io.annotations.timingfile import TierChoice


def chat(*lines):
    return "\n".join(["@Begin", *lines, "@End\n"]).replace("•", "\x15")


@pytest.mark.parametrize(
    ("main_tier", "word_tier", "speech"),
    [
        ("so yes . •0_5000•", "so •1000_2000• yes •3000_4000• .", [(1, 2), (3, 4)]),
        ("so well yes . •0_5000•", "so •1000_2000• well yes •3000_4000• .", [(1, 4)]),
        ("well so yes . •0_5000•", "well so •1000_2000• yes .", [(0, 5)]),
        ("so , yes . •0_5000•", "so •1000_2000• , yes •3000_4000• .", [(1, 2), (3, 4)]),
        ("so &=coughs yes . •0_5000•", "so •1000_2000• &=coughs yes •3000_4000• .", [(1, 2), (3, 4)]),
        ("so &=coughs . •0_5000•", "so •1000_2000• &=coughs •3000_4000• .", [(1, 2)]),
        ("so xxx yes . •0_5000•", "so •1000_2000• yes •3000_4000• .", [(1, 4)]),
        ("&-um so yes . •0_5000•", "so •1000_2000• yes •3000_4000• .", [(0, 2), (3, 4)]),
        ("<&-um> [/] yes . •0_5000•", "um •1000_2000• yes •3000_4000• .", [(1, 2), (3, 4)]),
        ("so well yes . •900_5000•", "so •1000_2000• well •0_0• yes •3000_4000• .", [(1, 4)]),
        ("o pau . •0_5000•", "o •1000_2000• pau •3000_4000• .", [(1, 2), (3, 4)]),
        ("so yes . •0_5000•", "so yes .", [(0, 5)]),
        ("so yes .", "so •1000_2000•\n\tyes •3000_4000• .", [(1, 2), (3, 4)]),
    ],
)
def test_word_times(here, main_tier, word_tier, speech):
    talk = ts.load(here("a.cha", chat(f"*A:\t{main_tier}", f"%wor:\t{word_tier}")))
    assert layers(talk)[0] == {"A": speech}


def test_pylangacq_reads_the_same_utterances(here):
    text = chat(
        "@Participants:\tCHI Pia Target_Child,\n\tMOT Mother",
        "*CHI:\t<more more> [/] more\n\tjuice . •100_1200•",
        "%act:\tpoints •0_9000•",
        "@Comment:\tlater",
        "*MOT:\there: it is ! •1100_2500•",
        "*CHI:\txxx . •3000_3400•",
    )
    theirs = {}
    for utterance in pylangacq.CHAT.from_strs([text], parallel=False, strict=False).utterances():
        if utterance.participant:
            theirs.setdefault(utterance.participant, []).append(tuple(time / 1000 for time in utterance.time_marks))
    assert layers(ts.load(here("a.cha", text)))[0] == theirs


def test_a_slip_in_the_words_or_in_one_bullet_does_not_sink_the_file(here, capfd):
    text = chat("*A:\t<<<so é [ . •0_1000•", "*B:\tno . •3000_2000•", "*B:\t>> ] yes . •4000_5000•")
    talk = ts.load(here("a.cha", text))
    assert layers(talk)[0] == {"A": [(0, 1)], "B": [(4, 5)]}
    assert "impossible times (line 3)" in talk.notes[0]
    assert not capfd.readouterr().err


def test_transcripts_of_one_medium_are_its_sides_or_stay_apart(here):
    sides = [
        here(f"{name}.cha", chat("@Media:\ttape, audio", f"*PAR:\tso . •{start}_{start + 900}•"))
        for name, start in [("ann", 0), ("bob", 1000)]
    ]
    assert ts.load(sides).participants == ("ann", "bob")
    whole = chat("@Media:\ttape, audio", "*A:\tso . •0_900•", "*B:\tno . •1000_1900•")
    assert [talk.name for talk in ts.load_all([here("one.cha", whole), here("two.cha", whole)])] == ["one", "two"]


def test_renamed_transcripts_go_together_by_their_media(here):
    files = [
        here(f"{name}.cha", chat(f"@Media:\t{medium}, audio", f"*PAR:\tso . •{start}_{start + 900}•"))
        for name, medium, start in [("ann", "alder", 0), ("bob", "alder", 1000), ("cy", "birch", 2000)]
    ]
    assert {talk.name: talk.participants for talk in ts.load_all(files)} == {"alder": ("ann", "bob"), "cy": ("PAR",)}


def test_transcripts_joined_end_to_end_are_a_recording_for_each_medium(here):
    text = "".join(chat(f"@Media:\t{medium}, audio", "*A:\tso . •0_900•") for medium in ("alder", "birch"))
    assert [talk.name for talk in ts.load_all(here("all.cha", text))] == ["alder", "birch"]


def test_the_use_of_each_tier_is_recorded(here):
    text = chat("@ID:\teng|x|DOG|||||Environment|||", "*DOG:\twoof . •0_9•", "*A:\tso . •0_900•", "%mor:\tco|so .")
    (timings,) = readers.read(here("a.cha", text), TierChoice())
    assert {part.name: part.use for part in timings.parts} == {
        "*DOG": "left out: its role is Environment",
        "*A": "speech of A",
        "%mor": "left out: it is a dependent tier",
    }
