"""Read raw PCM from standard input, and print events as JSON lines."""

import gc
import io
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

import turnscope as ts
from turnscope.cli import display, options
from turnscope.core.errors import InputError
from turnscope.core.limits import MAX_TRACKS

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_FORMATS = {
    "s16le": ("PCM_16", 2),
    "s24le": ("PCM_24", 3),
    "s32le": ("PCM_32", 4),
    "f32le": ("FLOAT", 4),
    "mulaw": ("ULAW", 1),
    "alaw": ("ALAW", 1),
}
"""FFmpeg's name for each raw format, with libsndfile's and the bytes in a sample."""
_FILE_SIGNATURES = (b"RIFF", b"RF64", b"OggS", b"fLaC")
_READ_BYTES = 2**16


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--rate", type=int, required=True, metavar="HZ")
    text = "interleaved, one for each participant"
    parser.add_argument("--channels", type=int, required=True, metavar="N", help=text)
    parser.add_argument("--format", type=str.lower, choices=[*_FORMATS], default="s16le", help="default: %(default)s")
    text = "the chance of a speaker change at which a turn is over (default: 0.5)"
    parser.add_argument("--threshold", type=float, metavar="P", help=text)
    text = "the silence after which it is over anyway (default: 1.5)"
    parser.add_argument("--patience", type=options.seconds, metavar="SECONDS", help=text)
    options.add_names(parser)
    options.add_speaker_change_model(parser)


def run(arguments: Namespace) -> None:
    from turnscope.io.audio.tracks import channel_names

    names = arguments.names
    if not 1 <= arguments.channels <= MAX_TRACKS or (names and len(names) != arguments.channels):
        raise InputError(f"give 1 to {MAX_TRACKS} channels, and as many names if any")
    if sys.stdin.isatty():
        raise InputError("pipe raw audio in, for example: ffmpeg -i SOURCE -f s16le - | turnscope live ...")
    settings = options.given(arguments, ("model", "threshold", "patience"))
    listener = ts.Listener(names or channel_names(arguments.channels), arguments.rate, **settings)
    for block in _blocks(arguments.rate, arguments.channels, arguments.format):
        display.print_json(listener.push(block))
    display.print_json(listener.finish())
    del listener
    gc.collect()  # the program skips its last collection, and soxr complains of a resampler that is never freed


def _blocks(rate: int, channels: int, raw_format: str) -> Iterator[NDArray[np.float32]]:
    """[samples, channels] of whatever has arrived, without waiting for more."""
    import soundfile

    subtype, sample_bytes = _FORMATS[raw_format]
    coding = {"samplerate": rate, "channels": channels, "subtype": subtype, "format": "RAW", "endian": "LITTLE"}
    stream = sys.stdin.buffer
    assert isinstance(stream, io.BufferedIOBase)
    pending = stream.read(len(_FILE_SIGNATURES[0]))
    if pending in _FILE_SIGNATURES:
        raise InputError("the input is an audio file, not raw samples; use 'predict', or strip its header", "stdin")
    while more := stream.read1(_READ_BYTES):
        pending += more
        whole = len(pending) - len(pending) % (sample_bytes * channels)
        if whole:
            samples, _ = soundfile.read(io.BytesIO(pending[:whole]), dtype="float32", always_2d=True, **coding)
            yield samples
            pending = pending[whole:]
