"""Collecting a file's utterances, with one treatment of those that lack a time or a speaker."""

from collections.abc import Iterable
from pathlib import Path

from turnscope.core.errors import InputError, counted
from turnscope.core.limits import MAX_HOURS, MAX_SECONDS
from turnscope.core.time import TICKS_PER_SECOND, optional_ticks
from turnscope.io.annotations.labels import Meaning, Style, meaning
from turnscope.io.annotations.timings import UNNAMED, Timings
from turnscope.io.names import clean_name, recording_key

type Word = tuple[str | None, float | None, float | None, str]
"""Speaker, start and end in seconds, and text."""

_MAX_TICKS = MAX_SECONDS * TICKS_PER_SECOND

_FLAGS = {Meaning(bits): tuple(bool(bits & flag) for flag in Meaning) for bits in range(2 ** len(Meaning))}
"""For every meaning, whether each flag is set, in the order of their definition. Testing them one by one is slow."""


def speaker_name(speaker: str | int | None) -> str | None:
    """Convert a speaker as JSON gives one: by name, by number or not at all."""
    return None if speaker is None else str(speaker)


class Transcript:
    """One recording's utterances, added in the file's order.

    The order places speech that has no time: it lies somewhere between its timed neighbours, so the silence
    between them is doubtful and is not measured.
    """

    def __init__(self, path: Path, recording: str = UNNAMED) -> None:
        self.timings = Timings(recording, path)
        self._clean_names: dict[str | None, str] = {None: UNNAMED}
        self._last_end = 0
        self._untimed_since_last_end = False
        self._untimed_utterances = 0
        self._untimed_laughs = 0
        self._zero_length_words = 0

    def add(self, speaker: str | None, start: int | None, end: int | None, what: Meaning = Meaning.SPEECH) -> None:
        """Add one utterance, with times in ticks. One without a length counts as untimed."""
        is_speech, is_laughter, has_laugh_among_words, is_unobserved = _FLAGS[what]
        if has_laugh_among_words:
            self._untimed_laughs += 1
        if start is None or end is None or start == end:
            if is_speech:
                self._untimed_utterances += 1
                self._untimed_since_last_end = True
            if is_laughter:
                self._untimed_laughs += 1
            return
        if end < start:
            raise InputError(
                f"an utterance ends at {end / TICKS_PER_SECOND:g} s, before it starts at {start / TICKS_PER_SECOND:g} s"
            )
        if end > _MAX_TICKS:
            raise InputError(f"an utterance ends beyond the limit of {MAX_HOURS} hours")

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

    def add_words(self, words: Iterable[Word], start: float | None = None, end: float | None = None) -> None:
        """Add the words of an utterance that runs from `start` to `end` seconds.

        An untimed word takes the space that its neighbours leave.
        """
        previous_end = optional_ticks(start, "start")
        untimed_word: tuple[str | None, Meaning] | None = None
        for speaker, start_seconds, end_seconds, text in words:
            what = meaning(text, Style.WORD) if text else Meaning.SPEECH
            word_start = optional_ticks(start_seconds, "start")
            word_end = optional_ticks(end_seconds, "end")
            if word_start is None or word_end is None:
                if what:
                    untimed_word = (speaker, what)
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
        if start is None or end is None or start < end:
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

    def finish(self) -> list[Timings]:
        """Return the timings of the recordings that have participants, and refuse a file in which none has."""
        transcripts = list(self._by_key.values()) or [Transcript(self._path)]
        recordings = [transcript.finish() for transcript in transcripts]
        with_participants = [timings for timings in recordings if timings.participants]
        if not with_participants:
            raise InputError(transcripts[0].why_empty())
        return with_participants
