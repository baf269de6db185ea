"""Audio and timings in one place: which is the recording, and which only goes with it."""

from copy import replace
from pathlib import Path
from typing import TYPE_CHECKING

from turnscope.io.discovery.inputs import stem_of, suffix_of
from turnscope.io.discovery.recording import Candidate, LeftOut
from turnscope.io.names import recording_key

if TYPE_CHECKING:
    from turnscope.io.discovery.audiosets import AudioSet

BESIDE_TRACKS = "it lies beside the audio of its recording"
_OVERRUN_SECONDS = 5.0
"""By how much timings may outlast the audio that they describe."""


def pair_audio_and_timings(
    timed: list[Candidate], audio: list[Path], given: set[Path], left_out: list[LeftOut]
) -> list[Candidate]:
    """Timings go before audio of their name, which is kept to listen to. All other audio is to be detected.

    Timings that say less than the audio give way to it, unless they are among the files that the user has `given`.
    """
    by_name: dict[str, list[Path]] = {}
    for file in audio:
        by_name.setdefault(recording_key(file.stem), []).append(file)
    timed = [replace(candidate, audio=_audio_of(candidate, by_name)) for candidate in timed]
    covered = {
        file
        for candidate in timed
        if candidate.participants > 1 or candidate.problem or given.intersection(candidate.paths)
        for file in candidate.audio
    }
    uncovered = [file for file in audio if file not in covered]
    if not uncovered:
        return timed

    from turnscope.io.discovery.audiosets import AudioFiles

    # Where only a few files have timings, they may be one track's, and all are still the tracks of one recording.
    files = AudioFiles(uncovered if len(covered) > len(uncovered) else audio)
    with_timings = {file for candidate in timed for file in candidate.audio}
    detected = [
        audio_set
        for audio_set in files.sets(given_together=given.issuperset(audio))
        if not covered.issuperset(audio_set.paths)
        and not (audio_set.paths[0] in with_timings and files.is_one_track(audio_set))
    ]
    in_use = {file for audio_set in detected for file in audio_set.paths}
    describe_tracks = len(detected) == 1 and _describe(timed, detected[0], files.seconds(detected[0]) if timed else 0)
    kept = []
    for candidate in timed:
        if (describe_tracks or in_use.intersection(candidate.audio)) and not given.intersection(candidate.paths):
            left_out += [LeftOut(path, BESIDE_TRACKS) for path in candidate.paths]
        else:
            kept.append(candidate)
    return [*kept, *map(audio_candidate, detected)]


def audio_candidate(audio: AudioSet) -> Candidate:
    return Candidate(name=audio.name, paths=audio.paths, audio=audio.paths, track_names=audio.track_names)


def _audio_of(candidate: Candidate, by_name: dict[str, list[Path]]) -> list[Path]:
    """The audio that has the recording's name, or else the names of its files."""
    of_files = [file for path in candidate.paths for file in by_name.get(recording_key(stem_of(path)), ())]
    return by_name.get(recording_key(candidate.name)) or list(dict.fromkeys(of_files))


def _describe(timed: list[Candidate], audio: AudioSet, seconds: float) -> bool:
    """Whether a folder's timings may all be transcripts or labels of its audio, and no recordings of their own."""
    if not 0 < len(timed) <= len(audio.paths):
        return False
    if any(file not in audio.paths for candidate in timed for file in candidate.audio):
        return False
    end = max(candidate.end() for candidate in timed)
    # A folder of tracks is plainly one recording's. A lone file may lie among others, so its timings must fit it.
    if len(audio.paths) == 1 and (suffix_of(timed[0].paths[0]) == ".rttm" or end < seconds / 2):
        return False
    return end <= seconds + _OVERRUN_SECONDS
