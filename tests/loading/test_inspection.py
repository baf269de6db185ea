"""`inspect` shows what the other commands would read."""

import json

from helpers import RTTM, grid, render, taking_turns, write_audio

import turnscope as ts


def test_it_shows_recordings_tiers_and_what_is_left_out(here, run):
    here("in/a.TextGrid", grid({"Ann": [(0, 3, "secret")], "Bob": [(4, 6, "yes")], "comments": [(0, 1, "odd")]}))
    here("in/meet.rttm", RTTM)
    here("in/people.csv", "name,age\nA,31\n")
    status, out, err = run("inspect", "in")
    assert (status, err, "secret" in out) == (0, "", False)
    assert all(
        text in out for text in ("2 recordings", "Ann: 3.0 s of speech", "tier 'comments': left out", "people.csv")
    )

    lines = [json.loads(line) for line in run("inspect", "in", "--json")[1].splitlines()]
    assert lines == [inspection.to_dict() for inspection in ts.inspect("in")]
    assert [[person["name"] for person in line["participants"]] for line in lines] == [
        list(talk.participants) for talk in ts.load_all("in")
    ]


def test_a_faulty_recording_is_shown_beside_the_others(here, run):
    here("in/bad.rttm", RTTM.replace("SPEAKER", "SPEKAER", 1))
    here("in/meet.rttm", RTTM)
    status, out, err = run("inspect", "in")
    assert (status, "meet: 2 participants" in out, "bad.rttm, line 1" in err) == (2, True, True)


def test_it_shows_which_channels_are_people(here):
    first, second = render(taking_turns(2, 10))
    write_audio("take.wav", [first, second, first + second])
    (inspection,) = ts.inspect("take.wav")
    assert [person.name for person in inspection.participants] == ["ch1", "ch2"]
    assert [part.use for part in inspection.files[0].parts][2] == "left out"
    assert inspection.duration == 10
