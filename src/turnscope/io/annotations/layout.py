"""What a user can say about a timing file whose layout turnscope cannot tell, and what a reader says it found."""

from collections.abc import Mapping
from typing import Self

from msgspec import Struct, field

from turnscope.core.errors import InputError, quoted
from turnscope.core.results import Result

ROLES = ("start", "end", "duration", "speaker", "text", "recording", "behaviour", "tier", "rows")
"""What `--columns` can map. `rows` is for JSON: the path to the list of records."""
SECONDS_PER_UNIT = {"s": 1.0, "cs": 1e-2, "ms": 1e-3, "us": 1e-6, "100ns": 1e-7, "ns": 1e-9}

type Columns = str | Mapping[str, str]


class Layout(Struct, frozen=True):
    """The user's `--columns`, `--time-unit` and `--encoding`."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """For each role, a column's title or its number from 1, or in JSON a key or a dotted path."""
    time_unit: float | None = None
    """The seconds that a bare number in a table or in JSON counts."""
    encoding: str | None = None

    @classmethod
    def of(cls, columns: Columns | None, time_unit: str | None, encoding: str | None) -> Self:
        """From the options as they are typed, such as `start=t0,end=t1` and `ms`."""
        return cls(_parse_columns(columns or {}), None if time_unit is None else _parse_unit(time_unit), encoding)


class Part(Result, frozen=True):
    """One tier, column, field or channel of a file, and what was made of it."""

    kind: str
    """`tier`, `column`, `field` or `channel`."""
    name: str
    """As the file has it."""
    use: str
    """Such as `speech of Ann`, `start, in milliseconds`, or `left out: it holds a few codes without gaps`."""


def _parse_columns(columns: Columns) -> dict[str, str]:
    pairs = [pair.partition("=")[::2] for pair in columns.split(",")] if isinstance(columns, str) else columns.items()
    parsed = {role.strip().lower(): str(column).strip() for role, column in pairs}
    for role, column in parsed.items():
        if role not in ROLES or not column:
            raise InputError(f"columns are given as role=column, and a role is {', '.join(ROLES)}; not {quoted(role)}")
    return parsed


def _parse_unit(text: str) -> float:
    """A unit's name, or a rate such as `16000hz` for times in samples or frames."""
    unit = text.strip().lower()
    rate = unit.removesuffix("hz").strip()
    if unit in SECONDS_PER_UNIT:
        return SECONDS_PER_UNIT[unit]
    if unit.endswith("hz") and rate.replace(".", "", 1).isdecimal() and float(rate) > 0:
        return 1 / float(rate)
    raise InputError(f"a time unit is {', '.join(SECONDS_PER_UNIT)} or a rate such as 16000Hz, not {quoted(text)}")
