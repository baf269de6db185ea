"""Dialog acts, attempts to amuse, hot spots and valence."""

import json
from copy import replace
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
from turnscope.labelling.explanation import labellers_by_task
from turnscope.labelling.marking import find_stretches
from turnscope.labelling.registry import initial_model
from turnscope.labelling.sequences import Sequences
from turnscope.labelling.talk import context, neural
from turnscope.labelling.talk.features.columns import log_duration
from turnscope.labelling.talk.window_features import KINDS, family, family_names
from turnscope.labelling.talk.windows import Windows
from turnscope.labelling.thesis.steps import Steps
from turnscope.labelling.training.scoring import validate

STYLES = ("slow", "brisk", "plain")


@pytest.fixture(scope="module")
def corpus():
    """Five conversations, and for each task a list of each one's labels."""
    talks, labels = zip(*(meeting(f"m{seed}", STYLES, seed, 300, merry=140) for seed in range(5)), strict=True)
    by_task = {task: [own[task] for own in labels] for task in labels[0]}
    return talks, {**by_task, "hotspots": by_task["humour"]}


def test_snapshots_rank_tile_and_pad():
    activity = np.array([[0, 1, 1, 0, 0, 0, 0], [0, 0, 0, 1, 0, 0, 0], [1, 0, 0, 0, 1, 1, 0]], bool)
    found = ts.snapshots(activity, [0], [3], reach=2, tile=2, interlocutors=3)
    assert found.tolist() == [[[1, 0, 0], [0, 0, 1], [0, 1, 0], [0, 0, 0]]]
    assert ts.snapshots(activity, 0, [3], reach=2, tile=2, interlocutors=1, ranking_reach=0)[0, 1].tolist() == [0, 1, 0]
    assert ts.landmarks(activity, [0, 2], [2, 3]).tolist() == [[2, 1, 1, 5, 2, 1, 0], [1, 3, 3, 1, 1, 4, 1]]


@given(st.lists(spans, min_size=1, max_size=4), st.integers(0, 3), st.integers(0, 120))
def test_sequences_agree_with_spans(sets, row, tenth):
    sequences = Sequences(sets)
    row %= len(sets)
    rows = np.array([row])
    time = tenth / 10 + 0.01
    edges = np.array([[time], [time + 2]])
    active = [(own & ts.Spans([(time, time + 2)])).duration for own in sets]
    assert sequences.own(rows, edges).item() == pytest.approx(active[row], abs=1e-6)
    assert sequences.everyone(edges).item() == pytest.approx(sum(active), abs=1e-6)

    others = sequences.starts[sequences.rows != row]
    (before,), (after,) = sequences.others_nearest(sequences.starts, rows, edges[0])
    starts = [*sequences.starts, None]  # the index -1 stands for no span
    assert starts[before] == max(others[others < time], default=None)
    assert starts[after] == min(others[others > time], default=None)


def test_marking_finds_the_inner_the_outer_and_the_near():
    marks = [ts.Label("", "A", "outer", 1, 9), ts.Label("", "A", "inner", 3, 4), ts.Label("", None, "all", 20, 21)]
    times = np.array([0.5, 0.9, 3.5, 6, 9.2, 20.5, 3.5, 20.5])
    assert find_stretches(marks, "AB", np.repeat([0, 1], [6, 2]), times, 0.3).tolist() == [-1, 0, 1, 0, 0, 2, -1, 2]


@settings(max_examples=40)
@given(conversations())
def test_acts_cover_the_speech_and_nothing_depends_on_names(talk):
    found = ts.analyze(talk).explanation
    for name, speech in talk.speech.items():
        own = [act for act in found.acts or () if act.participant == name]
        assert not speech - ts.Spans((act.start, act.end) for act in own)
        assert all(a.end <= b.start for a, b in pairwise(own))
        assert all((act.ending is None) != talk.marks_overlap and 0 <= act.p <= 1 for act in own)
    cannot_show_humour = not talk.laughter or not any(talk.speech.values())
    assert (found.humour is None) == ("humour" in found.unavailable) == cannot_show_humour
    assert all(0 <= joke.start < joke.end <= 12 for joke in found.humour or ())

    speech = {name.lower(): own for name, own in talk.speech.items()}
    laughter = talk.laughter and {name.lower(): own for name, own in talk.laughter.items()}
    renamed = ts.analyze(replace(talk, speech=speech, laughter=laughter)).explanation
    assert renamed.hotspots == found.hotspots
    for task in ("acts", "humour"):
        expected = [replace(record, participant=record.participant.lower()) for record in getattr(found, task) or ()]
        assert (getattr(renamed, task) or []) == expected


def test_the_order_of_participants_and_the_blocks_change_nothing(corpus, monkeypatch):
    def acts_of(talk):
        return sorted((act.start, act.end, act.participant, act.type) for act in ts.classify(talk, "acts").acts)

    talk = corpus[0][0]
    expected = acts_of(talk)
    monkeypatch.setattr(neural, "_SEGMENTS_PER_BLOCK", 100)
    monkeypatch.setattr(context, "_SEGMENTS_PER_BLOCK", 70)
    assert acts_of(replace(talk, speech=dict(reversed(talk.speech.items())))) == expected


