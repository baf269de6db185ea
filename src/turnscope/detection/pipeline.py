"""From microphone tracks to a conversation, stage by stage. No stage calls an earlier one."""

from typing import NamedTuple

from turnscope.detection.alignment.stage import align_tracks
from turnscope.detection.base import Detector, Recording
from turnscope.detection.calibration import calibrate
from turnscope.detection.cleanup.faults import fault_notes
from turnscope.detection.cleanup.gains import level_gains
from turnscope.detection.cleanup.stereo import as_one_track, is_stereo_mix
from turnscope.detection.copies import find_derived_tracks, keep_tracks
from turnscope.detection.echo.removal import remove_echo
from turnscope.detection.measuring import measure
from turnscope.detection.notes import mix_note, reading_notes, track_notes, voice_notes
from turnscope.detection.results import Detection, build_detection
from turnscope.detection.unassigned import account_for_speech
from turnscope.io.audio.tracks import Tracks


class Prepared(NamedTuple):
    """A recording that is ready for any detector, and notes on what was done to its tracks."""

    recording: Recording
    notes: list[str]


def prepare(tracks: Tracks, align: str = "auto") -> Prepared:
    """Run the stages that every detector shares, and that training needs too."""
    # 1. Decode the audio and measure its spectra.
    measurements = measure(tracks)
    notes = [*reading_notes(tracks), *fault_notes(tracks, measurements)]

    # 2. A stereo mix is one track, with no clocks or leakage to look for. Other tracks are put on one clock.
    if is_stereo_mix(tracks, measurements):
        mixed = as_one_track(tracks, [0, 1], measurements.spectra)
        return Prepared(mixed, [*notes, mix_note(mixed)])
    moved, clock_notes = align_tracks(tracks, measurements.spectra, align)
    if moved is not tracks:
        del measurements  # two sets of spectra would double the memory
        tracks = moved
        measurements = measure(tracks)

    # 3. Undo changes of gain, and take out echoes.
    spectra = measurements.spectra
    gain_notes = level_gains(tracks, spectra)
    echo_notes = remove_echo(tracks, spectra)

    # 4. Calibrate levels, noise floors and leakage.
    calibration = calibrate(spectra)

    # 5. Drop copies and mixes. The tracks that remain are calibrated again.
    derived = find_derived_tracks(measurements, calibration.snr)
    kept = [track for track in range(len(spectra)) if track not in derived]
    if derived:
        spectra = keep_tracks(spectra, kept)
        calibration = calibrate(spectra)

    notes += [*track_notes(tracks, derived), *clock_notes, *gain_notes, *echo_notes]
    return Prepared(Recording(tracks, kept, spectra, calibration), notes)


def detect_in(tracks: Tracks, method: Detector, laughter: bool = True, align: str = "auto") -> Detection:
    """Run all stages. Without `laughter`, the conversation leaves laughter unknown."""
    recording, notes = prepare(tracks, align)

    # 6. Compute each frame's posteriors (`features`, `neural`), and 7. cut them into spans (`segmentation`).
    # The detectors in `hmm` do both at once, by Viterbi decoding.
    found = method.find(recording)

    # 8. Look for speech that was given to nobody. If that is nearly all of it, the tracks are a mix after all.
    recording, found, unassigned_notes = account_for_speech(recording, found)
    activities = dict(zip(recording.participants, found, strict=True))

    # 9. Put the result together.
    return build_detection(recording, activities, [*notes, *unassigned_notes, *voice_notes(activities)], laughter)


def aligned(tracks: Tracks, align: str = "auto") -> Tracks:
    """Put separate files or streams on common time, as detection does, and do nothing else."""
    if align == "off" or (len(tracks.sources) == 1 and align == "auto"):
        return tracks
    moved, _ = align_tracks(tracks, measure(tracks).spectra, align)
    return moved
