"""The ICSI Meeting Corpus: the MRDA files for speech and dialog acts, and the transcripts for laughter.

A meeting's name, such as `Bmr001`, is its type, which stands for the group that met, and its number.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, counted
from turnscope.core.labels import Label
from turnscope.core.spans import Spans
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.io.corpora import mrda, mrt
from turnscope.io.corpora.base import Corpus, find_files
from turnscope.io.files import errors_in

_MAX_FOLDER_DEPTH = 2

_HELD_OUT_MEETINGS = {
    "development": "Bed003 Bed010 Bmr005 Bmr014 Bmr019 Bmr024 Bmr030 Bro004 Bro011 Bro018 Bro024",
    "evaluation": "Bed006 Bed012 Bed016 Bmr001 Bmr010 Bmr022 Bmr028 Bro008 Bro014 Bro021 Bro027",
}
"""The split for dialog acts, from Laskowski (2011), section 14.3. All other meetings are for training."""

_PARTICIPANT_SPLIT_TYPES = ("Bed", "Bmr", "Bro")
_PARTICIPANT_SPLITS = {"participant-training": (1, 2), "participant-development": (3,), "participant-evaluation": (0,)}
"""The split of section 17.3: the meetings of those three types, by their number modulo 4."""

_ACT_FLAGS = {"humour": "joke", "hotspots": "involved", "amusement": "amused"}
"""For each task, the attribute of `mrda.Act` that selects its acts, which is also their label."""


class ICSI(Corpus):
    """The ICSI Meeting Corpus, read as Laskowski (2011) does.

    Speech is the word times of the Meeting Recorder Dialog Act (MRDA) release, without the reading of digits. A
    meeting is observed from its first remaining word to its last. Laughter is known if the transcripts are there too.

    Args:
        root: The folder that holds the MRDA release (`.dadb` and `.trans`) and, for laughter, the transcripts
            (`.mrt`), each at most two folders down.

    Examples:
        >>> corpus = ts.ICSI("icsi")
        >>> corpus.recordings("evaluation")[:3]  # doctest: +SKIP
        ['Bed006', 'Bed012', 'Bed016']
        >>> corpus.load("Bmr001").participants  # doctest: +SKIP
        ('me011', 'me013', 'me025')
        >>> act = corpus.acts("Bmr001")[0]  # doctest: +SKIP
        >>> act.participant, act.type, act.start, act.end  # doctest: +SKIP
        ('me011', 's', 2.287, 3.217)
    """

    @staticmethod
    def is_in(root: Path) -> bool:
        """Whether a folder holds the MRDA files or the transcripts of any meeting."""
        return bool(find_files(root, "B*.dadb", _MAX_FOLDER_DEPTH) or find_files(root, "B*.mrt", max_depth=1))

    @cached_property
    def splits(self) -> Mapping[str, list[str]]:
        """The meetings of `all`, and of the two splits of Laskowski (2011).

        `training`, `development` and `evaluation` are the split for dialog acts (section 14.3). The same names with
        `participant-` in front are the split for classifying participants (section 17.3).
        """
        names = list(self._mrda_paths)
        held_out = " ".join(_HELD_OUT_MEETINGS.values()).split()
        splits = {"all": names, "training": [name for name in names if name not in held_out]}
        for split, meetings in _HELD_OUT_MEETINGS.items():
            splits[split] = [name for name in names if name in meetings.split()]
        numbers = {name: int(name[3:]) for name in names if _meeting_type(name) in _PARTICIPANT_SPLIT_TYPES}
        for split, remainders in _PARTICIPANT_SPLITS.items():
            splits[split] = [name for name, number in numbers.items() if number % 4 in remainders]
        return splits

    def acts(self, name: str) -> list[mrda.Act]:
        """Read a meeting's dialog acts, without the reading of digits.

        Args:
            name: The meeting.

        Returns:
            The acts that have a timed word, in the order of the corpus's file.

        Raises:
            InputError: If there is no such meeting.
        """
        return mrda.read_acts(self._mrda_path(name))

    def laughs(self, name: str) -> list[mrt.Laugh]:
        """Read every laugh that is marked in a meeting's transcript, those outside the observed time too.

        Args:
            name: The meeting.

        Returns:
            The laughs, in the order of the transcript's segments.

        Raises:
            InputError: If there is no such meeting, or the folder lacks its transcript.
        """
        path = self._mrda_path(name)
        if name not in self._transcript_paths:
            raise InputError(f"holds no transcript {name}.mrt", self.root)
        return self._read_laughs(name, mrda.read_rows(path))

    def labels(self, task: str, name: str) -> list[Label]:
        """Read the corpus's own labels of a meeting.

        Args:
            task: `acts` for the dialog acts, `humour` for jokes, `hotspots` for involved speech, `amusement` for
                involved speech in hot spots of amusement, `conversation` for the meeting's type, or `words` for the
                timed words.
            name: The meeting.

        Returns:
            The labels, with times in seconds.

        Raises:
            InputError: For any other task, or if there is no such meeting.
        """
        if task == "words":
            return list(self._word_labels(name))
        if task == "conversation":
            self._check_recording(name)
            return [Label(name, None, _meeting_type(name))]
        if task == "acts":
            acts = self.acts(name)
            return [Label(name, act.participant, act.type, act.start, act.end, act.ending) for act in acts if act.type]
        if task in _ACT_FLAGS:
            flag = _ACT_FLAGS[task]
            acts = [act for act in self.acts(name) if getattr(act, flag)]
            return [Label(name, act.participant, flag, act.start, act.end) for act in acts]
        return super().labels(task, name)

    def lies_within(self, folder: Path) -> bool:
        """Whether all the corpus's files are in this subfolder of its root."""
        paths = [*self._mrda_paths.values(), *self._transcript_paths.values()]
        return all(path.is_relative_to(folder) for path in paths)

    @cached_property
    def _mrda_paths(self) -> dict[str, Path]:
        paths = find_files(self.root, "B??[0-9][0-9][0-9].dadb", _MAX_FOLDER_DEPTH)
        if not paths:
            raise InputError("holds no .dadb files; ICSI's word times are in its MRDA release", self.root)
        return {path.stem: path for path in paths}

    @cached_property
    def _transcript_paths(self) -> dict[str, Path]:
        return {path.stem: path for path in find_files(self.root, "B*.mrt", _MAX_FOLDER_DEPTH)}

    def _mrda_path(self, name: str) -> Path:
        self._check_recording(name)
        return self._mrda_paths[name]

    def _word_labels(self, name: str) -> Iterator[Label]:
        for row in mrda.read_rows(self._mrda_path(name)):
            if row.is_digits:
                continue
            for times, word in zip(row.word_times, row.words, strict=True):
                if times:
                    start, end = times
                    yield Label(name, row.speaker, word.lower(), start / TICKS_PER_SECOND, end / TICKS_PER_SECOND)

    def _read_laughs(self, name: str, rows: list[mrda.Row]) -> list[mrt.Laugh]:
        word_edges = {}
        for speaker, word_times in _word_times_by_speaker(rows, with_digits=True).items():
            timed = sorted(times for times in word_times if times)
            word_edges[speaker] = np.array(timed, np.int64).reshape(-1, 2)
        return mrt.read_laughs(self._transcript_paths[name], word_edges)

    def _load(self, name: str) -> Conversation:
        mrda_path = self._mrda_paths[name]
        sources = [mrda_path]
        notes = []
        rows = mrda.read_rows(mrda_path)
        word_times = _word_times_by_speaker(rows, with_digits=False)
        speech = {speaker: mrda.spans_of(times) for speaker, times in word_times.items()}
        untimed_count = sum(times.count(None) for times in word_times.values())
        if untimed_count:
            notes.append(f"Left out for having no time in the corpus: {counted(untimed_count, 'word')}.")

        laughter: dict[str, list[tuple[float, float]]] | None = None
        if name in self._transcript_paths:
            sources.append(self._transcript_paths[name])
            laughs = self._read_laughs(name, rows)
            laughter = {speaker: [] for speaker in speech}
            for laugh in laughs:
                laughter[laugh.participant].append((laugh.start, laugh.end))
            unplaced_count = sum(laugh.start == laugh.end for laugh in laughs)
            if unplaced_count:
                notes.append(f"Left out for having no space between words: {counted(unplaced_count, 'laugh')}.")

        with errors_in(mrda_path):
            return Conversation(
                speech,
                name,
                laughter=laughter,
                observed=Spans.around(speech.values()),
                marks_overlap=True,
                notes=notes,
                sources=[str(path.absolute()) for path in sources],
            )


def _meeting_type(name: str) -> str:
    return name[:3]


def _word_times_by_speaker(rows: list[mrda.Row], *, with_digits: bool) -> dict[str, list[mrda.WordTimes]]:
    """Collect each speaker's word times. A speaker who only reads digits is listed in either case."""
    by_speaker: defaultdict[str, list[mrda.WordTimes]] = defaultdict(list)
    for row in rows:
        word_times = by_speaker[row.speaker]
        if with_digits or not row.is_digits:
            word_times += row.word_times
    return dict(sorted(by_speaker.items()))
