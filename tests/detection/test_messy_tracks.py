import json
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr
from helpers import RATE, render, taking_turns, voice

import turnscope as ts
from turnscope.io.audio.clock import Clock
from turnscope.measures.detection_error import detection_error

TALK = taking_turns(3, 40)
TRACKS = render(TALK)


def write_tracks(tracks, rate=RATE, subtype=None, suffix="wav"):
    paths = [f"ch{number}.{suffix}" for number in range(1, len(tracks) + 1)]
    for path, track in zip(paths, tracks, strict=True):
        soundfile.write(path, track, rate, subtype)
    return paths


def on_other_clock(track, start, drift):
    """The track as taken by a recorder that starts at `start` and whose clock is fast by `drift`."""
    hiss = np.random.default_rng(1).normal(0, 3e-4, max(0, round(-start * RATE)))
    return soxr.resample(np.append(hiss, track[max(0, round(start * RATE)) :]), RATE, RATE * (1 + drift))


def delayed(talk, seconds):
    speech = {name: [(start + seconds, end + seconds) for start, end in spans] for name, spans in talk.speech.items()}
    return ts.Conversation(speech, observed=[(0, talk.duration + seconds)])


def is_within(times, spans, margin=0):
    return np.any([(start - margin <= times) & (times < end + margin) for start, end in spans], axis=0)


@pytest.mark.parametrize(("start", "drift"), [(-58.3, 1e-4), (-0.07, 0), (0.3, -1e-4), (6.2, 0)])
def test_recorders_that_start_apart_and_drift(here, start, drift):
    found = ts.examine(write_tracks([TRACKS[0], on_other_clock(TRACKS[1], start, drift), TRACKS[2]]))
    clocks = found.findings.clocks
    assert clocks["ch2"].start - clocks["ch1"].start == pytest.approx(start, abs=0.002)
    assert clocks["ch2"].drift == pytest.approx(drift, abs=1e-5)
    head_start = clocks["ch1"].start
    assert min(head_start, clocks["ch2"].start) == 0
    assert clocks["ch1"] == clocks["ch3"] == Clock(head_start)
    assert f"'ch2' started {abs(start):.1f}"[:-1] in found.conversation.notes[0]
    assert detection_error(delayed(TALK, head_start), found.conversation.crop(max(start, head_start))).rate < 0.06

    exported = soundfile.read(found.export_audio("out")[1])[0][round(head_start * RATE) :]
    last_start, last_end = list(TALK.speech["ch2"])[-1]
    part = slice(round(last_start * RATE), round(last_end * RATE))
    lags = np.correlate(exported[part], TRACKS[1][part][80:-80], "valid")
    assert abs(lags.argmax() - 80) <= 32


