import numpy as np
import pytest
import soundfile
import soxr
from helpers import RATE, render, taking_turns, voice
from hypothesis import given, settings
from hypothesis import strategies as st

import turnscope as ts
from turnscope.acoustics.framing import framed
from turnscope.analysis.pipeline import DEMO
from turnscope.detection.features import FEATURE_NAMES, network_inputs
from turnscope.detection.pipeline import prepare
from turnscope.detection.registry import find_detector
from turnscope.io.audio.tracks import Tracks
from turnscope.measures.detection_error import DetectionError, detection_error
from turnscope.synthesis import sounds

TALK = taking_turns(3, 24)
TRACKS = render(TALK)


def error_rate(tracks, talk=TALK, **options):
    return detection_error(talk, ts.detect(tracks, RATE, **options)).rate


def test_the_error_counts_misses_and_false_speech_on_each_track():
    found = ts.Conversation({"A": [(0.5, 2)], "B": [(0, 0.25)]}, observed=[(0, 3)])
    assert detection_error(ts.Conversation({"A": [(0, 1), (1.1, 2)]}), found) == DetectionError(2, 0.5, 0.25)


def test_the_demo_meeting():
    assert detection_error(ts.load(DEMO / "demo.rttm"), ts.demo().conversation).rate <= 0.10
    assert sum(file.stat().st_size for file in (DEMO / "demo").iterdir()) < 1_500_000


@pytest.mark.parametrize("bleed", [8, 15, 30, 200])
def test_bleed_is_not_speech(bleed):
    assert error_rate(render(TALK, bleed)) < 0.06


@pytest.mark.parametrize("people", [1, 2, 9, 16])
def test_any_number_of_tracks(people):
    talk = taking_turns(people, 6 + 3 * people)
    assert error_rate(render(talk), talk) < 0.06


@settings(max_examples=12)
@given(st.permutations(range(3)), st.lists(st.integers(-20, 10), min_size=3, max_size=3))
def test_track_order_changes_nothing_and_gains_little(order, gains):
    tracks = TRACKS * 10 ** (np.array(gains)[:, None] / 20)
    found = ts.detect(tracks, RATE)
    assert ts.detect(tracks[order], RATE, names=[f"ch{row + 1}" for row in order]).speech == found.speech
    assert detection_error(TALK, found).rate < 0.06


@pytest.mark.parametrize("content", ["bleed", "hiss", "nothing"])
def test_a_wearer_who_never_speaks(content):
    talk = ts.Conversation({**TALK.speech, "ch4": []}, observed=TALK.observed)
    tracks = render(talk)
    hiss = np.random.default_rng(0).normal(0, 1e-3, tracks.shape[1])
    tracks[3] = {"bleed": tracks[3] * 3, "hiss": hiss, "nothing": 0}[content]
    found = ts.detect(tracks, RATE)
    assert not found.speech["ch4"]
    assert detection_error(talk, found).rate < 0.06


def test_noise_that_starts_midway_is_not_speech():
    fan = np.random.default_rng(0).normal(0, 0.002, TRACKS.shape) * (np.arange(TRACKS.shape[1]) > 8 * RATE)
    assert error_rate(TRACKS + fan) < 0.06


@pytest.mark.parametrize("samples", [3, 700, 5 * RATE])
@pytest.mark.parametrize("level", [0, 0.01])
def test_silence_and_hiss_hold_no_speech(samples, level):
    found = ts.detect(np.random.default_rng(0).standard_normal((2, samples)) * level, RATE)
    assert not any(found.speech.values())
    assert ts.analyze(found).stats.notes[-1] == "Nobody speaks in the observed time."


def test_arrays_either_way_round_and_in_whole_numbers():
    assert ts.detect(TRACKS.T, RATE) == ts.detect(TRACKS, RATE)
    assert error_rate((TRACKS * 32_767).astype(np.int16)) < 0.06
    with pytest.raises(ts.InputError, match="needs its rate"):
        ts.detect(TRACKS)


def test_files_of_different_rates_formats_lengths_and_widths(here):
    folder = here("call/notes.txt", "not audio").parent
    soundfile.write(folder / "host.wav", soxr.resample(np.tile(TRACKS[0], (2, 1)).T, RATE, 44_100), 44_100)
    soundfile.write(folder / "guest.FLAC", soxr.resample(TRACKS[1], RATE, 8_000), 8_000)
    soundfile.write(folder / "producer.ogg", np.pad(TRACKS[2], (0, 3 * RATE)), RATE)
    found = ts.load("call")
    assert (found.name, found.participants, found.duration) == ("call", ("guest", "host", "producer"), 27)
    reference = ts.Conversation(dict(zip(["host", "guest", "producer"], TALK.speech.values(), strict=True)))
    assert detection_error(reference, found).rate < 0.06
    assert "channels of 'host' were added up" in found.notes[0]
    assert "differ in length" in found.notes[1]


