"""The HCRC Map Task Corpus, in the format of the NITE XML Toolkit (NXT).

A dialogue's name, such as `q7ec1`, gives its quad of speakers (7), whether they had eye contact (`e`) or not (`n`),
and its number within the quad (1).
"""

import copy
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.io.annotations.labels import Meaning
from turnscope.io.annotations.timings import assemble
from turnscope.io.annotations.transcript import Transcript
from turnscope.io.corpora.base import Corpus, find_files, read_xml, time_attribute
from turnscope.io.files import errors_in

_GIVER_PATTERN = "q[0-9][en]c[0-9].g.timed-units.xml"
_FILE_LETTERS = {"giver": "g", "follower": "f"}
_NOISE_MEANINGS = {"laugh": Meaning.LAUGHTER, "unintelligible": Meaning.SPEECH}

_CONDITIONS = {"eye-contact": "e", "no-eye-contact": "n"}
_QUADS = {"training": "123456", "development": "7", "evaluation": "8"}


class MapTask(Corpus):
    """The HCRC Map Task Corpus, read from its timed units.

    Speech is the timed units and the noises marked unintelligible. The participants are `giver` and `follower`.

    Args:
        root: The folder that holds `Data/timed-units/`, or either of those two folders.

    Examples:
        >>> corpus = ts.MapTask("maptask")
        >>> corpus.recordings("development")[:2]  # doctest: +SKIP
        ['q7ec1', 'q7ec2']
        >>> corpus.load("q7ec1").participants  # doctest: +SKIP
        ('follower', 'giver')
    """

    @staticmethod
    def is_in(root: Path) -> bool:
        """Whether a folder holds the timed units of any dialogue."""
        return bool(_find_giver_files(root))

    @cached_property
    def splits(self) -> Mapping[str, list[str]]:
        """The dialogues of `all`, `eye-contact`, `no-eye-contact`, `training`, `development` and `evaluation`.

        The corpus has no split for training, so the last three are quads 1 to 6, 7 and 8, which share no speakers.
        """
        names = list(self._folders)
        splits = {"all": names}
        for split, condition in _CONDITIONS.items():
            splits[split] = [name for name in names if name[2] == condition]
        for split, quads in _QUADS.items():
            splits[split] = [name for name in names if name[1] in quads]
        return splits

    @cached_property
    def _folders(self) -> dict[str, Path]:
        """The folder of each dialogue's files."""
        paths = _find_giver_files(self.root)
        if not paths:
            raise InputError("holds no Data/timed-units of the Map Task", self.root)
        return {path.name.partition(".")[0]: path.parent for path in paths}

    def _load(self, name: str) -> Conversation:
        folder = self._folders[name]
        paths = {role: folder / f"{name}.{letter}.timed-units.xml" for role, letter in _FILE_LETTERS.items()}
        transcript = Transcript(paths["giver"], name)
        transcript.timings.marks_laughter = True
        for role, path in paths.items():
            with errors_in(path):
                _add_units(transcript, role, path)
            transcript.restart()
        sources = tuple(str(path.absolute()) for path in paths.values())
        return copy.replace(assemble([transcript.finish()]), marks_overlap=True, sources=sources)


def _find_giver_files(root: Path) -> list[Path]:
    for folder in (root, root / "timed-units", root / "Data/timed-units"):
        paths = find_files(folder, _GIVER_PATTERN)
        if paths:
            return paths
    return []


def _add_units(transcript: Transcript, participant: str, path: Path) -> None:
    """Add the timed units (`tu`) and the vocal noises in one participant's file, except those of no length."""
    transcript.declare(participant)
    for unit in read_xml(path):
        activity = Meaning.SPEECH if unit.tag == "tu" else _NOISE_MEANINGS.get(unit.get("type", ""))
        start = time_attribute(unit, "start")
        end = time_attribute(unit, "end")
        if activity and (start is None or end is None or start < end):
            transcript.add(participant, start, end, activity)
