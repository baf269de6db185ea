"""Labelling conversations and participants, and the labels file."""

import json
import zipfile
from copy import replace

import numpy as np
import pytest
from helpers import conversations
from hypothesis import given, settings
from talkers import as_csv, meeting, meetings

import turnscope as ts
from turnscope.io.tables.labelfile import read_labels
from turnscope.models import modelfile
from turnscope.models.registry import SHIPPED_FOLDER


@pytest.fixture(scope="module")
def corpus():
    return meetings(8)


def labels_in(result):
    return [person.label for person in result.participants]


@pytest.mark.parametrize(
    ("task", "method", "choices"),
    [
        ("participants", None, {}),
        ("participants", None, {"constraint": "free"}),
        ("participants", "behaviour", {"estimate": "counting"}),
        ("identity", None, {}),
        ("identity", "behaviour", {}),
        *(("identity", "ngram", {"search": search}) for search in ("optimal", "exhaustive", "normalised", "typed")),
    ],
)
def test_people_are_labelled_by_their_habits(corpus, tmp_path, task, method, choices):
    model = ts.train(task, *corpus, method=method, **choices)
    assert model.validation.value == pytest.approx(1, abs=0.2)
    assert model.validation.chance == pytest.approx(1 / 3, abs=1e-3)
    model.save(tmp_path / "model.npz")
    talk = meeting("new", ("plain", "slow", "brisk"), 99)[0]
    renamed = ts.Conversation({**dict(zip(("slow", "brisk", "plain"), talk.speech.values(), strict=True)), "mute": []})
    assert labels_in(ts.classify(renamed, tmp_path / "model.npz")) == ["plain", "slow", "brisk", None]


def test_a_role_that_everyone_has_once_is_given_once(corpus):
    twins = meeting("new", ("slow", "slow", "brisk"), 99)[0]
    assert sorted(labels_in(ts.classify(twins, ts.train("participants", *corpus)))) == ["brisk", "plain", "slow"]
    free = ts.train("participants", *corpus, constraint="free")
    assert labels_in(ts.classify(twins, free)) == ["slow", "slow", "brisk"]


def test_several_may_be_unknown_and_a_known_group_is_used():
    talks, labels = meetings(8, ("slow", "brisk", "halting", "halting"))
    model = ts.train("identity", talks, [replace(x, label=x.label.replace("halting", "Unknown")) for x in labels])
    talk = meeting("new", ("halting", "slow", "halting"), 99)[0]
    assert labels_in(ts.classify(talk, model)) == ["unknown", "slow", "unknown"]
    among_known = labels_in(ts.classify(talk, model, among=["SLOW", "brisk", "unknown"]))
    assert sorted(among_known) == ["brisk", "slow", "unknown"]
    assert among_known[1] == "slow"


@pytest.mark.parametrize("method", [None, "edo", "rank", "both"])
def test_conversations_are_labelled(method):
    kinds = {"calm": ("slow", "slow", "plain"), "quick": ("brisk", "brisk", "brisk")}
    talks = [meeting(f"{kind}{seed}", styles, seed)[0] for kind, styles in kinds.items() for seed in range(13)]
    model = ts.train(
        "conversation",
        talks[1:],
        [ts.Label(t.name, None, t.name.rstrip("0123456789")) for t in talks[1:]],
        method=method,
    )
    result = ts.classify(replace(talks[0], laughter=None), model)
    assert result.label == "calm"
    assert result.p > 0.7
    assert model.validation.value > 0.85


@pytest.mark.parametrize("task", ["participants", "conversation"])
def test_a_discriminant_names_each_feature_that_it_weighs(corpus, task):
    talks, labels = corpus
    if task == "conversation":
        labels = [ts.Label(talk.name, None, "ab"[number % 2]) for number, talk in enumerate(talks)]
    with_laughter = ts.train(task, talks, labels)
    without = ts.train(task, [replace(talk, laughter=None) for talk in talks], labels)
    assert len(set(with_laughter.get_feature_names_out())) == len(with_laughter.arrays["mean_laughter"])
    assert len(set(without.get_feature_names_out())) == len(without.arrays["mean"])
    assert not any("laugh" in name for name in without.get_feature_names_out())


@settings(max_examples=60)
@given(conversations())
def test_one_leader_is_named_among_three_or_more_speakers(talk):
    result = ts.classify(talk, "leader")
    assert bool(result.notes) == (sum(map(bool, talk.speech.values())) < 3)
    assert result.notes or labels_in(result).count("leader") == 1


