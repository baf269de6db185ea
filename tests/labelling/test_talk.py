"""Dialog acts, attempts to amuse, hot spots and valence."""

import json
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import soundfile
from helpers import RATE, conversations, render, spans
from hypothesis import given, settings
from hypothesis import strategies as st
from talkers import as_csv, meeting

import turnscope as ts
from turnscope.labelling.example import Example
from turnscope.labelling.marking import marking
from turnscope.labelling.registry import blank
from turnscope.labelling.sequences import Sequences
from turnscope.labelling.talk import neural
from turnscope.labelling.thesis.steps import Steps
from turnscope.labelling.training.scoring import validate

STYLES = ("slow", "brisk", "plain")


@pytest.fixture(scope="module")
def corpus():
    talks, labels = zip(*(meeting(f"m{seed}", STYLES, seed, 300, merry=140) for seed in range(5)), strict=True)
    rows = {task: [[*own[task]] for own in labels] for task in labels[0]}
    return talks, {**rows, "hotspots": rows["humour"]}


def test_snapshots_rank_tile_and_pad():
    activity = np.array([[0, 1, 1, 0, 0, 0, 0], [0, 0, 0, 1, 0, 0, 0], [1, 0, 0, 0, 1, 1, 0]], bool)
    found = ts.snapshots(activity, [0], [3], reach=2, tile=2, interlocutors=3)
    assert found.tolist() == [[[1, 0, 0], [0, 0, 1], [0, 1, 0], [0, 0, 0]]]
    assert ts.snapshots(activity, 0, [3], reach=2, tile=2, interlocutors=1, ranking_reach=0)[0, 1].tolist() == [0, 1, 0]
    assert ts.landmarks(activity, [0, 2], [2, 3]).tolist() == [[2, 1, 1, 5, 2, 1, 0], [1, 3, 3, 1, 1, 4, 1]]


@given(st.lists(spans, min_size=1, max_size=4), st.integers(0, 3), st.integers(0, 120))
def test_lanes_agree_with_spans(sets, row, tenth):
    lanes, row, time = Sequences(sets), row % len(sets), tenth / 10 + 0.01
    edges, window = np.array([[time], [time + 2]]), ts.Spans([(time, time + 2)])
    assert lanes.own(np.array([row]), edges).item() == pytest.approx((sets[row] & window).duration, abs=1e-6)
    assert lanes.everyone(edges).item() == pytest.approx(sum((one & window).duration for one in sets), abs=1e-6)
    others = lanes.starts[lanes.rows != row]
    found = (
        lanes.starts[one[0]] if one[0] >= 0 else None
        for one in lanes.others_nearest(lanes.starts, np.array([row]), edges[0])
    )
    assert tuple(found) == (max(others[others < time], default=None), min(others[others > time], default=None))


def test_marking_finds_the_inner_the_outer_and_the_near():
    marks = [ts.Label("", "A", "outer", 1, 9), ts.Label("", "A", "inner", 3, 4), ts.Label("", None, "all", 20, 21)]
    times = np.array([0.5, 0.9, 3.5, 6, 9.2, 20.5, 3.5, 20.5])
    assert marking(marks, "AB", np.repeat([0, 1], [6, 2]), times, 0.3).tolist() == [-1, 0, 1, 0, 0, 2, -1, 2]


@settings(max_examples=40)
@given(conversations())
def test_acts_cover_the_speech_and_nothing_depends_on_names(talk):
    found = ts.analyze(talk).explanation
    for name, speech in talk.speech.items():
        own = [act for act in found.acts or () if act.participant == name]
        assert not speech - ts.Spans((act.start, act.end) for act in own)
        assert all(a.end <= b.start for a, b in pairwise(own))
        assert all((act.ending is None) != talk.marks_overlap and 0 <= act.p <= 1 for act in own)
    assert (
        (found.humour is None)
        == ("humour" in found.unavailable)
        == (not talk.laughter or not any(talk.speech.values()))
    )
    assert all(0 <= joke.start < joke.end <= 12 for joke in found.humour or ())
    speech, laughter = (
        layer and {name.lower(): own for name, own in layer.items()} for layer in (talk.speech, talk.laughter)
    )
    assert ts.analyze(replace(talk, speech=speech, laughter=laughter)).explanation.hotspots == found.hotspots


def test_the_order_of_participants_and_the_blocks_change_nothing(corpus, monkeypatch):
    talk, model = corpus[0][0], ts.labeller("acts")
    acts = ts.classify(talk, model).acts
    monkeypatch.setattr(neural, "_BLOCK", 100)
    again = ts.classify(replace(talk, speech=dict(reversed(talk.speech.items()))), model).acts
    assert sorted((a.start, a.end, a.participant, a.type) for a in acts) == sorted(
        (a.start, a.end, a.participant, a.type) for a in again
    )


def test_the_shipped_models_see_what_is_plain(corpus):
    talk, labels = corpus[0][0], corpus[1]
    found = ts.analyze(talk).explanation
    nods = {(x.participant, x.start) for x in labels["acts"][0] if x.label == "nod"}
    assert np.mean([act.type in ("b", "bk", "aa") for act in found.acts if (act.participant, act.start) in nods]) > 0.8
    outcome = Example(talk, labels["humour"][0]), ts.classify(talk, "humour")
    assert validate("humour", ("other", "humour"), [outcome]).value < 0.4
    assert [(spot.start - 1, spot.end - spot.start) for spot in found.hotspots[:2]] == [(0, 60), (15, 60)]
    sober = ts.classify(replace(talk, laughter={}), "hotspots").hotspots
    assert np.mean([spot.p for spot in sober]) < np.mean([spot.p for spot in found.hotspots]) / 2


