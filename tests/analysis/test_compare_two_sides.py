"""`compare` on two conversations, or on two sets of them."""

import json

import numpy as np
import pytest
from helpers import conversations, render, taking_turns, write_audio
from hypothesis import given, settings
from turntaking.agent_calls import agent_call

import turnscope as ts


@settings(max_examples=60)
@given(conversations())
def test_no_conversation_differs_from_itself(talk):
    assert all(measure.difference in (0, None) for measure in ts.compare(talk, talk).measures)


def test_compare_finds_a_real_difference_and_gives_the_figures_of_stats():
    quick = agent_call(lambda rng: rng.normal(0.3, 0.3))
    slow = agent_call(lambda rng: rng.normal(2, 0.3))
    measures = {measure.name: measure for measure in ts.compare(quick, slow).measures}
    gaps = measures["gap_length"]
    assert 0 < gaps.interval[0] <= gaps.difference <= gaps.interval[1]
    assert measures["talkspurt_length"].interval[0] < 0 < measures["talkspurt_length"].interval[1]

    stats = ts.stats(slow)
    assert gaps.b == pytest.approx(stats.gaps.median, abs=2e-6)
    assert measures["floor_transfer_offset"].b == pytest.approx(stats.floor_transfer_offset.median, abs=2e-6)
    assert measures["silence_share"].b == pytest.approx(stats.silence_seconds / stats.duration, abs=1e-6)
    assert measures["perplexity"].b == pytest.approx(ts.perplexity(slow).perplexity, abs=1e-6)
    assert measures["laughter_seconds_per_minute"].a is None
    assert measures["human_likeness"].interval is None


def test_intervals_hold_zero_for_like_talk_about_as_often_as_they_claim():
    def sample(seed):
        return ts.simulate(3, 400, seed=seed, model="edo")

    intervals = []
    for seed in range(20):
        measures = ts.compare(sample(seed), sample(seed + 99), model="edo").measures
        intervals += [measure.interval for measure in measures if measure.interval]
    assert 0.88 < np.mean([low <= 0 <= high for low, high in intervals]) < 0.995


def test_a_folder_of_calls_is_a_set_and_a_folder_of_tracks_is_not(here, run):
    tracks = render(taking_turns(2, 20))
    for number in range(2):
        write_audio(f"calls/{number}.wav", tracks)
        write_audio(f"sets/one/{number}.wav", tracks[[number, number]])
    here("sets/two/a.csv", "speaker,start,end\nA,0,1\nB,1,2\n")
    for several, single in (("calls", "sets/one"), ("sets", "calls/0.wav")):
        result = json.loads(run("compare", several, single, "--json")[1])
        assert [result[side]["recordings"] for side in "ab"] == [2, 1]
