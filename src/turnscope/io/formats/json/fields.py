"""Which key of a record holds its start, end, speaker and so on, where neither a schema nor the user says."""

import re
from collections.abc import Mapping
from functools import lru_cache

from turnscope.io.annotations.layout import SECONDS_PER_UNIT
from turnscope.io.formats.json.records import Records, folded

type Fields = dict[str, list[str]]
"""For each role, the paths in a record that hold it, the best first."""
type Given = Mapping[str, str]
"""For some roles, the paths that may hold it, separated by `|`."""

TIME_ROLES = ("start", "end", "duration")

# What the folded key of each role may be, the likeliest first.
_TIME_STEMS = {
    "start": ["start", "begin", "onset", "from", "tmin", "xmin", "t0", "ts"],
    "end": ["end", "stop", "finish", "to", "until", "tmax", "xmax", "t1"],
    "duration": ["duration", "dur"],
    "offset": ["offset", "time", "timestamp"],
}
_UNITS = {
    **dict.fromkeys(["s", "sec", "secs", "seconds"], SECONDS_PER_UNIT["s"]),
    **dict.fromkeys(["ms", "msec", "millis", "milliseconds"], SECONDS_PER_UNIT["ms"]),
    **dict.fromkeys(["us", "micros", "microseconds"], SECONDS_PER_UNIT["us"]),
    "ticks": SECONDS_PER_UNIT["100ns"],
}
_ROLE_OF_STEM = {stem: (role, rank) for role, stems in _TIME_STEMS.items() for rank, stem in enumerate(stems)}
_TIME_KEY = re.compile(
    rf"(?:time|t|segment|turn|utterance)??(?P<stem>{'|'.join(_ROLE_OF_STEM)})(?:timestamp|timecode|time|offset|ts|at)?"
    rf"(?:(?:in)?(?P<unit>{'|'.join(_UNITS)}))?"
)
_SPAN_KEYS = ["timestamp", "timestamps", "time", "times", "segment", "span", "interval", "range"]
"""Keys under which a start and an end lie together, as an object or as a pair."""

_SPEAKER_STEMS = ["speaker", "spk", "spkr", "talker", "participant"]
_SPEAKER_ENDINGS = ["", "displayname", "name", "label", "id", "tag", "role", "number", "index"]
_KEYS = {
    "speaker": [*(stem + ending for stem in _SPEAKER_STEMS for ending in _SPEAKER_ENDINGS), "who", "role"],
    "text": ["word", "text", "transcript", "utterance", "sentence", "content", "body", "dialogue", "words"],
    "type": ["type", "label", "event"],
    "channel": ["channel", "channelid", "channelindex", "channellabel", "channeltag"],
    "recording": ["sessionid", "recordingid", "meetingid", "conversationid", "callid", "session", "recording"],
}
_RANKED_KEYS = {key: (rank, role, key) for role, keys in _KEYS.items() for rank, key in enumerate(keys)}

_CACHED_KEYS = 2**10


def find_fields(records: Records, given: Given) -> Fields:
    """Return the paths for each role that the records have. A role that is `given` is looked for nowhere else."""
    fields = _time_fields(records) or _span_fields(records)
    for _, role, key in sorted(_RANKED_KEYS[key] for key in records.keys if key in _RANKED_KEYS):
        if _suits(role, records.first(key)):
            fields.setdefault(role, []).append(key)
    for role, paths in given.items():
        fields[role] = [path for path in paths.split("|") if records.first(path) is not None]
    if "duration" in given and "end" not in given:
        fields.pop("end", None)
    return {role: paths for role, paths in fields.items() if paths}


def has_times(fields: Fields) -> bool:
    """Whether there is a start, and an end or a duration."""
    return "start" in fields and ("end" in fields or "duration" in fields)


def is_word_list(fields: Fields) -> bool:
    """Whether each record's text is a `word`."""
    return fields.get("text", [""])[0] == "word"


def stated_unit(path: str) -> float | None:
    """Return the unit in seconds that a key such as `start_ms` states."""
    match = _time_key(folded(path.rpartition(".")[2]))
    return _UNITS.get(match["unit"]) if match else None


def _time_fields(records: Records) -> Fields:
    """Of several keys for one time, that which states its unit is the surest."""
    ranked = []
    for key in records.keys:
        match = _time_key(key)
        if match and _suits("start", records.first(key)):
            role, rank = _ROLE_OF_STEM[match["stem"]]
            ranked.append((rank, match["unit"] is None, len(key), role, key))
    fields: Fields = {}
    for *_, role, key in sorted(ranked):
        fields.setdefault(role, [key])

    # An offset is where a span ends beside an onset, and where it starts beside a duration.
    offset = fields.pop("offset", None)
    if offset and "start" not in fields and fields:
        fields["start"] = offset
    elif offset and "end" not in fields and fields.get("start", [""])[0].startswith("onset"):
        fields["end"] = offset
    return fields if "start" in fields else {}


def _span_fields(records: Records) -> Fields:
    for key in filter(records.keys.__contains__, _SPAN_KEYS):
        span = records.first(key)
        if isinstance(span, list) and len(span) == 2 and not isinstance(span[0], list | dict):
            return {"start": [f"{key}.0"], "end": [f"{key}.1"]}
        if isinstance(span, dict) and (inner := _time_fields(Records([span]))):
            return {role: [f"{key}.{path}" for path in paths] for role, paths in inner.items()}
    return {}


@lru_cache(maxsize=_CACHED_KEYS)
def _time_key(key: str) -> re.Match[str] | None:
    return _TIME_KEY.fullmatch(key)


def _suits(role: str, value: object) -> bool:
    """Whether a key's value is of a type that the role can have. `words` may be text, or a list of timed words."""
    if role == "speaker":
        return value is not None
    if role == "start":
        return value is not None and not isinstance(value, bool | list)
    return isinstance(value, str) or (role in ("channel", "recording") and isinstance(value, int))