@pytest.mark.parametrize(
    ("task", "method", "choices"),
    [
        ("acts", None, {}),
        ("acts", "hmm", {"cues": ("landmarks",)}),
        ("humour", None, {}),
        ("humour", "hmm", {"cues": "laughter"}),
        ("hotspots", None, {}),
        ("hotspots", "svm", {}),
        ("valence", None, {}),
    ],
)
def test_each_method_learns_a_users_labels_and_survives_its_file(corpus, tmp_path, task, method, choices):
    (*talks, unseen), (*rows, truth) = corpus[0], corpus[1][task]
    model = ts.train(task, talks, [row for own in rows for row in own], method=method, **choices)
    model.save(tmp_path / "model.npz")
    assert ts.classify(unseen, tmp_path / "model.npz") == ts.classify(unseen, model)
    result = validate(
        task,
        model.classes,
        [(case := Example(unseen, truth), model.label(case if task == "valence" else Example(unseen)))],
    )
    assert model.validation.recordings == 4
    assert result.value < 0.3 if task == "humour" else result.value > 0.8


def test_the_recogniser_reads_words_only_when_asked(corpus):
    talks, rng = corpus[0][:4], np.random.default_rng(0)
    acts = [x._replace(label=str(rng.choice(["yes", "no"]))) for own in corpus[1]["acts"][:4] for x in own]
    model = ts.train("acts", talks, acts, method="hmm", cues="words", words=acts)
    assert model.validation.value > 0.95
    with pytest.raises(ts.InputError, match="reads words"):
        ts.classify(talks[0], model)


def test_a_labelled_path_takes_only_allowed_arcs(corpus):
    case = Example(corpus[0][0], corpus[1]["acts"][0])
    model = blank("acts", "hmm").configure([case])
    states, within = model._path(case), np.diff(Steps.of(case.talk).rows) == 0
    assert model.layout.allowed()[states[:-1], states[1:]][within].all()


@pytest.mark.parametrize(
    ("task", "choices"),
    [("valence", {"cues": ("spectrum", "prosody")}), ("acts", {"method": "hmm", "cues": "prosody"})],
)
def test_sound_tells_what_timing_cannot(tmp_path, task, choices):
    rng = np.random.default_rng(0)
    labels = [ts.Label("", f"ch{n % 2 + 1}", str(rng.choice(["loud", "soft"])), n + 0.5, n + 1.3) for n in range(80)]
    talk = ts.Conversation(
        {name: [x[3:5] for x in labels if x.participant == name] for name in ("ch1", "ch2")}, observed=[(0, 81)]
    )
    tracks = render(talk, bleed=25, noise=60)
    for one in labels:
        tracks[:, round(one.start * RATE) : round(one.end * RATE)] *= 2 if one.label == "loud" else 0.3
    soundfile.write(tmp_path / "talk.wav", tracks.T, RATE)
    model = ts.train(task, [ts.load(tmp_path / "talk.wav")], labels, **choices)
    assert model.validation.value > 0.75
    with pytest.raises(ts.InputError, match="has only timings"):
        ts.classify(talk, model)


def test_train_and_analyze_with_ones_own_acts(corpus, here, run):
    ts.save(corpus[0][0], "m0.rttm")
    here("acts.csv", as_csv(corpus[1]["acts"][0], timed=True))
    status, out, _ = run("train", "acts", "m0.rttm", "--labels", "acts.csv", "-o", "own.npz")
    assert (status, "mean F over 1 recording" in out) == (0, True)
    stored = json.loads(run("analyze", "m0.rttm", "-o", "out", "--labeller", "own.npz", "--json")[1])
    assert {(act["type"], act["ending"]) for act in stored["acts"]} == {("talk", None), ("nod", None)}
    assert "“nod”" in ts.Analysis.open("out").to_html()


@pytest.mark.parametrize(
    ("task", "change", "message"),
    [
        ("acts", lambda rows: rows[:20], "too few examples"),
        ("acts", lambda rows: [ts.Label(*row[:3]) for row in rows], "needs a start and an end"),
        (
            "acts",
            lambda rows: [row._replace(start=row.start + 999, end=row.end + 999) for row in rows],
            "holds any speech",
        ),
        ("acts", lambda rows: [row._replace(label="s") for row in rows], "two different labels"),
        ("humour", lambda rows: rows, "the labels differ"),
    ],
)
def test_unusable_labels_of_talk_are_explained(corpus, task, change, message):
    with pytest.raises(ts.InputError, match=message):
        ts.train(task, corpus[0], change(corpus[1]["acts"][0]))


def test_humour_needs_laughter(corpus):
    talk = replace(corpus[0][0], laughter=None)
    assert ts.classify(talk, "humour").to_dict() == {
        "recording": "m0",
        "notes": ["Not available, because the input says nothing about laughter."],
    }
    with pytest.raises(ts.InputError, match="says nothing about laughter"):
        ts.train("humour", [talk], corpus[1]["humour"][0] * 3)
