"""From microphone tracks to a conversation, stage by stage. No stage calls an earlier one."""

from typing import NamedTuple

from turnscope.detection.alignment.clocks import coarse_clocks, refine_clocks
from turnscope.detection.base import Detector, Recording
from turnscope.detection.calibration import calibrate
from turnscope.detection.copies import find_derived_tracks, keep_tracks
from turnscope.detection.measuring import measure
from turnscope.detection.notes import clock_notes, track_notes, voice_notes
from turnscope.detection.results import Detection, build_detection
from turnscope.io.audio.tracks import Tracks


class Prepared(NamedTuple):
    """A recording that is ready for any detector, and notes on what was done to its tracks."""

    recording: Recording
    notes: list[str]


def prepare(tracks: Tracks) -> Prepared:
    """Run the stages that every detector shares, and that training needs too."""
    # 1. Decode the audio and measure its spectra.
    measurements = measure(tracks)

    # 2. Align the clocks. Tracks that have moved are measured again.
    clocks = coarse_clocks(measurements.spectra, tracks.seconds)
    clocks = refine_clocks(tracks, clocks)
    if any(clocks):
        del measurements  # two sets of spectra would double the memory
        tracks = tracks.with_clocks(clocks)
        measurements = measure(tracks)

    # 3. Calibrate levels, noise floors and leakage.
    spectra = measurements.spectra
    calibration = calibrate(spectra)

    # 4. Drop copies and mixes. The tracks that remain are calibrated again.
    derived = find_derived_tracks(measurements.cross_spectra, calibration.snr)
    kept = [track for track in range(len(spectra)) if track not in derived]
    if derived:
        spectra = keep_tracks(spectra, kept)
        calibration = calibrate(spectra)

    notes = [*track_notes(tracks, derived), *clock_notes(tracks, clocks)]
    return Prepared(Recording(tracks, kept, spectra, calibration), notes)


def detect_in(tracks: Tracks, method: Detector, laughter: bool = True) -> Detection:
    """Run all stages. Without `laughter`, the conversation leaves laughter unknown."""
    recording, notes = prepare(tracks)

    # 5. Compute each frame's posteriors (`features`, `neural`), and 6. cut them into spans (`segmentation`).
    # The detectors in `hmm` do both at once, by Viterbi decoding.
    activities = dict(zip(recording.participants, method.find(recording), strict=True))

    # 7. Put the result together.
    return build_detection(recording, activities, [*notes, *voice_notes(activities)], laughter)


def aligned(tracks: Tracks) -> Tracks:
    """Put separate files or streams on the first one's clock, as detection does, and do nothing else."""
    if len(tracks.sources) == 1:
        return tracks
    clocks = coarse_clocks(measure(tracks).spectra, tracks.seconds)
    return tracks.with_clocks(refine_clocks(tracks, clocks))
