"""Reading and writing times."""

import pytest

import turnscope as ts
from turnscope.core.time import format_clock, format_seconds, milliseconds, parse_time


@pytest.mark.parametrize(
    "text", ["3723.5", "3723,5", "3723.5s", "1:02:03.5", "62:03,500", "3,723.5", "3.723,5", "1h 2m 3.5s", "3723500 ms"]
)
def test_time_spellings(text):
    assert parse_time(text) == 3_723_500_000


@pytest.mark.parametrize(
    ("text", "cause"),
    [("soon", "neither seconds nor"), ("-1", "is negative"), ("nan", "not a finite"), ("49:00:00", "beyond the limit")],
)
def test_bad_times_are_refused(text, cause):
    with pytest.raises(ts.InputError, match=cause):
        parse_time(text)


def test_times_as_text_and_in_milliseconds():
    assert [format_seconds(1.5), format_seconds(1.00025)] == ["1.500", "1.00025"]
    assert [format_clock(59.6), format_clock(3723)] == ["1:00", "1:02:03"]
    assert [milliseconds(0.0004), milliseconds(0.0005), milliseconds(0.0025)] == [0, 1, 3]
