"""The ICSI Meeting Corpus: the MRDA files for speech and dialog acts, and the transcripts for laughter."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, counted
from turnscope.core.labels import Label
from turnscope.core.spans import Spans
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.io.corpora import mrda, mrt
from turnscope.io.corpora.base import Corpus, find
from turnscope.io.files import naming

_DEPTH = 2

# Laskowski (2011), section 14.3.
_DEVELOPMENT = "Bed003 Bed010 Bmr005 Bmr014 Bmr019 Bmr024 Bmr030 Bro004 Bro011 Bro018 Bro024"
_EVALUATION = "Bed006 Bed012 Bed016 Bmr001 Bmr010 Bmr022 Bmr028 Bro008 Bro014 Bro021 Bro027"
# Section 17.3: the meetings of three groups, by their number modulo 4.
_BY_NUMBER = {"participant-training": (1, 2), "participant-development": (3,), "participant-evaluation": (0,)}


class ICSI(Corpus):
    """The folder holds the MRDA release and, for laughter, the transcripts, each at most two folders down."""

    @staticmethod
    def is_in(root: Path) -> bool:
        return bool(find(root, "B*.dadb", _DEPTH) or find(root, "B*.mrt", 1))

    @cached_property
    def _dadb(self) -> dict[str, Path]:
        if not (paths := find(self.root, "B??[0-9][0-9][0-9].dadb", _DEPTH)):
            raise InputError("holds no .dadb files; ICSI's word times are in its MRDA release", self.root)
        return {path.stem: path for path in paths}

    @cached_property
    def _transcripts(self) -> dict[str, Path]:
        return {path.stem: path for path in find(self.root, "B*.mrt", _DEPTH)}

    @cached_property
    def splits(self) -> Mapping[str, list[str]]:
        """The thesis's split for dialog acts, and its split for participants."""
        names = list(self._dadb)
        held_out = {"development": _DEVELOPMENT.split(), "evaluation": _EVALUATION.split()}
        groups = [name for name in names if name[:3] in ("Bed", "Bmr", "Bro")]
        return {
            "all": names,
            "training": [name for name in names if not any(name in some for some in held_out.values())],
            **{split: [name for name in names if name in some] for split, some in held_out.items()},
            **{split: [name for name in groups if int(name[3:]) % 4 in rest] for split, rest in _BY_NUMBER.items()},
        }

    def lies_within(self, folder: Path) -> bool:
        return all(path.is_relative_to(folder) for path in (*self._dadb.values(), *self._transcripts.values()))

    def acts(self, name: str) -> list[mrda.Act]:
        """A meeting's dialog acts, without the reading of digits."""
        return mrda.read_acts(self._dadb[self._checked(name)])

    def labels(self, task: str, name: str) -> list[Label]:
        """For `acts`, `humour`, `hotspots` and `conversation`; also the hot spots of `amusement`, and timed `words`."""
        if task == "words":
            return [
                Label(name, row.speaker, text.lower(), word[0] / TICKS_PER_SECOND, word[1] / TICKS_PER_SECOND)
                for row in mrda.read_rows(self._dadb[self._checked(name)])
                for word, text in zip(row.words, row.texts, strict=True)
                if word and not row.digits
            ]
        if task == "conversation":
            return [Label(self._checked(name), None, name[:3])]
        if task == "acts":
            return [Label(name, a.participant, a.type, a.start, a.end, a.ending) for a in self.acts(name) if a.type]
        if flag := {"humour": "joke", "hotspots": "involved", "amusement": "amused"}.get(task):
            return [Label(name, a.participant, flag, a.start, a.end) for a in self.acts(name) if getattr(a, flag)]
        return super().labels(task, name)

    def laughs(self, name: str) -> list[mrt.Laugh]:
        """Every laugh marked in a meeting's transcript, those outside the observed time too."""
        if self._checked(name) not in self._transcripts:
            raise InputError(f"holds no transcript {name}.mrt", self.root)
        return self._laughs(name, mrda.read_rows(self._dadb[name]))

    def _laughs(self, name: str, rows: list[mrda.Row]) -> list[mrt.Laugh]:
        timed = {
            speaker: np.array(sorted(filter(None, words)), np.int64).reshape(-1, 2)
            for speaker, words in _by_speaker(rows, with_digits=True).items()
        }
        return mrt.read_laughs(self._transcripts[name], timed)

    def _load(self, name: str) -> Conversation:
        """Observed from the first word to the last, digit reading aside."""
        paths = [self._dadb[name]]
        rows = mrda.read_rows(paths[0])
        spoken = _by_speaker(rows, with_digits=False)
        speech = {speaker: mrda.spans_of(words) for speaker, words in spoken.items()}
        notes, laughter = [], None
        if untimed := sum(words.count(None) for words in spoken.values()):
            notes.append(f"Left out for having no time in the corpus: {counted(untimed, 'word')}.")
        if name in self._transcripts:
            paths.append(self._transcripts[name])
            laughs = self._laughs(name, rows)
            laughter = {who: [(one.start, one.end) for one in laughs if one.participant == who] for who in speech}
            if unplaced := sum(laugh.start == laugh.end for laugh in laughs):
                notes.append(f"Left out for having no space between words: {counted(unplaced, 'laugh')}.")
        with naming(paths[0]):
            return Conversation(
                speech,
                name,
                laughter=laughter,
                observed=Spans.around(speech.values()),
                marks_overlap=True,
                notes=notes,
                sources=[str(path.absolute()) for path in paths],
            )


def _by_speaker(rows: list[mrda.Row], with_digits: bool) -> dict[str, list[mrda.Word]]:
    words: defaultdict[str, list[mrda.Word]] = defaultdict(list)
    for row in rows:
        words[row.speaker] += row.words if with_digits or not row.digits else ()
    return dict(sorted(words.items()))
