"""The corpus readers on the corpora themselves. Skipped without TURNSCOPE_DATA."""

import pytest

import turnscope as ts
from benchmarks.corpora import act_shares


@pytest.mark.parametrize(
    ("reader", "folder", "sizes"),
    [
        (ts.ICSI, "icsi", [75, 53, 11, 11, 33, 18, 16]),
        (ts.AMI, "ami", [171, 98, 20, 20, 138, 33]),
        (ts.MapTask, "maptask", [128, 64, 64, 96, 16, 16]),
    ],
)
def test_the_sizes_of_the_splits(data, reader, folder, sizes):
    corpus = reader(data / "corpora" / folder)
    assert [len(names) for names in corpus.splits.values()] == sizes


def test_icsi_dialog_acts_against_table_14_1_of_the_thesis(data):
    shares = act_shares(ts.ICSI(data / "corpora/icsi"))
    assert shares == pytest.approx([3.00, 0.26, 0.62, 2.83, 1.48, 1.10, 82.79, 7.92], abs=0.05)


def test_ami_speech_against_another_projects_rttm(data):
    expected = ts.load(data / "corpora/ami-rttm/only_words/rttms/train/ES2002a.rttm")
    assert ts.AMI(data / "corpora/ami").load("ES2002a").speech == expected.speech
