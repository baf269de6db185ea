"""Human-likeness, placement among people, and surprising moments."""

import copy
from functools import cache

import numpy as np
import pytest
from helpers import conversations
from hypothesis import given, settings
from turntaking.agent_calls import agent_call

import turnscope as ts
from benchmarks.likeness import DISTORTIONS
from turnscope.turntaking.registry import NAMES


@cache
def natural_talk():
    return copy.replace(ts.simulate(2, 600, seed=0), laughter=None)


@pytest.mark.parametrize("distortion", DISTORTIONS)
def test_distorted_talk_scores_lower(distortion):
    distorted = ts.perplexity(DISTORTIONS[distortion](natural_talk(), np.random.default_rng(0)))
    assert distorted.human_likeness < 0.5 < ts.perplexity(natural_talk()).human_likeness
    assert distorted.findings


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (lambda rng: 0.3, "reply times are too regular"),
        (lambda rng: rng.uniform(0, 12), "reply times are too erratic"),
        (lambda rng: rng.normal(4, 0.5), "replies come too late"),
    ],
)
def test_it_names_what_is_off_and_whose_it_is(reply, expected):
    result = ts.perplexity(agent_call(reply))
    assert ("agent", expected) in [(finding.participant, finding.finding) for finding in result.findings]
    assert result.human_likeness < ts.perplexity(agent_call(lambda rng: rng.normal(0.3, 0.5))).human_likeness


def test_a_robot_is_more_predictable_than_people_but_less_human():
    starts = np.arange(0, 600, 12)
    robots = ts.perplexity(ts.Conversation({"A": np.c_[starts, starts + 4], "B": np.c_[starts + 6, starts + 10]}))
    people = ts.perplexity(natural_talk())
    assert robots.perplexity < people.perplexity
    assert robots.human_likeness < 0.05 < people.human_likeness


@settings(max_examples=60)
@given(conversations())
def test_any_conversation_gets_a_score_in_range_or_none_and_moments_in_observed_time(talk):
    result = ts.perplexity(talk)
    assert result.human_likeness is None or 0 <= result.human_likeness <= 1
    for moment in result.moments:
        assert ts.Spans([(moment.start, moment.end - 0.1)]) - talk.observed == ts.Spans()


def test_too_few_transfers_give_no_score():
    assert ts.perplexity(ts.Conversation({"A": [(0, 5)], "B": [(6, 9)]})).human_likeness is None


@pytest.mark.parametrize("name", [name for name in NAMES if name != "gedo"])
def test_a_shipped_model_is_placed_among_people(name):
    placement = ts.perplexity(natural_talk(), name).among_humans
    highest = 2 if name == "do" else 1.5  # `do` cannot tell who goes on
    assert 1 < placement.low < placement.median < placement.high < highest


def test_a_model_that_the_reference_lacks_is_not_placed():
    for model in ("gedo", ts.EDO().fit([natural_talk()]), ts.Oracle(step=0.5)):
        assert ts.perplexity(natural_talk(), model).among_humans is None


def test_a_burst_is_the_most_surprising_moment():
    burst = ts.Spans((300 + n * 0.5, 300.2 + n * 0.5) for n in range(6))
    speech = {name: (spans - ts.Spans([(299, 304)])) | burst for name, spans in natural_talk().speech.items()}
    talk = copy.replace(natural_talk(), speech=speech)
    moments = ts.perplexity(talk).moments
    assert len(moments) == 5
    assert round(moments[0].start) == 300
    assert moments[0].participants == ["P1", "P2"]
    assert ">5:00</button>" in ts.analyze(talk).to_html()
