"""Praat TextGrids: the long, short and chronological text forms.

Praat reads a text file as a run of free-standing numbers, quoted strings and flags, and passes over the rest. So
does this reader, which unlike praatio's keeps a time's sign and notices a file that ends early.
"""

import re
from collections.abc import Iterator
from itertools import islice

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, quoted
from turnscope.core.spans import Spans
from turnscope.core.time import decimal, ticks
from turnscope.io.annotations.tiermap import Tier
from turnscope.io.annotations.tiers import add_tiers, tiers_of
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.annotations.transcript import Transcripts

_VALUE = re.compile(
    r'(?:[^"!<\[\d.+-]++|![^\n]*+|\[[^\]\n]{0,20}\]|[\[<.+-](?![\d.]))*+("(?:[^"]++|"")*+"|[^\s!"]++|")?'
)


def read(file: TimingFile) -> list[Timings]:
    header = re.search(r'"(?:ooTextFile|(Praat chronological TextGrid text file))[^"\n]*"', file.text)
    if not header:
        raise InputError("not a TextGrid in one of Praat's text forms; save it with 'Save as text file'")
    values = _Values(file.text, header.end())
    if not header[1] and not (kind := values.text()).startswith("TextGrid"):
        raise InputError(f"holds a Praat {quoted(kind)}, not a TextGrid")
    start, end = values.number(), values.number()
    tiers = _chronological(values) if header[1] else _tier_by_tier(values)
    transcripts = Transcripts(file.path)
    transcripts.of().timings.observed.extend((ticks(max(start, 0), "xmin"), ticks(end, "xmax")))
    add_tiers(transcripts.of(), tiers, file.tiers)
    return transcripts.finish()


class _Values:
    def __init__(self, text: str, start: int) -> None:
        self._text, self._start = text, start
        self._values: list[str] = list(filter(None, _VALUE.findall(text, start)))
        self._taken = 0

    @property
    def more(self) -> bool:
        return self._taken < len(self._values)

    def refusal(self, cause: str) -> InputError:
        places = (match.start(1) for match in _VALUE.finditer(self._text, self._start) if match[1])
        place = next(islice(places, self._taken - 1, None))
        return InputError(cause, line=self._text.count("\n", 0, place) + 1)

    def _take(self) -> str:
        if not self.more or self._values[self._taken] == '"':
            raise InputError("the file is truncated: it ends before its last tier does")
        self._taken += 1
        return self._values[self._taken - 1]

    def text(self) -> str:
        if (value := self._take())[0] != '"':
            raise self.refusal(f"expected text in quotes, not {quoted(value)}")
        return value[1:-1].replace('""', '"')

    def number(self) -> float:
        value = self._take()
        try:
            return float(value.replace(",", "."))
        except ValueError:
            raise self.refusal(f"expected a number, not {quoted(value)}") from None

    def count(self) -> range:
        if not (value := self.number()).is_integer():
            raise self.refusal(f"expected a count, not {value:g}")
        return range(int(value))

    def tier(self) -> tuple[Tier, bool]:
        """A tier without its entries, and whether it holds intervals rather than points."""
        kind, name = self.text(), self.text()
        if kind not in ("IntervalTier", "TextTier", "PointTier"):
            raise self.refusal(f"expected a tier, not {quoted(kind)}: a count of intervals may be wrong")
        self.number(), self.number()
        return Tier(name, []), kind == "IntervalTier"

    def entry(self, tier: Tier, intervals: bool) -> None:
        if intervals and self._values[self._taken + 2 : self._taken + 3] == ['""']:
            self._taken += 3  # half of all intervals are empty
            return
        start, end, label = self.number(), self.number() if intervals else 0, self.text().strip()
        if intervals and label:
            try:
                tier.entries.append((ticks(start, "start"), ticks(end, "end"), label))
            except InputError as error:
                raise self.refusal(error.cause) from None


def _tier_by_tier(values: _Values) -> list[Tier]:
    tiers = []
    for _ in values.count() if values.more else ():
        tier, intervals = values.tier()
        for _ in values.count():
            values.entry(tier, intervals)
        tiers += [tier] * intervals
    if values.more:
        raise values.refusal("the file goes on after its last tier: a count of tiers or intervals is too low")
    return tiers


def _chronological(values: _Values) -> list[Tier]:
    tiers = {number + 1.0: values.tier() for number in values.count()}
    while values.more:
        if (number := values.number()) not in tiers:
            raise values.refusal(f"there is no tier {number:g}")
        values.entry(*tiers[number])
    return [tier for tier, intervals in tiers.values() if intervals]


def render(talk: Conversation) -> str:
    """The long form, from the start to the end of the observed time."""
    whole = talk.observed.extent or Spans([(0, 1)])  # Praat refuses a grid of no length
    tiers = tiers_of(talk)
    ((start, end),) = whole
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += [f"xmin = {decimal(start)}", f"xmax = {decimal(end)}", "tiers? <exists>"]
    lines += [f"size = {len(tiers)}", "item []:"]
    for number, (name, _, label, spans) in enumerate(tiers, 1):
        lines += [f"    item [{number}]:", *(" " * 8 + line for line in _tier(name, label, spans, whole))]
    return "\n".join(lines) + "\n"


def _tier(name: str, label: str, spans: Spans, whole: Spans) -> Iterator[str]:
    intervals = sorted([*((*span, label) for span in spans), *((*span, "") for span in whole - spans)])
    yield 'class = "IntervalTier"'
    yield 'name = "{}"'.format(name.replace('"', '""'))
    yield f"xmin = {decimal(intervals[0][0])}"
    yield f"xmax = {decimal(intervals[-1][1])}"
    yield f"intervals: size = {len(intervals)}"
    for number, (start, end, text) in enumerate(intervals, 1):
        yield f"intervals [{number}]:"
        yield f"    xmin = {decimal(start)}"
        yield f"    xmax = {decimal(end)}"
        yield f'    text = "{text}"'
