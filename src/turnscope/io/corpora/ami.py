"""The AMI Meeting Corpus's manual annotations, in the format of the NITE XML Toolkit (NXT)."""

import copy
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from xml.etree.ElementTree import Element

from turnscope.core.conversation import Conversation
from turnscope.core.labels import Label
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.io.annotations.labels import Meaning
from turnscope.io.annotations.timings import assemble
from turnscope.io.annotations.transcript import Transcript
from turnscope.io.corpora.base import Corpus, read_xml, time_attribute
from turnscope.io.files import errors_in

_MEETINGS_FILE = "corpusResources/meetings.xml"
_ACT_TYPES_FILE = "ontologies/da-types.xml"
_NITE_ID = "{http://nite.sourceforge.net/}id"
_LINKED_ID = re.compile(r"id\((.*?)\)")
"""An id in a link, which names one element or the two ends of a range: `file.xml#id(first)..id(last)`."""

_SPLITS = ("training", "development", "unseen", "scenario", "nonscenario")
_SPLIT_ATTRIBUTES = ("seen_type", "visibility", "type")


class AMI(Corpus):
    """The AMI Meeting Corpus, read from its manual annotations.

    Speech is the timed words, and participants have the corpus's own ids, such as `MEE068`. Laughs that have no
    duration in the corpus are counted in a note and not measured.

    Args:
        root: The folder that holds `words/` and `corpusResources/`.

    Examples:
        >>> corpus = ts.AMI("ami")
        >>> corpus.load("ES2002a").participants  # doctest: +SKIP
        ('FEE005', 'MEE006', 'MEE007', 'MEE008')
        >>> corpus.roles("ES2002a")["FEE005"]  # doctest: +SKIP
        'PM'
    """

    @staticmethod
    def is_in(root: Path) -> bool:
        """Whether a folder holds the list of meetings and their words."""
        return (root / _MEETINGS_FILE).is_file() and (root / "words").is_dir()

    @cached_property
    def splits(self) -> Mapping[str, list[str]]:
        """The meetings of `all`, `training`, `development`, `unseen`, `scenario` and `nonscenario`.

        The splits are those that `meetings.xml` marks. Training, development and unseen are scenario meetings only.
        """
        splits = {"all": list(self._meetings)}
        for split in _SPLITS:
            splits[split] = [name for name, meeting in self._meetings.items() if _is_in_split(meeting, split)]
        return splits

    def roles(self, name: str) -> dict[str, str]:
        """Look up each participant's role in a scenario meeting.

        Args:
            name: The meeting.

        Returns:
            For each participant, `PM` (project manager), `ID` (industrial designer), `UI` (user interface designer)
            or `ME` (marketing expert). A meeting without roles gives an empty dictionary.

        Raises:
            InputError: If there is no such meeting.
        """
        roles = {}
        for speaker in self._speakers(name):
            role = speaker.get("role")
            if role:
                roles[speaker.get("global_name", "")] = role
        return roles

    def labels(self, task: str, name: str) -> list[Label]:
        """Read the corpus's own labels of a meeting.

        Args:
            task: `participants` for the roles, or `acts` for dialog acts of AMI's own types, such as `bck` for a
                backchannel.
            name: The meeting.

        Returns:
            The labels, with times in seconds.

        Raises:
            InputError: For any other task, or if there is no such meeting.
        """
        if task == "participants":
            return [Label(name, participant, role) for participant, role in self.roles(name).items()]
        if task == "acts":
            ontology = read_xml(self.root / _ACT_TYPES_FILE)
            act_types = {element.get(_NITE_ID): element.get("name", "") for element in ontology.iter()}
            return [label for speaker in self._speakers(name) for label in self._read_acts(name, speaker, act_types)]
        return super().labels(task, name)

    @cached_property
    def _meetings(self) -> dict[str, Element]:
        """The entries in the list of meetings for those whose words are in the folder."""
        transcribed = {path.name.partition(".")[0] for path in self.root.glob("words/*.words.xml")}
        listing = read_xml(self.root / _MEETINGS_FILE)
        entries = {meeting.get("observation", ""): meeting for meeting in listing.iter("meeting")}
        return {name: entries[name] for name in sorted(transcribed & entries.keys())}

    def _speakers(self, name: str) -> Iterator[Element]:
        self._check_recording(name)
        return self._meetings[name].iter("speaker")

    def _words_path(self, name: str, speaker: Element) -> Path:
        # Files go by the agent's letter, which is not always the channel's.
        return self.root / "words" / f"{name}.{speaker.get('nxt_agent')}.words.xml"

    def _read_acts(self, name: str, speaker: Element, act_types: Mapping[str | None, str]) -> Iterator[Label]:
        """Yield one speaker's dialog acts. Each act links to its type and to its first and last word."""
        path = self.root / "dialogueActs" / f"{name}.{speaker.get('nxt_agent')}.dialog-act.xml"
        if not path.exists():
            return
        words = list(read_xml(self._words_path(name, speaker)))
        word_indices = {word.get(_NITE_ID): index for index, word in enumerate(words)}
        for act in read_xml(path):
            links = [link for child in act for link in _LINKED_ID.findall(child.get("href", ""))]
            types = [act_types[link] for link in links if link in act_types]
            indices = [word_indices[link] for link in links if link in word_indices]
            times = _word_times(words[min(indices) : max(indices) + 1]) if indices else []
            if types and times:
                yield Label(name, _participant(speaker), types[0], min(times), max(times))

    def _load(self, name: str) -> Conversation:
        transcript = Transcript(self.root / _MEETINGS_FILE, name)
        transcript.timings.marks_laughter = True
        sources = []
        for speaker in self._speakers(name):
            path = self._words_path(name, speaker)
            sources.append(str(path.absolute()))
            with errors_in(path):
                _add_words(transcript, _participant(speaker), path)
            transcript.restart()
        talk = assemble([transcript.finish()])
        return copy.replace(talk, marks_overlap=True, sources=(*talk.sources, *sources))


def _is_in_split(meeting: Element, split: str) -> bool:
    return any(meeting.get(attribute) == split for attribute in _SPLIT_ATTRIBUTES)


def _participant(speaker: Element) -> str | None:
    return speaker.get("global_name") or speaker.get("nxt_agent")


def _word_times(elements: list[Element]) -> list[float]:
    """Every start and end, in seconds, of the words among `elements`."""
    words = [element for element in elements if element.tag == "w"]
    times = [time_attribute(word, edge) for word in words for edge in ("starttime", "endtime")]
    return [time / TICKS_PER_SECOND for time in times if time is not None]


def _add_words(transcript: Transcript, participant: str | None, path: Path) -> None:
    """Add the words and laughs in one participant's file."""
    transcript.declare(participant)
    for element in read_xml(path):
        is_word = element.tag == "w" and element.get("punc") != "true"
        is_laugh = element.tag == "vocalsound" and element.get("type") == "laugh"
        if not (is_word or is_laugh):
            continue
        start = time_attribute(element, "starttime")
        end = time_attribute(element, "endtime")
        if start is None or end is None or start < end:
            transcript.add(participant, start, end, Meaning.LAUGHTER if is_laugh else Meaning.SPEECH)
        elif is_laugh:
            # A laugh of no length is still counted. A word of no length lies between its neighbours, and is dropped.
            transcript.add(participant, None, None, Meaning.LAUGHTER)
