"""Files are read whole and on time, whatever their headers and names say."""

import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

import turnscope as ts
from benchmarks.messy.faulty_files import (
    FAULTS,
    SECONDS,
    Signal,
    encoded,
    joined,
    ogg_page,
    webrtc_opus,
    with_stated_size,
    written,
    zeroed,
)
from turnscope.io.audio import ogg
from turnscope.io.audio.byterange import content_of
from turnscope.io.audio.opening import open_streams

SIGNAL = Signal.random(0)
NOISY = SIGNAL.samples(16_000) + np.random.default_rng(0).normal(0, 0.002, SECONDS * 16_000).astype(np.float32)
LIST_CHUNK = b"LIST\x0c\0\0\0INFOIART\0\0\0\0"


def read(path):
    """The reader, and its samples, of which there must be as many as it says."""
    (reader,) = open_streams(path)
    samples = np.vstack(list(reader.pieces()))
    assert samples.shape == (reader.frames, reader.channels)
    return reader, samples


def assert_on_time(path, tolerance):
    reader, samples = read(path)
    assert reader.frames / reader.rate == pytest.approx(SECONDS, abs=tolerance + 0.03)
    assert SIGNAL.timing_error(samples[:, 0], reader.rate) < tolerance
    return reader


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_is_read_whole_and_on_time(here, fault):
    extension, make = FAULTS[fault]
    # Some formats do not state their encoder's delay and padding, which add up over the joins.
    tolerance = 0.2 if "change" in fault else 0.1 if "timestamps" in fault else 0.03
    reader = assert_on_time(here("a" + extension, make(SIGNAL)), tolerance)
    assert not any("damaged" in note for note in reader.notes)


def test_a_transport_stream_may_change_its_streams(here):
    settings = [{"options": {"mpegts_start_pid": str(pid)}} for pid in (256, 300, 400)]
    assert_on_time(here("a.ts", joined(SIGNAL, "mpegts", "mp2", *settings)), 0.04)


def test_a_short_stretch_at_another_rate_is_noticed(here):
    rates = [(48_000, 0, 4.5), (8_000, 4.5, 5), (48_000, 5, SECONDS)]
    parts = [encoded(SIGNAL.samples(*part), "adts", "aac", part[0]) for part in rates]
    assert not assert_on_time(here("a.aac", b"".join(parts)), 0.25).notes


def test_a_caller_who_is_silent_at_first_starts_late(here):
    reader, samples = read(here("a.opus", webrtc_opus(SIGNAL, 1, first_granule=3 * 48_000)))
    assert Signal(SIGNAL.onsets + 3).timing_error(samples[:, 0], reader.rate) < 0.005


def test_timestamps_that_wrap_around_are_no_gap(here):
    pages = []
    with content_of(here("a.opus", webrtc_opus(SIGNAL, 1))) as content:
        for position in content.occurrences(ogg.SIGNATURE):
            page = ogg.page_at(content, position)
            granule = page.granule + 2**32 * (page.number > 100)
            pages.append(ogg_page([content[page.body : page.end]], granule, page.number, page.flags))
    assert "start anew at 2.0 s" in assert_on_time(here("b.opus", b"".join(pages)), 0.005).notes[-1]


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "FLOAT", "ULAW"])
@pytest.mark.parametrize("share", [0, 0.2])
def test_a_stale_length_changes_no_sample(here, subtype, share):
    whole = written(np.column_stack([NOISY, -NOISY]), "WAV", subtype)
    reader, samples = read(here("a.wav", with_stated_size(whole, share) + LIST_CHUNK))
    assert np.array_equal(samples, read(here("b.wav", whole))[1])
    assert reader.coding == ("WAV", subtype)
    assert f"states {share * SECONDS:.1f} s, but the file holds 12.0 s" in reader.notes[0]


@pytest.mark.parametrize("stated", [0, 20_000, 10**6])
def test_flac_with_a_wrong_length(here, stated):
    whole = written(NOISY, "FLAC")
    _, samples = read(here("a.flac", whole[:22] + stated.to_bytes(4) + whole[26:]))
    assert np.array_equal(samples, read(here("b.flac", whole))[1])


@pytest.mark.parametrize(
    "trailer",
    [
        LIST_CHUNK,
        b"iXML" + struct.pack("<I", 9000) + b"x" * 9000,
        b"ID3\3\0" + b"x" * 9000,
        bytes(9000),
        b"TAG" + bytes(125),
    ],
    ids=["list", "iXML", "ID3", "padding", "ID3v1"],
)
def test_what_follows_the_samples_is_not_audio(here, trailer):
    reader, samples = read(here("a.wav", written(NOISY, "WAV") + trailer))
    assert (len(samples), reader.notes) == (len(NOISY), [])


