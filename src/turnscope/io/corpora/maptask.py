"""The HCRC Map Task Corpus, in NXT."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.io.annotations.labels import Meaning
from turnscope.io.annotations.timings import assemble
from turnscope.io.annotations.transcript import Transcript
from turnscope.io.corpora.base import Corpus, find, read_xml, time_of
from turnscope.io.files import naming

_ROLES = {"g": "giver", "f": "follower"}
_NOISES = {"laugh": Meaning.LAUGHTER, "unintelligible": Meaning.SPEECH}


def _givers(root: Path) -> list[Path]:
    pattern = "q[0-9][en]c[0-9].g.timed-units.xml"
    return (
        find(root, pattern, 0)
        or find(root, f"timed-units/{pattern}", 0)
        or find(root, f"Data/timed-units/{pattern}", 0)
    )


class MapTask(Corpus):
    """Speech is the timed units, and the participants are `giver` and `follower`."""

    @staticmethod
    def is_in(root: Path) -> bool:
        return bool(_givers(root))

    @cached_property
    def _folders(self) -> dict[str, Path]:
        if not (paths := _givers(self.root)):
            raise InputError("holds no Data/timed-units of the Map Task", self.root)
        return {path.name[:5]: path.parent for path in paths}

    @cached_property
    def splits(self) -> Mapping[str, list[str]]:
        """The corpus's two conditions. It has no split for training, so these go by quad, and share no speakers."""
        rules = {"eye-contact": (2, "e"), "no-eye-contact": (2, "n"), "training": (1, "123456")}
        rules |= {"development": (1, "7"), "evaluation": (1, "8")}
        names = list(self._folders)
        return {"all": names, **{split: [n for n in names if n[at] in marks] for split, (at, marks) in rules.items()}}

    def _load(self, name: str) -> Conversation:
        paths = {person: self._folders[name] / f"{name}.{side}.timed-units.xml" for side, person in _ROLES.items()}
        transcript = Transcript(paths["giver"], name)
        transcript.timings.marks_laughter = True
        for person, path in paths.items():
            with naming(path):
                transcript.declare(person)
                for unit in read_xml(path):
                    what = Meaning.SPEECH if unit.tag == "tu" else _NOISES.get(unit.get("type", ""))
                    start, end = time_of(unit.get("start")), time_of(unit.get("end"))
                    if what and (start is None or end is None or start < end):
                        transcript.add(person, start, end, what)
            transcript.restart()
        sources = [str(path.absolute()) for path in paths.values()]
        return replace(assemble([transcript.finish()]), marks_overlap=True, sources=tuple(sources))