def test_train_and_classify_from_a_folder_that_holds_its_labels(corpus, here, run):
    for talk in corpus[0]:
        ts.save(talk, f"talks/{talk.name}.csv")
    here("talks/labels.csv", as_csv(corpus[1][3:]))
    status, out, err = run("train", "participants", "talks", "--labels", "talks/labels.csv", "-o", "roles.npz")
    assert status == 0
    assert "no labels: 'm0'" in err
    assert "accuracy over 7 recordings is 100.0%" in out
    assert "chance, always the commonest label, is 33.3%" in out
    result = json.loads(run("classify", "talks/m0.csv", "--model", "roles.npz", "--json")[1])
    assert [(p["name"], p["label"]) for p in result["participants"]] == [x[1:3] for x in corpus[1][:3]]
    assert result.keys() == {"recording", "participants"}
    assert "cross-validated" in run("classify", "talks/m0.csv", "--model", "roles.npz")[1]


@pytest.mark.parametrize(
    ("task", "change", "message"),
    [
        ("participants", lambda rows: [*rows, ts.Label("m77", "p0", "slow")], "no recording 'm77'"),
        ("participants", lambda rows: [*rows, ts.Label("m1", "p7", "slow")], "'m1' has no participant 'p7'"),
        ("participants", lambda rows: [*rows, ts.Label("M1.rttm", "P0", "odd")], "'p0' in recording 'm1' is both"),
        ("participants", lambda rows: rows[:9], "4 recordings need labels"),
        ("participants", lambda rows: [replace(rows[0], label="odd"), *rows[1:]], "only one of 'odd'"),
        (
            "identity",
            lambda rows: [replace(rows[0], label=rows[1].label), *rows[1:]],
            "two participants of recording 'm0'",
        ),
        ("conversation", lambda rows: rows, "an empty participant"),
    ],
)
def test_unusable_labels_of_people_are_explained(corpus, task, change, message):
    with pytest.raises(ts.InputError, match=message):
        ts.train(task, corpus[0], change(corpus[1]))


@pytest.mark.parametrize(
    "text",
    [
        "recording,participant,label\nm 1,Zoë,host\nm 1,,interview\n",
        "\ufeffOur labels;;\r\n;;\r\nRecording;Speaker;Role\r\n m 1 ;Zoë;host\r\n;;\r\nm 1;;interview\r\nm 1;Bob;\r\n",
        'label\tfile\tparticipant\tnotes\n"host"\tm 1\tZoe\u0308\tsure\ninterview\tm 1\tNA\n',
    ],
)
def test_a_labels_file_as_people_save_it(here, text):
    assert read_labels(here("labels.csv", text)) == [ts.Label("m 1", "Zoë", "host"), ts.Label("m 1", None, "interview")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("m1,A,host\n", "no header row"),
        ("recording,participant,age,job\nm1,A,3,host\n", "no column is called label"),
        ("recording,participant,label\nm1,A,host\n,B,guest\n", "line 3: the row names no recording"),
        ("participant,start,end,label\nA,3,2,q\n", "line 2: a stretch needs"),
        ("participant,start,end,label,ending\nA,1,2,q,cut\n", "line 2: an ending is"),
    ],
)
def test_a_faulty_labels_file_names_the_cause(here, text, message):
    with pytest.raises(ts.InputError, match=message):
        read_labels(here("labels.csv", text))


@pytest.mark.parametrize("name", ["acts", "humour", "hotspots", "leader"])
def test_a_damaged_model_is_refused(tmp_path, name):
    header, arrays = modelfile.read(SHIPPED_FOLDER / f"{name}.npz")
    faults = [
        {key: array[..., 1:] for key, array in arrays.items()},
        {key: array * np.nan for key, array in arrays.items()},
        {},
    ]
    contents = [*((header.settings, fault) for fault in faults), ({"task": 3}, arrays)]
    for number, (stored_settings, parameters) in enumerate(contents):
        path = tmp_path / f"{number}.npz"
        modelfile.write(path, header.kind, stored_settings, parameters)
        assert zipfile.is_zipfile(path)
        with pytest.raises(ts.InputError, match=r"npz: .*damaged"):
            ts.labeller(path)
    with pytest.raises(ts.InputError, match="no labeller of talk or people"):
        ts.labeller(SHIPPED_FOLDER / "edo.npz")


def test_a_perfect_score_on_few_recordings_leaves_doubt():
    validation = ts.train("participants", *meetings(4)).validation
    assert validation.value == 1
    # Four recordings of three correlated speakers count as ten independent examples in Clopper and Pearson's bound.
    assert validation.interval == pytest.approx((0.025 ** (1 / 10), 1), abs=1e-4)
