"""Files of labels to train on."""

import pytest

import turnscope as ts
from turnscope.io.tables.labelfile import read_labels


def test_labels_for_conversations_participants_and_stretches(here):
    rows = ["recording,participant,start,end,act,ending", "a,,,,chat,", "a,Ann,,,chair,", "a,Bob,1,2.5,ask,Abandoned"]
    assert read_labels(here("labels.csv", "\n".join([*rows, "a,Bob,3,4,NA,"]))) == [
        ts.Label("a", None, "chat"),
        ts.Label("a", "Ann", "chair"),
        ts.Label("a", "Bob", "ask", 1, 2.5, "abandoned"),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b\n1,2\n", "no header row"),
        ("recording,participant,age,job\na,Ann,3,none\n", "rename the one of 'age', 'job'"),
        ("recording,label\n,chat\n", "line 2: the row names no recording"),
        ("recording,label,ending\na,ask,soon\n", "line 2: an ending is completed"),
        ("recording,start,end,label\na,2,1,ask\n", "line 2: a stretch needs a start"),
        ("recording,start,end,label\na,2,,ask\n", "line 2: a stretch needs a start"),
    ],
)
def test_faults_are_named(here, content, cause):
    with pytest.raises(ts.InputError, match=cause):
        read_labels(here("labels.csv", content))
