"""Which files make one recording."""

import numpy as np
import pytest
from helpers import grid, layers

import turnscope as ts

FIRST, SECOND = grid({"Speaker": [(0, 2, "hello")]}), grid({"Speaker": [(3, 4, "yes")]})


def people(talks):
    return {talk.name: talk.participants for talk in talks}


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("ann bob", {"in": ("ann", "bob")}),
        ("v1_doctor v1_patient", {"v1": ("doctor", "patient")}),
        ("v1_doctor v1_patient v2_doctor v2_patient", {"v1": ("doctor", "patient"), "v2": ("doctor", "patient")}),
        ("v1_doctor v1_patient v2_doctor", {"v1": ("doctor", "patient"), "v2_doctor": ("v2_doctor",)}),
        ("ann_words bob_words", {"in": ("ann", "bob")}),
        ("mary_ann mary_jane bob", {"in": ("bob", "mary_ann", "mary_jane")}),
        ("speaker_1 speaker_2", {"speaker": ("speaker_1", "speaker_2")}),
    ],
)
def test_a_file_for_each_person(here, names, expected):
    for number, name in enumerate(names.split()):
        here(f"in/{name}.TextGrid", (FIRST, SECOND)[number % 2])
    assert people(ts.load_all("in")) == expected


def test_sides_named_by_their_folders_or_their_tiers(here):
    talk = ts.load([here("call/ann/words.TextGrid", FIRST), here("call/bob/words.TextGrid", SECOND)])
    assert (talk.name, layers(talk)[0]) == ("call", {"ann": [(0, 2)], "bob": [(3, 4)]})
    paths = [here("a.TextGrid", FIRST.replace("Speaker", "Ann")), here("b.TextGrid", SECOND.replace("Speaker", "Bob"))]
    assert ts.load(paths).participants == ("Ann", "Bob")


def test_files_with_several_people_are_a_recording_each(here):
    table = "speaker,start,end\nA,0,1\nB,1,2\n"
    assert list(people(ts.load_all([here("x.csv", table), here("y.csv", table)]))) == ["x", "y"]
    assert list(people(ts.load_all([here("s1/t.csv", table), here("s2/t.csv", table)]))) == ["s1", "s2"]


def test_unrelated_monologues_are_not_made_into_a_conversation(here):
    for seed in range(2):
        starts = np.cumsum(np.random.default_rng(seed).uniform(2, 4, 200))
        here(f"talks/part_{seed}.csv", "start,end\n" + "".join(f"{a:.2f},{a + 2:.2f}\n" for a in starts))
    talks = ts.load_all("talks")
    assert list(people(talks)) == ["part_0", "part_1"]
    assert all("no speaker information" in talk.notes[0] for talk in talks)
    assert people(ts.load_all("talks", recording="both")) == {"both": ("part_0", "part_1")}
