"""Switchboard's ms98 transcripts and word alignments."""

from helpers import layers

import turnscope as ts


def test_words_of_both_sides(here):
    content = (
        "sw9871A-ms98-a-0001\t0.000000\t0.5\t[silence]\n"
        "sw9871A-ms98-a-0002\t0.5\t0.9\tnoise\n"
        "sw9871A-ms98-a-0002\t0.9\t1.0\t<b_aside>\n"
        "sw9871B-ms98-a-0001\t1.0\t1.5\t[laughter-yes]\n"
        "sw9871B-ms98-a-0001\t1.5\t2.0\t[vocalized-noise]\n"
    )
    talk = ts.load(here("words.text", content))
    assert talk.name == "sw9871"
    assert (list(talk.speech["A"]), layers(talk)[0]["B"]) == ([(0.5, 0.9)], [(1, 1.5)])
    assert list(talk.laughter["B"]) == [(1, 1.5)]


def test_of_a_calls_four_files_the_word_alignments_are_read(here):
    for side, start in [("A", 0), ("B", 3)]:
        name = f"sw9871{side}-ms98-a"
        here(f"{name}-trans.text", f"{name}-0001 {start} {start + 2.5} well yes\n")
        path = here(f"{name}-word.text", f"{name}-0001 {start} {start + 1.5} well\n")
    assert layers(ts.load(path.parent)) == ({"A": [(0, 1.5)], "B": [(3, 4.5)]}, None)
