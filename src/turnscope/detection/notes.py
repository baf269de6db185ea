"""The notes that tell users what detection did with their tracks."""

from collections.abc import Iterator, Mapping

from turnscope.core.errors import listed, quoted
from turnscope.core.spans import Spans
from turnscope.core.time import format_clock
from turnscope.detection.base import Activity, Recording
from turnscope.io.audio.tracks import Tracks

_DIARISE = "run a diariser (such as pyannote.audio) and pass its RTTM to turnscope."


def reading_notes(tracks: Tracks) -> list[str]:
    """What the decoders had to say about the files."""
    return list(dict.fromkeys(note for source in tracks.sources for note in source.reader.notes))


def track_notes(tracks: Tracks, derived: Mapping[int, list[int]]) -> Iterator[str]:
    """Which tracks were left out as copies or mixes, and whose channels were added up."""
    for track, parts in derived.items():
        what = f"a copy of {quoted(tracks.names[parts[0]])}" if len(parts) == 1 else "a mix of the other tracks"
        yield f"{quoted(tracks.names[track])} is {what} and was left out."
    downmixed = [name for name, source in tracks.sources_by_name().items() if source.downmixed]
    if downmixed:
        yield f"Each file or stream is one participant, so the channels of {listed(downmixed)} were added up."


def mix_note(mixed: Recording) -> str:
    """That several channels or tracks became the one track of this recording."""
    if len(mixed.tracks.names) == 1:
        return "The channels hold the same voices, as in a stereo mix, so they were taken as one track."
    return f"No track has a voice of its own, so all their speech was given to {quoted(mixed.participants[0])}."


def unassigned_note(unassigned: Spans) -> str:
    """How much speech was given to nobody."""
    first_start, _ = next(iter(unassigned))
    return (
        f"{unassigned.duration:.0f} s of speech, first at {format_clock(first_start)}, "
        "seemed to come from nobody's microphone and counted for nobody."
    )


def voice_notes(activities: Mapping[str, Activity]) -> Iterator[str]:
    """A warning if the tracks may not be one for each person."""
    speakers = [name for name, activity in activities.items() if activity.speech]
    if len(activities) == 1:
        yield f"A single track is one participant. If it holds several people's voices, {_DIARISE}"
    elif len(speakers) == 1:
        yield f"Only one track has a voice of its own. If the tracks are a mix of everyone, {_DIARISE}"
