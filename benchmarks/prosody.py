"""FFV against a laryngograph, and its speed beside Praat's pitch tracker: python -m benchmarks.prosody"""

from benchmarks.timing import HEADER, process, row

# isort: split

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import parselmouth
import soundfile

import turnscope as ts
from benchmarks.recordings import read
from training import sounds as stock
from training.corpora import data_folder
from turnscope.acoustics.spectrum import RATE

SPEAKERS = ("rl", "sb")
REFERENCE_STEP_SECONDS = 0.015
MIN_OCTAVES_PER_SECOND = 1
MAX_OCTAVES_PER_SECOND = 8
"""Anything faster is the laryngograph's own jump."""

FEATURES_BY_MINUTES = {1: ("ffv", "all"), 60: ("ffv",)}
"""The lengths of audio that are timed, and the features that `ts.prosody` is timed for on each."""
PRAAT_SCRIPT = "import sys, parselmouth; parselmouth.Sound(sys.argv[1]).to_pitch()"


def sign_agreements(path: Path) -> list[bool]:
    """Whether `f0_slope` has the right sign, in each reference frame through which the pitch clearly moves one way."""
    hertz = np.loadtxt(path.with_suffix(".f0ref"))
    octaves = np.log2(np.where(hertz > 0, hertz, np.nan))  # unvoiced frames fail every comparison below
    changes = np.diff(octaves) / REFERENCE_STEP_SECONDS
    before = changes[:-1]
    after = changes[1:]
    reference_slopes = (after + before) / 2
    speeds = np.abs(reference_slopes)
    is_clear = (before * after > 0) & (speeds > MIN_OCTAVES_PER_SECOND) & (speeds < MAX_OCTAVES_PER_SECOND)

    # The first reference frame has no slope.
    times = (np.flatnonzero(is_clear) + 1) * REFERENCE_STEP_SECONDS
    measured = ts.prosody(path, features="ffv")
    slopes = np.interp(times, measured.times, measured.f0_slope[0])
    return (slopes * reference_slopes[is_clear] > 0).tolist()


def print_agreement() -> None:
    for speaker in SPEAKERS:
        agreements = []
        for path in sorted((data_folder() / "audio/fda-pitch").glob(f"{speaker}*.flac")):
            agreements += sign_agreements(path)
        print(f"Speaker {speaker}: the sign agrees in {np.mean(agreements):.1%} of {len(agreements)} frames")


def track_pitch_with_praat(path: Path) -> None:
    parselmouth.Sound(str(path)).to_pitch()


def print_speeds(folder: Path) -> None:
    """Time the command and the function on read speech, which is repeated to each length and written to `folder`."""
    sources = [path for files in stock.voices("test") for path in files[:2]]
    speech = np.hstack([read([source]) for source in sources])[0]
    path = folder / "speech.wav"
    print(HEADER)
    for minutes, feature_sets in FEATURES_BY_MINUTES.items():
        soundfile.write(path, np.resize(speech, minutes * 60 * RATE), RATE)
        command = process("-m", "turnscope", "prosody", path, "--features", "ffv", "-o", folder / "out.npz")
        row(f"`turnscope prosody --features ffv`, {minutes} min", command, "Praat", process("-c", PRAAT_SCRIPT, path))
        for features in feature_sets:
            function = partial(ts.prosody, path, features=features)
            row(f"`ts.prosody`, {features}, {minutes} min", function, "Praat", partial(track_pitch_with_praat, path))


if __name__ == "__main__":
    print_agreement()
    with TemporaryDirectory() as scratch:
        print_speeds(Path(scratch))
