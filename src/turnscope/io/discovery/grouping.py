"""Which recording, and which participant, a file stands for when it does not say.

A file with several participants is a recording. Files with one participant each are the sides of a recording.
"""

import itertools
from collections import Counter, defaultdict
from pathlib import Path
from typing import TypeVar

from turnscope.core.spans import Spans
from turnscope.io.annotations.tiernames import split_last, without_shared_ending
from turnscope.io.annotations.timingfile import plain_path
from turnscope.io.annotations.timings import UNNAMED, Timings, spans_of
from turnscope.io.files import naming
from turnscope.io.names import clean_name, folders_of, recording_key, shared_folder

File = TypeVar("File")

_NO_SPEAKERS = (
    "The file holds no speaker information, so all its speech counts as one participant's. For turn-taking, use a "
    "file with speaker labels, or one file for each person."
)


def group(parts: list[Timings], recording: str | None = None) -> list[list[Timings]]:
    """Name every part's recording and participants, and gather the parts of each recording.

    A `recording` that is no file's name joins files of one participant each, whatever they hold.
    """
    in_need = [part.path for part in parts if UNNAMED in (part.recording, *part.participants)]
    labels = _labels(list(dict.fromkeys(in_need)))
    sides = [part for part in parts if part.recording == UNNAMED and len(part.participants) == 1]
    for part in parts:
        part.recording = part.recording or labels[part.path]
    for name, members in _by_file_name(sides):
        insisted = recording if len(members) == len(sides) and recording not in labels.values() else None
        if len(members) > 1 and (insisted or not _seem_unrelated(list(members.values()))):
            _name_sides(members)
            name = insisted or name or shared_folder(side.path for side in sides)
            for part in members.values():
                part.recording = name

    recordings: defaultdict[str, list[Timings]] = defaultdict(list)
    for part in parts:
        recordings[recording_key(part.recording)].append(part)
    for found in recordings.values():
        for part in found:
            if part.participants == [UNNAMED]:
                with naming(part.path):
                    part.name_only_participant(clean_name(labels[part.path]))
                part.notes += [_NO_SPEAKERS] * (len(found) == 1)
    return list(recordings.values())


def _labels(paths: list[Path]) -> dict[Path, str]:
    """Each file's stem, or its folder's name where files in several folders share one."""
    stems = [plain_path(path).stem for path in paths]
    folders = folders_of(paths)
    places = Counter(stem for stem, _ in set(zip(stems, folders, strict=True)))
    crowded = Counter(folder for _, folder in set(zip(stems, folders, strict=True)))
    return {
        path: stem if places[stem] == 1 else folder.name if crowded[folder] == 1 else f"{folder.name}_{stem}"
        for path, stem, folder in zip(paths, stems, folders, strict=True)
    }


def _by_file_name(sides: list[Timings]) -> list[tuple[str, dict[str, Timings]]]:
    """The sides of each recording by person: `visit1_doctor` and `visit1_patient` are `visit1`."""
    labels = without_shared_ending([part.recording for part in sides])
    if len(set(labels)) < len(labels):  # one file in two formats, or one person's words and laughs
        return []
    groups = by_stem(labels, sides)
    people = Counter(person for members in groups.values() for person in members)
    several = sum(len(members) > 1 for members in groups.values()) > 1 or max(people.values(), default=0) > 1
    if len(groups) == 1 or several:
        return list(groups.items())
    return [("", dict(zip(labels, sides, strict=True)))]


def by_stem[File](labels: list[str], files: list[File]) -> dict[str, dict[str, File]]:
    """By what comes before each label's last separator, and then by person."""
    groups: defaultdict[str, dict[str, File]] = defaultdict(dict)
    for label, file in zip(labels, files, strict=True):
        prefix, person = split_last(label)
        groups[prefix][label if person.isdigit() or not prefix else person] = file
    return groups


def _name_sides(members: dict[str, Timings]) -> None:
    """People keep the names that their files give them, unless those do not tell them apart."""
    own = Counter(part.participants[0].casefold() for part in members.values())
    for person, part in members.items():
        name = part.participants[0].casefold()
        if name in (UNNAMED, person.casefold()) or own[name] > 1:
            with naming(part.path):
                part.name_only_participant(clean_name(person))
    names = ", ".join(part.participants[0] for part in members.values())
    for part in members.values():
        part.notes.append(f"Each file was taken as one participant: {names}.")


def _seem_unrelated(sides: list[Timings]) -> bool:
    """People in one conversation overlap far less than chance would have it; those in different ones do not."""
    speech = [Spans.union(map(spans_of, part.speech.values())) for part in sides]
    by_chance = together = 0.0
    for one, other in itertools.pairwise(speech):
        shared = one.extent & other.extent
        if shared:
            by_chance += (one & shared).duration * (other & shared).duration / shared.duration
            together += (one & other).duration
    return by_chance > 20 and together > 0.85 * by_chance
