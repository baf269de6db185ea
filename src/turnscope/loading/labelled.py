"""Audio together with its true timings, for adapting a detector."""

from collections.abc import Sequence
from copy import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, quoted
from turnscope.core.spans import Spans
from turnscope.detection.api import tracks_of
from turnscope.io.annotations.timingfile import TierChoice
from turnscope.io.discovery.inputs import stem_of
from turnscope.io.discovery.recording import Recording
from turnscope.io.discovery.search import discover, timings_in
from turnscope.io.discovery.selection import Selection
from turnscope.io.names import recording_key

if TYPE_CHECKING:
    from turnscope.io.audio.tracks import Tracks


def load_labelled(
    inputs: Sequence[Path], labels: Path | None, selection: Selection
) -> list[tuple[Tracks, Conversation]]:
    """Each recording's tracks with its timings: those of its name in `labels`, or else those beside the audio."""
    tiers = TierChoice.of(selection.tiers, selection.laughter_tiers, optional=True)
    of_tracks = Selection(names=selection.names, channels=selection.channels)
    recordings = discover(inputs, of_tracks, audio_only=True).readable()
    given = discover(labels, selection, tiers=tiers).readable() if labels else []

    @cache  # recordings that share a folder share its timing files
    def beside(folder: Path) -> list[Recording]:
        return timings_in(folder, selection, tiers)

    examples = []
    for recording in recordings:
        known = given or beside(recording.audio[0].parent)
        for audio in _with_labels_of_their_own(recording, known):
            has_own_folder = not labels and len(audio.audio) > 1 and not audio.track_names
            talk = _labels_for(audio, known, any_name=has_own_folder or bool(labels and len(recordings) == 1))
            tracks = tracks_of(audio)
            # A file of laughs alone ends with its last laugh, but the audio after it was heard too.
            if not selection.uem and not any(talk.speech.values()):
                talk = replace(talk, observed=Spans([(0, tracks.seconds)]))
            examples.append((tracks, talk))
    tiers.check_all_matched()
    return examples


def _with_labels_of_their_own(recording: Recording, known: list[Recording]) -> list[Recording]:
    """Files that are each labelled as a recording are no tracks of one."""
    if len(recording.audio) == 1 or _named(recording.name, known):
        return [recording]
    if not all(_named(file.stem, known) for file in recording.audio):
        return [recording]
    return [replace(recording, name=file.stem, audio=[file], track_names=None) for file in recording.audio]


def _labels_for(audio: Recording, known: list[Recording], any_name: bool) -> Conversation:
    """The timings of the recording's name. With `any_name`, lone timings will do whatever they are called."""
    matching = _named(audio.name, known)
    readable = [labels for labels in known if not labels.problem] or known
    if not matching and any_name and len(readable) == 1:
        matching = readable
    if not matching:
        cause = f"there are no labels for recording {quoted(audio.name)}"
        raise InputError(f"{cause}; put a timing file of that name beside it, or give --labels", audio.audio[0])
    labels = matching[0]
    if labels.conversation is None:
        raise labels.problem or InputError("is audio, and no timing file", labels.paths[0])
    return labels.conversation


def _named(name: str, known: list[Recording]) -> list[Recording]:
    """The timings that state this recording, or else those that are the only ones in a file of this stem."""
    key = recording_key(name)
    stated = [labels for labels in known if recording_key(labels.name) == key]
    by_stem = [labels for labels in known if all(recording_key(stem_of(path)) == key for path in labels.paths)]
    return stated or (by_stem if len(by_stem) == 1 else [])
