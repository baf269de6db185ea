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

STEP = 0.015
CLEAR = (1, 8)
"""Octaves per second. Anything faster is the laryngograph's own jump."""
PRAAT = "import sys, parselmouth; parselmouth.Sound(sys.argv[1]).to_pitch()"


def agreement() -> None:
    """Frames whose pitch moves one way, clearly, from the reference frame before to the one after."""
    for speaker in ("rl", "sb"):
        agreed = []
        for path in sorted((data_folder() / "audio/fda-pitch").glob(f"{speaker}*.flac")):
            hertz, found = np.loadtxt(path.with_suffix(".f0ref")), ts.prosody(path, features="ffv")
            steps = np.diff(np.log2(np.where(hertz > 0, hertz, np.nan))) / STEP
            slope = (steps[1:] + steps[:-1]) / 2
            clear = (steps[1:] * steps[:-1] > 0) & (np.abs(slope) > CLEAR[0]) & (np.abs(slope) < CLEAR[1])
            ours = np.interp((np.flatnonzero(clear) + 1) * STEP, found.times, found.f0_slope[0])
            agreed += (ours * slope[clear] > 0).tolist()
        print(f"Speaker {speaker}: the sign agrees in {np.mean(agreed):.1%} of {len(agreed)} frames")


def speed(folder: Path) -> None:
    speech = np.hstack([read([path]) for files in stock.voices("test") for path in files[:2]])[0]
    print(HEADER)
    for minutes in (1, 60):
        soundfile.write(path := folder / "speech.wav", np.resize(speech, minutes * 60 * RATE), RATE)
        ours = process("-m", "turnscope", "prosody", path, "--features", "ffv", "-o", folder / "out.npz")
        row(f"`turnscope prosody --features ffv`, {minutes} min", ours, "Praat", process("-c", PRAAT, path))
        for features in ("ffv", "all") if minutes == 1 else ("ffv",):
            ours = partial(ts.prosody, path, features=features)
            row(
                f"`ts.prosody`, {features}, {minutes} min",
                ours,
                "Praat",
                lambda path=path: parselmouth.Sound(str(path)).to_pitch(),
            )


if __name__ == "__main__":
    agreement()
    with TemporaryDirectory() as scratch:
        speed(Path(scratch))
