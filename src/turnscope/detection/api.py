"""Detecting in audio files or arrays. Nothing heavy is imported until there is audio to read."""

from collections.abc import Sequence
from copy import replace
from typing import TYPE_CHECKING, cast

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.io.discovery.inputs import PathsLike
from turnscope.io.discovery.recording import Recording
from turnscope.io.discovery.search import discover
from turnscope.io.discovery.selection import Selection

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from turnscope.detection.registry import DetectorLike
    from turnscope.detection.results import Detection
    from turnscope.io.audio.tracks import Tracks


def detect(
    audio: PathsLike | ArrayLike,
    rate: float | None = None,
    *,
    names: Sequence[str] | None = None,
    detector: DetectorLike = "neural",
    laughter: bool = True,
    labels: str = "xmin",
    align: str = "auto",
    channels: str | None = None,
) -> Conversation:
    """Find who speaks and laughs when in the microphone tracks of one recording.

    Args:
        audio: An audio file, the files of one recording, or their folder. Or an array of samples with a track for
            each person, whose longer axis is time.
        rate: The array's sample rate in Hz. Files state their own.
        names: The participants, in the order of the tracks. By default the files' stems, or `ch1`, `ch2`...
        detector: `neural`, the name of one of the thesis's detectors, a model file, or an `HMMDetector`.
        laughter: Whether to report laughter. Laughs are never taken for speech, whatever this says.
        labels: `xmin` or `xave`: the rule for the first guess of the thesis's detectors that fit a model to the
            recording.
        align: Whether tracks may be shifted onto one clock: `auto`, `on` or `off`.
        channels: The channels of a lone file to use, counted from 1, such as `"1,2,5+6"`. Those joined by `+` are one
            person's.

    Returns:
        The conversation, observed from the start of the audio to its end.

    Raises:
        InputError: If the audio cannot be read, or holds several recordings.

    Examples:
        >>> tracks = ts.demo().conversation.sources
        >>> ts.detect(tracks).participants
        ('chair', 'designer', 'engineer', 'tester')
    """
    return examine(
        audio, rate, names=names, detector=detector, laughter=laughter, labels=labels, align=align, channels=channels
    ).conversation


def examine(
    audio: PathsLike | ArrayLike,
    rate: float | None = None,
    *,
    names: Sequence[str] | None = None,
    detector: DetectorLike = "neural",
    laughter: bool = True,
    labels: str = "xmin",
    align: str = "auto",
    channels: str | None = None,
) -> Detection:
    """Detect as `detect` does, and keep what else was learnt about the tracks and a way to export them.

    Args:
        audio: As in `detect`.
        rate: The array's sample rate in Hz.
        names: The participants, in the order of the tracks.
        detector: As in `detect`.
        laughter: Whether to report laughter.
        labels: As in `detect`.
        align: As in `detect`.
        channels: As in `detect`.

    Returns:
        The `conversation`, the `findings` about clocks, copies and laughs, and `export_audio`.

    Examples:
        >>> detection = ts.examine(ts.demo().conversation.sources)
        >>> [path.name for path in detection.export_audio("clean")]
        ['chair.wav', 'designer.wav', 'engineer.wav', 'tester.wav']
    """
    from turnscope.detection.pipeline import detect_in
    from turnscope.detection.registry import find_detector

    method = find_detector(detector, labels)
    selection = Selection(names=names, align=align, channels=channels)
    if not _is_array(audio, rate):
        return examine_recording(only_recording(cast(PathsLike, audio), selection), method, laughter)
    tracks = _chosen(open_tracks(audio, rate), channels, names) if channels else open_tracks(audio, rate, names)
    return detect_in(tracks, method, laughter, align)


def examine_recording(recording: Recording, detector: DetectorLike, laughter: bool = True) -> Detection:
    """The whole is detected and then cut to the recording's regions, so that a part agrees with the whole."""
    from turnscope.detection.pipeline import detect_in
    from turnscope.detection.registry import find_detector

    tracks = tracks_of(recording)
    # A UEM or a range that does not fit is refused before the long work.
    everything = {name: [(0, tracks.seconds)] for name in tracks.names}
    recording.regions.apply(Conversation(everything, recording.name, sources=[str(recording.audio[0])]))

    detection = detect_in(tracks, find_detector(detector), laughter, recording.align)
    part = recording.regions.apply(detection.conversation)
    if part is not detection.conversation:
        detection = detection.cut_to(part)
    if not recording.notes:
        return detection
    notes = [*part.notes, *recording.notes]
    findings = replace(detection.findings, notes=notes)
    return replace(detection, conversation=replace(part, notes=tuple(notes)), findings=findings)


def open_tracks(
    audio: PathsLike | ArrayLike | Tracks, rate: float | None = None, names: Sequence[str] | None = None
) -> Tracks:
    """The tracks of an array at `rate` Hz, or of the one recording in some files."""
    from turnscope.io.audio.tracks import Tracks

    if isinstance(audio, Tracks):
        return audio
    if not _is_array(audio, rate):
        return tracks_of(only_recording(cast(PathsLike, audio), Selection(names=names)))
    if rate is None:
        raise InputError("an array of samples needs its rate: detect(samples, rate)")
    return Tracks.from_array(cast("ArrayLike", audio), rate, names)


def only_recording(audio: PathsLike, selection: Selection) -> Recording:
    """The recording in audio files, for work that takes no more than one."""
    return discover(audio, selection, audio_only=True).only("pass the files of one")


def tracks_of(recording: Recording) -> Tracks:
    from turnscope.io.audio.tracks import Tracks

    if recording.channels:
        tracks = _chosen(Tracks.open(recording.audio), recording.channels, recording.track_names)
    else:
        tracks = Tracks.open(recording.audio, recording.track_names)
    return replace(tracks, recording=recording.name)


def _chosen(tracks: Tracks, channels: str, names: Sequence[str] | None) -> Tracks:
    from turnscope.io.audio.channels import select_channels

    chosen = select_channels(tracks, channels)
    return chosen if names is None else replace(chosen, names=tuple(names))


def _is_array(audio: object, rate: float | None) -> bool:
    first = audio[0] if isinstance(audio, Sequence) and audio else audio
    return rate is not None or hasattr(first, "dtype")
