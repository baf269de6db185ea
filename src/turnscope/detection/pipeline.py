"""From microphone tracks to a conversation, stage by stage. No stage calls an earlier one."""

from turnscope.detection.base import Detector
from turnscope.detection.notes import voice_notes
from turnscope.detection.preparing import prepare
from turnscope.detection.results import Detection as Detection
from turnscope.detection.results import build_detection
from turnscope.io.audio.tracks import Tracks


def detect_in(tracks: Tracks, method: Detector, laughter: bool = True) -> Detection:
    """Run all stages. Without `laughter`, the conversation leaves laughter unknown."""
    recording, notes = prepare(tracks)

    # 5. Compute each frame's posteriors (`features`, `neural`), and 6. cut them into spans (`segmentation`).
    # The detectors in `hmm` do both at once, by Viterbi decoding.
    activities = dict(zip(recording.participants, method.find(recording), strict=True))

    # 7. Put the result together.
    return build_detection(recording, activities, [*notes, *voice_notes(activities)], laughter)