@pytest.mark.parametrize("channels", [1, 2])
def test_a_mixed_track_is_one_participant_and_says_so(here, channels):
    soundfile.write("mix.wav", np.tile(TRACKS.sum(axis=0), (channels, 1)).T, RATE)
    found = ts.load("mix.wav")
    assert len(found.participants) == 1
    assert "diariser" in found.notes[-1]


@pytest.mark.parametrize("sound", [sounds.cough, sounds.keys, sounds.rustle, sounds.knocks, sounds.breath])
def test_other_sounds_at_a_microphone_are_neither_speech_nor_laughter(sound):
    talk = ts.Conversation({"ch1": [(1, 4)], "ch2": [(10, 13)]}, observed=[(0, 14)])
    tracks = render(talk)
    made = sound(np.random.default_rng(1))[: 4 * RATE]
    tracks[:, 5 * RATE :][:, : len(made)] += np.outer([0.04, 0.007], made)
    found = ts.detect(tracks, RATE).crop(4.5, 9.5)
    assert not any([*found.speech.values(), *found.laughter.values()])


def test_soft_feedback_under_a_loud_speaker_is_kept():
    talk = ts.Conversation({"ch1": [(0.5, 9)], "ch2": [(10, 14)]}, observed=[(0, 15)])
    tracks = render(talk, bleed=20)
    tracks[1, 4 * RATE :][: RATE // 2] += 0.015 * voice(1)[: RATE // 2]
    assert (ts.detect(tracks, RATE).speech["ch2"] & ts.Spans([(4, 4.5)])).duration > 0.3


def test_a_talker_without_a_microphone_is_nobody():
    talk = taking_turns(4, 30)
    audible = ts.Conversation({name: talk.speech[name] for name in ("ch1", "ch2", "ch3")})
    assert error_rate(render(talk, bleed=20)[:3], audible) < 0.06


def features_by_name(samples):
    recording = prepare(Tracks.from_array(samples, RATE)).recording
    inputs = network_inputs(recording.spectra, recording.calibration, 0, recording.spectra.shape[1])
    return dict(zip(FEATURE_NAMES, np.moveaxis(inputs, 2, 0), strict=True))


def test_each_feature_has_its_own_name_and_column():
    features = features_by_name(TRACKS)
    assert len(features) == len(FEATURE_NAMES) == len(find_detector().network.weights["in"])
    assert [name for name, values in features.items() if not values.any()] == ["is_only_track"]
    first_speaks_alone = slice(50, 100)
    for name in ("lead_over_rival", "level_over_bleed"):
        first, *others = features[name][:, first_speaks_alone].mean(axis=1)
        assert first > 0 > max(others)


def test_a_lone_track_has_no_rival():
    features = features_by_name(TRACKS[0])
    assert features["is_only_track"].all()
    assert not any(values.any() for name, values in features.items() if "rival" in name)


def test_a_detector_is_found_by_its_name_in_any_case_and_nothing_else_is_one():
    joint = find_detector("Joint-3", labels="xave")
    assert (joint.joint, len(joint.minimum), joint.labels) == ((2, 2), 3, "xave")
    with pytest.raises(ts.InputError, match="neither a file nor one of neural, independent, joint"):
        find_detector("missing")
    with pytest.raises(ts.InputError, match="is no detector"):
        find_detector(joint.mixtures.transitions)


def test_blocks_leave_no_seams(monkeypatch):
    whole = ts.detect(TRACKS, RATE)
    monkeypatch.setattr("turnscope.detection.neural._BLOCK_FRAMES", 170)
    monkeypatch.setattr("turnscope.detection.measuring._BLOCK_FRAMES", 14)
    assert ts.detect(TRACKS, RATE) == whole


@given(st.lists(st.integers(1, 40), min_size=1, max_size=6), st.integers(1, 5), st.integers(0, 4))
def test_windows_are_centred_whatever_the_blocks(sizes, hop, margin):
    samples = np.arange(1, sum(sizes) + 1, dtype=np.float32)
    blocks = np.split(samples[None], np.cumsum(sizes)[:-1], axis=1)
    found = np.concatenate(list(framed(blocks, hop + 2 * margin, hop)), axis=1)
    padded = np.pad(samples, (margin, hop + margin))
    assert found[0].tolist() == [padded[at : at + hop + 2 * margin].tolist() for at in range(0, len(samples), hop)]


def test_only_a_terminal_sees_progress(here, run, monkeypatch):
    soundfile.write("talk.wav", TRACKS.T, RATE)
    monkeypatch.setattr("turnscope.cli.progress._PATIENCE", 0)
    assert run("detect", "talk.wav", "-o", "a.rttm") == (0, "", "")
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    status, out, err = run("detect", "talk.wav", "-o", "a.rttm")
    assert (status, out) == (0, "")
    assert "Reading" in err
