"""The counting models' probabilities, and perplexity under any model."""

import copy
import io
import itertools
import zipfile
from math import comb
from pathlib import Path

import numpy as np
import pytest
from helpers import conversations, framed, taking_turns
from hypothesis import given
from hypothesis import strategies as st

import turnscope as ts
from turnscope.turntaking.registry import NAMES


@st.composite
def models(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    side = draw(st.integers(2, 7))
    return draw(
        st.sampled_from(
            [
                ts.turn_taking_model("edo"),
                ts.turn_taking_model("independent"),
                ts.EDO(counts=rng.integers(3, size=(side,) * 3) * 500),
                ts.DO(counts=rng.integers(3, size=(side,) * 2) * 500),
                ts.Independent(counts=rng.integers(1000, size=(2, 2))),
            ]
        )
    )


@given(models(), st.lists(st.booleans(), min_size=1, max_size=8))
def test_probabilities_of_every_next_frame_sum_to_one(model, before):
    afters = itertools.product([False, True], repeat=len(before))
    frames = np.array([frame for after in afters for frame in (before, after)]).T
    scores = model.score_frames(framed(frames, np.arange(frames.shape[1]) % 2 == 1))
    assert np.exp(scores).sum() == pytest.approx(1)
    assert np.isfinite(scores).all()


@given(models(), st.integers(1, 256), st.floats(0, 1))
def test_probabilities_sum_to_one_for_any_number_of_participants(model, participants, fraction):
    speaking = round(fraction**3 * participants)
    both, start = np.mgrid[: speaking + 1, : participants - speaking + 1].reshape(2, -1)
    ways = [float(comb(speaking, b) * comb(participants - speaking, s)) for b, s in zip(both, start, strict=True)]
    scores = model.log_transition(participants, np.full_like(both, speaking), both, both + start)
    assert np.exp(scores) @ ways == pytest.approx(1)


def test_edo_shares_mass_as_table_6_2_of_the_thesis_does():
    afters = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0), (0, 0, 1), (1, 0, 1), (0, 1, 1), (1, 1, 1)]
    frames = np.array([frame for after in afters for frame in ((1, 1, 0), after)], dtype=bool).T
    scores = ts.EDO().score_frames(framed(frames, np.arange(16) % 2 == 1))
    assert 1 / np.exp(scores) / 6 == pytest.approx([1, 2, 2, 1, 1, 2, 2, 1])


def test_perplexity_by_hand():
    # The frames are A A A - B: from "A" come A, A and silence, and from silence comes B.
    talk = ts.Conversation({"A": [(0, 0.3)], "B": [(0.4, 0.5)]})
    assert ts.perplexity(talk, "oracle").perplexity == pytest.approx((2 / 3 * 2 / 3 * 1 / 3) ** (-1 / 8))
    assert ts.perplexity(talk, ts.Independent()).perplexity == pytest.approx(2)
    assert ts.Independent().fit([talk]).counts.tolist() == [[4, 1], [1, 2]]
    assert np.argwhere(ts.EDO().fit([talk]).counts).tolist() == [[0, 0, 1], [1, 0, 0], [1, 1, 1]]


@given(conversations())
def test_no_first_order_model_beats_the_oracle(talk):
    oracle = ts.perplexity(talk, "oracle").perplexity
    for model in ("do", "edo", "independent", "ising"):
        other = ts.perplexity(talk, model).perplexity
        assert other is None if oracle is None else 1 <= oracle <= other


@given(conversations(), st.permutations(range(6)), st.sampled_from(NAMES))
def test_order_names_and_silent_participants_change_nothing(talk, order, model):
    rows = [*talk.speech.values(), *[ts.Spans()] * 5]
    shuffled = ts.Conversation(
        {f"p{new}": rows[old] for new, old in enumerate(order)},
        observed=talk.observed,
        marks_overlap=talk.marks_overlap,
    )
    result = ts.perplexity(shuffled, model)
    expected = ts.perplexity(copy.replace(talk, laughter=None), model)
    assert (result.perplexity or 0) == pytest.approx(expected.perplexity or 0, rel=1e-5)
    assert (result.human_likeness or 0) == pytest.approx(expected.human_likeness or 0, rel=1e-5)


def test_the_curve_is_a_hamming_weighted_mean_of_scored_frames():
    talk = taking_turns(3, 200).crop(regions=[(0, 90), (100, 200)])
    times, scores = ts.turn_taking_model().score(talk)
    curve = ts.perplexity(talk, window=30).curve
    surprisal = -scores / 3
    for centre, value in zip(curve.times, curve.perplexity, strict=True):
        distance = np.abs(times - centre) / 15.05
        weights = np.where(distance < 1, 0.54 + 0.46 * np.cos(np.pi * distance), 0)
        assert value == pytest.approx(np.exp(np.average(surprisal, weights=weights)), abs=1e-6)
    assert not any(90 <= time <= 100 for time in curve.times)


def test_a_model_file_applies_its_own_step_and_bridging(here):
    talk = taking_turns(2, 60)
    model = ts.EDO(step=0.5, bridge=4).fit([talk])
    model.save("mine.npz")
    assert ts.perplexity(talk, "mine.npz") == ts.perplexity(talk, model)
    assert ts.perplexity(talk, "mine.npz").frames == 119
    assert ts.perplexity(talk, "mine.npz").perplexity != ts.perplexity(talk, copy.replace(model, bridge=0)).perplexity


def test_loading_a_model_runs_no_code(here):
    class Trap:
        def __reduce__(self):
            return Path.touch, (Path("sprung"),)

    ts.EDO().save("good.npz")
    pickled = io.BytesIO()
    np.save(pickled, np.array([Trap()], dtype=object))
    with zipfile.ZipFile("good.npz") as good, zipfile.ZipFile("bad.npz", "w") as bad:
        bad.writestr("header.json", good.read("header.json"))
        bad.writestr("counts.npy", pickled.getvalue())
    with pytest.raises(ts.InputError, match=r"bad\.npz: not a turnscope model"):
        ts.turn_taking_model("bad.npz")
    assert not Path("sprung").exists()
