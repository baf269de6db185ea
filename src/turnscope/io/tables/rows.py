"""Who does what in each row of a table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from turnscope.core.errors import InputError, quoted
from turnscope.io.annotations import speakers, tiernames
from turnscope.io.annotations.labels import Meaning, Style, meaning
from turnscope.io.annotations.tiermap import Tier
from turnscope.io.annotations.tiers import add_tiers
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.annotations.transcript import Transcripts
from turnscope.io.names import unguarded
from turnscope.io.tables.header import Row, columns
from turnscope.io.tables.times import read_times

_GAP_SPEAKER = re.compile(r"\d+\.(\D+)\.\d+")  # group, speaker and utterance, as in the GAP corpus
_NOBODY = {"silence", "pause", "noise", "nonspeech", "gap"}


def read_rows(file: TimingFile, header: list[str], rows: list[Row]) -> list[Timings]:
    table = _Table(header, rows)
    starts, ends = read_times(table.where, table.rows)
    transcripts = Transcripts(file.path)
    recordings = list(map(unguarded, table.cells("recording")))
    if "tier" in table.where:
        texts = table.cells("text" if "text" in table.where else "label")
        labelled = any(texts)
        tiers: defaultdict[str, dict[str, Tier]] = defaultdict(dict)
        described = zip(recordings, table.cells("tier"), table.people(), starts, ends, texts, strict=True)
        for recording, name, person, start, end, text in described:
            tier = tiers[recording].setdefault(name, Tier(name, [], person))
            tier.entries += [(start, end, text or "?")] * bool(text or not labelled)
        for recording, found in tiers.items():
            add_tiers(transcripts.of(recording), list(found.values()), file.tiers)
    else:
        for (number, _), recording, start, end, (name, what) in zip(
            rows, recordings, starts, ends, table.attributed(), strict=True
        ):
            try:
                transcripts.of(recording).add(name, start, end, what)
            except InputError as error:
                raise error.at(number) from None
    return transcripts.finish()


class _Table:
    def __init__(self, header: list[str], rows: list[Row]) -> None:
        self._header = header
        self.where = columns(header)
        self.rows = [(number, [*map(str.strip, cells), *[""] * (len(header) - len(cells))]) for number, cells in rows]

    def cells(self, role: str) -> list[str]:
        return self._column(self.where[role].index) if role in self.where else [""] * len(self.rows)

    def _column(self, index: int) -> list[str]:
        return [row[index] for _, row in self.rows]

    def people(self) -> list[str]:
        people = list(map(unguarded, self.cells("speaker")))
        if all(_GAP_SPEAKER.fullmatch(name) for name in filter(None, people)):
            return [_GAP_SPEAKER.sub(r"\1", name) for name in people]
        return people

    def attributed(self) -> Iterator[tuple[str | None, Meaning]]:
        """Each row's speaker and meaning. A row is speech unless its text, its kind or its speaker says otherwise."""
        texts, labels = self.cells("text"), self.cells("label")
        words = "text" in self.where and self.where["text"].title.strip().lower() == "word"
        found: list[tuple[str | None, Meaning]]
        if "speaker" in self.where:
            found = [(name, _kind(label)) for name, label in zip(self.people(), labels, strict=True)]
        elif "label" in self.where:
            found = speakers.by_label(labels)
        elif split := speakers.prefixed(texts):
            found, texts = [(name, Meaning.SPEECH) for name, _ in split], [text for _, text in split]
        else:
            found = [(channel, Meaning.SPEECH) for channel in self._channels()]
        for (name, what), kind, text in zip(found, self.cells("behaviour"), texts, strict=True):
            if kind in ("speech", "laughter") and not text:  # as turnscope writes it: any name is a name
                yield name, _kind(kind)
                continue
            if name and name.strip("[]()<>{}").lower() in _NOBODY:
                what = Meaning.NOTHING
            if what is Meaning.SPEECH:
                what = _kind(kind)
            if what is Meaning.SPEECH and text:
                what = meaning(text, Style.WORD if words else Style.UTTERANCE)
            yield None if name in ("NA", "N/A", "n/a", "nan", "NaN", "<NA>", "None", "null", "?") else name, what

    def _channels(self) -> list[str]:
        """Who speaks where no column is called speaker: the channel, or else nobody in particular."""
        if len(set(channels := self.cells("channel"))) > 1:
            return channels
        known = {column.index for column in self.where.values()}
        for index, title in enumerate(self._header):
            values = [] if index in known else self._column(index)
            if 1 < len(set(values)) < len(values) and "." not in "".join(values) and speakers.are_names(values):
                raise InputError(f"no column is called speaker; if {quoted(title)} names the speakers, rename it")
        return [""] * len(self.rows)


@lru_cache(maxsize=1024)
def _kind(cell: str) -> Meaning:
    """Kinds may be any codes. Only a known word for laughter, noise, gaze and the like is not speech."""
    if cell == "unobserved":
        return Meaning.UNOBSERVED
    if tiernames.parse(cell[:80])[1] is tiernames.Kind.OTHER:
        return Meaning.NOTHING
    return meaning(cell) if any(map(str.isalpha, cell)) else Meaning.SPEECH
