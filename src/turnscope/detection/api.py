"""Detecting in audio files or arrays. Nothing heavy is imported until there is audio to read."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.io.discovery.inputs import Inputs, PathsLike
from turnscope.io.regions import Regions

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from turnscope.detection.pipeline import Detection
    from turnscope.detection.registry import DetectorLike
    from turnscope.io.audio.tracks import Tracks


def detect(
    audio: PathsLike | ArrayLike,
    rate: float | None = None,
    *,
    names: Sequence[str] | None = None,
    detector: DetectorLike = "neural",
    laughter: bool = True,
    labels: str = "xmin",
) -> Conversation:
    """Who speaks and laughs when in audio files, or in an array of samples at `rate` Hz with a track for each person.

    `detector` is a name, a model file or an `HMMDetector`. `labels` is the rule, `xmin` or `xave`, for the first guess
    of the named detectors that fit a model to the recording.
    """
    return examine(audio, rate, names=names, detector=detector, laughter=laughter, labels=labels).conversation


def examine(
    audio: PathsLike | ArrayLike,
    rate: float | None = None,
    *,
    names: Sequence[str] | None = None,
    detector: DetectorLike = "neural",
    laughter: bool = True,
    labels: str = "xmin",
) -> Detection:
    """`detect`, with what else it learns about the tracks and a way to export them."""
    from turnscope.detection.pipeline import detect_in
    from turnscope.detection.registry import find_detector

    return detect_in(open_tracks(audio, rate, names), find_detector(detector, labels), laughter)


def open_tracks(
    audio: PathsLike | ArrayLike | Tracks, rate: float | None = None, names: Sequence[str] | None = None
) -> Tracks:
    from turnscope.io.audio.tracks import Tracks

    if isinstance(audio, Tracks):
        return audio
    if rate is not None:
        return Tracks.from_array(audio, rate, names)  # type: ignore[arg-type]
    if hasattr(audio, "dtype") or (isinstance(audio, Sequence) and audio and hasattr(audio[0], "dtype")):
        raise InputError("an array of samples needs its rate: detect(samples, rate)")
    return Tracks.open(_audio_paths(audio), names)  # type: ignore[arg-type]


def _audio_paths(inputs: PathsLike) -> list[Path]:
    """The files that `inputs` names, which must be audio."""
    files = Inputs.of(inputs)
    if not files.audio:
        raise InputError("is not an audio file (such as WAV, FLAC, MP3, M4A or Opus) or a video", files.paths[0])
    return files.paths


def examine_within(
    tracks: Tracks, regions: Regions, recording: str | None, detector: DetectorLike, laughter: bool = True
) -> Detection:
    """The whole is detected and then cut to the regions, so that a part agrees with the whole."""
    from turnscope.detection.pipeline import detect_in
    from turnscope.detection.registry import find_detector

    # Several tracks have only their folder's name to go by, so a UEM of one recording names them.
    if recording is None and len(tracks.paths) > 1 and len(regions.names) == 1:
        (recording,) = regions.names
    if recording is not None:
        tracks = replace(tracks, recording=recording)
    # Refuse a UEM or a range that does not fit before the long work, not after it.
    whole = {name: [(0, tracks.seconds)] for name in tracks.names}
    regions.apply(Conversation(whole, tracks.recording, sources=[str(tracks.paths[0])]))
    found = detect_in(tracks, find_detector(detector), laughter)
    part = regions.apply(found.conversation)
    return found if part is found.conversation else found.cut_to(part)
