from pathlib import Path

import numpy as np
import pytest
import soundfile
from helpers import RATE, render, taking_turns

import turnscope as ts
from turnscope.detection.cleanup.stereo import is_stereo_mix
from turnscope.detection.measuring import measure
from turnscope.io.audio.tracks import Tracks
from turnscope.measures.detection_error import detection_error

TALK = taking_turns(2, 14)
VOICES = render(TALK, bleed=200, noise=60)
ANYONE = ts.Spans.union(TALK.speech.values())
TIME = np.arange(VOICES.shape[1]) / RATE
CHORDS = np.array([sum(0.004 * np.sin(2 * np.pi * root * step * TIME) for step in (4, 5, 6)) for root in (55, 82)])


def panned(share):
    return np.array([[share, 1 - share], [1 - share, share]]) @ VOICES


def reverberation(level):
    tails = np.random.default_rng(0).standard_normal((2, RATE // 4)) * np.geomspace(1, 0.03, RATE // 4)
    tails *= level / np.linalg.norm(tails, axis=1, keepdims=True)
    return np.fft.irfft(np.fft.rfft(VOICES.mean(axis=0)) * np.fft.rfft(tails, len(TIME)))


def bleeding(decibels, samples_late):
    return VOICES + 10 ** (-decibels / 20) * np.roll(VOICES[::-1], samples_late, axis=1)


MIXES = {
    "centred": panned(0.5),
    "70/30": panned(0.7),
    "opposite polarities": panned(0.6) * [[1], [-1]],
    "one voice": np.outer([0.7, 0.3], VOICES[0]),
    "reverberation": panned(0.65) + reverberation(0.3),
    "music under the talk": panned(0.6) + CHORDS,
    "more music than talk": np.hstack([5 * CHORDS, panned(0.6), 5 * CHORDS]),
    "widened": np.array([VOICES.sum(axis=0), np.roll(VOICES.sum(axis=0), 240)]),
}
PAIRS = {
    "hard-panned": VOICES,
    "hard-panned, with a centred jingle": np.hstack([5 * CHORDS[[0, 0]], VOICES]),
    "one side silent": VOICES * [[1], [0]],
    "crosstalk": bleeding(20, 0),
    "bleed 1 ms late": bleeding(6, 16),
    "bleed a pitch period late": bleeding(6, 80),
    "bleed that a gain makes up for": bleeding(6, 48) * [[1], [2]],
    "echo": bleeding(10, RATE // 4),
}


@pytest.mark.parametrize("kind", [*MIXES, *PAIRS])
def test_one_sound_field_is_told_from_two_people(kind):
    tracks = Tracks.from_array((MIXES | PAIRS)[kind], RATE)
    assert is_stereo_mix(tracks, measure(tracks)) == (kind in MIXES)


@pytest.mark.parametrize("suffix", ["wav", "mp3"])
def test_a_mix_is_named_as_a_mono_file_and_exported_in_stereo(here, suffix):
    soundfile.write(f"episode.{suffix}", panned(0.6).T, RATE)
    found = ts.examine(f"episode.{suffix}")
    assert found.conversation.participants == ("episode",)
    assert detection_error(ts.Conversation({"episode": ANYONE}), found.conversation).rate < 0.06
    assert "stereo mix" in found.findings.notes[0]
    assert found.export_audio("out") == [Path("out/episode.wav")]
    assert (soundfile.read("out/episode.wav")[0] ** 2).sum(axis=0) == pytest.approx(
        (soundfile.read(f"episode.{suffix}")[0] ** 2).sum(axis=0), rel=0.01
    )


def test_the_sides_of_a_mix_as_two_files_are_one_participant(here):
    for name, side in zip(("left", "right"), panned(0.65), strict=True):
        soundfile.write(f"{name}.wav", side, RATE)
    found = ts.detect(["left.wav", "right.wav"])
    assert found.participants == ("left",)
    assert detection_error(ts.Conversation({"left": ANYONE}), found).rate < 0.06


def test_microphones_that_all_hear_everyone_alike_are_a_mix():
    rng = np.random.default_rng(0)
    array = [np.roll(VOICES.sum(axis=0), late) + rng.normal(0, 0.006, len(TIME)) for late in (0, 30, 70)]
    found = ts.detect(np.array(array), RATE)
    assert (ts.Spans.union(found.speech.values()) & ANYONE).duration > 0.9 * ANYONE.duration


def test_real_headsets_and_calls_are_two_people(data):
    for folder in ("ami-headset-pairs", "spokenwoz", "harper-valley"):
        for path in (data / "audio" / folder).glob("*.flac"):
            tracks = Tracks.open([path])
            assert not is_stereo_mix(tracks, measure(tracks)), path
