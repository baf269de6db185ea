import itertools
import json

import numpy as np
import pytest
import soundfile
from helpers import RATE, RTTM, conversations, render, taking_turns
from hypothesis import given, settings
from hypothesis import strategies as st

import turnscope as ts
from turnscope.engines.baumwelch import GaussianHMMs
from turnscope.models.registry import SHIPPED_FOLDER
from turnscope.prediction import fitting
from turnscope.prediction.speaker_change import SpeakerChange


def test_a_pause_follows_a_lone_speaker_and_lasts_a_fifth_of_a_second():
    speech = {"A": [(0, 1), (1.2, 2), (3, 4), (5, 6), (7, 8)], "B": [(2.1, 2.5), (3.5, 4), (7, 7.5), (8.5, 9)]}
    found = ts.predict(ts.Conversation(speech, observed=[(0, 9.2)])).pauses
    expected = [(1, "A", "A"), (2.5, "B", "A"), (6, "A", None), (8, "A", "B"), (9, "B", None)]
    assert [(pause.time, pause.speaker, pause.actual) for pause in found] == expected


@settings(max_examples=60)
@given(conversations(), st.integers(5, 119))
def test_chances_sum_to_one_and_depend_neither_on_the_future_nor_on_order(talk, tenths):
    if not talk.observed & ts.Spans([(0, tenths / 10)]):
        return
    whole, early = ts.predict(talk).pauses, ts.predict(talk.crop(end=tenths / 10)).pauses
    backwards = ts.predict(
        ts.Conversation(dict(reversed(talk.speech.items())), laughter=talk.laughter, observed=talk.observed)
    ).pauses
    assert [pause.time for pause in early] == [pause.time for pause in whole if round(10 * pause.time) + 2 <= tenths]
    for one, other in [*zip(whole, early, strict=False), *zip(whole, backwards, strict=True)]:
        assert one.next == pytest.approx(other.next, abs=2e-4)
        assert sum(one.next.values()) == pytest.approx(1, abs=1e-3)
        assert one.p_shift == pytest.approx(1 - one.next[one.speaker])


def test_feedback_hands_the_floor_back_and_a_lecturer_keeps_it():
    lecture = [(start, start + 2.6) for start in range(0, 60, 3)]
    found = ts.predict(ts.Conversation({"A": lecture, "B": [(59.7, 60)], "C": []}, observed=[(0, 61)])).pauses
    assert found[-2].p_shift < 0.2
    assert found[-1].next["A"] > 0.6


def test_the_command(here, run):
    here("meet.rttm", RTTM)
    status, out, _ = run("predict", "meet.rttm", "--json")
    ((pause,),) = [json.loads(line)["pauses"] for line in out.splitlines()]
    assert (status, pause["time"], pause["speaker"], list(pause["next"])) == (0, 6, "B", ["A", "B"])
    assert "meet: 1 pause" in run("predict", "meet.rttm")[1]
    assert "train speaker-change" in run("predict", "meet.rttm", "--model", SHIPPED_FOLDER / "edo.npz")[2]


def test_the_forward_pass_sums_over_all_paths_and_training_never_loses():
    rng = np.random.default_rng(0)
    sequences = rng.normal(size=(30, 4, 2))
    models = GaussianHMMs.fit(sequences, 2, 3, rng, passes=1)
    squares = (sequences[0, :, None] - models.means[1]) ** 2 / models.variances[1]
    densities = (np.exp(-squares / 2) / np.sqrt(2 * np.pi * models.variances[1])).prod(axis=2)
    paths = map(np.array, itertools.product(range(3), repeat=4))
    total = sum(
        models.initial[1, p[0]] * models.transitions[1, p[:-1], p[1:]].prod() * densities[range(4), p].prod()
        for p in paths
    )
    assert models.log_likelihoods(sequences)[1, 0] == pytest.approx(np.log(total))
    for _ in range(5):
        before, models = models.log_likelihoods(sequences).sum(axis=1), models.improved(sequences)
        assert (models.log_likelihoods(sequences).sum(axis=1) > before).all()


@pytest.mark.parametrize("telling", [True, False])
def test_cross_validation_finds_a_contour_only_where_there_is_one(telling):
    rng = np.random.default_rng(0)
    shifts, endings = rng.random(120) < 0.5, rng.normal(size=(120, 12, 7))
    endings[:, :, 2] += telling * np.where(shifts, 2, -2)[:, None] * np.linspace(-1, 1, 12)
    model = fitting.fit(fitting.Examples(endings, np.full(120, 0.5), shifts, np.arange(120) // 40), "both", "product")
    accuracy = {row.method: row.accuracy for row in model.validation.methods}
    for method in ("prosody, mean", "prosody, product", "both"):
        assert accuracy[method] > 0.9 if telling else accuracy[method] < 0.65
    assert accuracy["timing"] < 0.65


def test_a_model_is_trained_on_audio_alone_and_then_needs_audio(here, run):
    times = np.arange(44) * 1.5
    rows = np.arange(44) // 2 % 2
    talk = ts.Conversation(
        {f"ch{row + 1}": [(t, t + 1) for t in times[rows == row]] for row in (0, 1)}, observed=[(0, 67)]
    )
    soundfile.write("call.wav", render(talk, bleed=40).T, RATE)
    status, out, _ = run("train", "speaker-change", "call.wav", "-o", "mine.npz")
    assert (status, "On held-out parts of recordings: 43 pauses, 21 with" in out) == (0, True)
    assert SpeakerChange.of("mine.npz").validation.pauses == 43
    plain, mine = (
        json.loads(run("predict", "call.wav", "--json", *more)[1])["pauses"] for more in ([], ["--model", "mine.npz"])
    )
    assert [pause["time"] for pause in plain] == [pause["time"] for pause in mine]
    assert plain != mine
    audio = soundfile.read("call.wav", frames=6 * RATE)[0]
    assert ts.Listener(["A", "B"], RATE, model="mine.npz").push(audio) != ts.Listener(["A", "B"], RATE).push(audio)
    here("meet.rttm", RTTM)
    assert "needs the audio" in run("predict", "meet.rttm", "--model", "mine.npz")[2]


def test_too_few_pauses_and_foreign_options(here, run):
    soundfile.write("call.wav", render(taking_turns(2, 10)).T, RATE)
    assert "at least 10 of each" in run("train", "speaker-change", "call.wav", "-o", "m.npz")[2]
    assert "no option --labels" in run("train", "speaker-change", "call.wav", "--labels", "a.csv", "-o", "m.npz")[2]
    assert "no option --cues" in run("train", "turn-taking", "call.wav", "--cues", "both", "-o", "m.npz")[2]
