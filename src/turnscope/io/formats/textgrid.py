"""Praat TextGrids: the long, short and chronological text forms.

Praat reads a text file as a run of free-standing numbers, quoted strings and flags, and passes over the rest. So
does this reader, which unlike praatio's keeps a time's sign and notices a file that ends early.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, quoted
from turnscope.core.spans import Spans
from turnscope.core.time import format_seconds, ticks
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.annotations.transcript import Transcripts
from turnscope.io.tiers.conversion import add_tiers, tiers_of
from turnscope.io.tiers.tiermap import Tier
from turnscope.io.tiers.times import signed_ticks, start_at_zero

_FILE_TYPE = re.compile(r'"(?:ooTextFile|(?P<chronological>Praat chronological TextGrid text file))[^"\n]*"')
_TOKEN = re.compile(
    r"""
    (?:                         # Passed over:
        [^"!<\[\d.+-]++         # words, such as `xmin =`,
        | ![^\n]*+              # comments,
        | \[[^\]\n]{0,20}\]     # indices, such as [3],
        | [\[<.+-](?![\d.])     # and marks that start no number.
    )*+
    (                           # The token:
        "(?:[^"]++|"")*+"       # a string, in which a quote is doubled,
        | [^\s!"]++             # a number,
        | "                     # or the start of a string that is never closed.
    )?
    """,
    re.VERBOSE,
)
_UNCLOSED_STRING = '"'
_EMPTY_STRING = '""'


def read(file: TimingFile) -> list[Timings]:
    """Read the one recording, which is observed from the grid's `xmin` to its `xmax`. Point tiers are left out."""
    file_type = _FILE_TYPE.search(file.text)
    if not file_type:
        raise InputError("not a TextGrid in one of Praat's text forms; save it with 'Save as text file'")
    tokens = _Tokens(file.text, file_type.end())
    chronological = file_type["chronological"] is not None
    if not chronological:
        object_class = tokens.take_string()
        if not object_class.startswith("TextGrid"):
            raise InputError(f"holds a Praat {quoted(object_class)}, not a TextGrid")
    start = tokens.take_number()
    end = tokens.take_number()
    first = signed_ticks(start, "xmin")
    grid = _Grid(earliest=min(first, 0))
    if chronological:
        _read_chronological(tokens, grid)
    else:
        _read_tier_by_tier(tokens, grid)

    transcripts = Transcripts(file.path)
    transcript = transcripts.of()
    timings = transcript.timings
    timings.format = "Praat TextGrid"
    if first < 0:
        timings.delay = start_at_zero(grid.tiers)
    timings.observed.extend(max(edge + timings.delay, 0) for edge in (first, signed_ticks(end, "xmax")))
    add_tiers(transcript, grid.tiers, file.tiers, grid.point_tiers)
    return transcripts.finish()


@dataclass
class _Grid:
    """The tiers that have been read so far."""

    earliest: int
    """No interval starts before this time in ticks, which is zero unless the grid's own start is negative."""
    tiers: list[Tier] = field(default_factory=list)
    point_tiers: list[str] = field(default_factory=list)


class _Tokens:
    """The numbers and strings of a file from the offset `start` on, to be taken in order."""

    def __init__(self, text: str, start: int) -> None:
        self._text = text
        self._start = start
        self._tokens: list[str] = list(filter(None, _TOKEN.findall(text, start)))
        self._taken = 0

    @property
    def exhausted(self) -> bool:
        return self._taken >= len(self._tokens)

    def error(self, cause: str) -> InputError:
        """Make an error that names the line of the token last taken. Offsets are found only now, to save time."""
        offsets = (match.start(1) for match in _TOKEN.finditer(self._text, self._start) if match[1])
        offset = next(islice(offsets, self._taken - 1, None))
        return InputError(cause, line=self._text.count("\n", 0, offset) + 1)

    def take_string(self) -> str:
        token = self._take()
        if token[0] != '"':
            raise self.error(f"expected text in quotes, not {quoted(token)}")
        return token[1:-1].replace('""', '"')

    def take_number(self) -> float:
        token = self._take()
        try:
            return float(token.replace(",", "."))
        except ValueError:
            raise self.error(f"expected a number, not {quoted(token)}") from None

    def take_count(self) -> int:
        number = self.take_number()
        if not number.is_integer():
            raise self.error(f"expected a count, not {number:g}")
        return int(number)

    def take_interval(self) -> tuple[float, float, str] | None:
        """Return the two times and the label that come next, or None if that is empty, as half of them are."""
        following = self._tokens[self._taken : self._taken + 3]
        start, end, label = following if len(following) == 3 else ("", "", "")
        if label == _EMPTY_STRING:
            self._taken += 3
            return None
        if len(label) > 1 and label[0] == '"':
            try:
                interval = float(start), float(end), label[1:-1].replace('""', '"')
            except ValueError:
                pass  # a decimal comma or a fault, which the slower way reads or names
            else:
                self._taken += 3
                return interval
        return self.take_number(), self.take_number(), self.take_string()

    def _take(self) -> str:
        index = self._taken
        if index >= len(self._tokens) or self._tokens[index] == _UNCLOSED_STRING:
            raise InputError("the file is truncated: it ends before its last tier does")
        self._taken = index + 1
        return self._tokens[index]


