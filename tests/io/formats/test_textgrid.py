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
