"""Every turn-taking model fits, scores, samples and saves."""

import copy
import itertools
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from helpers import framed, taking_turns
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom

import turnscope as ts
from turnscope.models import modelfile

UNFITTED = {
    "independent": ts.Independent(),
    "do": ts.DO(ceiling=2),
    "edo": ts.EDO(ceiling=6),
    "dependent": ts.Direct(dependence="dependent"),
    "conditional": ts.Direct(),
    "conditional, shared": ts.Direct(shared=True),
    "each alone": ts.Direct(dependence="independent"),
    "gedo": ts.GeneralisedEDO(minimum=(0.1, 0.1)),
    "ising": ts.Ising(),
    "ising by participant": ts.Ising(tying="participant"),
    "ising by pair": ts.Ising(tying="pair"),
    "ngram": ts.NGram(history=3, relevance=5),
    "neural": ts.Neural(),
}
each_model = pytest.mark.parametrize("name", UNFITTED)


@cache
def talk(seed=0):
    sample = ts.simulate(3, 600, seed=seed, model="edo")
    return copy.replace(sample, speech={f"p{row}": spans for row, spans in enumerate(sample.speech.values())})


@cache
def fitted(name):
    return UNFITTED[name].fit([talk()])


@each_model
@settings(max_examples=15)
@given(st.lists(st.tuples(*[st.booleans()] * 3), min_size=1, max_size=5))
def test_the_next_frame_has_probabilities_that_sum_to_one(name, past):
    futures = itertools.product([False, True], repeat=3)
    scores = [fitted(name).score_frames(framed(np.array([*past, future]).T))[-1] for future in futures]
    assert np.exp(scores).sum() == pytest.approx(1, abs=1e-5)


@each_model
def test_a_saved_model_scores_and_samples_the_same(here, name):
    fitted(name).save("model.npz")
    loaded = ts.turn_taking_model("model.npz")
    assert np.array_equal(loaded.score(talk(1)).log_probability, fitted(name).score(talk(1)).log_probability)
    assert loaded.sample(3, 20, seed=1) == fitted(name).sample(3, 20, seed=1) != fitted(name).sample(3, 20, seed=2)


@pytest.mark.parametrize("name", [name for name in UNFITTED if name != "neural"])
def test_samples_follow_the_probabilities(name):
    """From the commonest frames, each next frame must be sampled about as often as the model scores it."""
    model = ts.NGram(history=1, relevance=5).fit([talk()]) if name == "ngram" else fitted(name)
    speech = np.array(list(itertools.islice(model.sample_frames(3, np.random.default_rng(0)), 20_000)), bool)
    for before in ([False, False, False], [True, False, False]):
        followers = speech[1:][(speech[:-1] == before).all(axis=1)]
        for after in itertools.product([False, True], repeat=3):
            probability = np.exp(model.score_frames(framed(np.array([before, after]).T))[0])
            low, high = binom.interval(0.9999, len(followers), probability)
            assert low <= (followers == after).all(axis=1).sum() <= high


def test_richer_models_fit_their_own_data_better():
    def perplexity(name):
        return ts.perplexity(talk(), fitted(name)).perplexity

    for chain in (
        ["do", "independent", "each alone", "conditional", "dependent"],
        ["independent", "ising", "ising by participant", "ising by pair", "conditional"],
    ):
        figures = list(map(perplexity, chain))
        assert figures == sorted(figures, reverse=True)
    exact = ts.Direct(dependence="dependent", smoothing=1e-9).fit([talk()])
    assert ts.perplexity(talk(), exact).perplexity == pytest.approx(ts.perplexity(talk(), "oracle").perplexity)
    alike = ts.Direct(dependence="independent", shared=True).fit([talk()])
    assert ts.perplexity(talk(), alike).perplexity == pytest.approx(perplexity("independent"))
    assert perplexity("gedo") == pytest.approx(perplexity("edo"), abs=1e-4)


