"""The text forms of a Praat TextGrid."""

import pytest
from helpers import grid, layers

import turnscope as ts

SHORT = grid({"A": [(0, 1, "hello"), (1, 2, "there")], "B": [(2.5, 4, 'item [2]: "xmin" = 3\n! no comment')]})
CHRONOLOGICAL = (
    '"Praat chronological TextGrid text file"\n0 10 ! Time domain.\n2 ! Number of tiers.\n'
    '"IntervalTier" "A" 0 10\n"IntervalTier" "B" 0 10\n1 0 2\n"a"\n2 2.5 4e0\n"b"'
)


@pytest.mark.parametrize(
    "content",
    [SHORT.rstrip(), SHORT.encode("utf-16"), SHORT.replace("\n", "\r\n"), CHRONOLOGICAL],
    ids=["short", "utf-16", "crlf", "chronological"],
)
def test_the_forms_of_a_textgrid(here, content):
    assert layers(ts.load(here("a.TextGrid", content))) == ({"A": [(0, 2)], "B": [(2.5, 4)]}, None)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(SHORT[:-12], "truncated"), (SHORT.replace("2.5", "-2.5"), "line 26: start is negative")],
    ids=["truncated", "negative"],
)
def test_damaged_textgrid(here, content, cause):
    with pytest.raises(ts.InputError, match=cause):
        ts.load(here("a.TextGrid", content))


def from_minus_one(tiers):
    return grid(tiers).replace("\n0\n10\n", "\n-1\n10\n")


def test_speech_before_zero_delays_every_file_of_the_recording(here):
    early = here("a_Ann.TextGrid", from_minus_one({"Ann": [(-1, -0.5, "sil"), (-0.5, 1, "so")]}))
    talk = ts.load([early, here("a_Bob.TextGrid", grid({"Bob": [(2, 3, "yes")]}))])
    assert layers(talk)[0] == {"Ann": [(0, 1.5)], "Bob": [(2.5, 3.5)]}
    assert list(talk.observed) == [(0, 10.5)]
    assert "0.5 s later" in talk.notes[-1]


@pytest.mark.parametrize("content", [grid({"A": [(-0.01, 1, "so")]}), from_minus_one({"A": [(0, 1, "so")]})])
def test_rounding_and_silence_before_zero_move_nothing(here, content):
    assert layers(ts.load(here("a.TextGrid", content)))[0] == {"A": [(0, 1)]}


def test_a_tier_of_points_is_named(here):
    content = SHORT.replace("<exists>\n2", "<exists>\n3") + '"TextTier" "tones" 0 10 1 0.5 "H*"\n'
    assert "not used: 'tones'" in ts.load(here("a.TextGrid", content)).notes[0]
