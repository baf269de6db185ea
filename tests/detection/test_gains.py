import numpy as np
import pytest
from helpers import RATE, render, taking_turns

import turnscope as ts
from turnscope.detection.cleanup.pauses import measure_noise
from turnscope.detection.measuring import measure
from turnscope.detection.pipeline import prepare
from turnscope.io.audio.tracks import Tracks
from turnscope.measures.detection_error import detection_error

TALK = taking_turns(2, 45)
TRACKS = render(TALK, bleed=9)
TIME = np.arange(TRACKS.shape[1]) / RATE


def with_gain(decibels):
    return np.array([TRACKS[0], TRACKS[1] * 10 ** (decibels / 20)])


def notes_on(tracks):
    return prepare(Tracks.from_array(tracks, RATE)).notes


@pytest.mark.parametrize(
    ("decibels", "changes"),
    [
        (7 * (TIME > 19), "up by 7 dB at 0:19"),
        (-20 * (TIME > 25), "down by 20 dB at 0:25"),
        (15 * ((TIME > 13) & (TIME < 31)), "up by 15 dB at 0:13, down by 15 dB at 0:31"),
    ],
)
def test_steps_are_followed_and_reported(decibels, changes):
    found = ts.detect(with_gain(decibels), RATE)
    assert found.notes == (f"The gain of 'ch2' went {changes}. Detection allowed for that.",)
    assert detection_error(TALK, found).rate < 0.03


def test_a_step_is_measured_even_if_the_noise_of_16_bits_hides_some_of_it():
    dither = np.random.default_rng(0).triangular(-1, 0, 1, TRACKS.shape)
    (note,) = notes_on(np.round(0.25 * with_gain(-18 * (TIME > 22)) * 2**15 + dither) / 2**15)
    assert int(note.removeprefix("The gain of 'ch2' went down by ").split()[0]) == pytest.approx(18, abs=1)


def test_a_ramp_is_followed():
    found = ts.detect(with_gain(np.interp(TIME, [10, 35], [0, 18])), RATE)
    (note,) = found.notes
    assert " dB from 0:1" in note
    assert detection_error(TALK, found).rate < 0.03


def test_talking_louder_is_no_change_of_gain():
    dry = render(TALK, bleed=200, noise=200)
    dry[1] *= 1 + 3 * (TIME > 20)
    noise = np.random.default_rng(0).normal(0, 3e-4, dry.shape)
    assert not notes_on(dry + 0.3 * np.roll(dry[::-1], 64, axis=1) + noise)


@pytest.mark.parametrize("reach", [[[1], [0]], [[1], [1]]])
def test_a_fan_is_no_change_of_gain(reach):
    fan = np.random.default_rng(1).normal(0, 1e-3, TRACKS.shape) * (TIME > 20)
    assert not notes_on(TRACKS + fan * reach)


@pytest.mark.parametrize(("colouring", "rises"), [(0, [0, 12, 0]), (0.17, [0])])
def test_a_louder_hiss_is_noise_only_if_it_has_the_same_spectrum(colouring, rises):
    noise = np.random.default_rng(2).normal(0, 3e-4, 20 * RATE)
    hiss = noise[8 * RATE : 12 * RATE]
    hiss[:] = 4 * (hiss + colouring * np.roll(hiss, 5))
    plateaus = measure_noise(measure(Tracks.from_array(noise, RATE)).spectra[0]).plateaus
    assert [plateau.level - plateaus[0].level for plateau in plateaus] == pytest.approx(rises, abs=0.5)


def test_a_gate_is_no_change_of_gain():
    assert not notes_on(TRACKS * TALK.chronogram(0.01).speech.repeat(RATE // 100, axis=1))