def test_a_model_of_particular_people_finds_them_by_name():
    model = fitted("conditional")
    backwards = copy.replace(talk(), speech=dict(reversed(talk().speech.items())))
    assert ts.perplexity(backwards, model).perplexity == ts.perplexity(talk(), model).perplexity
    with pytest.raises(ts.InputError, match="knows nothing of 'ch1'"):
        model.score(taking_turns(2, 20))
    with pytest.raises(ts.InputError, match="3 particular people"):
        model.sample(4, 10)


def test_minimum_durations_and_laughter():
    source = ts.simulate(3, 300, seed=0)
    model = ts.GeneralisedEDO(minimum=(0.3, 0.5, 0.4)).fit([source])
    sample = model.sample(5, 300, seed=0)
    for layer, shortest in ((sample.speech, 0.5), (sample.laughter, 0.4)):
        lengths = np.concatenate([spans.lengths[spans.ends < 299e6] for spans in layer.values()])
        assert shortest - 0.1 <= lengths.min() < 2
    for name in sample.participants:
        sounds = sample.speech[name] | sample.laughter[name]
        assert (sounds.starts[1:] - sounds.ends[:-1] >= 0.2e6).all()
    short = ts.Conversation({"A": [(1, 1.1), (2, 2.4), (4, 5)]}, laughter={}, observed=[(0, 6)])
    assert ts.Spans.from_frames(model.frames(short).speech[0], 0.1).lengths.tolist() == [0.5, 1]
    with pytest.raises(ts.InputError, match="laughter"):
        model.score(talk())


def test_ising_recovers_its_weights_and_a_change_of_temperature():
    weights = np.array([[-3, 6, -1, 0], [-4, 0.5, 7, -1], [-3, -1, -1, 5.5]])
    cool = ts.Ising(tying="pair", names=("a", "b", "c"), parameters=weights, bridge=0)
    recovered = ts.Ising(tying="pair", bridge=0).fit([cool.sample(3, 6000, seed=0)])
    assert recovered.parameters == pytest.approx(weights, abs=0.3)
    warm = copy.replace(cool, parameters=weights / [[1], [2], [1]])
    result = cool.temperature(warm.sample(3, 600, seed=0))
    assert result.times == list(range(30, 571, 15))
    assert [np.median(values) for values in result.participants.values()] == pytest.approx([1, 2, 1], rel=0.1)
    assert 1.1 < np.median(result.overall) < 2
    assert len(result.to_pandas()) == 4 * 37


def test_an_ngram_learns_what_one_frame_cannot_show():
    metronome = ts.Conversation({"A": [(n, n + 0.5) for n in range(600)], "B": [(0, 0.1)]})
    short = ts.NGram(history=1, relevance=1).fit([metronome])
    long = ts.NGram(history=10, relevance=1).fit([metronome])
    assert ts.perplexity(metronome, long).perplexity < 1.01 < 1.2 < ts.perplexity(metronome, short).perplexity
    assert ts.NGram(history=1, participant="B").fit([metronome]).counts[:, 2].sum() == 0


@pytest.mark.parametrize(
    ("kind", "settings", "arrays"),
    [
        ("edo", {}, {"counts": np.zeros((3, 3), np.int64)}),
        ("edo", {"step": "soon"}, {"counts": np.zeros((3, 3, 3), np.int64)}),
        ("edo", {"counts": 1}, {}),
        ("ngram", {"history": 99}, {"counts": np.ones((1, 3), np.int64)}),
        ("ngram", {"history": 1}, {"counts": np.full((1, 3), 9)}),
        ("ising", {}, {"parameters": np.full((1, 3), np.nan)}),
        ("gedo", {"minimum": [1e4, 1]}, {"types": np.ones((1, 4), np.int64), "counts": np.ones(1, np.int64)}),
        ("direct", {"names": ["a"]}, {"pairs": np.ones((1, 2, 2), np.int64), "counts": np.ones(1, np.int64)}),
        ("neural", {}, {"in": np.zeros((3, 3), np.float32)}),
        ("spam", {}, {}),
    ],
)
def test_a_damaged_model_file_is_refused(here, kind, settings, arrays):
    path = Path("bad.npz")
    modelfile.write(path, kind, {"step": 0.1, "bridge": 0.2} | settings, arrays)
    with pytest.raises(ts.InputError, match=r"bad\.npz: "):
        ts.turn_taking_model(path)