@pytest.mark.parametrize("header", ["wrapped", "greatest", "RF64"])
def test_a_wav_past_4_gib(here, header):
    frame_bytes, size = 8 * 8, 2**32 + 2**20
    start = bytearray(written(np.zeros((0, 8)), "RF64" if header == "RF64" else "WAV", "DOUBLE", 48_000))
    if header == "RF64":
        start[20:44] = struct.pack("<3Q", len(start) + size - 8, size, size // frame_bytes)
    else:
        stated = size % 2**32 if header == "wrapped" else 2**32 - 1
        start[4:8], start[-4:] = struct.pack("<I", min(stated + len(start) - 8, 2**32 - 1)), struct.pack("<I", stated)
    with here("a.wav", bytes(start)).open("r+b") as file:
        file.seek(len(start) + size - frame_bytes)
        file.write(np.full(8, 0.5).tobytes())
    (reader,) = open_streams(Path("a.wav"))
    assert (reader.frames, reader.notes) == (size // frame_bytes, [])
    with reader._open() as file:  # reading all of it takes too long
        file.seek(reader.frames - 1)
        assert file.read(2).tolist() == [[0.5] * 8]
    Path("a.wav").unlink()


WHOLE_FILES = {
    **{name: lambda name=name: written(NOISY, name) for name in "wav flac ogg mp3 aiff w64 rf64 au caf nist".split()},  # noqa: SIM905
    "opus": lambda: encoded(NOISY, "ogg", "libopus", 16_000),
    "mka": lambda: encoded(NOISY, "matroska", "flac", 16_000),
    "avi": lambda: encoded(NOISY, "avi", "pcm_s16le", 16_000),
    "ts": lambda: encoded(NOISY, "mpegts", "mp2", 16_000),
}


@pytest.mark.parametrize("extension", WHOLE_FILES)
def test_a_truncated_file_says_where_it_ends(here, extension):
    whole = WHOLE_FILES[extension]()
    assert read(here(f"a.{extension}", whole))[0].notes == []
    reader, _ = read(here(f"a.{extension}", whole[: len(whole) * 2 // 3 + 1]))
    (note,) = reader.notes
    assert "truncated" in note
    assert 6 < float(note.split("ends at ")[1].split()[0]) == pytest.approx(reader.frames / reader.rate, abs=0.4)


@pytest.mark.parametrize("extension", ["flac", "ogg", "opus", "ts"])
@pytest.mark.parametrize("share", [0.002, 0.1])
def test_what_follows_damage_stays_on_time(here, extension, share):
    reader, samples = read(here(f"a.{extension}", zeroed(WHOLE_FILES[extension](), share)))
    last_onset = (np.abs(samples[11 * reader.rate :, 0]) > 0.1).argmax() / reader.rate + 11
    assert last_onset == pytest.approx(SIGNAL.onsets[-1], abs=0.035)
    assert reader.notes


def test_notes_reach_the_user(here, run):
    status, out, err = run("stats", here("a.wav", written(NOISY, "WAV")[:200_000]))
    assert status == 0
    assert "ends at 6.2 s" in out + err


@pytest.mark.parametrize("name", ["a.m4a", "a.wav", "a.ts"])
@pytest.mark.parametrize(
    "playlist",
    ["#EXTM3U\n#EXT-X-TARGETDURATION:12\n#EXTINF:12,\nb.mp3\n#EXT-X-ENDLIST\n", "ffconcat version 1.0\nfile b.mp3\n"],
)
def test_a_playlist_is_not_followed(here, name, playlist):
    here("b.mp3", written(NOISY, "MP3"))
    with pytest.raises(ts.InputError):
        open_streams(here(name, playlist))


@pytest.mark.parametrize(("samples", "seconds"), [(16_000 * 36_000 + 8_000, 36_000.5), (0, None)])
def test_time_reference(here, samples, seconds):
    wav = written(NOISY, "WAV")
    bext = b"bext" + struct.pack("<I", 602) + bytes(338) + struct.pack("<Q", samples) + bytes(256)
    content = b"RIFF" + struct.pack("<I", len(wav) + len(bext) - 8) + b"WAVE" + bext + wav[12:]
    assert open_streams(here("a.wav", content))[0].time_reference == seconds


def test_plain_files_do_not_load_ffmpeg(here):
    names = ["a.wav", "a.flac", "a.ogg", "a.opus"]
    for name in names[:-1]:
        soundfile.write(name, NOISY, 16_000)
    here("a.opus", WHOLE_FILES["opus"]())
    program = (
        "import sys, pathlib; from turnscope.io.audio.opening import open_streams\n"
        "for name in sys.argv[1:]: list(open_streams(pathlib.Path(name))[0].pieces())\n"
        "assert 'av' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program, *names], check=True)
