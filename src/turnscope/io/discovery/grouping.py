"""Which recording, and which participant, a timing file stands for when it does not say.

A file with several participants is a recording. Files with one participant each are the sides of a recording.
"""

import itertools
from collections import Counter, defaultdict
from pathlib import Path

from turnscope.core.spans import Spans
from turnscope.io.annotations.tiernames import split_last, without_shared_ending
from turnscope.io.annotations.timingfile import plain_path
from turnscope.io.annotations.timings import UNNAMED, Timings, spans_of
from turnscope.io.files import errors_in
from turnscope.io.names import clean_name, folders_of, recording_key, shared_folder

_NO_SPEAKERS = (
    "The file holds no speaker information, so all its speech counts as one participant's. For turn-taking, use a "
    "file with speaker labels, or one file for each person."
)
_SHARE_OF_CHANCE = 0.85
"""Talk that overlaps at least this share of what chance gives comes from different conversations."""
_LEAST_CHANCE_OVERLAP_SECONDS = 20

type Sides = dict[str, Timings]
"""The files of one recording, by person."""


def group(parts: list[Timings], recording: str | None = None) -> list[list[Timings]]:
    """Name every part's recording and participants, and gather the parts of each recording.

    A `recording` that is no file's name joins files of one participant each, whatever they hold.
    """
    labels = _file_labels([part.path for part in parts if UNNAMED in (part.recording, *part.participants)])
    sides = [part for part in parts if part.recording == UNNAMED and len(part.participants) == 1]
    for part in parts:
        part.recording = part.recording or labels[part.path]
    insisted_name = None if recording in labels.values() else recording
    for medium, members in ({"": sides} if insisted_name else _by_medium(sides)).items():
        _join_sides(members, insisted_name, medium)

    recordings = defaultdict[str, list[Timings]](list)
    for part in parts:
        recordings[recording_key(part.recording)].append(part)
    for members in recordings.values():
        for part in members:
            if part.participants != [UNNAMED]:
                continue
            with errors_in(part.path):
                part.name_only_participant(clean_name(labels[part.path]))
            if len(members) == 1:
                part.notes.append(_NO_SPEAKERS)
    return list(recordings.values())


def by_stem[File](labels: list[str], files: list[File]) -> dict[str, dict[str, File]]:
    """Files by what comes before their label's last separator, and then by person."""
    groups = defaultdict[str, dict[str, File]](dict)
    for label, file in zip(labels, files, strict=True):
        stem, ending = split_last(label)
        person = ending if stem and not ending.isdigit() else label
        groups[stem][person] = file
    return groups


def seem_unrelated(parts: list[Timings]) -> bool:
    """People in one conversation overlap far less than chance would have it; those in different ones do not."""
    speech = [Spans.union(map(spans_of, part.speech.values())) for part in parts]
    overlap = 0.0
    by_chance = 0.0
    for first, second in itertools.pairwise(speech):
        shared = first.extent & second.extent
        if shared:
            by_chance += (first & shared).duration * (second & shared).duration / shared.duration
            overlap += (first & second).duration
    return by_chance > _LEAST_CHANCE_OVERLAP_SECONDS and overlap > _SHARE_OF_CHANCE * by_chance


def _file_labels(paths: list[Path]) -> dict[Path, str]:
    """Each file's stem, or its folder's name where files in several folders share one."""
    stems = [plain_path(path).stem for path in paths]
    folders = folders_of(paths)
    places = set(zip(stems, folders, strict=True))
    folders_with_stem = Counter(stem for stem, _ in places)
    stems_in_folder = Counter(folder for _, folder in places)
    labels = {}
    for path, stem, folder in zip(paths, stems, folders, strict=True):
        if folders_with_stem[stem] == 1:
            labels[path] = stem
        elif stems_in_folder[folder] == 1:
            labels[path] = folder.name
        else:
            labels[path] = f"{folder.name}_{stem}"
    return labels


def _by_medium(sides: list[Timings]) -> dict[str, list[Timings]]:
    """The files of each medium, where they name several. Otherwise all are under the empty name."""
    groups = defaultdict[str, list[Timings]](list)
    for side in sides:
        groups[recording_key(side.medium)].append(side)
    if len(groups.keys() - {""}) < 2:
        return {"": sides}
    return {members[0].medium: members for members in groups.values()}


def _join_sides(sides: list[Timings], insisted_name: str | None, medium: str) -> None:
    """Give the files that belong together one recording's name."""
    for stem, members in _sides_by_file_name(sides).items():
        insisted = insisted_name if len(members) == len(sides) else None
        if len(members) < 2 or (not insisted and seem_unrelated(list(members.values()))):
            continue
        _name_participants(members)
        name = insisted or stem or medium or shared_folder(side.path for side in sides)
        for part in members.values():
            part.recording = name


def _sides_by_file_name(sides: list[Timings]) -> dict[str, Sides]:
    """`visit1_doctor` and `visit1_patient` are the sides of `visit1`. Without such a pattern, all are one's."""
    labels = without_shared_ending([part.recording for part in sides])
    if len(set(labels)) < len(labels):  # one file in two formats, or one person's words and laughs
        return {}
    groups = by_stem(labels, sides)
    people = Counter(person for members in groups.values() for person in members)
    stems_recur = sum(len(members) > 1 for members in groups.values()) > 1
    people_recur = max(people.values(), default=0) > 1
    if len(groups) == 1 or stems_recur or people_recur:
        return groups
    return {"": dict(zip(labels, sides, strict=True))}


def _name_participants(members: Sides) -> None:
    """People keep the names that their files give them, unless those do not tell them apart."""
    stated = Counter(part.participants[0].casefold() for part in members.values())
    for person, part in members.items():
        name = part.participants[0].casefold()
        if name in (UNNAMED, person.casefold()) or stated[name] > 1:
            with errors_in(part.path):
                part.name_only_participant(clean_name(person))
    names = ", ".join(part.participants[0] for part in members.values())
    for part in members.values():
        part.notes.append(f"Each file was taken as one participant: {names}.")
