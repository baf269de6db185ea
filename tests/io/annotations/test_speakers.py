"""Whether labels name the speakers, as in Audacity's label files."""

import pytest
from helpers import layers

import turnscope as ts


@pytest.mark.parametrize(
    "labels", [["", "", ""], ["Sound 1", "Sound 2", "Sound 3"], ["So it is.", "Is it?", "It is so."]]
)
def test_labels_that_name_nobody(here, labels):
    talk = ts.load(here("ann.txt", "".join(f"{2 * n}\t{2 * n + 1}\t{label}\n" for n, label in enumerate(labels))))
    assert layers(talk)[0] == {"ann": [(0, 1), (2, 3), (4, 5)]}
    assert "no speaker information" in talk.notes[0]


def test_laughter_among_audacity_labels(here):
    talk = ts.load(here("a.txt", "0\t1\tAnn\n1\t2\tBob\n2\t3\tAnn-laughter\n3\t4\tBob laughs\n4\t5\tlaughter\n"))
    assert layers(talk) == ({"Ann": [(0, 1)], "Bob": [(1, 2)]}, {"Ann": [(2, 3)], "Bob": [(3, 4)]})
    assert any("1 laugh with no speaker" in note for note in talk.notes)
