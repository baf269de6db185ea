import numpy as np
import pytest
import soxr
from helpers import RATE, render, taking_turns

from turnscope.detection.cleanup.faults import fault_notes
from turnscope.detection.measuring import measure
from turnscope.io.audio.tracks import Tracks

TALK = taking_turns(2, 30)
TRACK = render(TALK)[0]
TIME = np.arange(len(TRACK)) / RATE
DEAD = {
    "zeros": 0 * TIME,
    "constant": 0 * TIME + 0.01,
    "dither": np.random.default_rng(0).integers(-1, 2, len(TIME)) / 2**15,
    "hum": sum(0.01 / harmonic * np.sin(2 * np.pi * 60 * harmonic * TIME) for harmonic in range(1, 9)),
}


def notes_on(track, rate=RATE):
    tracks = Tracks.from_array(track, rate)
    return list(fault_notes(tracks, measure(tracks)))


@pytest.mark.parametrize("kind", DEAD)
def test_nothing_is_known_of_a_dead_tracks_wearer(kind):
    (note,) = notes_on(DEAD[kind])
    assert note.endswith("may be dead, so nothing is known of whether they spoke.")


@pytest.mark.parametrize("kind", DEAD)
def test_a_track_that_dies(kind):
    (note,) = notes_on(np.where(TIME < 14.5, TRACK, DEAD[kind]))
    assert "dead or muted from 0:15 to its end" in note


def test_a_track_that_comes_back():
    (note,) = notes_on(TRACK * ((TIME < 7.5) | (TIME > 20.5)))
    assert "from 0:08 to 0:20" in note


def test_a_long_silence_on_a_call_is_no_fault():
    speaks = TALK.chronogram(0.01).speech[0].repeat(RATE // 100)
    assert not notes_on(np.append(TRACK * speaks, np.zeros(20 * RATE)))
    assert not notes_on(TRACK * speaks * (TIME < 4))
    hiss = np.random.default_rng(0).normal(0, 3e-4, 20 * RATE)
    assert not notes_on(np.append(render(TALK, bleed=200)[0], hiss))


@pytest.mark.parametrize("rate", [8_000, 16_000, 44_100])
@pytest.mark.parametrize("ceiling", [0.05, 0.15])
def test_clipping_is_measured_at_any_level_and_rate(rate, ceiling):
    track = soxr.resample(TRACK, RATE, rate)
    peaks = np.abs(track).reshape(-1, rate // 25).max(axis=1)
    share = np.sum(peaks >= ceiling) / np.sum(peaks >= 0.05 * ceiling)
    (note,) = notes_on(track.clip(-ceiling, ceiling), rate)
    assert int(note.removeprefix("'ch1' is clipped in ").partition("%")[0]) == pytest.approx(100 * share, abs=3)


def test_a_loud_track_and_a_line_up_tone_are_not_clipped():
    assert not notes_on(TRACK / np.abs(TRACK).max())
    assert not notes_on(np.append(0.9 * np.sin(2 * np.pi * 1_000 * TIME[: 5 * RATE]), TRACK))
