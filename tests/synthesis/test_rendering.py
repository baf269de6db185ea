from pathlib import Path

import numpy as np
import pytest
import soundfile
from helpers import RATE, RTTM, taking_turns, voice

import turnscope as ts
from turnscope.measures.detection_error import detection_error
from turnscope.synthesis.rooms import MICROPHONES, responses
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


@pytest.mark.parametrize("kind", MICROPHONES)
def test_rooms_have_the_bleed_and_the_decay_asked_for(kind):
    paths = responses(np.random.default_rng(0), 2, MICROPHONES[kind], 0.5, 12)
    assert 10 * np.log10(np.square(paths).sum(axis=2)[[0, 1], [1, 0]].mean()) == pytest.approx(-12, abs=0.01)
    early, late = (np.square(paths[0, 1, round(start * RATE) :][:1600]).sum() for start in (0.1, 0.35))
    assert 10 * np.log10(early / late) == pytest.approx(30, abs=2)


@pytest.mark.parametrize("codec", [None, "opus", "mp3", "telephone"])
def test_a_scene_follows_its_timings_and_can_be_detected(voices, codec):
    talk = taking_turns(2, 15)
    scene = ts.render(talk, voices, ts.Room("headset", codec=codec, disturbances=0), seed=1)
    assert scene.tracks.shape == (2, 15 * RATE)
    assert detection_error(talk, scene.reference).rate < 0.15
    assert detection_error(scene.reference, ts.detect(scene.tracks, scene.rate)).rate < 0.08


def test_the_command_is_repeatable_and_its_folder_is_a_recording(voices, run):
    for folder in ("a", "b"):
        assert (
            run("simulate", "--participants", 3, "--duration", 30, "--seed", 2, "--voices", voices, "-o", folder)[0]
            == 0
        )
    assert [path.read_bytes() for path in sorted(Path("a").glob("*.wav"))] == [
        path.read_bytes() for path in sorted(Path("b").glob("*.wav"))
    ]
    reference, found = ts.load("a/reference.rttm"), ts.load("a")
    assert reference.participants == found.participants
    assert detection_error(reference, found).rate < 0.15


def test_real_timings_with_laughs(voices, run, here):
    here("meet.rttm", RTTM)
    assert (
        run("simulate", "--timings", "meet.rttm", "--duration", 8, "--voices", voices, "--laughs", voices, "-o", "out")[
            0
        ]
        == 0
    )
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
def test_refusals(voices, run, options, cause):
    status, _, err = run("simulate", *options.split())
    assert status == 2
    assert cause in err
