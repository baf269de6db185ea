"""Collecting a file's utterances, with one treatment of those that lack a time or a speaker."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from turnscope.core.errors import InputError, counted
from turnscope.core.limits import MAX_HOURS, MAX_SECONDS
from turnscope.core.time import TICKS_PER_SECOND, optional_ticks
from turnscope.io.annotations.labels import Meaning, Style, meaning
from turnscope.io.annotations.layout import Part
from turnscope.io.annotations.timings import UNNAMED, Timings
from turnscope.io.names import clean_name, recording_key

type Word = tuple[str | None, float | None, float | None, str]
"""Speaker, start and end in seconds, and text."""

_MAX_TICKS = MAX_SECONDS * TICKS_PER_SECOND

_FEW_IMPOSSIBLE = 3
_MAX_IMPOSSIBLE_SHARE = 0.1
"""With more impossible times than both of these, a file is damaged or its columns are not what they seem."""
_MAX_LINES_IN_NOTE = 10

_FLAGS = {Meaning(bits): tuple(bool(bits & flag) for flag in Meaning) for bits in range(2 ** len(Meaning))}
"""For every meaning, whether each flag is set, in the order of their definition. Testing them one by one is slow."""


class _Impossible(NamedTuple):
    """An utterance whose times, in ticks, cannot be."""

    start: int
    end: int
    line: int | None

    def cause(self) -> str:
        """Say what is wrong with the times."""
        start = self.start / TICKS_PER_SECOND
        end = self.end / TICKS_PER_SECOND
        if start < 0:
            return f"an utterance's start is negative ({start:g})"
        if end < start:
            return f"an utterance ends at {end:g} s, before it starts at {start:g} s, so its duration is negative"
        return f"an utterance ends beyond the limit of {MAX_HOURS} hours"


def name_lines(lines: Sequence[int | None]) -> str:
    """Name the first few of some lines for a note, as in ` (lines 4, 9)`. Unknown ones are passed over."""
    known = [str(line) for line in dict.fromkeys(lines) if line is not None]
    if not known:
        return ""
    rest = "..." if len(known) > _MAX_LINES_IN_NOTE else ""
    return f" ({'line' if len(known) == 1 else 'lines'} {', '.join(known[:_MAX_LINES_IN_NOTE])}{rest})"


def speaker_name(speaker: str | int | None) -> str | None:
    """Convert a speaker as JSON gives one: by name, by number or not at all."""
    return None if speaker is None else str(speaker)


class Transcript:
    """One recording's utterances, added in the file's order.

    The order places speech that has no time: it lies somewhere between its timed neighbours, so the silence
    between them is doubtful and is not measured. Speech whose times are impossible has no time either.
    """

    def __init__(self, path: Path, recording: str = UNNAMED) -> None:
        self.timings = Timings(recording, path)
        self.timed_count = 0
        self.not_vocal_count = 0
        self.impossible: list[_Impossible] = []
        self._clean_names: dict[str | None, str] = {None: UNNAMED}
        self._last_end = 0
        self._untimed_since_last_end = False
        self._untimed_utterances = 0
        self._untimed_laughs = 0
        self._zero_length_words = 0

    def add(
        self,
        speaker: str | None,
        start: int | None,
        end: int | None,
        what: Meaning = Meaning.SPEECH,
        line: int | None = None,
    ) -> None:
        """Add one utterance, with times in ticks. One without a length counts as untimed.

        So does one whose times are negative, backwards or beyond the limit. A note then names its `line`.
        """
        is_speech, is_laughter, has_laugh_among_words, is_unobserved = _FLAGS[what]
        if has_laugh_among_words:
            self._untimed_laughs += 1
        if start is not None and end is not None and not 0 <= start <= end <= _MAX_TICKS:
            if what:
                self.impossible.append(_Impossible(start, end, line))
                self._untimed_since_last_end |= is_speech
            return
        if start is None or end is None or start == end:
            if is_speech:
                self._untimed_utterances += 1
                self._untimed_since_last_end = True
            if is_laughter:
                self._untimed_laughs += 1
            return

        self.timed_count += 1
        if what is Meaning.NOTHING:
            self.not_vocal_count += 1
        if self._untimed_since_last_end:
            self.timings.doubtful.extend((self._last_end, start))
            self._untimed_since_last_end = False
        self._last_end = end
        if is_speech:
            self.timings.edges(self._participant(speaker)).extend((start, end))
        if is_laughter:
            self.timings.edges(self._participant(speaker), laughter=True).extend((start, end))
        if is_unobserved:
            self.timings.doubtful.extend((start, end))

    def add_words(
        self, words: Iterable[Word], start: float | None = None, end: float | None = None, lines: Sequence[int] = ()
    ) -> None:
        """Add the words of an utterance that runs from `start` to `end` seconds.

        An untimed word takes the space that its neighbours leave. `lines` has the line of each word, if it is known.
        """
        previous_end = optional_ticks(start, "start")
        untimed_word: tuple[str | None, Meaning] | None = None
        for index, (speaker, start_seconds, end_seconds, text) in enumerate(words):
            what = meaning(text, Style.WORD) if text else Meaning.SPEECH
            word_start = optional_ticks(start_seconds, "start")
            word_end = optional_ticks(end_seconds, "end")
            if word_start is None or word_end is None:
                if what:
                    untimed_word = (speaker, what)
                continue
            if not 0 <= word_start <= word_end <= _MAX_TICKS:
                self.add(speaker, word_start, word_end, what, lines[index] if lines else None)
                continue
            if untimed_word:
                self._add_in_gap(untimed_word, previous_end, word_start)
                untimed_word = None
            if word_start == word_end:  # aligners give many words no length, and leave no space for them
                self._zero_length_words += 1
            else:
                self.add(speaker, word_start, word_end, what)
            previous_end = word_end
        if untimed_word:
            self._add_in_gap(untimed_word, previous_end, optional_ticks(end, "end"))

    def locate_impossible(self, lines: Mapping[tuple[int | None, int | None], int]) -> None:
        """Give the utterances with impossible times their `lines`, by start and end, if they were added without."""
        self.impossible = [_Impossible(start, end, lines.get((start, end))) for start, end, _ in self.impossible]

    def declare(self, speaker: str | None) -> None:
        """Add a participant who may never speak."""
        self.timings.edges(self._participant(speaker))

    def restart(self) -> None:
        """Begin a new run of utterances whose times start again from zero, such as the next tier."""
        if self._untimed_since_last_end:
            self.timings.doubtful.extend((self._last_end, _MAX_TICKS))
            self._untimed_since_last_end = False
        self._last_end = 0

    def finish(self) -> Timings:
        """Return the timings, with a note of everything that was left out."""
        self.restart()
        notes = self.timings.notes
        if self._untimed_utterances:
            notes.append(
                f"{counted(self._untimed_utterances, 'utterance')} had no time or no length. The silences where they "
                "may lie were left out of the observed time."
            )
        if self.impossible:
            lines = name_lines([utterance.line for utterance in self.impossible])
            notes.append(
                f"{counted(len(self.impossible), 'utterance')} had impossible times{lines}: negative, backwards or "
                f"beyond {MAX_HOURS} hours. The silences where they may lie were left out of the observed time."
            )
        if self._untimed_laughs:
            laughs = counted(self._untimed_laughs, "laugh")
            notes.append(f"Not counted as laughter: {laughs} marked without a start and an end.")
        if any(name != UNNAMED for name in self.timings.participants):
            self._drop_unattributed()
        return self.timings

    def why_empty(self) -> str:
        """Explain, for an error message, why nobody speaks."""
        cause = "holds no timed speech"
        if self._untimed_utterances:
            return f"{cause}: {counted(self._untimed_utterances, 'utterance')}, and none with a start and a later end"
        if self._zero_length_words:
            return f"{cause}: {counted(self._zero_length_words, 'word')}, and none with a duration"
        return cause

    def _add_in_gap(self, word: tuple[str | None, Meaning], start: int | None, end: int | None) -> None:
        """Give an untimed word the gap between its neighbours, unless they leave none."""
        speaker, what = word
        if start is None or end is None or start < end or end < 0:
            self.add(speaker, start, end, what)

    def _participant(self, speaker: str | None) -> str:
        if speaker not in self._clean_names:
            self._clean_names[speaker] = clean_name(speaker) if speaker and speaker.strip() else UNNAMED
        return self._clean_names[speaker]

    def _drop_unattributed(self) -> None:
        """Remove what has no speaker. Among named participants it may be anyone's, so it is no participant itself."""
        timings = self.timings
        laughter_edges = timings.laughter.pop(UNNAMED, None)
        if laughter_edges:
            laughs = counted(len(laughter_edges) // 2, "laugh")
            timings.notes.append(f"Not counted as laughter: {laughs} with no speaker.")
        speech_edges = timings.speech.pop(UNNAMED, None)
        if speech_edges:
            timings.doubtful.extend(speech_edges)
            utterances = counted(len(speech_edges) // 2, "utterance")
            timings.notes.append(f"{utterances} had no speaker. Their time was left out of the observed time.")


class Transcripts:
    """The transcript of each recording in one file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._by_key: dict[str, Transcript] = {}
        self._by_spelling: dict[str, Transcript] = {}  # saves working out the key for every utterance

    def of(self, recording: str = UNNAMED) -> Transcript:
        """Return the transcript of a recording, however its name is spelled. A new name starts a new one."""
        if recording not in self._by_spelling:
            name = clean_name(recording) if recording.strip() else UNNAMED
            self._by_spelling[recording] = self._by_key.setdefault(recording_key(name), Transcript(self._path, name))
        return self._by_spelling[recording]

    def describe(self, format_name: str, parts: Sequence[Part], notes: Sequence[str] = ()) -> None:
        """Tell every recording so far what the file is, and what was made of it."""
        for transcript in self._by_key.values():
            transcript.timings.format = format_name
            transcript.timings.parts[:0] = parts
            transcript.timings.notes[:0] = notes

    def note_not_vocal(self, noun: str) -> None:
        """Count in a note what held neither speech nor laughter. `noun` is what the format calls one, such as `row`."""
        for transcript in self._by_key.values():
            if transcript.not_vocal_count:
                count = counted(transcript.not_vocal_count, noun)
                transcript.timings.notes.append(f"Left out as pauses, noises or other events: {count}.")

    def finish(self) -> list[Timings]:
        """Return the timings of the recordings that have participants, and refuse a file in which none has."""
        transcripts = list(self._by_key.values()) or [Transcript(self._path)]
        _check_few_are_impossible(transcripts)
        recordings = [transcript.finish() for transcript in transcripts]
        with_participants = [timings for timings in recordings if timings.participants]
        if not with_participants:
            raise InputError(transcripts[0].why_empty())
        if empty_count := sum(timings.recording != UNNAMED for timings in recordings if not timings.participants):
            note = f"Left out for holding no timed speech: {counted(empty_count, 'other recording')} in the file."
            with_participants[0].notes.append(note)
        return with_participants


def _check_few_are_impossible(transcripts: list[Transcript]) -> None:
    """Refuse a file in which impossible times are the rule, rather than slips."""
    impossible = [utterance for transcript in transcripts for utterance in transcript.impossible]
    total = len(impossible) + sum(transcript.timed_count for transcript in transcripts)
    are_few = len(impossible) <= max(_FEW_IMPOSSIBLE, _MAX_IMPOSSIBLE_SHARE * total) and 2 * len(impossible) < total
    if impossible and not are_few:
        extent = f"; {len(impossible):,} of {total:,} have impossible times" if len(impossible) > 1 else ""
        raise InputError(impossible[0].cause() + extent, line=impossible[0].line)
