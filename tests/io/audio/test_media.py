"""Video, several streams, SPHERE, and reading in blocks."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile

import turnscope as ts
from turnscope.io.audio.clock import Clock
from turnscope.io.audio.tracks import Tracks

RATE = 48_000


def burst(start):
    """Six seconds, with a tone for one of them."""
    time = np.arange(6 * RATE) / RATE
    return (0.3 * np.sin(2 * np.pi * 440 * time) * ((start <= time) & (time < start + 1))).astype(np.float32)


def write(path, codec, tracks, video=False, titles=(), sent=lambda stream, time: True):
    with av.open(path, "w") as container:
        picture = container.add_stream("mpeg4", 5, width=32, height=32) if video else None
        streams = [container.add_stream(codec, RATE, layout="mono") for _ in tracks]
        for stream, title in zip(streams, titles, strict=False):
            stream.metadata["title"] = title
        for at in range(0, 6 * RATE, RATE // 5):
            if picture:
                container.mux(picture.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))))
            for number, (stream, track) in enumerate(zip(streams, tracks, strict=True)):
                frame = av.AudioFrame.from_ndarray(track[None, at : at + RATE // 5], "flt", "mono")
                frame.rate = RATE
                frame.pts = at
                frame.time_base = Fraction(1, RATE)
                container.mux([packet for packet in stream.encode(frame) if sent(number, at / RATE)])
        for stream in container.streams:
            container.mux(stream.encode(None))
    return Path(path)


def onsets(*paths):
    """When each track's tone starts, in seconds."""
    tracks = Tracks.open(paths)
    samples = np.hstack(list(tracks.blocks(8000, 8000)))
    assert tracks.seconds == pytest.approx(6, abs=0.1)
    return dict(zip(tracks.names, (np.abs(samples) > 0.1).argmax(axis=1) / 8000, strict=True))


@pytest.mark.parametrize(
    ("name", "codec", "video"),
    [
        ("a.mp4", "aac", True),
        ("a.mov", "pcm_s16le", True),
        ("a.mkv", "flac", True),
        ("a.avi", "pcm_s16le", True),
        ("a.m4a", "aac", False),
        ("a.webm", "libopus", False),
        ("a.ogg", "libopus", False),
    ],
)
def test_every_audio_stream_is_read(here, name, codec, video):
    assert onsets(write(name, codec, [burst(1), burst(3)], video)) == pytest.approx({"ch1": 1, "ch2": 3}, abs=0.03)


def test_streams_keep_their_titles_and_their_places_in_time(here):
    def sent(stream, time):
        return time >= 2 if stream else not 1 <= time < 3

    path = write("a.mkv", "pcm_s16le", [burst(4), burst(3)], True, ["Ann", "Bob"], sent)
    assert onsets(path) == pytest.approx({"Ann": 4, "Bob": 3}, abs=0.01)
    soundfile.write("cid.wav", burst(2), RATE)
    assert list(onsets(path, Path("cid.wav"))) == ["a-Ann", "a-Bob", "cid"]


def test_a_title_that_is_not_utf_8_does_no_harm(here):
    whole = write("a.mkv", "pcm_s16le", [burst(1), burst(3)], titles=["Ann", "Zoxx"]).read_bytes()
    path = here("latin.mkv", whole.replace(b"Zoxx", b"Zo\xeb "))
    assert onsets(path) == pytest.approx({"ch1": 1, "ch2": 3}, abs=0.01)


def test_a_video_that_is_cut_short_has_a_note_and_a_mute_one_is_refused(here):
    whole = write("a.mkv", "pcm_s16le", [burst(1)], True).read_bytes()
    assert "is truncated" in ts.load(here("cut.mkv", whole[: len(whole) // 2])).notes[0]
    with pytest.raises(ts.InputError, match="no audio stream"):
        ts.load(write("mute.mp4", "aac", [], True))


@pytest.mark.parametrize("size", [1_000, 65_536, 100_001])
def test_blocks_of_any_size_hold_each_channel_shifted_onto_its_clock(size):
    samples = np.random.default_rng(0).uniform(-1, 1, (3, 150_000)).astype(np.float32)
    tracks = Tracks.from_array(samples, 1_000).with_clocks([None, Clock(start=70), Clock(start=-70)])
    joined = np.hstack(list(tracks.blocks(1_000, size)))
    assert 0 <= joined.shape[1] - 220_000 < size
    expected = np.zeros_like(joined)
    expected[0, :150_000] = samples[0]
    expected[1, 70_000:220_000] = samples[1]
    expected[2, :80_000] = samples[2, 70_000:]
    assert np.array_equal(joined, expected)


def test_excerpts_span_blocks_and_are_silent_outside_the_audio():
    samples = np.arange(1, 70_001, dtype=np.float32)
    tracks = Tracks.from_array([samples, -samples], 1_000)
    assert tracks.excerpts([(0, -1), (1, 65_535), (0, 69_998)], 1_000, 3).tolist() == [
        [0, 1, 2],
        [-65_536, -65_537, -65_538],
        [69_999, 70_000, 0],
    ]
    assert tracks.excerpts([], 1_000, 3).shape == (0, 3)


def shorten(samples):
    """The least that Shorten allows: one channel, in blocks of 256 with no prediction."""

    def rice(value, bits):
        return "0" * (value >> bits) + "1" + format(value % 2**bits, f"0{bits}b")[: bits or 0]

    def header_field(value):
        return rice(9, 2) + rice(value, 9)

    bits = "".join(map(header_field, (5, 1, 256, 0, 0, 0)))  # signed little-endian, channels, block, order, means, skip
    for block in samples.reshape(-1, 256).tolist():
        unsigned = [2 * sample if sample >= 0 else -2 * sample - 1 for sample in block]
        bits += rice(0, 2) + rice(12, 3) + "".join(rice(value, 13) for value in unsigned)
    bits += rice(4, 2)
    bits += "0" * (-len(bits) % 32)
    return b"ajkg\2" + int(bits, 2).to_bytes(len(bits) // 8)


def test_sphere_plain_and_compressed(here):
    samples = (burst(2)[::6] * 2**15).astype(np.int16)[: 187 * 256]
    soundfile.write("plain.sph", samples, 8000, "ULAW", format="NIST")
    fields = f"channel_count -i 1\nsample_rate -i 8000\nsample_n_bytes -i 2\nsample_count -i {len(samples)}\n"
    fields += "sample_byte_format -s2 01\n"
    header = f"NIST_1A\n   1024\n{fields}sample_coding -s26 pcm,embedded-shorten-v2.00\nend_head\n"
    packed = header.ljust(1024).encode() + shorten(samples)
    assert onsets(Path("plain.sph"), here("packed.sph", packed)) == pytest.approx({"plain": 2, "packed": 2}, abs=0.01)
    assert "is truncated" in ts.load(here("cut.sph", packed[: len(packed) // 2])).notes[0]


def test_streams_stay_in_step_when_a_broadcasts_clock_restarts(here):
    first = write("a.ts", "mp2", [burst(1), burst(3)], True, sent=lambda stream, time: not stream or time < 5)
    tracks = Tracks.open([here("twice.ts", first.read_bytes() * 2)])
    second_half = np.hstack(list(tracks.blocks(8000, 8000)))[:, 6 * 8000 :]
    assert (np.abs(second_half) > 0.1).argmax(axis=1) / 8000 == pytest.approx([1, 3], abs=0.04)
