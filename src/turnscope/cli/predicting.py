"""The commands that predict the next speaker, over a recording or on a stream."""

import gc
import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import turnscope as ts
from turnscope.cli import display
from turnscope.core.errors import InputError

PCM = {
    "s16le": ("PCM_16", 2),
    "s24le": ("PCM_24", 3),
    "s32le": ("PCM_32", 4),
    "f32le": ("FLOAT", 4),
    "mulaw": ("ULAW", 1),
    "alaw": ("ALAW", 1),
}
"""FFmpeg's name for each raw format, with libsndfile's and the bytes in a sample."""


def predict(inputs: list[Path], model: Path | None, json: bool, **selection: Any) -> None:
    """At each pause: will the speaker change, and to whom."""
    from turnscope.detection.api import examine_within, open_tracks
    from turnscope.io.discovery.inputs import Inputs
    from turnscope.io.regions import Regions

    own, heard = None, None
    if model:
        from turnscope.prediction.speaker_change import SpeakerChange

        own = SpeakerChange.of(model)
        if Inputs.of(inputs).audio:
            regions = Regions(selection["uem"], selection["start"], selection["end"])
            tracks = open_tracks(inputs, names=selection["names"])
            heard = examine_within(tracks, regions, selection["recording"], selection["detector"])
    for talk in [heard.conversation] if heard else ts.load_all(inputs, **selection):
        display.print_notes(talk.name, talk.notes)
        result = ts.predict(heard or talk, own)
        if json:
            display.print_json([result])
        else:
            display.print_prediction(result)


def live(rate: int, channels: int, format: str, names: list[str] | None, **options: Any) -> None:
    """Read raw PCM from standard input, and print events as JSON lines."""
    from turnscope.core.limits import MAX_TRACKS
    from turnscope.io.audio.tracks import channel_names

    if not 1 <= channels <= MAX_TRACKS or (names and len(names) != channels):
        raise InputError(f"give 1 to {MAX_TRACKS} channels, and as many names if any")
    if sys.stdin.isatty():
        raise InputError("pipe raw audio in, for example: ffmpeg -i SOURCE -f s16le - | turnscope live ...")
    listener = ts.Listener(names or channel_names(channels), rate, **options)
    for block in _blocks(rate, channels, format):
        display.print_json(listener.push(block))
    display.print_json(listener.finish())
    del listener
    gc.collect()  # the program skips its last collection, and soxr complains of a resampler that is never freed


def _blocks(rate: int, channels: int, format: str) -> Iterator[Any]:
    """[samples, channels] of whatever has arrived, without waiting for more."""
    import soundfile

    (subtype, size), stream = PCM[format], sys.stdin.buffer
    assert isinstance(stream, io.BufferedIOBase)
    if (data := stream.read(4)) in (b"RIFF", b"RF64", b"OggS", b"fLaC"):
        raise InputError("the input is an audio file, not raw samples; use 'predict', or strip its header", "stdin")
    while more := stream.read1(2**16):
        data += more
        if whole := len(data) - len(data) % (size * channels):
            coding = {"samplerate": rate, "channels": channels, "subtype": subtype, "format": "RAW", "endian": "LITTLE"}
            yield soundfile.read(io.BytesIO(data[:whole]), dtype="float32", always_2d=True, **coding)[0]
            data = data[whole:]
