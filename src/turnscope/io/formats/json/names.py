"""The names of speakers, channels and recordings, in whatever form JSON gives them."""

import re
from collections.abc import Collection, Sequence

from turnscope.io.annotations.labels import Meaning, meaning
from turnscope.io.formats.json.records import Column, MalformedError, Records, coalesce

type Names = Sequence[str | None]

_NO_NAMES = ("", "?")
_NAME_KEYS = ("display_name", "displayName", "name", "label", "id")
"""What names a speaker who is given as an object."""
_LABEL_KEYS = ("label", "labels", "name", "author", "source", "user", "sid", "voice", "character", "person")
"""Keys that hold a speaker in some files, and words or a title in others."""
_NUMBERED_SPEAKER = re.compile(r"(?:speaker|spk)[\W_]*\w{1,3}|[A-Z]", re.IGNORECASE)
_MAX_GUESSED_SPEAKERS = 16


def read_names(records: Records, paths: list[str], nobody: Collection[str] = ()) -> Names:
    """Return each record's speaker, channel or recording as text, from the first of `paths` that gives it one."""
    names: Names = [None] * len(records.values)
    for number, path in enumerate(paths):
        values = records.column(path)
        if not set(map(type, values)) <= {str, int, type(None)}:
            values = [_plain_name(value, records, index, path) for index, value in enumerate(values)]
        spellings = {value: _spelling(value, nobody) for value in set(values)}
        column = [spellings[value] for value in values]
        names = coalesce(names, column) if number else column
        if None not in names:
            break
    return names


def label_key(records: Records, must_be_numbered: bool = False) -> str | None:
    """Return a key such as `label` if its values are speakers: they are like `SPEAKER_01`, or a few that recur."""
    for key in _LABEL_KEYS:
        if isinstance(records.first(key), str | int | list) and _are_speakers(records.column(key), must_be_numbered):
            return key
    return None


def is_event(label: str | None) -> bool:
    """Whether a label, such as `noise` or `laughter`, says what is heard and not who speaks."""
    return label is not None and any(map(str.isalpha, label)) and Meaning.SPEECH not in meaning(label)


def _are_speakers(values: Column, must_be_numbered: bool) -> bool:
    values = [value[0] if isinstance(value, list) and len(value) == 1 else value for value in values]
    if any(isinstance(value, list | dict) for value in values):
        return False
    labels = [str(value) for value in values if value is not None]
    if len(distinct := set(labels)) > _MAX_GUESSED_SPEAKERS and not any(map(_NUMBERED_SPEAKER.fullmatch, distinct)):
        return False
    names = {label for label in distinct if not is_event(label)}
    if names and all(map(_NUMBERED_SPEAKER.fullmatch, names)):
        return True
    return not must_be_numbered and 1 < len(names) <= _MAX_GUESSED_SPEAKERS and len(distinct) < len(labels)


def _plain_name(value: object, records: Records, index: int, path: str) -> object:
    """Reduce a list of one name, an object with a name, or a number that pandas has made a float."""
    if isinstance(value, list) and len(value) <= 1:
        value = value[0] if value else None
    if isinstance(value, dict) and (not value or any(key in value for key in _NAME_KEYS)):
        value = next((value[key] for key in _NAME_KEYS if value.get(key) not in (None, "")), None)
    if isinstance(value, list | dict):
        raise MalformedError.of(records, index, path, "expected one name or number")
    if isinstance(value, float):
        return int(value) if value.is_integer() else None if value != value else value
    return value


def _spelling(value: object, nobody: Collection[str]) -> str | None:
    name = "" if value is None else str(value)
    return None if name.strip() in _NO_NAMES or name in nobody else name
