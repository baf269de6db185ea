"""Collecting a file's utterances, with one treatment of those that lack a time or a speaker."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from turnscope.core.errors import InputError, counted
from turnscope.core.limits import MAX_HOURS, MAX_SECONDS
from turnscope.core.time import TICKS_PER_SECOND, optional_ticks
from turnscope.io.annotations.labels import Meaning, Style, meaning
from turnscope.io.annotations.timings import UNNAMED, Timings
from turnscope.io.names import clean_name, recording_key

_END_OF_TIME = MAX_SECONDS * TICKS_PER_SECOND

Word = tuple[str | None, float | None, float | None, str]
"""Speaker, start and end in seconds, and text."""


def speaker_name(speaker: str | int | None) -> str | None:
    """A speaker as JSON gives one: by name, by number or not at all."""
    return None if speaker is None else str(speaker)


class Transcript:
    """One recording's utterances, added in the file's order."""

    def __init__(self, path: Path, recording: str = UNNAMED) -> None:
        self.timings = Timings(recording, path)
        self._names: dict[str | None, str] = {None: UNNAMED}
        self._last_end = 0
        self._waiting = False  # whether untimed speech came after `_last_end`
        self._counts: Counter[str] = Counter()

    def add(self, speaker: str | None, start: int | None, end: int | None, what: Meaning = Meaning.SPEECH) -> None:
        """One utterance, in ticks. One without a length is as good as untimed."""
        speaks, laughs, laughs_somewhere, unobserved = _PARTS[what]
        self._counts["laughs"] += laughs_somewhere
        if start is None or end is None or start == end:
            self._counts["untimed"] += speaks
            self._counts["laughs"] += laughs
            self._waiting |= speaks
            return
        if end < start:
            seconds = f"{end / TICKS_PER_SECOND:g} s, before it starts at {start / TICKS_PER_SECOND:g} s"
            raise InputError(f"an utterance ends at {seconds}")
        if end > _END_OF_TIME:
            raise InputError(f"an utterance ends beyond the limit of {MAX_HOURS} hours")
        if self._waiting:
            self.timings.doubtful.extend((self._last_end, start))
        self._last_end, self._waiting = end, False
        if speaks:
            self.timings.edges(self._name(speaker)).extend((start, end))
        if laughs:
            self.timings.edges(self._name(speaker), laughter=True).extend((start, end))
        if unobserved:
            self.timings.doubtful.extend((start, end))

    def add_words(self, words: Iterable[Word], start: float | None = None, end: float | None = None) -> None:
        """The words of an utterance from `start` to `end`. An untimed word takes the space that the others leave."""
        edge = optional_ticks(start, "start")
        untimed: tuple[str | None, Meaning] | None = None
        for speaker, first, last, text in words:
            what = meaning(text, Style.WORD) if text else Meaning.SPEECH
            onset, offset = optional_ticks(first, "start"), optional_ticks(last, "end")
            if onset is None or offset is None:
                untimed = (speaker, what) if what else untimed
                continue
            if untimed:
                self._fill(untimed, edge, onset)
            if onset == offset:  # aligners give many words no length, and leave no space for them
                self._counts["instants"] += 1
            else:
                self.add(speaker, onset, offset, what)
            edge, untimed = offset, None
        if untimed:
            self._fill(untimed, edge, optional_ticks(end, "end"))

    def _fill(self, word: tuple[str | None, Meaning], start: int | None, end: int | None) -> None:
        if start is None or end is None or start < end:
            self.add(word[0], start, end, word[1])

    def declare(self, speaker: str | None) -> None:
        """A participant who may never speak."""
        self.timings.edges(self._name(speaker))

    def restart(self) -> None:
        """What follows is in an order of its own, as the next tier is."""
        if self._waiting:
            self.timings.doubtful.extend((self._last_end, _END_OF_TIME))
        self._last_end, self._waiting = 0, False

    def _name(self, speaker: str | None) -> str:
        if speaker not in self._names:
            self._names[speaker] = clean_name(speaker) if speaker and speaker.strip() else UNNAMED
        return self._names[speaker]

    def finish(self) -> Timings:
        self.restart()
        timings, notes = self.timings, self.timings.notes
        if untimed := self._counts["untimed"]:
            notes.append(
                f"{counted(untimed, 'utterance')} had no time or no length. The silences where they may lie "
                "were left out of the observed time."
            )
        if laughs := self._counts["laughs"]:
            notes.append(f"Not counted as laughter: {counted(laughs, 'laugh')} marked without a start and an end.")
        if any(timings.participants):
            if nobody := timings.laughter.pop(UNNAMED, None):
                notes.append(f"Not counted as laughter: {counted(len(nobody) // 2, 'laugh')} with no speaker.")
            if nobody := timings.speech.pop(UNNAMED, None):
                timings.doubtful.extend(nobody)
                notes.append(
                    f"{counted(len(nobody) // 2, 'utterance')} had no speaker. Their time was left out of the "
                    "observed time."
                )
        return timings

    def why_empty(self) -> str:
        if untimed := self._counts["untimed"]:
            return f"holds no timed speech: {counted(untimed, 'utterance')}, and none with a start and a later end"
        if instants := self._counts["instants"]:
            return f"holds no timed speech: {counted(instants, 'word')}, and none with a duration"
        return "holds no timed speech"


_PARTS = {
    Meaning(bits): tuple(bool(bits & part) for part in Meaning)  # flags are slow to test one by one
    for bits in range(2 ** len(Meaning))
}


class Transcripts:
    """The recordings of one file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._by_name: dict[str, Transcript] = {}
        self._by_key: dict[str, Transcript] = {}

    def of(self, recording: str = UNNAMED) -> Transcript:
        if recording not in self._by_name:
            name = clean_name(recording) if recording.strip() else UNNAMED
            self._by_name[recording] = self._by_key.setdefault(recording_key(name), Transcript(self._path, name))
        return self._by_name[recording]

    def finish(self) -> list[Timings]:
        """The recordings in which somebody is heard. There must be one."""
        parts = [transcript.finish() for transcript in self._by_key.values()]
        found = [part for part in parts if part.participants]
        if not found:
            raise InputError(next(iter(self._by_key.values()), Transcript(self._path)).why_empty())
        return found