@pytest.mark.parametrize("echoes", [[], [(0, 1)], [(0, 1), (1, 0)]])
def test_a_call_is_never_shifted(here, echoes):
    talk = taking_turns(2, 40)
    dry = render(talk, bleed=200)
    tracks = dry.copy()
    for source, receiver in echoes:
        tracks[receiver] += 0.03 * np.roll(dry[source], RATE // 5 * (1 + source))
    found = ts.examine(write_tracks(tracks))
    assert not any(found.findings.clocks.values())
    assert detection_error(talk, found.conversation).rate < 0.06


def test_looped_tracks_beside_a_dead_one_stay_in_step():
    looped = np.tile(TRACKS[:, : 12 * RATE], 5)
    assert not any(ts.examine(np.vstack([looped, 0 * looped[0]]), RATE).findings.clocks.values())


def test_one_sound_on_both_sides_of_a_call_shifts_nothing():
    tracks = render(taking_turns(2, 60), bleed=200)
    for track, at in zip(tracks, (11, 42), strict=True):
        track[at * RATE :][: 4 * RATE] = 0.05 * voice(3)[: 4 * RATE]
    assert not any(ts.examine(tracks, RATE).findings.clocks.values())


@pytest.mark.parametrize("place", [0, 3])
def test_a_mix_among_the_tracks_is_left_out(here, place):
    mix = np.roll([0.5, 0.3, 0.7] @ TRACKS, 5)
    names = ["ch1", "ch2", "ch3"]
    names.insert(place, "all")
    found = ts.examine(np.insert(TRACKS, place, mix, axis=0), RATE, names=names)
    assert found.findings.left_out == ["all"]
    assert found.conversation.speech == ts.detect(TRACKS, RATE).speech
    assert [path.name for path in found.export_audio("out")] == ["ch1.wav", "ch2.wav", "ch3.wav"]


def test_a_copy_is_left_out_and_its_original_named():
    found = ts.examine(np.vstack([TRACKS, 0.5 * TRACKS[1]]), RATE)
    assert found.findings.left_out == ["ch4"]
    assert found.findings.notes == ["'ch4' is a copy of 'ch2' and was left out."]


def test_a_stereo_file_whose_sides_have_opposite_signs(here):
    assert detection_error(TALK, ts.detect(write_tracks([np.outer(TRACKS[0], [1, -1]), *TRACKS[1:]]))).rate < 0.06


def test_gated_and_clipped_tracks():
    tracks = TRACKS.copy()
    tracks[0] *= TALK.chronogram(0.01).speech[0].repeat(RATE // 100)
    tracks[1] = tracks[1].clip(-0.05, 0.05)
    assert detection_error(TALK, ts.detect(tracks, RATE)).rate < 0.06


def test_speech_under_a_mute_is_nobodys():
    tracks = TRACKS.copy()
    tracks[2, : 20 * RATE] = 0
    audible = ts.Conversation({**TALK.speech, "ch3": TALK.speech["ch3"] & ts.Spans([(20, 40)])})
    assert detection_error(audible, ts.detect(tracks, RATE)).rate < 0.06


@pytest.mark.parametrize(
    ("subtype", "suffix"), [("PCM_16", "wav"), ("PCM_24", "flac"), ("FLOAT", "wav"), ("PCM_24", "aiff")]
)
def test_export_keeps_the_wearer_bit_for_bit_and_fades_the_rest(here, run, subtype, suffix):
    tracks = soxr.resample(TRACKS[:, : 15 * RATE].T, RATE, 44_100).T
    paths = write_tracks([np.outer(tracks[0], [1, 0.5]), *tracks[1:]], 44_100, subtype, suffix)
    status, out, _ = run("detect", *paths, "-o", "talk.rttm", "--export-audio", "clean", "--json")
    assert (status, json.loads(out)["left_out"]) == (0, [])
    for path, spans in zip(paths, TALK.speech.values(), strict=True):
        exported = f"clean/{path}"
        for name in ("format", "subtype", "samplerate", "frames", "channels"):
            assert getattr(soundfile.info(path), name) == getattr(soundfile.info(exported), name)
        before = soundfile.read(path, always_2d=True)[0][:, 0]
        after = soundfile.read(exported, always_2d=True)[0][:, 0]
        time = np.arange(len(before)) / 44_100
        own = is_within(time, spans)
        near = is_within(time, spans, margin=0.35)
        assert (before[own] == after[own]).mean() > 0.98
        assert not after[~near].any()
        loud = np.abs(before) > 0.003
        assert np.abs(np.diff(after[loud] / before[loud]) / np.diff(np.flatnonzero(loud))).max() < 0.02


def test_export_names_a_files_channels_and_never_writes_over_input(here, run):
    soundfile.write("talk.wav", TRACKS.T[: 10 * RATE], RATE)
    assert run("detect", "talk.wav", "--names", "Ann,B/ob,Cy", "-o", "a.rttm", "--export-audio", ".")[0] == 0
    assert soundfile.info("B_ob.wav").channels == 1
    original = Path("Ann.wav").read_bytes()
    status, _, err = run("detect", "Ann.wav", "Cy.wav", "-o", "b.rttm", "--export-audio", ".")
    assert status == 2
    assert "is an input" in err
    assert Path("Ann.wav").read_bytes() == original
