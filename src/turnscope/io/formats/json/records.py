"""The values that lie at one path in a JSON document, read as the rows of a table.

A path is keys joined by dots, and matches in any letter case, with or without underscores. It passes through every
item of a list unless a number from 0 picks one, and `*` stands for every key.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain, islice, repeat
from typing import Any, Self

from turnscope.core.errors import InputError, printable

ANY_KEY = "*"
POSITION = "#"
"""As a column, the position of each record in its list, from 1."""

_SAMPLE_SIZE = 200
"""Records at one path that are enough to tell what they are."""
_MAX_SURVEY_DEPTH = 8
_MAX_SURVEYED_PATHS = 1000
_MAX_SPELLINGS = 3
_MAX_INDEX_DIGITS = 9
_NO_KEYS: dict[str, Any] = {}

type Column = Sequence[Any]
"""A value for each record, which is None where it has none."""


def folded(key: str) -> str:
    """Spell `start_time`, `startTime` and `Start Time` alike."""
    return key.lower().replace("_", "").replace("-", "").replace(" ", "")


def joined(*paths: str) -> str:
    """Join paths, any of which may be empty."""
    return ".".join(filter(None, paths))


class Records:
    """Values that lie at one path, and the records that hold them."""

    def __init__(self, values: Column, step: str = "", parent: Records | None = None, counts: Column = ()) -> None:
        self.values = values
        self.step = step
        """The path from the parent."""
        self.parent = parent
        self.counts = counts
        """How many of these records each of the parent's holds."""
        self.path: str = joined(parent.path, step) if parent else step
        self._columns: dict[str, Column] = {}
        self._children: dict[str, Self] = {}

    @cached_property
    def objects(self) -> Sequence[dict[str, Any]]:
        """The values, with an empty object in place of each that is none."""
        if set(map(type, self.values)) <= {dict}:
            return self.values
        return [value if isinstance(value, dict) else _NO_KEYS for value in self.values]

    @cached_property
    def keys(self) -> dict[str, list[str]]:
        """The spellings of each key that any record has, by the folded key."""
        spellings: dict[str, list[str]] = {}
        for key in sorted(set[str]().union(*self.objects)):
            spellings.setdefault(folded(key), []).append(key)
        return spellings

    def column(self, path: str) -> Column:
        """Return each record's value at `path`. `*` gives the key or number of whatever holds it."""
        if path not in self._columns:
            self._columns[path] = self._look_up(path)
        return self._columns[path]

    def first(self, path: str) -> object:
        """Return the first value at `path` that is not null, if any record has one."""
        key = path.partition(".")[0]
        spellings = self.keys.get(folded(path), [])
        if len(spellings) == 1:
            values: Iterable[object] = (record.get(spellings[0]) for record in self.objects)
        elif spellings or folded(key) in self.keys or key in (ANY_KEY, POSITION) or _is_index(key):
            values = self.column(path)
        else:
            return None
        return next((value for value in values if value is not None), None)

    def at(self, path: str) -> Records:
        """Return the records at `path`, which has these among its ancestors."""
        if folded(path) in self.keys:  # a key may have dots in it
            return self.children(path)
        steps: list[str] = []
        for key in filter(None, path.split(".")):
            if steps and _is_index(key):
                steps[-1] += f".{key}"
            else:
                steps.append(key)
        records = self
        for step in steps:
            records = records.children(step)
        return records

    def children(self, step: str) -> Self:
        """Return the values at `step`, with the items of each list in its place."""
        if step not in self._children:
            self._children[step] = self._find_children(step)
        return self._children[step]

    def lineage(self) -> Iterator[Records]:
        """Yield these records, those that hold them, and so on up to the documents."""
        records: Records | None = self
        while records:
            yield records
            records = records.parent

    def inherit(self, ancestor: Records, column: Column) -> Column:
        """Give each of these records the value that a column of `ancestor` has for the record that holds it."""
        if self is ancestor or self.parent is None:
            return column
        runs = map(repeat, self.parent.inherit(ancestor, column), self.counts, strict=True)
        return list(chain.from_iterable(runs))

    def bounds(self, ancestor: Records) -> list[int]:
        """Return the index of the first of these records in each record of `ancestor`, and then their number."""
        if self is ancestor or self.parent is None:
            return list(range(len(self.values) + 1))
        firsts = [0, *accumulate(self.counts)]
        return [firsts[index] for index in self.parent.bounds(ancestor)]

    def locate(self, index: int) -> str:
        """Say where a record is, as in `segments[3].words[0]`."""
        if self.parent is None:
            return f"[{index}]" if len(self.values) > 1 else ""
        bounds = self.bounds(self.parent)
        owner = next(number for number, end in enumerate(bounds[1:]) if index < end)
        is_item = bool(self.step) and isinstance(self.parent.column(self.step)[owner], list)
        position = f"[{index - bounds[owner]}]" if is_item else ""
        return joined(self.parent.locate(owner), self.step) + position

    def spelling(self, path: str) -> str:
        """Return a key of these records as the file spells it, with the path that leads to it."""
        return printable(joined(self.path, self.keys.get(folded(path), [path])[0]))

    def _find_children(self, step: str) -> Self:
        if step != ANY_KEY:
            return self._flattened(self.column(step), step)
        members = [member for record in self.objects for member in record.values()]
        keyed = type(self)(members, step, self, list(map(len, self.objects)))
        keyed._columns[ANY_KEY] = list(chain.from_iterable(self.objects))
        return keyed._flattened(keyed.values, "")

    def _look_up(self, path: str) -> Column:
        if spellings := self.keys.get(folded(path)):
            column: Column = [record.get(spellings[0]) for record in self.objects]
            for key in spellings[1:_MAX_SPELLINGS]:
                column = coalesce(column, [record.get(key) for record in self.objects])
            return column
        if path == ANY_KEY:
            return self._owners()
        if path == POSITION:
            return [position + 1 for count in self.counts or [len(self.values)] for position in range(count)]
        if _is_index(path):
            index = int(path)
            return [value[index] if isinstance(value, list) and index < len(value) else None for value in self.values]
        if "." not in path:
            return [None] * len(self.values)
        first, *others = path.split(".")
        column = self.column(first)
        for key in others:
            column = Records(column).column(key)
        return column

    def _owners(self) -> Column:
        for records in self.lineage():
            if records.step == ANY_KEY:
                return self.inherit(records, records._columns[ANY_KEY])
        ancestors = list(self.lineage())[1:]
        owners = next((records for records in reversed(ancestors) if len(records.values) > 1), self)
        return self.inherit(owners, range(1, len(owners.values) + 1))

    def _flattened(self, column: Column, step: str) -> Self:
        if set(map(type, column)) <= {dict}:
            return type(self)(column, step, self, [1] * len(column))
        lists = [value if isinstance(value, list) else () if value is None else (value,) for value in column]
        return type(self)(list(chain.from_iterable(lists)), step, self, list(map(len, lists)))


