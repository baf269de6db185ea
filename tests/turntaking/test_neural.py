import copy
import tracemalloc

import numpy as np
import pytest
from helpers import framed
from hypothesis import given, settings
from hypothesis import strategies as st

import turnscope as ts
from turnscope.turntaking.neural.history import FEATURE_NAMES, all_inputs


def random_states(rng, people, frames):
    """Silence, speech and laughter in runs of about a second."""
    states = rng.choice(3, (people, frames), p=[0.6, 0.3, 0.1])
    run_starts = np.maximum.accumulate(np.where(rng.random((people, frames)) < 0.1, np.arange(frames), 0), axis=1)
    return np.take_along_axis(states, run_starts, axis=1)


def frames_of(states):
    return framed(states == ts.Behaviour.SPEECH, laughter=states == ts.Behaviour.LAUGHTER)


def network_outputs(frames):
    network = ts.turn_taking_model("neural").network
    outputs, _ = network.run(all_inputs(frames.speech, frames.laughter), network.start(len(frames.names)))
    return outputs


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(1, 9), st.integers(1, 1500))
def test_it_never_sees_the_frame_it_predicts_or_a_later_one(seed, people, frame):
    """Every output for a frame is the same, to the bit, whatever that frame and all later ones hold."""
    rng = np.random.default_rng(seed)
    states = random_states(rng, people, 1600)
    other_states = np.hstack([states[:, :frame], random_states(rng, people, 1600 - frame)])
    other_states[:, frame] = states[:, frame] != ts.Behaviour.SPEECH
    real = frames_of(states)
    other = frames_of(other_states)

    real_outputs = network_outputs(real)
    other_outputs = network_outputs(other)
    assert np.array_equal(real_outputs[:, :frame], other_outputs[:, :frame])  # output `frame - 1` predicts `frame`
    assert not np.array_equal(real_outputs[:, frame], other_outputs[:, frame])
    assert np.array_equal(ts.Neural().score_frames(real)[: frame - 1], ts.Neural().score_frames(other)[: frame - 1])


def test_the_feature_names_say_what_the_columns_hold():
    speech = np.array([[1, 1, 1, 0, 0, 0], [0, 0, 1, 1, 0, 0]], bool)
    laughter = np.array([[0, 0, 0, 0, 0, 1], [0, 0, 0, 0, 0, 0]], bool)
    first_person = dict(zip(FEATURE_NAMES, all_inputs(speech, laughter)[0].T, strict=True))
    assert len(first_person) == len(FEATURE_NAMES) == len(ts.turn_taking_model("neural").network.weights["in"])
    assert first_person["speech"].tolist() == [1, 1, 1, 0, 0, 0]
    assert first_person["laughter"].tolist() == [0, 0, 0, 0, 0, 1]
    assert first_person["another_speaks"].tolist() == [0, 0, 1, 1, 0, 0]
    assert first_person["is_latest_solo_speaker"].tolist() == [1, 1, 1, 0, 0, 0]
    assert (first_person["offset_recency"] == 1).tolist() == [0, 0, 0, 1, 0, 0]
    assert (np.diff(first_person["onset_age"]) > 0).all()
    assert (np.diff(first_person["own_speech_rate_30"]) > 0).tolist() == [1, 1, 0, 0, 0]
    assert (np.diff(first_person["group_speech_rate_30"]) > 0).tolist() == [1, 1, 1, 0, 0]


def test_blocks_of_any_length_give_the_same_scores(monkeypatch):
    frames = frames_of(random_states(np.random.default_rng(0), 3, 3000))
    whole = ts.Neural().score_frames(frames)
    for length in (1, 7, 500):
        monkeypatch.setattr("turnscope.turntaking.neural.stream.MAX_BLOCK_FRAMES", length)
        assert ts.Neural().score_frames(frames) == pytest.approx(whole, abs=2e-3)


def test_memory_does_not_grow_with_length():
    def peak_bytes(length):
        frames = frames_of(random_states(np.random.default_rng(0), 4, length))
        tracemalloc.start()
        ts.Neural().score_frames(frames)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return peak - 16 * length  # the scores themselves

    peak_bytes(10)  # reads the shipped model
    assert peak_bytes(40_000) < 1.2 * peak_bytes(4000)


def test_fitting_adapts_it_and_leaves_the_shipped_one_alone():
    def robots(first):
        starts = np.arange(first, 1500, 6)
        return ts.Conversation({"A": np.c_[starts, starts + 1.5], "B": np.c_[starts + 3, starts + 4.5]})

    before = ts.perplexity(robots(1)).perplexity
    assert ts.perplexity(robots(1), ts.Neural().fit([robots(0)])).perplexity < before - 0.003
    assert ts.perplexity(robots(1)).perplexity == before


def test_laughter_changes_the_scores_where_it_is_known():
    talk = ts.simulate(4, 300, seed=0)
    assert any(talk.laughter.values())
    for laughter in (None, {}):
        assert ts.perplexity(talk).perplexity != ts.perplexity(copy.replace(talk, laughter=laughter)).perplexity


@pytest.mark.parametrize("people", [1, 2, 5, 12, 30])
def test_samples_are_conversations_in_which_everyone_speaks(people):
    talk = ts.simulate(people, 300.05, seed=people)
    assert talk.duration == 300.05
    assert [bool(spans) for spans in talk.speech.values()] == [True] * people
    stats = ts.stats(talk)
    assert max(stats.overlap_seconds, stats.degrees[1].seconds) < 100 < stats.talk_seconds < 297
    assert not any(talk.speech[name] & talk.laughter[name] for name in talk.participants)
