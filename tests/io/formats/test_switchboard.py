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
