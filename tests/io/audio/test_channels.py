"""Picking and grouping channels."""

from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
from helpers import RATE, render, taking_turns, write_audio

import turnscope as ts
from turnscope.io.audio.audiofile import AudioFile
from turnscope.io.audio.channels import chosen_channels, select_channels
from turnscope.io.audio.tracks import Tracks

SAMPLES = np.random.default_rng(0).integers(-9000, 9000, (6, 400_000)).astype(np.float32) / 2**15


@pytest.fixture
def recorder(here):
    soundfile.write("take.wav", SAMPLES.T, 1000, "FLOAT")
    return Tracks.open([Path("take.wav")])


def read(tracks):
    return np.hstack(list(tracks.blocks(1000, 8000)))


@pytest.mark.parametrize(
    ("channels", "groups"),
    [
        ("1,2,5+6", {"ch1": [0], "ch2": [1], "ch5+6": [4, 5]}),
        ("4, 1-2", {"ch4": [3], "ch1": [0], "ch2": [1]}),
        ("1-2+6,ch3", {"ch1+2+6": [0, 1, 5], "ch3": [2]}),
    ],
)
def test_groups_are_added_up_from_one_decoding(recorder, monkeypatch, channels, groups):
    passes = []
    decode = AudioFile.pieces
    monkeypatch.setattr(AudioFile, "pieces", lambda file: passes.append(file) or decode(file))
    chosen = select_channels(recorder, channels)
    assert chosen.names == tuple(groups)
    assert [f"ch{chosen_channels(source)}" for source in chosen.sources_by_name().values()] == list(groups)
    for count in (1, 2):
        assert np.array_equal(read(chosen), [SAMPLES[group].sum(axis=0) for group in groups.values()])
        assert len(passes) == count


def test_groups_may_be_read_far_apart(recorder):
    first, second = (source.reader.pieces() for source in select_channels(recorder, "1+2,3").sources)
    pieces = [next(first), next(second)]
    assert np.array_equal(np.vstack([pieces[0], *first]).T, SAMPLES[:2])
    assert np.array_equal(np.vstack([pieces[1], *second]).T, SAMPLES[2:3])


def test_streams_count_as_channels(here):
    with av.open("a.mkv", "w") as container:
        streams = [container.add_stream("pcm_f32le", 1000, layout="mono") for _ in range(3)]
        for stream, samples in zip(streams, [SAMPLES[0], SAMPLES[1], SAMPLES[2, :100_000]], strict=True):
            frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
            frame.rate, frame.pts = 1000, 0
            container.mux([*stream.encode(frame), *stream.encode(None)])
    chosen = select_channels(Tracks.open([Path("a.mkv")]), "2,1+3")
    assert chosen.names == ("ch2", "ch1+3")
    assert np.array_equal(read(chosen), [SAMPLES[1], SAMPLES[0] + SAMPLES[2] * (np.arange(400_000) < 100_000)])


@pytest.mark.parametrize(
    ("channels", "message"),
    [
        ("1,7", "channel 7, but they run from 1 to 6"),
        ("0,1", "channel 0"),
        ("1-3,2+4", "channel 2 more than once"),
        ("3-1", "rising ranges"),
        ("1,,2", "takes numbers"),
        ("left", "not 'left'"),
    ],
)
def test_bad_choices_are_refused(recorder, channels, message):
    with pytest.raises(ts.InputError, match=message):
        select_channels(recorder, channels)


def test_several_files_are_refused(recorder, here):
    other = here("other.wav", Path("take.wav").read_bytes())
    with pytest.raises(ts.InputError, match="one file, and there are 2"):
        select_channels(Tracks.open([Path("take.wav"), other]), "1")


def test_exports_keep_each_participants_channels(here, run):
    ann, bob = render(taking_turns(2, 10))
    soundfile.write("take.wav", np.column_stack([ann + bob, ann, bob, bob / 2]) / 2, RATE, "PCM_24")
    options = ["--channels", "2,3+4", "--names", "Ann,Bob", "--export-audio", "out"]
    assert run("detect", "take.wav", "-o", "a.rttm", *options)[0] == 0
    original = soundfile.read("take.wav")[0]
    for name, columns in {"Ann": [1], "Bob": [2, 3]}.items():
        exported = soundfile.read(f"out/{name}.wav", always_2d=True)[0]
        assert np.mean(np.all(exported == original[:, columns], axis=1)) > 0.2


def test_a_conversation_reopens_the_channels_that_were_chosen(here):
    first, second = render(taking_turns(2, 8))
    write_audio("take.wav", [0 * first, second, first])
    talk = ts.load("take.wav", channels="3,2", names=["ann", "bob"])
    block = next(Tracks.of(talk.tracks).blocks(RATE, len(first)))
    assert np.abs(block - [first, second]).max() < 1e-3
