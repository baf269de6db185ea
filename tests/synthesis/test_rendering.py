from pathlib import Path

import numpy as np
import pytest
import soundfile
from helpers import RATE, RTTM, taking_turns, voice

import turnscope as ts
from turnscope.measures.detection_error import detection_error
from turnscope.synthesis import sounds
from turnscope.synthesis.rooms import MICROPHONES, room_responses
from turnscope.synthesis.voices import find_voices


@pytest.fixture
def voices(here):
    Path("voices").mkdir()
    for number in range(4):
        soundfile.write(f"voices/{number}-a.flac", np.pad(0.05 * voice(number), RATE // 2), RATE)
    return "voices"


def test_voices_are_told_apart_by_name_or_by_folder(here):
    for name in ("v/ann-1.wav", "v/ann_2.wav", "v/bob.wav", "v/cy/one.wav", "v/cy/two.wav", "v/notes.txt"):
        here(name, "x")
    assert [len(files) for files in find_voices(Path("v"))] == [2, 1, 2]


def test_a_voices_files_may_be_given_as_text(voices):
    talk = taking_turns(2, 8)
    names = [["voices/0-a.flac"], ["voices/1-a.flac"]]
    paths = [[Path(name)] for (name,) in names]
    assert np.array_equal(ts.render(talk, names, seed=0).tracks, ts.render(talk, paths, seed=0).tracks)


def energy(samples):
    return np.square(samples).sum()


@pytest.mark.parametrize("kind", MICROPHONES)
def test_rooms_have_the_bleed_and_the_decay_asked_for(kind):
    impulses = room_responses(np.random.default_rng(0), 2, MICROPHONES[kind], reverberation=0.5, bleed=12)
    assert [energy(impulses[0, 0]), energy(impulses[1, 1])] == pytest.approx([1, 1], abs=1e-4)
    bleed_energy = (energy(impulses[0, 1]) + energy(impulses[1, 0])) / 2
    assert 10 * np.log10(bleed_energy) == pytest.approx(-12, abs=0.01)

    # A quarter of a second is half the reverberation time, and so half of 60 dB.
    early = impulses[0, 1, round(0.10 * RATE) : round(0.20 * RATE)]
    late = impulses[0, 1, round(0.35 * RATE) : round(0.45 * RATE)]
    assert 10 * np.log10(energy(early) / energy(late)) == pytest.approx(30, abs=2)


@pytest.mark.parametrize("codec", [None, "opus", "mp3", "telephone"])
def test_a_scene_follows_its_timings_and_can_be_detected(voices, codec):
    talk = taking_turns(2, 15)
    scene = ts.render(talk, voices, ts.Room("headset", codec=codec, disturbances=0), seed=1)
    assert scene.tracks.shape == (2, 15 * RATE)
    assert detection_error(talk, scene.reference).rate < 0.15
    assert detection_error(scene.reference, ts.detect(scene.tracks, scene.rate)).rate < 0.08


@pytest.mark.parametrize(
    ("sound", "next_draw"),
    [
        (sounds.breath, 291_996),
        (sounds.cough, 74_205),
        (sounds.throat_clearing, 12_210),
        (sounds.knocks, 833_927),
        (sounds.keys, 217_361),
        (sounds.rustle, 555_502),
        (sounds.creak, 683_415),
        (sounds.beeps, 86_814),
    ],
)
def test_synthetic_sounds_have_unit_power_and_keep_their_random_draws(sound, next_draw):
    """The benchmarks' scenes are made from seeds, so one draw more or fewer would change them all."""
    rng = np.random.default_rng(0)
    assert [sound(rng).std() for _ in range(10)] == pytest.approx([1] * 10, abs=1e-4)
    assert rng.integers(10**6) == next_draw


def test_the_command_is_repeatable_and_its_folder_is_a_recording(voices, run):
    options = ("--participants", 3, "--duration", 30, "--seed", 2, "--voices", voices)
    for folder in ("a", "b"):
        assert run("simulate", *options, "-o", folder)[0] == 0
    tracks = sorted(Path("a").glob("*.wav"))
    assert len(tracks) == 3
    for track in tracks:
        assert track.read_bytes() == Path("b", track.name).read_bytes()

    reference = ts.load("a/reference.rttm")
    detected = ts.load("a")
    assert reference.participants == detected.participants
    assert detection_error(reference, detected).rate < 0.15


def test_real_timings_are_cropped_and_keep_their_laughs(voices, run, here):
    here("meet.rttm", RTTM)
    options = ("--timings", "meet.rttm", "--duration", 8, "--voices", voices, "--laughs", voices)
    assert run("simulate", *options, "-o", "out")[0] == 0
    assert soundfile.info("out/A.wav").duration == 8
    assert ts.load("out/reference.rttm").laughter["A"].duration == pytest.approx(1, abs=0.3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--participants 5 --duration 9 --voices voices -o out", "holds 4 voices"),
        ("--participants 2 --duration 9 --voices nowhere -o out", "not a folder"),
        ("--participants 2 --duration 9 --voices voices -o out.rttm", "is a folder of tracks"),
        ("--participants 2 --duration 9 --voices voices --microphones boom -o out", "headset, lapel, table"),
        ("--participants 2 --duration 9 --voices voices --bleed nan -o out", "bleed must be"),
        ("--participants 2 --duration 9 --bleed 9 -o out.rttm", "needs --voices"),
        ("--participants 2 -o out.rttm", "--duration"),
    ],
)
def test_options_that_cannot_work_are_refused(voices, run, options, cause):
    status, _, message = run("simulate", *options.split())
    assert status == 2
    assert cause in message
