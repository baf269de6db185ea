import re
from functools import cache

import numpy as np
import pytest
import soundfile
import soxr
from echoes import echo_of
from helpers import RATE, render, taking_turns

import turnscope as ts
from turnscope.detection.echo.removal import remove_echo
from turnscope.detection.measuring import measure
from turnscope.io.audio.tracks import Tracks
from turnscope.measures.detection_error import detection_error

TALK = taking_turns(2, 24)
CALL = render(TALK, bleed=200)
SILENCE = np.zeros(CALL.shape[1])
HALF = CALL.shape[1] // 2


@cache
def clean():
    return ts.detect(CALL, RATE)


def echo_notes(notes):
    """The receiver, source, delay and loss of each echo."""
    found = [re.match(r"'(.*)' holds an echo of '(.*)', (.*) s late and (\d+) dB down", note) for note in notes]
    return [(match[1], match[2], match[3], int(match[4])) for match in found if match]


def in_a_room(track):
    response = np.random.default_rng(0).standard_normal(RATE // 2) * np.geomspace(1, 1e-3, RATE // 2)
    response[0] = np.linalg.norm(response)
    size = len(track) + len(response)
    played = np.fft.irfft(np.fft.rfft(track, size) * np.fft.rfft(response, size))[: len(track)]
    return played * track.std() / played.std()


@pytest.mark.parametrize(("delay", "loss"), [(0.04, 10), (0.1, 6), (0.37, 15), (1.0, 25)])
def test_an_echo_is_measured_and_changes_little(delay, loss):
    found = ts.detect(CALL + np.array([SILENCE, echo_of(CALL[0], delay, loss)]), RATE)
    assert detection_error(clean(), found).rate < 0.02
    ((receiver, source, noted_delay, noted_loss),) = echo_notes(found.notes)
    assert (receiver, source) == ("ch2", "ch1")
    assert float(noted_delay) == pytest.approx(delay, abs=0.011)
    assert noted_loss == pytest.approx(loss, abs=1)
    offsets = [ts.stats(talk).floor_transfer_offset.median for talk in (clean(), found)]
    assert offsets[1] == pytest.approx(offsets[0], abs=0.03)


HARDER_ECHOES = {
    "both ways": lambda: [echo_of(CALL[1], 0.5, 12), echo_of(CALL[0], 0.2, 15)],
    "reverberant and distorted": lambda: [SILENCE, echo_of(in_a_room(0.1 * np.tanh(CALL[0] / 0.1)), 0.25, 12)],
    "on a drifting clock": lambda: [SILENCE, echo_of(soxr.resample(CALL[0], 1, 1.0002)[: 2 * HALF], 0.3, 15)],
    "with a new delay": lambda: [SILENCE, np.r_[echo_of(CALL[0], 0.2, 12)[:HALF], echo_of(CALL[0], 0.5, 18)[HALF:]]],
    "in one half": lambda: [SILENCE, np.r_[SILENCE[:HALF], echo_of(CALL[0], 0.3, 12)[HALF:]]],
    "twice": lambda: [SILENCE, echo_of(CALL[0], 0.2, 15) + echo_of(CALL[0], 0.7, 15)],
    "beside bleed": lambda: [SILENCE, echo_of(CALL[0], 0.003, 20) + echo_of(CALL[0], 0.4, 20)],
}


@pytest.mark.parametrize("kind", HARDER_ECHOES)
def test_harder_echoes(kind):
    found = ts.detect(CALL + np.array(HARDER_ECHOES[kind]()), RATE)
    assert detection_error(clean(), found).rate < 0.04


@pytest.mark.parametrize("gains", [(0.05, 1), (1, 0.05)])
def test_gains_do_not_matter(gains):
    tracks = np.array([CALL[0], CALL[1] + echo_of(CALL[0], 0.3, 12)]) * np.c_[list(gains)]
    assert detection_error(clean(), ts.detect(tracks, RATE)).rate < 0.03


def test_feedback_beneath_the_echo_is_kept():
    talk = ts.Conversation({"ch1": [(0.5, 12)], "ch2": [(4, 4.5), (8, 8.4), (13, 15)]}, observed=[(0, 16)])
    tracks = render(talk, bleed=200)
    tracks[1] = 0.2 * tracks[1] + echo_of(tracks[0], 0.3, 10)
    assert list(ts.detect(tracks, RATE).speech["ch2"]) == [pytest.approx(span, abs=0.1) for span in talk.speech["ch2"]]


def test_a_digitally_silent_track_with_only_an_echo_has_no_speech():
    source = CALL[0] * (np.abs(CALL[0]) > 0.002)
    found = ts.detect(np.array([source, echo_of(source, 0.3, 15)]), RATE)
    assert not found.speech["ch2"]


def test_a_microphone_file_beside_system_audio_is_exported_without_the_echo(here):
    microphone = CALL[1] + echo_of(in_a_room(CALL[0]), 0.3, 12)
    soundfile.write("ch1.wav", soxr.resample(CALL[0], RATE, 8_000), 8_000)
    soundfile.write("ch2.wav", microphone, RATE)
    found = ts.examine(["ch1.wav", "ch2.wav"])
    assert not any(found.findings.clocks.values())
    assert detection_error(clean(), found.conversation).rate < 0.04
    _, path = found.export_audio("clean")
    exported, _ = soundfile.read(path)
    for start, end in TALK.observed - TALK.speech["ch2"].pad(0.35):
        assert not exported[round(start * RATE) : round(end * RATE)].any()


def beat():
    bar = np.random.default_rng(0).standard_normal(RATE // 2) * np.geomspace(0.1, 1e-3, RATE // 2)
    return np.tile(bar, 40)


@pytest.mark.parametrize(
    "make_tracks",
    [
        lambda: CALL,
        lambda: render(taking_turns(4, 20), bleed=8),
        lambda: CALL + np.array([echo_of(in_a_room(track), 0.012, 12) for track in CALL[::-1]]),
        lambda: np.array([beat(), echo_of(beat(), 0.003, 10)]),
        lambda: np.zeros((2, RATE)),
        lambda: CALL[:, RATE : RATE + 100],
    ],
    ids=["a call", "a meeting", "reverberant bleed", "a beat", "silence", "an instant"],
)
def test_tracks_without_an_echo_are_left_alone(make_tracks):
    tracks = Tracks.from_array(make_tracks(), RATE)
    spectra = measure(tracks).spectra
    before = spectra.copy()
    assert remove_echo(tracks, spectra) == []
    assert np.array_equal(spectra, before)


def test_a_late_track_keeps_its_voice_although_that_follows_its_bleed():
    tracks = render(TALK, bleed=12)
    tracks[1] = echo_of(tracks[1], 0.2, 0)
    speech = ts.detect(tracks, RATE, align="off").speech["ch2"]
    assert speech.duration > 0.9 * TALK.speech["ch2"].duration


@pytest.mark.parametrize("seed", range(3))
def test_bleed_that_lingers_in_a_room_is_no_echo(seed):
    """Most of it arrives by reflections, 5 to 40 ms late."""
    rng = np.random.default_rng(seed)
    response = rng.standard_normal(RATE // 4) * np.geomspace(1, 1e-3, RATE // 4) * (np.arange(RATE // 4) > RATE // 200)
    response[rng.integers(RATE // 50, RATE // 25, 4)] += 8
    bleed = np.fft.irfft(np.fft.rfft(CALL[::-1], 2 * len(SILENCE)) * np.fft.rfft(response, 2 * len(SILENCE)))
    bleed = bleed[:, : len(SILENCE)]
    assert echo_notes(ts.detect(CALL + 0.2 * bleed * CALL.std() / bleed.std(), RATE).notes) == []
