"""How much of each faulty container is read, and how punctually: python -m benchmarks.messy.containers [development]

The truth is the signal before it was coded. Formats that do not state their encoder's delay, such as bare AAC, MPEG-TS
and MP3 inside WAV, are late by that delay and its padding at each join, as they are in any player.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.detection import print_header, print_row
from benchmarks.messy.faulty_files import FAULTS, SECONDS, Signal
from turnscope.core.errors import InputError
from turnscope.io.audio.tracks import Tracks

_RATE = 8_000


def main(split: str = "test") -> None:
    signal = Signal.random(seed=1 if split == "test" else 0)
    print_header("container", f"seconds read, of {SECONDS}", "worst timing error, ms", "notes")
    with TemporaryDirectory() as scratch:
        for name, (extension, make) in FAULTS.items():
            path = Path(scratch, "recording" + extension)
            path.write_bytes(make(signal))
            try:
                tracks = Tracks.open([path])
                samples = np.hstack(list(tracks.blocks(_RATE, _RATE)))[0]
            except InputError:
                print_row(name, "refused", "", "")
                continue
            error_ms = 1000 * signal.timing_error(samples, _RATE)
            print_row(name, f"{tracks.seconds:.2f}", f"{error_ms:.0f}", len(tracks.sources[0].reader.notes))


if __name__ == "__main__":
    main(*sys.argv[1:])
