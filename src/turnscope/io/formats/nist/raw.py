"""The times of an RTTM file's records one by one, of every type, for scoring as NIST's md-eval does.

A `Conversation` has merged the records that touch, and has dropped most types.
"""

from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.io.annotations.records import TimeReader, records
from turnscope.io.annotations.timingfile import plain_path
from turnscope.io.files import read_text
from turnscope.io.formats.nist.records import BLANKS, MIN_FIELDS, UNUSED_TYPES, Record, is_rttm, parse_record
from turnscope.io.names import recording_key
from turnscope.io.readers import READERS

type RawRecords = dict[str, list[tuple[int, int]]]
"""For each type of record, the start and the end of each one in ticks."""

_CACHED_FILES = 8
"""One file may hold every recording of a corpus, and is then parsed only once."""
_HEAD_LINES = 200


def records_of(talk: Conversation) -> RawRecords:
    """Read a conversation's records again from those of its sources that are RTTM. Other input has none."""
    audio = {track.path for track in talk.tracks}
    raw: RawRecords = defaultdict(list)
    for path in (Path(source) for source in talk.sources if source not in audio):
        by_recording = _read_source(path)
        own = by_recording.get(recording_key(talk.name), {})
        if len(by_recording) == 1:  # the conversation may have been named for its file
            (own,) = by_recording.values()
        for kind, spans in own.items():
            raw[kind] += spans
    return dict(raw)


def _read_source(path: Path) -> dict[str, RawRecords]:
    suffix = plain_path(path).suffix.lower()
    if READERS.get(suffix, "nist.rttm") != "nist.rttm" or suffix == ".uem" or path.is_dir():
        return {}
    if not path.is_file():
        raise InputError("md-eval's convention reads the reference a second time, so it has to be a file", path)
    status = path.stat()
    return _read(path, suffix == ".rttm", (status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=_CACHED_FILES)
def _read(path: Path, is_named_rttm: bool, version: tuple[int, int]) -> dict[str, RawRecords]:
    """Read each recording's records, by its key. `version` keeps a file that has changed out of the cache."""
    try:
        text = read_text(path)
    except InputError:
        if is_named_rttm:
            raise
        return {}
    if not is_named_rttm and not is_rttm(text.split("\n", _HEAD_LINES)[:_HEAD_LINES]):
        return {}
    read_time = TimeReader(text)
    key_of = cache(recording_key)
    by_recording = defaultdict[str, RawRecords](lambda: defaultdict(list))
    for _, fields in records(text, MIN_FIELDS):
        try:
            record = _parse(fields)
            start = read_time(record.start.rstrip("*"), "start")
            duration = 0 if record.duration in BLANKS else read_time(record.duration.rstrip("*"), "duration")
        except InputError:
            continue  # a title, or a record without a time; the reader has refused anything worse
        name = path.stem if record.recording in BLANKS else record.recording
        by_recording[key_of(name)][record.kind].append((start, start + duration))
    return dict(by_recording)


def _parse(fields: list[str]) -> Record:
    kind = fields[0].upper()
    if kind not in UNUSED_TYPES:
        return parse_record(fields)
    # Only the first five fields are wanted, which are all that a NOSCORE record has.
    return parse_record(["NOSCORE", *fields[1:]])._replace(kind=kind)
