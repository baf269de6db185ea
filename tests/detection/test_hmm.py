from itertools import pairwise, permutations, product

import numpy as np
import pytest
from helpers import RATE, render, taking_turns

import turnscope as ts
from turnscope.detection.hmm import gaussians, topology
from turnscope.detection.hmm.labels import distance_ratios
from turnscope.detection.registry import NAMES
from turnscope.measures.detection_error import detection_error
from turnscope.models.registry import SHIPPED_FOLDER

TALK = taking_turns(3, 30)
TRACKS = render(TALK)
TRANSITIONS = ts.HMMDetector()._mixtures.transitions


def error_rate(detector):
    return detection_error(TALK, ts.detect(TRACKS, RATE, detector=detector)).rate


def test_xmin_asks_for_the_nearest_microphone_and_xave_for_a_near_one():
    amplitudes = np.array([1, 0.8, 0.1, 0.1])
    maxima = np.outer(amplitudes, amplitudes)[None]
    xmin, xave = distance_ratios(maxima)[:, 0].T
    assert (xmin > 0).tolist() == [True, False, False, False]
    assert (xave > 0).tolist() == [True, True, False, False]


def test_rotation_equals_averaging_over_every_reordering():
    rng = np.random.default_rng(0)
    states = gaussians.distinct_states(np.array(list(product([False, True], repeat=3)))).states
    levels = rng.normal(size=(200, 3))
    labels = rng.integers(len(states), size=200)
    moments = np.array([gaussians._moments(levels[labels == state]) for state in range(len(states))])
    rotated = gaussians._rotated_moments(moments, states)

    orders = list(permutations(range(3)))
    for state in range(1, len(states)):  # silence is not rotated
        pooled = []
        for order in orders:
            becomes_state = (states[labels][:, order] == states[state]).all(axis=1)
            pooled.append(levels[becomes_state][:, order])
        assert rotated[state] == pytest.approx(gaussians._moments(np.vstack(pooled)) / len(orders))


@pytest.mark.parametrize(("most", "states"), [((3, 3), 10**3), ((1, 1), 1 + 3 * 9), ((1, 2), 28 + 3 * (81 - 25))])
def test_the_pruned_topologies_have_the_right_states_and_sum_to_one(most, states):
    pruned = topology.build_joint_topology(3, (5, 5), most, TRANSITIONS).topology
    assert len(pruned.initial) == states
    assert np.bincount(pruned.sources, np.exp(pruned.weights)) == pytest.approx(1)


def test_everyone_may_laugh_while_only_one_may_speak():
    behaviours = topology.build_joint_topology(4, (1, 1, 1), (1, 1), TRANSITIONS).behaviours
    assert (behaviours == ts.Behaviour.SPEECH).sum(axis=1).max() == 1
    assert (behaviours == ts.Behaviour.LAUGHTER).sum(axis=1).max() == 4


def test_joining_a_laugh_is_likelier_than_starting_one():
    laugh = ts.Behaviour.LAUGHTER
    before = np.array([[laugh, 0, 0], [0, 0, 0]])
    after = np.array([[laugh, laugh, 0], [0, laugh, 0]])
    joining, starting = TRANSITIONS.log_transitions(before, after)
    assert joining > starting


@pytest.mark.parametrize("name", NAMES[1:])
def test_every_named_detector_finds_speech_and_says_whether_it_knows_laughter(name):
    detected = ts.detect(TRACKS, RATE, detector=name.upper())
    assert detection_error(TALK, detected).rate < 0.2
    assert (detected.laughter is not None) == name.endswith(("-3", "-4"))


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
def test_other_settings_find_speech_too(settings):
    assert error_rate(ts.HMMDetector(**settings)) < 0.2


def test_minimum_durations_hold():
    detector = ts.HMMDetector(minimum=(0.3, 2.0), joint=(2, 2), smoothing="none")
    for spans in ts.detect(TRACKS, RATE, detector=detector).speech.values():
        # The recording's edges may cut the first and the last talkspurt short.
        assert spans.lengths[1:-1].min() >= 2
        assert list(spans.bridge(0.3)) == list(spans)


def test_the_shortest_silence_is_enforced():
    talk = ts.Conversation({"ch1": [(1, 4), (5, 8)], "ch2": [(9, 12)]}, observed=[(0, 13)])
    tracks = render(talk)

    def silences(minimum):
        detector = ts.HMMDetector(minimum=(minimum, 0.2), joint=(2, 2), smoothing="none")
        spans = list(ts.detect(tracks, RATE, detector=detector).speech["ch1"])
        return [round(start - end, 6) for (_, end), (start, _) in pairwise(spans)]

    assert min(silences(0.2)) < 2
    assert all(seconds >= 2 for seconds in silences(2))


def test_smoothing_closes_then_drops_then_pads():
    smooth = ts.Smoothing(bridge=0.3, shortest=0.5, before=0.1, after=0.2)
    assert list(smooth(ts.Spans([(1, 1.2), (1.4, 1.6), (3, 3.3)]))) == [(0.9, 1.8)]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"features": ("mfcc",)}, "features must be"),
        ({"joint": None}, "need joint decoding"),
        ({"minimum": (0.2,)}, "two to four"),
        ({"minimum": (2, 2, 2, 2)}, "limit"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, cause):
    with pytest.raises(ts.InputError, match=cause):
        ts.detect(render(taking_turns(9, 5)), RATE, detector=ts.HMMDetector(**settings))


def test_mixtures_are_fitted_saved_and_used(here):
    mixtures = ts.train_mixtures([(TRACKS, RATE, TALK)], step=0.05, components=2)
    mixtures.save("mine.npz")
    from_file = ts.detect(TRACKS, RATE, detector="mine.npz")
    assert detection_error(TALK, from_file).rate < 0.1
    assert from_file.speech == ts.detect(TRACKS, RATE, detector=ts.HMMDetector(mixtures=mixtures)).speech
    assert from_file.speech != ts.detect(TRACKS, RATE, detector=ts.HMMDetector()).speech


def test_a_model_of_another_kind_is_refused():
    with pytest.raises(ts.InputError, match="no detector"):
        error_rate(SHIPPED_FOLDER / "edo.npz")
