"""turnscope's own JSON: a whole conversation, alone or as part of `analysis.json`.

The field names of the classes here are the keys in the files.
"""

from contextlib import suppress
from pathlib import Path

import msgspec

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.results import Result
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.files import errors_in

FORMAT_VERSION = 1

type SpanList = list[tuple[float, float]]
"""The start and end of each span, in seconds."""


class ParticipantActivity(Result, frozen=True):
    """One participant's spans."""

    name: str
    speech: SpanList
    laughter: SpanList | None
    """None where the recording's laughter is unknown."""


class Activity(Result, frozen=True):
    """A `Conversation` as it is stored, without its name and sources."""

    observed: SpanList
    marks_overlap: bool
    notes: list[str]
    participants: list[ParticipantActivity]

    @classmethod
    def of(cls, talk: Conversation) -> Activity:
        """Convert a conversation to its stored form."""
        participants = []
        for name, speech in talk.speech.items():
            laughter = list(talk.laughter[name]) if talk.laughter else None
            participants.append(ParticipantActivity(name, list(speech), laughter))
        return cls(list(talk.observed), talk.marks_overlap, list(talk.notes), participants)


class Versioned(Result, frozen=True):
    """The one key that every stored document has, whatever its version."""

    format_version: int


class Document(Versioned, frozen=True):
    """The keys that `activity.json` and `analysis.json` share."""

    recording: str
    activity: Activity

    def conversation(self, path: Path) -> Conversation:
        """Rebuild the conversation, with `path` as its source."""
        people = self.activity.participants
        laughter = {person.name: person.laughter for person in people if person.laughter is not None}
        with errors_in(path):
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
    """Decode and validate the `text` of the file at `path`. Its version is checked before any other key."""
    try:
        version = msgspec.json.decode(text, type=Versioned).format_version
        if version != FORMAT_VERSION:
            raise InputError(f"format version {version} needs a newer turnscope", path)
        return msgspec.json.decode(text, type=kind)
    except msgspec.ValidationError as error:
        raise InputError(f"not turnscope's JSON: {error}", path) from None
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise InputError(f"not valid JSON: {error}", path) from None


def read(file: TimingFile) -> Conversation | list[Timings]:
    """Read the conversation in an `activity.json` or an `analysis.json`, or another program's `format_version` file."""
    try:
        return decode(file.path, file.text, Document).conversation(file.path)
    except InputError:
        if '"activity"' not in file.text:
            from turnscope.io.formats.json import reader

            with suppress(InputError):
                return reader.read(file)
        raise


def render(talk: Conversation) -> str:
    """Write everything that a conversation holds but its sources."""
    return Document(FORMAT_VERSION, talk.name, Activity.of(talk)).to_json()
