"""Label Studio's exports of audio tasks, in which a region's label and its text are separate results."""

import re
from collections import Counter
from typing import Any

import msgspec
from msgspec import Struct

from turnscope.core.errors import InputError, counted
from turnscope.io.formats.json.names import is_event
from turnscope.io.formats.json.recordings import MEDIA_SUFFIX
from turnscope.io.formats.json.records import Records

_SPEECH_LABELS = {"speech", "voice", "segment", "utterance"}
"""Labels that say that somebody speaks, and not who."""
_UPLOAD_PREFIX = re.compile(r"(?<![^/])[0-9a-f]{8}-")
"""What Label Studio puts before the name of an uploaded file."""


class _Value(Struct):
    start: object = None
    end: object = None
    labels: list[str] = []
    choices: list[str] = []
    text: list[str] | str = []


class _Result(Struct):
    value: _Value | None = None
    id: str | int | None = None


class _Annotation(Struct):
    result: list[_Result] = []
    was_cancelled: bool = False
    ground_truth: bool = False


class _Task(Struct):
    data: dict[str, Any] = {}
    annotations: list[_Annotation] = []
    completions: list[_Annotation] = []
    """What the first releases call annotations."""
    predictions: list[_Annotation] = []


def as_segments(documents: Records) -> tuple[Records, list[str]]:
    """Return a plain segment for each region of each task, and notes of what was left out."""
    tasks = _tasks(documents)
    names = [_audio_name(task) for task in tasks]
    name_counts = Counter(names)
    segments: list[object] = []
    unused_count = empty_count = 0
    for number, (task, name) in enumerate(zip(tasks, names, strict=True), 1):
        versions = _versions(task)
        if not versions:
            empty_count += 1
            continue
        unused_count += len(versions) - 1
        recording = name if name_counts[name] == 1 else f"task-{number}"
        segments += [segment | {"recording": recording} for segment in _regions(versions[-1])]
    notes = []
    if unused_count:
        others = counted(unused_count, "other annotation")
        notes.append(f"Each task's ground truth, or else its last annotation, was read. Left out: {others}.")
    if empty_count:
        notes.append(f"Left out for having no annotated region: {counted(empty_count, 'task')}.")
    return Records(segments), notes


def _tasks(documents: Records) -> list[_Task]:
    """Return the tasks of a full export, or of one in JSON-MIN, which has a flat record for each annotation."""
    if documents.first("annotation_id") is None:
        return msgspec.convert(documents.values, list[_Task])
    tasks: dict[str, _Task] = {}
    for record in documents.objects:
        lists = (value for value in record.values() if isinstance(value, list))
        regions = [item for items in lists for item in items if isinstance(item, dict)]
        results = [_Result(value) for value in msgspec.convert(regions, list[_Value])]
        task_id = msgspec.convert(record.get("id"), int | str | None)
        tasks.setdefault(str(task_id), _Task(record)).annotations.append(_Annotation(results))
    return list(tasks.values())


def _audio_name(task: _Task) -> str | None:
    files = (value for value in task.data.values() if isinstance(value, str) and MEDIA_SUFFIX.search(value))
    address = next(files, None)
    if address is None:
        return None
    return _UPLOAD_PREFIX.sub("", address) if "upload/" in address else address


def _versions(task: _Task) -> list[_Annotation]:
    """Return the annotations that have regions, or else such predictions, with the one to read last."""
    for annotations in (task.annotations + task.completions, task.predictions):
        usable = [annotation for annotation in annotations if not annotation.was_cancelled and _values(annotation)]
        if usable:
            return sorted(usable, key=lambda annotation: annotation.ground_truth)
    return []


def _values(annotation: _Annotation) -> list[list[_Value]]:
    """Return the results of each region, which share its id."""
    by_region: dict[object, list[_Value]] = {}
    for index, result in enumerate(annotation.result):
        if result.value and result.value.start is not None:
            by_region.setdefault(result.id or (index,), []).append(result.value)
    return list(by_region.values())


def _regions(annotation: _Annotation) -> list[dict[str, object]]:
    """A region's labels name its speakers or say what is heard. Where they name nobody, its choices may."""
    segments = []
    for values in _values(annotation):
        if any(value.labels and isinstance(value.text, str) for value in values):
            raise InputError("holds Label Studio's regions of text, which have no times")
        labels = [label for value in values for label in value.labels]
        choices = [choice for value in values for choice in value.choices]
        speakers = _people(labels) or _people(choices)
        lines = [line for value in values for line in ([value.text] if isinstance(value.text, str) else value.text)]
        text = next(filter(is_event, labels), " ".join(lines))
        span = {"start": values[0].start, "end": values[0].end, "text": text}
        segments += [span | {"speaker": speaker} for speaker in speakers] or [span]
    return segments


def _people(labels: list[str]) -> list[str]:
    return [label for label in labels if not is_event(label) and label.lower() not in _SPEECH_LABELS]