def _read_tier_by_tier(tokens: _Tokens, grid: _Grid) -> None:
    """Read the long or the short form, in which each tier's entries follow its header."""
    tier_count = 0 if tokens.exhausted else tokens.take_count()
    for _ in range(tier_count):
        tier = _read_tier_header(tokens, grid)
        for _ in range(tokens.take_count()):
            _read_entry(tokens, tier, grid.earliest)
    if not tokens.exhausted:
        raise tokens.error("the file goes on after its last tier: a count of tiers or intervals is too low")


def _read_chronological(tokens: _Tokens, grid: _Grid) -> None:
    """Read the form in which all headers come first, and each entry starts with the number of its tier."""
    tier_count = tokens.take_count()
    tiers = {float(number): _read_tier_header(tokens, grid) for number in range(1, tier_count + 1)}
    while not tokens.exhausted:
        number = tokens.take_number()
        if number not in tiers:
            raise tokens.error(f"there is no tier {number:g}")
        _read_entry(tokens, tiers[number], grid.earliest)


def _read_tier_header(tokens: _Tokens, grid: _Grid) -> Tier | None:
    """Add a tier to the grid. Return an interval tier without its entries, or None for a tier of points."""
    tier_class = tokens.take_string()
    name = tokens.take_string()
    if tier_class not in ("IntervalTier", "TextTier", "PointTier"):
        raise tokens.error(f"expected a tier, not {quoted(tier_class)}: a count of intervals may be wrong")
    tokens.take_number()  # xmin
    tokens.take_number()  # xmax
    if tier_class != "IntervalTier":
        grid.point_tiers.append(name)
        return None
    grid.tiers.append(Tier(name, []))
    return grid.tiers[-1]


def _read_entry(tokens: _Tokens, tier: Tier | None, earliest: int) -> None:
    """Add the next interval to `tier` if it has a label. Without a tier, pass over a point's time and mark."""
    if tier is None:
        tokens.take_number()
        tokens.take_string()
        return
    interval = tokens.take_interval()
    if interval is None:
        return
    start, end, label = interval
    if label := label.strip():
        try:
            convert = signed_ticks if start < 0 and signed_ticks(start, "start") >= earliest else ticks
            tier.entries.append((convert(start, "start"), convert(end, "end"), label))
        except InputError as error:
            raise tokens.error(error.cause) from None


def render(talk: Conversation) -> str:
    """Write the long form, from the start to the end of the observed time."""
    extent = talk.observed.extent or Spans([(0, 1)])  # Praat refuses a grid of no length
    ((start, end),) = extent
    tiers = tiers_of(talk)
    lines = [
        'File type = "ooTextFile"',
        'Object class = "TextGrid"',
        "",
        f"xmin = {format_seconds(start)}",
        f"xmax = {format_seconds(end)}",
        "tiers? <exists>",
        f"size = {len(tiers)}",
        "item []:",
    ]
    for number, (name, _, label, spans) in enumerate(tiers, 1):
        lines.append(f"    item [{number}]:")
        lines.extend(f"        {line}" for line in _render_tier(name, label, spans, extent))
    return "\n".join(lines) + "\n"


def _render_tier(name: str, label: str, spans: Spans, extent: Spans) -> Iterator[str]:
    """Yield the lines of one tier. Praat's tiers have no gaps, so empty intervals fill the rest of `extent`."""
    labelled = [(start, end, label) for start, end in spans]
    empty = [(start, end, "") for start, end in extent - spans]
    intervals = sorted(labelled + empty)
    escaped_name = name.replace('"', '""')
    yield 'class = "IntervalTier"'
    yield f'name = "{escaped_name}"'
    yield f"xmin = {format_seconds(intervals[0][0])}"
    yield f"xmax = {format_seconds(intervals[-1][1])}"
    yield f"intervals: size = {len(intervals)}"
    for number, (start, end, text) in enumerate(intervals, 1):
        yield f"intervals [{number}]:"
        yield f"    xmin = {format_seconds(start)}"
        yield f"    xmax = {format_seconds(end)}"
        yield f'    text = "{text}"'
