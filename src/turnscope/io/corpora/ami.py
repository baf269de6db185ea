"""The AMI Meeting Corpus's manual annotations, in NXT."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from xml.etree.ElementTree import Element

from turnscope.core.conversation import Conversation
from turnscope.core.labels import Label
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.io.annotations.labels import Meaning
from turnscope.io.annotations.timings import assemble
from turnscope.io.annotations.transcript import Transcript
from turnscope.io.corpora.base import Corpus, read_xml, time_of
from turnscope.io.files import naming

_LISTING = "corpusResources/meetings.xml"
_ID = "{http://nite.sourceforge.net/}id"


class AMI(Corpus):
    """Speech is the timed words, and participants have the corpus's own ids, such as `MEE068`."""

    @staticmethod
    def is_in(root: Path) -> bool:
        return (root / _LISTING).is_file() and (root / "words").is_dir()

    @cached_property
    def _meetings(self) -> dict[str, Element]:
        present = {path.name.partition(".")[0] for path in self.root.glob("words/*.words.xml")}
        listed = {meeting.get("observation", ""): meeting for meeting in read_xml(self.root / _LISTING).iter("meeting")}
        return {name: listed[name] for name in sorted(present & listed.keys())}

    @cached_property
    def splits(self) -> Mapping[str, list[str]]:
        """As `meetings.xml` marks them. The first three hold scenario meetings only."""
        marks = {name: (m.get("seen_type"), m.get("visibility"), m.get("type")) for name, m in self._meetings.items()}
        names = ("training", "development", "unseen", "scenario", "nonscenario")
        return {"all": list(marks), **{split: [name for name in marks if split in marks[name]] for split in names}}

    def roles(self, name: str) -> dict[str, str]:
        """Each participant's role in a scenario meeting: `PM`, `ID`, `UI` or `ME`."""
        speakers = self._meetings[self._checked(name)].iter("speaker")
        return {speaker.get("global_name", ""): role for speaker in speakers if (role := speaker.get("role"))}

    def labels(self, task: str, name: str) -> list[Label]:
        """Roles for `participants`, and for `acts` the corpus's own types, such as `bck` for a backchannel."""
        if task == "participants":
            return [Label(name, person, role) for person, role in self.roles(name).items()]
        if task != "acts":
            return super().labels(task, name)
        types = {one.get(_ID): one.get("name", "") for one in read_xml(self.root / "ontologies/da-types.xml").iter()}
        labels = []
        for speaker in self._meetings[self._checked(name)].iter("speaker"):
            stem, person = f"{name}.{speaker.get('nxt_agent')}", speaker.get("global_name") or speaker.get("nxt_agent")
            if not (path := self.root / "dialogueActs" / f"{stem}.dialog-act.xml").exists():
                continue
            words = list(read_xml(self.root / "words" / f"{stem}.words.xml"))
            places = {word.get(_ID): place for place, word in enumerate(words)}
            for act in read_xml(path):
                named = [one for part in act for one in re.findall(r"id\((.*?)\)", part.get("href", ""))]
                kinds, own = (
                    [types[one] for one in named if one in types],
                    [places[one] for one in named if one in places],
                )
                spoken = [word for word in words[min(own, default=0) : max(own, default=-1) + 1] if word.tag == "w"]
                times = [
                    time / TICKS_PER_SECOND
                    for word in spoken
                    for edge in ("starttime", "endtime")
                    if (time := time_of(word.get(edge))) is not None
                ]
                if kinds and times:
                    labels.append(Label(name, person, kinds[0], min(times), max(times)))
        return labels

    def _load(self, name: str) -> Conversation:
        transcript = Transcript(self.root / _LISTING, name)
        transcript.timings.marks_laughter = True
        paths = []
        for speaker in self._meetings[name].iter("speaker"):
            # Files go by the agent's letter, which is not always the channel's.
            path = self.root / "words" / f"{name}.{speaker.get('nxt_agent')}.words.xml"
            person = speaker.get("global_name") or speaker.get("nxt_agent")
            paths.append(str(path.absolute()))
            with naming(path):
                transcript.declare(person)
                for element in read_xml(path):
                    laughs = element.tag == "vocalsound" and element.get("type") == "laugh"
                    if laughs or (element.tag == "w" and element.get("punc") != "true"):
                        start, end = time_of(element.get("starttime")), time_of(element.get("endtime"))
                        if start is not None and end is not None and end <= start:
                            start = end = None
                            if not laughs:
                                continue  # a word that the aligner gave no time lies between its neighbours
                        transcript.add(person, start, end, Meaning.LAUGHTER if laughs else Meaning.SPEECH)
            transcript.restart()
        talk = assemble([transcript.finish()])
        return replace(talk, marks_overlap=True, sources=(*talk.sources, *paths))
