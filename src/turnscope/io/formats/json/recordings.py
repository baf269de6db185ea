"""Which recording each segment belongs to, in a file that may hold several."""

import re
from collections import Counter
from itertools import pairwise

from turnscope.core.errors import InputError
from turnscope.io.annotations.layout import Part
from turnscope.io.formats.json.fields import has_times
from turnscope.io.formats.json.names import Names, read_names
from turnscope.io.formats.json.segments import Segments

_FILE_KEYS = ("audiofilepath", "audiopath", "audio", "file", "filename", "fileid", "path", "uri", "jobname")
"""Folded keys that may name a recording, but also one speaker's track or one utterance's clip."""
MEDIA_SUFFIX = re.compile(r"\.(?:wav|mp[34]|flac|ogg|opus|m4a|aac|aiff?|sph|webm|mov|mkv)(?=$|\?)", re.IGNORECASE)


def find_recordings(segments: Segments) -> Names:
    """Return the name of each segment's recording, or None for that which takes the file's name."""
    names = segments.inherited("recording")
    if "recording" in segments.given:
        return without_folders(names)
    if len(set(names)) > 1 or ("recording" in segments.table.fields and has_times(segments.table.fields)):
        return names
    return _by_file_key(segments) or [None] * len(names)  # the id of a file's only recording is no better a name


def check_one_recording(segments: Segments) -> None:
    """Refuse a list of transcripts whose times start again, unless each is another speaker's."""
    table = segments.table
    are_documents = not segments.schema.segments and not has_times(table.fields)
    owners = table.records if are_documents else table.records.parent
    if owners is None or len(owners.values) < 2:
        return
    finest = segments.words or table
    latest: dict[str | None, float] = {}
    for first, last in pairwise(finest.records.bounds(owners)):
        starts = [time for time in finest.starts[first:last] if time is not None]
        if not starts:
            continue
        speakers = set(finest.speakers[first:last])
        earliest = min(starts)
        if any(speaker in latest and earliest <= latest[speaker] / 2 for speaker in speakers):
            raise InputError(
                "holds several transcripts whose times start again; name the key that tells their recordings apart "
                "with --columns recording=KEY, or number them with recording=*"
            )
        latest |= dict.fromkeys(speakers, max(starts))


def without_folders(names: Names) -> Names:
    """Reduce the paths and addresses of audio files to their stems, as far as those differ."""
    stems = {name: _stem(name) for name in set(names) if name}
    counts = Counter(stems.values())
    return [stems[name] if name and counts[stems[name]] == 1 else name for name in names]


def _by_file_key(segments: Segments) -> Names | None:
    """Return the names of several files, unless each holds a single utterance or is a different speaker's track."""
    table = segments.table
    for records in table.records.lineage():
        key = next((key for key in _FILE_KEYS if key in records.keys and isinstance(records.first(key), str)), None)
        if key is None:
            continue
        names = table.records.inherit(records, read_names(records, [key]))
        file_count = len(set(names))
        voices = set(zip(names, table.speakers, strict=True))
        are_clips = records is table.records and file_count == len(names) and has_times(table.fields)
        are_tracks = len(voices) == file_count == len(set(table.speakers))
        if file_count > 1 and not are_clips and not are_tracks:
            segments.parts.append(Part("field", records.spelling(key), "recording"))
            return without_folders(names)
    return None


def _stem(name: str) -> str:
    suffix = MEDIA_SUFFIX.search(name)
    return name[: suffix.start()].replace("\\", "/").rpartition("/")[2] if suffix else name
