"""turnscope's own JSON: a whole Conversation, alone or as part of `analysis.json`."""

from pathlib import Path
from typing import TypeVar

import msgspec

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.results import Result
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.files import naming

FORMAT_VERSION = 1

Pairs = list[tuple[float, float]]
Stored = TypeVar("Stored")


class ParticipantActivity(Result, frozen=True):
    name: str
    speech: Pairs
    laughter: Pairs | None


class Activity(Result, frozen=True):
    """A Conversation as it is stored."""

    observed: Pairs
    marks_overlap: bool
    notes: list[str]
    participants: list[ParticipantActivity]

    @classmethod
    def of(cls, talk: Conversation) -> Activity:
        participants = [
            ParticipantActivity(name, list(spans), list(talk.laughter[name]) if talk.laughter else None)
            for name, spans in talk.speech.items()
        ]
        return cls(list(talk.observed), talk.marks_overlap, list(talk.notes), participants)


class Versioned(Result, frozen=True):
    format_version: int


class Document(Versioned, frozen=True):
    """The keys that `activity.json` and `analysis.json` share."""

    recording: str
    activity: Activity

    def conversation(self, path: Path) -> Conversation:
        people = self.activity.participants
        laughter = {person.name: person.laughter for person in people if person.laughter is not None}
        with naming(path):
            if len({person.name for person in people}) < len(people):
                raise InputError("two participants have the same name")
            return Conversation(
                {person.name: person.speech for person in people},
                self.recording,
                laughter=laughter or None,
                observed=self.activity.observed,
                marks_overlap=self.activity.marks_overlap,
                notes=self.activity.notes,
                sources=[str(path.absolute())],
            )


def decode[Stored](path: Path, text: str | bytes, kind: type[Stored]) -> Stored:
    """Validate a stored document."""
    try:
        version = msgspec.json.decode(text, type=Versioned).format_version
        if version != FORMAT_VERSION:
            raise InputError(f"format version {version} needs a newer turnscope", path)
        return msgspec.json.decode(text, type=kind)
    except msgspec.ValidationError as error:
        raise InputError(f"not turnscope's JSON: {error}", path) from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}", path) from None


def read(file: TimingFile) -> Conversation:
    return decode(file.path, file.text, Document).conversation(file.path)


def render(talk: Conversation) -> str:
    return Document(FORMAT_VERSION, talk.name, Activity.of(talk)).to_json()