def test_context_features_are_in_the_columns_of_their_names():
    talk = ts.Conversation({"A": [(0, 4), (5, 6)], "B": [(3, 3.5)]}, laughter={"B": [(5, 5.5)]})
    features = context.ContextFeatures(talk)
    names = ts.labeller("acts").get_feature_names_out()
    assert names == features.names == context.FEATURE_NAMES
    assert len(set(names)) == features.inputs().shape[1] == 186

    first_of_second_span = 40
    row = dict(zip(names, features.inputs()[first_of_second_span], strict=True))
    expected = {
        "segment.is_at_span_start": 1,
        "segment.is_at_span_end": 0,
        "segment.distance_to_turn_start": log_duration(5.05),
        "segment.others_laughter[0.05,0.3]": 1,
        "segment.own_laughter[0.05,0.3]": 0,
        "span.length": log_duration(1),
        "span.length_of_own_span_before": log_duration(4),
        "span.others_end_before_start.distance": log_duration(1.5),
        "span.others_end_before_start.length": log_duration(0.5),
        "span.own_speech_from_start[-2.5,-1.2]": 1,
        "span.own_speech_from_start[-0.6,-0.25]": -1,
        "span.others_laughter_during": 0.5,
        "recording.marks_laughter": 1,
        "recording.marks_laughed_speech": 0,
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-4)


def test_window_features_are_in_the_columns_of_their_names():
    talk = ts.Conversation({"A": [(0, 30)], "B": [(24, 60)]}, laughter={"A": [(31, 31.6)]})
    row = {}
    for kind in KINDS:
        (values,) = family(talk, Windows.of(talk), kind, "speech")
        row |= dict(zip(family_names(kind, "speech"), values, strict=True))
    assert row["shares.speech.rank_1"] == pytest.approx(0.6)
    assert row["overlap.speech.at_least_2"] == pytest.approx(0.1)
    assert row["proximity.after_speech[1,2].rank_1"] == pytest.approx(0.01)


def test_utterance_features_are_in_the_columns_of_their_names():
    talk = ts.Conversation({"A": [(0, 4), (7, 8)], "B": [(3, 5)]}, laughter={"A": [(0, 1)]})
    model = initial_model("valence")
    row = dict(zip(model.get_feature_names_out(), model._features(Example(talk))[0], strict=True))
    assert row["interaction.own_silence_after"] == pytest.approx(np.log1p(3))
    assert row["interaction.others_active_at_end"] == pytest.approx(np.log1p(1))
    assert row["interaction.others_active_at_start"] == 0
    assert row["laughter.own_share"] == pytest.approx(0.25)


def test_the_shipped_models_see_what_is_plain(corpus):
    talk = corpus[0][0]
    labels = corpus[1]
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
    *talks, unseen = corpus[0]
    *rows, truth = corpus[1][task]
    model = ts.train(task, talks, [row for own in rows for row in own], method=method, **choices)
    model.save(tmp_path / "model.npz")
    assert ts.classify(unseen, tmp_path / "model.npz") == ts.classify(unseen, model)
    reference = Example(unseen, truth)
    given = reference if task == "valence" else Example(unseen)  # valence labels the utterances that it is given
    result = validate(task, model.classes, [(reference, model.label(given))])
    assert model.validation.recordings == 4
    assert result.value < 0.3 if task == "humour" else result.value > 0.8


def test_the_recogniser_reads_words_only_when_asked(corpus):
    talks = corpus[0][:4]
    rng = np.random.default_rng(0)
    acts = [x._replace(label=str(rng.choice(["yes", "no"]))) for own in corpus[1]["acts"][:4] for x in own]
    model = ts.train("acts", talks, acts, method="hmm", cues="words", words=acts)
    assert model.validation.value > 0.95
    with pytest.raises(ts.InputError, match="reads words"):
        ts.classify(talks[0], model)


def test_a_labelled_path_takes_only_allowed_arcs(corpus):
    example = Example(corpus[0][0], corpus[1]["acts"][0])
    model = initial_model("acts", "hmm").configure([example])
    states = model._path(example)
    within = np.diff(Steps.of(example.talk).rows) == 0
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
    if task == "valence":
        assert len(set(model.get_feature_names_out())) == len(model.arrays["mean"])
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


def test_an_analysis_takes_shipped_labellers_by_name():
    assert labellers_by_task(["acts", "Humour"]) == {"acts": ts.labeller("acts"), "humour": ts.labeller("humour")}
    with pytest.raises(ts.InputError, match="with classify"):
        labellers_by_task(["leader"])


def test_an_option_of_none_is_not_given():
    assert initial_model("acts", cues=None, constraint=None, search=None, estimate=None) is ts.labeller("acts")
    assert initial_model("valence", cues="laughter").cues == ("laughter",)
    with pytest.raises(ts.InputError, match="no option --cues"):
        initial_model("acts", cues="laughter")
