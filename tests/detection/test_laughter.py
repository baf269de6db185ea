import copy
import json
from pathlib import Path

import numpy as np
import pytest
import soundfile
from helpers import RATE, render, taking_turns

import turnscope as ts
from turnscope.acoustics.spectrum import spectra
from turnscope.detection import bouts
from turnscope.detection.segmentation import segment
from turnscope.synthesis.voices import find_voices

LAUGHS = {"ch1": [(3, 3.8), (12, 12.8)], "ch2": [(8.4, 9.2), (12.2, 13)]}
TALK = ts.Conversation(
    {"ch1": [(0.5, 2.5), (9.5, 11.5)], "ch2": [(4.5, 8)]}, "talk", laughter=LAUGHS, observed=[(0, 14)]
)


def trill(seconds, hertz=900):
    time = np.arange(round(seconds * RATE)) / RATE
    tone = sum(np.sin(2 * np.pi * hertz * harmonic * time) / harmonic for harmonic in (1, 2, 3))
    pulses = np.sin(2 * np.pi * 9 * time) > 0
    return 0.06 * tone * pulses


@pytest.fixture
def odd_laughs(here):
    """A recording whose labeller calls a trill a laugh."""
    tracks = render(TALK)
    for row, spans in enumerate(LAUGHS.values()):
        for start, end in spans:
            tracks[row, round(start * RATE) : round(end * RATE)] += trill(end - start)
    soundfile.write("talk.wav", tracks.T, RATE)


def test_a_laugh_takes_its_time_from_speech_and_a_flicker_is_none():
    posteriors = np.zeros((2, 300), np.float32)
    posteriors[0, 20:100] = posteriors[1, 100:150] = posteriors[0, 200:280] = 1
    posteriors[:, 240:244] = [[0], [1]]
    found = segment(posteriors)
    assert np.array([*found.speech, *found.laughter]) == pytest.approx(np.array([(0.4, 2), (4, 5.6), (2, 3)]), abs=0.05)


def test_voicing_is_measured_for_each_bout():
    samples = np.concatenate([trill(1, 200), np.random.default_rng(0).normal(0, 0.05, RATE)]).astype(np.float32)
    (track,) = np.concatenate(list(spectra([samples[None]])), axis=1)
    voiced, breathy = bouts.voiced_fractions(track, ts.Spans([(0, 0.9), (1.1, 2)]))
    assert voiced > 0.6 > bouts.VOICED_FRACTION > breathy


@pytest.mark.parametrize("speech", [TALK.speech, {}])
def test_training_adapts_to_the_users_laughs(odd_laughs, run, speech):
    ts.save(copy.replace(TALK, speech=speech), "talk.rttm")
    assert not any(ts.detect("talk.wav").laughter.values())
    assert run("train", "laughter", "talk.wav", "-o", "mine.npz")[0] == 0
    _, out, _ = run(
        "detect", "talk.wav", "--model", "mine.npz", "-o", "found.TextGrid", "--json", "--export-audio", "out"
    )
    laughs = json.loads(out)["laughs"]
    assert [(laugh["participant"], laugh["shared"]) for laugh in laughs] == [
        ("ch1", False),
        ("ch2", False),
        ("ch1", True),
        ("ch2", True),
    ]
    found = ts.load("found.TextGrid")
    assert [spans.duration for spans in found.laughter.values()] == pytest.approx([1.6, 1.6], abs=0.3)
    assert [spans.duration for spans in found.speech.values()] == pytest.approx([4, 3.5], abs=0.3)
    assert soundfile.read("out/ch1.wav")[0][3 * RATE : 4 * RATE].std() > 0.02
    assert run("analyze", "talk.wav", "--detector", "mine.npz", "-o", "report")[0] == 0
    assert "Shared laughs" in Path("report/report.html").read_text()
    assert run("detect", "talk.wav", "--model", "mine.npz", "--no-laughter", "-o", "speech.rttm")[0] == 0
    assert ts.load("speech.rttm").laughter is None


def test_tracks_that_share_a_stem_are_one_recording_to_train_on(odd_laughs, run):
    Path("in").mkdir()
    for visit in ("v1", "v2"):
        for name, track in zip(TALK.participants, soundfile.read("talk.wav")[0].T, strict=True):
            soundfile.write(f"in/{visit}_{name}.wav", track, RATE)
    ts.save(copy.replace(TALK, name="v1"), "in/v1.rttm")
    assert "no labels for recording 'v2'" in run("train", "laughter", "in", "-o", "mine.npz")[2]
    ts.save(copy.replace(TALK, name="v2"), "in/v2.rttm")
    assert "to 2 recordings" in run("train", "laughter", "in", "-o", "mine.npz")[1]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (None, "no labels for recording 'talk'"),
        (copy.replace(TALK, laughter=None), "hold 0 laughs"),
        (copy.replace(TALK, laughter={"Ann": [(1, 2)]}), "the labels name 'Ann'"),
    ],
)
def test_labels_that_cannot_be_used(odd_laughs, run, labels, cause):
    if labels:
        ts.save(labels, "talk.rttm")
    status, _, err = run("train", "laughter", "talk.wav", "-o", "mine.npz")
    assert status == 2
    assert cause in err


def test_real_laughs_go_to_those_who_laugh_even_together(data):
    talk = copy.replace(
        taking_turns(3, 12), observed=[(0, 20)], laughter={"ch1": [(13, 15), (17, 19)], "ch2": [(13.2, 15)]}
    )
    audio = data / "audio"
    laughs = [files for files in find_voices(audio / "emogator/laugh") if len(files) > 2]
    scene = ts.render(talk, audio / "librispeech/train-clean-100", ts.Room(disturbances=0), laughs=laughs, seed=0)
    found = ts.detect(scene.tracks, scene.rate)
    for name, spans in scene.reference.laughter.items():
        assert found.laughter[name].duration == pytest.approx(spans.duration, rel=0.35)
    assert (found.laughter["ch1"] & found.laughter["ch2"] & ts.Spans([(13, 15)])).duration > 0.5
