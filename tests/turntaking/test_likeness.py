"""Human-likeness, placement among people, surprising moments, and comparison."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import soundfile
from helpers import RATE, conversations, render, taking_turns
from hypothesis import given, settings

import turnscope as ts
from benchmarks.likeness import DISTORTIONS


@cache
def people(seed=0):
    return replace(ts.simulate(2, 600, seed=seed), laughter=None)


def agent_call(reply):
    """A person with natural timing, and an agent who replies after `reply(rng)` seconds."""
    rng, speech, time = np.random.default_rng(0), {"agent": [], "caller": []}, 0
    for _ in range(40):
        for name, wait in (("caller", rng.normal(0.3, 0.5)), ("agent", reply(rng))):
            time += max(wait, -0.5) if time else 0
            for _ in range(rng.integers(1, 4)):
                speech[name].append((time, time := time + 1.05 + rng.exponential(1)))
                time += 0.3
            time -= 0.3
    return ts.Conversation(speech)


@pytest.mark.parametrize("distortion", DISTORTIONS)
def test_spoilt_talk_scores_lower(distortion):
    spoilt = ts.perplexity(DISTORTIONS[distortion](people(), np.random.default_rng(0)))
    assert spoilt.human_likeness < 0.5 < ts.perplexity(people()).human_likeness
    assert spoilt.findings


@pytest.mark.parametrize(
    ("reply", "finding"),
    [
        (lambda rng: 0.3, "reply times are too regular"),
        (lambda rng: rng.uniform(0, 12), "reply times are too erratic"),
        (lambda rng: rng.normal(4, 0.5), "replies come too late"),
    ],
)
def test_it_names_what_is_off_and_whose_it_is(reply, finding):
    result = ts.perplexity(agent_call(reply))
    assert ("agent", finding) in [(one.participant, one.finding) for one in result.findings]
    assert result.human_likeness < ts.perplexity(agent_call(lambda rng: rng.normal(0.3, 0.5))).human_likeness


def test_a_robot_is_more_predictable_than_people_but_less_human():
    robot = ts.Conversation(
        {name: [(n + at, n + at + 4) for n in range(0, 600, 12)] for name, at in (("A", 0), ("B", 6))}
    )
    ours, theirs = ts.perplexity(robot), ts.perplexity(people())
    assert ours.perplexity < theirs.perplexity
    assert ours.human_likeness < 0.05


@settings(max_examples=60)
@given(conversations())
def test_any_conversation_gets_a_score_in_range_or_none(talk):
    result = ts.perplexity(talk)
    assert result.human_likeness is None or 0 <= result.human_likeness <= 1
    assert all(ts.Spans([(m.start, m.end - 0.1)]) - talk.observed == ts.Spans() for m in result.moments)
    assert all(m.difference in (0, None) for m in ts.compare(talk, talk).measures)


def test_only_a_shipped_model_is_placed_among_people():
    place = ts.perplexity(people()).among_humans
    assert 1 < place.low < place.median < place.high < 1.5
    assert ts.perplexity(people(), ts.EDO().fit([people()])).among_humans is None
    assert ts.perplexity(ts.Conversation({"A": [(0, 5)], "B": [(6, 9)]})).human_likeness is None


def test_a_burst_is_the_most_surprising_moment():
    burst = ts.Spans((300 + n * 0.5, 300.2 + n * 0.5) for n in range(6))
    talk = replace(
        people(), speech={name: spans - ts.Spans([(299, 304)]) | burst for name, spans in people().speech.items()}
    )
    result = ts.perplexity(talk)
    assert (round(result.moments[0].start), result.moments[0].participants, len(result.moments)) == (
        300,
        ["P1", "P2"],
        5,
    )
    assert ">5:00</button>" in ts.analyze(talk).to_html()


def test_compare_finds_a_real_difference_and_gives_the_figures_of_stats():
    quick, slow = agent_call(lambda rng: rng.normal(0.3, 0.3)), agent_call(lambda rng: rng.normal(2, 0.3))
    measures = {m.name: m for m in ts.compare(quick, slow).measures}
    gaps, stats = measures["gap_length"], ts.stats(slow)
    assert 0 < gaps.interval[0] <= gaps.difference <= gaps.interval[1]
    assert measures["talkspurt_length"].interval[0] < 0 < measures["talkspurt_length"].interval[1]
    assert (gaps.b, measures["floor_transfer_offset"].b) == pytest.approx(
        (stats.gaps.median, stats.floor_transfer_offset.median), abs=2e-6
    )
    assert measures["silence_share"].b == pytest.approx(stats.silence_seconds / stats.duration, abs=1e-6)
    assert measures["perplexity"].b == pytest.approx(ts.perplexity(slow).perplexity, abs=1e-6)
    assert (measures["laughter_seconds_per_minute"].a, measures["human_likeness"].interval) == (None, None)


def test_intervals_hold_zero_for_like_talk_about_as_often_as_they_claim():
    def sample(seed):
        return ts.simulate(3, 400, seed=seed, model="edo")

    found = [m for n in range(20) for m in ts.compare(sample(n), sample(n + 99), model="edo").measures if m.interval]
    assert 0.88 < np.mean([m.interval[0] <= 0 <= m.interval[1] for m in found]) < 0.995


def test_simulate_train_and_compare_as_commands(here, run):
    for number in range(5):
        for folder, model in (("a", "neural"), ("b", "independent")):
            options = "--participants", 3, "--duration", "2:00", "--seed", number, "--model", model
            assert run("simulate", *options, "-o", f"{folder}/{number}.rttm")[0] == 0
    result = json.loads(run("compare", "a", "b", "--json")[1])
    overlap = next(m for m in result["measures"] if m["name"] == "overlap_share")
    assert (result["a"]["resampled"], overlap["interval"][0] > 0) == ("recordings", True)
    assert "overlap_share" in run("compare", "a/0.rttm", "b")[1]

    for options in ([], ["--model", "edo", "--ceiling", 2, "--step", 0.2], ["--model", "ising", "--tying", "pair"]):
        assert "5 recordings" in run("train", "turn-taking", "a", "-o", "m.npz", *options)[1]
        assert json.loads(run("perplexity", "a/0.rttm", "--model", "m.npz", "--json")[1])["perplexity"] > 1
    (
        here("v_ann.csv", "start,end\n0,5\n"),
        here("v_bob.csv", "start,end\n6,9\n"),
        here("0.rttm", "SPEAKER 0 1 0 9 <NA> <NA> P1 <NA>\n"),
    )
    assert (
        "3 recordings"
        in run(
            "train", "turn-taking", "v_ann.csv", "v_bob.csv", "a/0.rttm", "a/1.rttm", "-o", "m.npz", "--model", "do"
        )[1]
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("simulate --participants 0 --duration 9 -o a.rttm", "1 to 256 participants"),
        ("simulate --participants 2 --duration 0 -o a.rttm", "above zero"),
        ("simulate --participants 2 --duration 9 --model oracle -o a.rttm", "nothing to sample"),
        ("train turn-taking a.csv -o m.npz --model edo --tying pair", "has no setting --tying"),
        ("train turn-taking a.csv -o m.npz --model ising --tying loose", "tying must be one of"),
        ("train turn-taking a.csv -o a.csv", "is an input"),
        ("train juggling a.csv -o m.npz", "invalid choice"),
        ("compare a.csv a.csv --split training", "has no splits"),
    ],
)
def test_bad_usage(here, run, arguments, message):
    here("a.csv", "speaker,start,end\nA,0,1\nB,1,2\n")
    status, _, error = run(*arguments.split())
    assert (status, message in error) == (2, True)


def test_a_folder_of_calls_is_a_set_and_a_folder_of_tracks_is_not(here, run):
    tracks = render(taking_turns(2, 20))
    for number in range(2):
        for path, samples in ((f"calls/{number}.wav", tracks), (f"sets/one/{number}.wav", tracks[[number, number]])):
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(path, samples.T, RATE)
    here("sets/two/a.csv", "speaker,start,end\nA,0,1\nB,1,2\n")
    for a, b, counts in (("calls", "sets/one", [2, 1]), ("sets", "calls/0.wav", [2, 1])):
        result = json.loads(run("compare", a, b, "--json")[1])
        assert [result[side]["recordings"] for side in "ab"] == counts
