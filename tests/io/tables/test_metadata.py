"""Joining a user's own columns into the tables of a batch."""

import pytest

import turnscope as ts
from turnscope.core.results import Table
from turnscope.io.tables.metadata import Metadata

METADATA = """\
recording,participant,site,role,score
monday.wav,Ann,Oslo,chair,-3
monday.wav,Bob,Oslo,,5
,Bob,,guest,
friday,,Rome,,
"""


@pytest.fixture
def metadata(here):
    matched, unknown = Metadata.read(here("metadata.csv", METADATA)).for_recordings(["Monday"])
    assert unknown == ["friday"]
    return matched


def test_participants_get_the_most_specific_value(metadata):
    table = metadata.join(Table(["recording", "participant", "role"], [["Monday", "Ann", 1], ["Monday", "Bob", 2]]))
    assert table.columns == ["recording", "participant", "role", "site", "metadata_role", "score"]
    assert table.rows == [["Monday", "Ann", 1, "Oslo", "chair", -3], ["Monday", "Bob", 2, "Oslo", "guest", "5"]]


def test_recordings_get_only_the_columns_on_which_their_rows_agree(metadata):
    assert metadata.join(Table(["recording"], [["Monday"]])) == Table(["recording", "site"], [["Monday", "Oslo"]])


def test_rows_that_disagree_are_refused(here):
    with pytest.raises(ts.InputError, match="line 3: an earlier row says something else of 'A'"):
        Metadata.read(here("metadata.csv", "recording,site\na,Oslo\nA,Rome\n"))
