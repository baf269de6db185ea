from itertools import permutations, product

import numpy as np
import pytest
from helpers import RATE, render, taking_turns

import turnscope as ts
from turnscope.acoustics.correlation import WINDOW, correlation_peaks
from turnscope.detection.hmm import gaussians, topology
from turnscope.detection.hmm.labels import distance_ratios
from turnscope.detection.registry import NAMES
from turnscope.measures.detection_error import detection_error
from turnscope.models.registry import SHIPPED_FOLDER

TALK = taking_turns(3, 30)
TRACKS = render(TALK)
MODEL = ts.HMMDetector()._mixtures.transitions


def error(detector, **options):
    return detection_error(TALK, ts.detect(TRACKS, RATE, detector=detector, **options)).rate


def test_correlation_maxima_give_the_ratio_of_distances():
    source = np.random.default_rng(0).standard_normal((40, WINDOW + 30)).astype(np.float32)
    maxima = correlation_peaks(np.stack([source[:, 30:], -source[:, :-30] / 4])).mean(axis=0)
    assert maxima[0, 0] == pytest.approx(1, rel=0.1)
    assert maxima[0, 1] / maxima[1, 1] == pytest.approx(4, rel=0.05)


def test_xmin_asks_for_the_nearest_microphone_and_xave_for_a_near_one():
    amplitude = np.array([1, 0.8, 0.1, 0.1])
    assert (distance_ratios(np.outer(amplitude, amplitude)[None])[:, 0].T > 0).tolist() == [[1, 0, 0, 0], [1, 1, 0, 0]]


def test_rotation_equals_averaging_over_every_reordering():
    states, rng = gaussians.speaking_sets(np.array(list(product([False, True], repeat=3))))[0], np.random.default_rng(0)
    levels, labels = rng.normal(size=(200, 3)), rng.integers(len(states), size=200)
    moments = np.array([gaussians._moments(levels[labels == state]) for state in range(len(states))])
    for state, rotated in list(zip(states, gaussians._rotated(moments, states), strict=True))[1:]:
        pooled = [levels[:, order][(states[labels][:, order] == state).all(axis=1)] for order in permutations(range(3))]
        assert rotated == pytest.approx(gaussians._moments(np.vstack(pooled)) / 6)


@pytest.mark.parametrize(("most", "states"), [((3, 3), 10**3), ((1, 1), 1 + 3 * 9), ((1, 2), 28 + 3 * (81 - 25))])
def test_the_pruned_topologies_have_the_right_states_and_sum_to_one(most, states):
    model = topology.product(3, (5, 5), most, MODEL).topology
    assert len(model.initial) == states
    assert np.bincount(model.sources, np.exp(model.weights)) == pytest.approx(1)


def test_everyone_may_laugh_while_only_one_may_speak():
    behaviours = topology.product(4, (1, 1, 1), (1, 1), MODEL).behaviours
    assert [(behaviours == kind).sum(axis=1).max() for kind in (1, 2)] == [1, 4]
    joins, starts = MODEL.log_transitions(np.array([[2, 0, 0], [0, 0, 0]]), np.array([[2, 2, 0], [0, 2, 0]]))
    assert joins > starts


@pytest.mark.parametrize("name", NAMES[1:])
def test_every_named_detector(name):
    found = ts.detect(TRACKS, RATE, detector=name.upper())
    assert detection_error(TALK, found).rate < 0.2
    assert (found.laughter is not None) == name[-1].isdigit()


@pytest.mark.parametrize(
    "settings",
    [
        {"features": ("xmin", "xave")},
        {"labels": "xave"},
        {"joint": (2, 3), "microphone_states": 3},
        {"microphone_states": "3-overlap"},
        {"microphone_states": 4, "smoothing": "talkspurt"},
    ],
)
def test_settings(settings):
    assert error(ts.HMMDetector(**settings)) < 0.2


def test_minimum_durations_hold():
    found = ts.detect(TRACKS, RATE, detector=ts.HMMDetector(minimum=(0.3, 2.0), joint=(2, 2), smoothing="none"))
    assert min(spans.lengths[1:-1].min() for spans in found.speech.values()) >= 2


def test_smoothing_closes_then_drops_then_pads():
    assert list(ts.Smoothing(0.3, 0.5, 0.1, 0.2)(ts.Spans([(1, 1.2), (1.4, 1.6), (3, 3.2)]))) == [(0.9, 1.8)]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"features": ("mfcc",)}, "features must be"),
        ({"joint": None}, "need joint decoding"),
        ({"minimum": (0.2,)}, "two to four"),
        ({"minimum": (2, 2, 2, 2)}, "limit"),
    ],
)
def test_settings_that_cannot_work(settings, cause):
    with pytest.raises(ts.InputError, match=cause):
        ts.detect(render(taking_turns(9, 5)), RATE, detector=ts.HMMDetector(**settings))


def test_mixtures_are_fitted_saved_and_used(here):
    ts.train_mixtures([(TRACKS, RATE, TALK)], step=0.05, components=2).save("mine.npz")
    assert error("mine.npz") < 0.1
    with pytest.raises(ts.InputError, match="no detector"):
        error(SHIPPED_FOLDER / "edo.npz")
