import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from helpers import framed
from hypothesis import given, settings
from hypothesis import strategies as st

import turnscope as ts
from turnscope.engines.network import Network
from turnscope.turntaking.neural import history


def activity(rng, people, frames):
    """Speech and laughter in runs of about a second."""
    states = rng.choice(3, (people, frames), p=[0.6, 0.3, 0.1])
    held = np.maximum.accumulate(np.where(rng.random((people, frames)) < 0.1, np.arange(frames), 0), axis=1)
    states = np.take_along_axis(states, held, axis=1)
    return states == 1, states == 2


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(1, 9), st.integers(1, 1500))
def test_it_never_sees_the_frame_it_predicts_or_a_later_one(seed, people, frame):
    """Every output for a frame is the same, to the bit, whatever that frame and all later ones hold."""
    rng, network = np.random.default_rng(seed), ts.turn_taking_model("neural").network
    real = activity(rng, people, 1600)
    other = [
        np.hstack([layer[:, :frame], new[:, frame:]])
        for layer, new in zip(real, activity(rng, people, 1600), strict=True)
    ]
    other[0][:, frame], other[1][:, frame] = ~real[0][:, frame], False
    ours, theirs = (network.run(history.all_inputs(*layers), network.start(people))[0] for layers in (real, other))
    assert np.array_equal(ours[:, :frame], theirs[:, :frame])  # output `frame - 1` predicts `frame`
    assert not np.array_equal(ours[:, frame], theirs[:, frame])
    ours, theirs = (ts.Neural().score_frames(framed(speech, laughter=laughter)) for speech, laughter in (real, other))
    assert np.array_equal(ours[: frame - 1], theirs[: frame - 1])


def test_blocks_of_any_length_give_the_same_scores(monkeypatch):
    speech, laughter = activity(np.random.default_rng(0), 3, 3000)
    whole = ts.Neural().score_frames(framed(speech, laughter=laughter))
    monkeypatch.setattr("turnscope.turntaking.neural.stream.MAX_BLOCK_FRAMES", 7)
    assert ts.Neural().score_frames(framed(speech, laughter=laughter)) == pytest.approx(whole, abs=2e-3)


def test_memory_does_not_grow_with_length():
    def peak(frames):
        chronogram = framed(activity(np.random.default_rng(0), 4, frames)[0])
        tracemalloc.start()
        ts.Neural().score_frames(chronogram)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used - 16 * frames  # the scores themselves

    assert peak(40_000) < 1.2 * peak(4000)


def test_gradients_are_those_of_finite_differences():
    rng = np.random.default_rng(0)
    shapes = Network.random(3, 4, 3, 2, rng).weights
    weights = {name: rng.normal(0, 0.5, array.shape) for name, array in shapes.items()}
    inputs, target = rng.normal(size=(3, 12, 3)), rng.normal(size=(3, 12, 2))

    def loss(name, change):
        network = Network(weights | {name: weights[name] + change})
        return np.square(network.run(inputs, network.start(3))[0] - target).sum() / 2

    for name, gradient in Network(weights).gradients(inputs, lambda outputs: outputs - target).items():
        change = rng.normal(size=gradient.shape) * 1e-7
        assert np.vdot(gradient, change) == pytest.approx((loss(name, change) - loss(name, -change)) / 2, rel=1e-4)


def test_fitting_adapts_it_and_leaves_the_shipped_one_alone():
    def robots(start):
        return ts.Conversation(
            {name: [(n + at, n + at + 1.5) for n in range(start, 1500, 6)] for name, at in (("A", 0), ("B", 3))}
        )

    before = ts.perplexity(robots(1)).perplexity
    assert ts.perplexity(robots(1), ts.Neural().fit([robots(0)])).perplexity < before - 0.003
    assert ts.perplexity(robots(1)).perplexity == before


def test_laughter_is_heard_where_it_is_known():
    talk = ts.simulate(4, 300, seed=0)
    assert ts.perplexity(talk).perplexity != ts.perplexity(replace(talk, laughter=None)).perplexity


@pytest.mark.parametrize("people", [1, 2, 5, 12, 30])
def test_samples_are_conversations_in_which_everyone_speaks(people):
    talk = ts.simulate(people, 300.05, seed=people)
    assert (talk.duration, [bool(spans) for spans in talk.speech.values()]) == (300.05, [True] * people)
    stats = ts.stats(talk)
    assert max(stats.overlap_seconds, stats.degrees[1].seconds) < 100 < stats.talk_seconds < 297
    assert not any(talk.speech[name] & talk.laughter[name] for name in talk.participants)
