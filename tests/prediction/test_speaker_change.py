"""A user's own speaker-change model: its training, its cross-validation and its file."""

import json

import numpy as np
import pytest
import soundfile
from helpers import RATE, RTTM, render, taking_turns
from sklearn.metrics import roc_auc_score

import turnscope as ts
from turnscope.prediction.fitting import Examples, fit
from turnscope.prediction.intonation import Intonation
from turnscope.prediction.speaker_change import SpeakerChange
from turnscope.prediction.validation import auc

PAUSES = 120


def random_examples(recordings, contour=0.0, frames=12):
    """Noise, in which one filter rises by twice `contour` before a shift and falls as far before a hold."""
    rng = np.random.default_rng(0)
    shifts = rng.random(PAUSES) < 0.5
    endings = rng.normal(size=(PAUSES, frames, 7))
    endings[:, :, 2] += np.where(shifts, contour, -contour)[:, None] * np.linspace(-1, 1, frames)
    return Examples(endings, np.full(PAUSES, 0.5), shifts, np.arange(PAUSES) * recordings // PAUSES)


def accuracies(examples):
    return {row.method: row.accuracy for row in fit(examples, "both", "product").validation.methods}


def test_cross_validation_finds_a_contour_that_is_there():
    accuracy = accuracies(random_examples(recordings=3, contour=2))
    assert min(accuracy["prosody, mean"], accuracy["prosody, product"], accuracy["both"]) > 0.9
    assert accuracy["timing"] < 0.65


def test_cross_validation_finds_nothing_in_noise():
    assert max(accuracies(random_examples(recordings=3)).values()) < 0.65


def test_nested_cross_validation_fits_each_training_set_once_and_holds_out_whole_recordings(monkeypatch):
    examples = random_examples(recordings=6, frames=3)
    examples.endings[:, 0, 0] = examples.recordings
    training_sets = []
    fit_intonation = Intonation.fit

    def recording_fit(endings, shifts):
        training_sets.append(tuple(np.bincount(endings[:, 0, 0].astype(int), minlength=6).tolist()))
        return fit_intonation(endings, shifts)

    monkeypatch.setattr(Intonation, "fit", recording_fit)
    fit(examples, "both", "mean")
    # Five folds give five sets without one fold and ten without two. The final model takes everything.
    assert len(training_sets) == len(set(training_sets)) == 5 + 10 + 1
    assert all(set(sizes) <= {0, PAUSES // 6} for sizes in training_sets)


def test_the_area_under_the_curve_agrees_with_scikit_learn_on_ties():
    rng = np.random.default_rng(0)
    positive = rng.random(200) < 0.3
    scores = rng.normal(positive, 1).round()
    assert auc(scores, positive) == pytest.approx(roc_auc_score(positive, scores))


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("hold_variances", np.negative),
        ("shift_initial", np.zeros_like),
        ("mean", lambda array: array * np.nan),
        ("weights", lambda array: array[:2]),
    ],
)
def test_damaged_parameters_are_refused(stored_model, name, damage):
    settings, arrays = stored_model
    assert SpeakerChange.restore(settings, arrays).cues == "both"
    with pytest.raises(ts.InputError, match="missing or damaged"):
        SpeakerChange.restore(settings, arrays | {name: damage(arrays[name])})


@pytest.fixture(scope="module")
def stored_model():
    return fit(random_examples(recordings=3, frames=3), "both", "mean").stored()


def test_a_model_is_trained_on_audio_alone_and_then_needs_audio(here, run):
    # Each person says two things in turn, so that shifts and holds alternate.
    speech = {"ch1": [], "ch2": []}
    for number in range(44):
        speech["ch1" if number % 4 < 2 else "ch2"].append((1.5 * number, 1.5 * number + 1))
    soundfile.write("call.wav", render(ts.Conversation(speech, observed=[(0, 67)]), bleed=40).T, RATE)
    status, out, _ = run("train", "speaker-change", "call.wav", "-o", "mine.npz")
    assert status == 0
    assert "On held-out parts of recordings: 43 pauses, 21 with" in out
    assert SpeakerChange.of("mine.npz").validation.pauses == 43

    shipped = json.loads(run("predict", "call.wav", "--json")[1])["pauses"]
    mine = json.loads(run("predict", "call.wav", "--json", "--model", "mine.npz")[1])["pauses"]
    assert [pause["time"] for pause in shipped] == [pause["time"] for pause in mine]
    assert shipped != mine

    audio = soundfile.read("call.wav", frames=6 * RATE)[0]
    assert ts.Listener(["A", "B"], RATE, model="mine.npz").push(audio) != ts.Listener(["A", "B"], RATE).push(audio)
    here("meet.rttm", RTTM)
    assert "needs the audio" in run("predict", "meet.rttm", "--model", "mine.npz")[2]


def test_too_few_pauses_and_foreign_options_are_refused(here, run):
    soundfile.write("call.wav", render(taking_turns(2, 10)).T, RATE)
    assert "at least 10 of each" in run("train", "speaker-change", "call.wav", "-o", "m.npz")[2]
    assert "no option --labels" in run("train", "speaker-change", "call.wav", "--labels", "a.csv", "-o", "m.npz")[2]
    assert "no option --cues" in run("train", "turn-taking", "call.wav", "--cues", "both", "-o", "m.npz")[2]