class Sample(Records):
    """The first few records at a path, which are quick to search whatever the size of the file."""

    def __init__(self, values: Column, step: str = "", parent: Records | None = None, counts: Column = ()) -> None:
        super().__init__(values[:_SAMPLE_SIZE], step, parent)

    def has(self, path: str) -> bool:
        """Whether any record has a value at `path`, which may pass through lists."""
        key, _, rest = path.partition(".")
        if not rest:
            return self.first(key) is not None
        return (key == ANY_KEY or folded(key) in self.keys) and self.children(key).has(rest)

    def survey(self) -> Iterator[list[Sample]]:
        """Yield the records at every path that holds objects or lists, one depth at a time."""
        level = [self]
        remaining = _MAX_SURVEYED_PATHS
        for _ in range(_MAX_SURVEY_DEPTH):
            yield level
            steps = ((sample, keys[0]) for sample in level for keys in sample.keys.values())
            below = (sample.children(key) for sample, key in islice(steps, remaining) if key != ANY_KEY)
            level = [sample for sample in below if sample.values and isinstance(sample.values[0], dict | list)]
            remaining -= len(level)

    def _flattened(self, column: Column, step: str) -> Self:
        lists = (value if isinstance(value, list) else (value,) for value in column if value is not None)
        return type(self)(list(islice(chain.from_iterable(lists), _SAMPLE_SIZE)), step, self)

    def _owners(self) -> Column:
        return range(len(self.values))  # a sample does not know what holds each of its records


class MalformedError(InputError):
    """A value that is not what its key promises. The reader adds which program should have written it."""

    @classmethod
    def of(cls, records: Records, index: int, path: str, cause: str) -> MalformedError:
        """Place the error at one key of one record."""
        return cls(f"{cause}, at {joined(records.locate(index), records.keys.get(path, [path])[0])}")


def coalesce(column: Column, fallback: Column) -> Column:
    """Fill the gaps in a column from another."""
    return [other if value is None else value for value, other in zip(column, fallback, strict=True)]


def _is_index(key: str) -> bool:
    return key.isdecimal() and len(key) <= _MAX_INDEX_DIGITS
