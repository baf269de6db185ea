"""Every command and the API find the same recordings in an input, and say what they leave out."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import LINE, RATE, RTTM, grid, render, taking_turns, voice, write_audio
from hypothesis import given, settings
from hypothesis import strategies as st

import turnscope as ts
from turnscope.analysis.pipeline import FILES
from turnscope.io.discovery.results import ANALYSIS_FILES
from turnscope.io.discovery.search import discover
from turnscope.io.discovery.selection import Selection

TABLE = "speaker,start,end\nC,0,1\nD,1,2\n"
TWO_TIERS = grid({"A": [(0, 3, "so")], "B": [(4, 6, "yes")]})
CAPTION = "WEBVTT\n\n00:01.000 --> 00:03.000\nHello there\n"
CALL = ("ch1", "ch2")


def call(seed=0, seconds=10, bleed=15):
    return render(taking_turns(2, seconds, seed), bleed=bleed, seed=seed)


def monologue(number, seconds):
    noise = np.random.default_rng(number).normal(0, 0.01, seconds * RATE)
    return 0.05 * (np.resize(np.roll(voice(number), number * RATE), seconds * RATE) + noise)


def folder_of(files):
    for name, content in files().items():
        path = Path("in", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content) if isinstance(content, str) else write_audio(path, content)


FOLDERS = {
    "two stereo calls": (lambda: {"a.wav": call(1), "b.wav": call(2)}, {"a": CALL, "b": CALL}, []),
    "two formats": (
        lambda: {"monday.rttm": RTTM.replace("meet", "monday"), "tuesday.csv": TABLE},
        {"monday": ("A", "B"), "tuesday": ("C", "D")},
        [],
    ),
    "timings and a call": (lambda: {"meet.rttm": RTTM, "z.wav": call()}, {"meet": ("A", "B"), "z": CALL}, []),
    "tracks in stereo": (
        lambda: {f"{name}.wav": [track, 0.7 * track] for name, track in zip("xy", call(), strict=True)},
        {"in": ("x", "y")},
        [],
    ),
    "a track that ends early": (
        lambda: {"x.wav": call(0, 30)[0], "y.wav": call(0, 30)[1, : 18 * RATE]},
        {"in": ("x", "y")},
        [],
    ),
    "a late track": (lambda: {"x.wav": call(0, 30)[0], "y.wav": call(0, 30)[1, 7 * RATE :]}, {"in": ("x", "y")}, []),
    "a short track without bleed": (
        lambda: {"x.wav": call(0, 30, 99)[0], "y.wav": call(0, 30, 99)[1, : 18 * RATE]},
        {"in": ("x", "y")},
        [],
    ),
    "unrelated episodes": (
        lambda: {"x.wav": monologue(0, 30), "y.wav": monologue(1, 18)},
        {"x": ("x",), "y": ("y",)},
        [],
    ),
    "many clips of one length": (
        lambda: {f"{n}.wav": monologue(n, 5) for n in range(9)},
        {f"{n}": (f"{n}",) for n in range(9)},
        [],
    ),
    "a stereo mix among its tracks": (
        lambda: {"x.wav": call()[0], "y.wav": call()[1], "mix.wav": call()},
        {"in": ("x", "y")},
        [],
    ),
    "tracks and their transcript": (
        lambda: {"x.wav": call()[0], "y.wav": call()[1], "words.TextGrid": TWO_TIERS, "cover.jpg": "x"},
        {"in": ("x", "y")},
        ["words.TextGrid", "cover.jpg"],
    ),
    "a call and its transcript": (
        lambda: {"a.wav": call(), "words.TextGrid": TWO_TIERS},
        {"a": CALL},
        ["words.TextGrid"],
    ),
    "tracks and a longer recording": (
        lambda: {"x.wav": call()[0], "y.wav": call()[1], "meet.rttm": RTTM},
        {"meet": ("A", "B"), "in": ("x", "y")},
        [],
    ),
    "one track has captions": (
        lambda: {"x.wav": call()[0], "y.wav": call()[1], "x.vtt": CAPTION},
        {"in": ("x", "y")},
        ["x.vtt"],
    ),
    "captions without speakers say less than a call": (
        lambda: {"a.wav": call(), "a.vtt": CAPTION},
        {"a": CALL},
        ["a.vtt"],
    ),
    "timings go before their audio": (lambda: {"a.wav": call(), "a.TextGrid": TWO_TIERS}, {"a": ("A", "B")}, []),
    "one file times all the audio": (
        lambda: {
            "all.rttm": RTTM.replace("meet", "x") + RTTM.replace("meet", "y"),
            "x.wav": call()[0],
            "y.wav": call()[1],
        },
        {"x": ("A", "B"), "y": ("A", "B")},
        [],
    ),
    "one name in two formats": (lambda: {"meet.rttm": RTTM, "meet.csv": TABLE}, {"meet": ("A", "B")}, ["meet.csv"]),
    "a file of the same name without timings": (
        lambda: {"a.json": '{"title": 1}', "a.txt": "0\t1\tC\n1\t2\tD\n"},
        {"a": ("C", "D")},
        ["a.json"],
    ),
    "a copy in another format": (
        lambda: {"meet.rttm": RTTM, "all.csv": "recording,speaker,start,end\nmeet,A,1,4\nmeet,B,3.5,6\n"},
        {"meet": ("A", "B")},
        ["all.csv"],
    ),
    "one stated name for two conversations": (
        lambda: {"a.rttm": RTTM, "b.rttm": RTTM},
        {"a": ("A", "B"), "b": ("A", "B")},
        [],
    ),
    "one recording in two stretches": (
        lambda: {"a.rttm": RTTM, "b.rttm": LINE.format(80, 2, "A") + LINE.format(83, 2, "C")},
        {"meet": ("A", "B", "C")},
        [],
    ),
    "files that are no recordings": (
        lambda: {"meet.rttm": RTTM, "people.csv": "name,age\nA,31\n", "meet.uem": "meet 1 0 9\n", "README.md": "x"},
        {"meet": ("A", "B")},
        ["people.csv", "meet.uem"],
    ),
    "only subfolders": (
        lambda: {"a/meet.rttm": RTTM, "b/meet.rttm": RTTM},
        {"a_meet": ("A", "B"), "b_meet": ("A", "B")},
        [],
    ),
}


@pytest.mark.parametrize(("files", "expected", "left_out"), FOLDERS.values(), ids=FOLDERS)
def test_a_folder_holds_the_same_recordings_for_everyone(here, run, files, expected, left_out):
    folder_of(files)
    assert {talk.name: talk.participants for talk in ts.load_all("in")} == expected

    status, out, err = run("stats", "in", "--json")
    assert (status, [json.loads(line)["recording"] for line in out.splitlines()]) == (0, list(expected))
    assert all(name in err for name in left_out)
    assert ("Not read" in err) == bool(left_out)

    batch = ts.batch("in", "out", jobs=1)
    assert {one.conversation.name: one.conversation.participants for one in batch.analyses()} == expected
    assert (batch.failures, sorted(entry.file for entry in batch.skipped)) == ([], sorted(left_out))

    assert json.loads(run("compare", "in", "in", "--model", "edo", "--json")[1])["a"]["recordings"] == len(expected)
    assert f" to {len(expected)} recording" in run("train", "turn-taking", "in", "--model", "do", "-o", "do.npz")[1]


def test_files_given_together_are_read_as_their_folder_is(here):
    folder_of(lambda: {"a.wav": call(1), "b.wav": call(2), "meet.rttm": RTTM, "tuesday.csv": TABLE})
    assert ts.load_all(sorted(Path("in").iterdir())) == ts.load_all("in")
    assert [talk.participants for talk in ts.load_all(["in/a.wav", "in/b.wav"], names=["x", "y"])] == [("x", "y")] * 2


def test_the_user_can_insist_that_files_are_tracks(here):
    four = render(taking_turns(4, 24))
    folder_of(lambda: {"x.wav": monologue(0, 30), "y.wav": monologue(1, 18), "a.wav": four[:2], "b.wav": four[2:]})
    assert ts.load(["in/x.wav", "in/y.wav"]).participants == ("x", "y")
    joined = ts.load(["in/a.wav", "in/b.wav"], recording="both")
    assert (joined.name, joined.participants) == ("both", ("a", "b"))
    with pytest.raises(ts.InputError, match="no recording 'both', only 'a', 'b', 'x', 'y'"):
        ts.load("in", recording="both")


def test_folders_of_one_file_each_are_one_recording(here):
    folder_of(lambda: {"ann/audio.wav": call()[0], "bob/audio.wav": call()[1]})
    assert ts.load(["in/ann", "in/bob"]).participants == ("ann", "bob")


def test_detect_keeps_calls_apart(here, run):
    folder_of(lambda: {"a.wav": call(1), "b.wav": call(2), "a.TextGrid": TWO_TIERS})
    status, _, err = run("detect", "in", "-o", "calls.rttm", "--export-audio", "clean")
    assert (status, "a.TextGrid" in err) == (0, True)
    assert [talk.speech for talk in ts.load_all("calls.rttm")] == [ts.detect(f"in/{n}.wav").speech for n in "ab"]
    assert sorted(path.as_posix() for path in Path("clean").rglob("*.wav")) == [
        f"clean/{name}/{channel}.wav" for name in "ab" for channel in CALL
    ]
    assert "pick one with --recording" in run("detect", "in", "-o", "calls.TextGrid")[2]
    for function in (ts.detect, ts.prosody, ts.load):
        with pytest.raises(ts.InputError, match="holds 2 recordings"):
            function("in")


def test_a_subfolder_that_is_not_searched_is_named(here):
    here("in/meet.rttm", RTTM)
    here("in/older/tuesday.csv", TABLE)
    assert ts.load("in").notes == ("Not read (only batch searches below a folder of recordings): 'older'.",)
    assert [entry.recording for entry in ts.batch("in", "out", jobs=1).recordings] == ["meet", "tuesday"]


def test_a_faulty_recording_is_refused_unless_another_is_picked(here):
    here("in/meet.rttm", RTTM)
    here("in/other.eaf", "x")
    with pytest.raises(ts.InputError, match=r"other\.eaf"):
        ts.load_all("in")
    assert ts.load("in", recording="meet").notes == ("Not read (it cannot be read): 'other.eaf'.",)


def test_an_input_without_recordings_is_refused_beside_one_with_them(here):
    here("in/meet.rttm", RTTM)
    here("papers/notes.txt", "Ask about the second visit.")
    with pytest.raises(ts.InputError, match=r"papers: the folder holds no audio or timing files \('notes.txt'"):
        ts.load_all(["in", "papers"])


@pytest.mark.parametrize("name", ["mine.csv", "activity.eaf", "analysis.rttm"])
def test_a_users_file_among_results_is_a_recording(here, run, name):
    run("analyze", here("meet.rttm", RTTM), "-o", "in")
    ts.save(ts.Conversation({"C": [(0, 1)], "D": [(1, 2)]}, "mine"), f"in/{name}")
    batch = ts.batch("in", "out", jobs=1)
    assert [one.conversation.participants for one in batch.analyses()] == [("C", "D")]
    assert [(entry.file, entry.reason) for entry in batch.skipped] == [("analysis.json", "it is an earlier result")]


def test_results_alone_stand_for_their_recordings(here, run):
    here("in/meet.rttm", RTTM)
    here("in/tuesday.csv", TABLE)
    ts.batch("in", "out", jobs=1)
    assert [talk.speech for talk in ts.load_all("out")] == [talk.speech for talk in ts.load_all("in")]
    here("out/meet/activity.rttm", RTTM.replace(" B ", " Bea "))
    assert ts.load("out/meet").participants == ("A", "Bea")


def test_discovery_knows_every_file_of_an_analysis():
    assert set(ANALYSIS_FILES) == set(FILES)


def test_an_output_inside_the_input_changes_nothing(here, run):
    here("in/meet.rttm", RTTM)
    first = run("analyze", "in", "-o", "in/out", "--json")
    assert (first[0], first) == (0, run("analyze", "in", "-o", "in/out", "--json"))


@pytest.mark.parametrize(("second", "seconds"), [("MEET 1 60 70", 19), ("meet 1 0 9", 9)])
def test_uem_files_of_one_recording_add_up(here, second, seconds):
    here("uems/a.uem", "meet 1 0 9\n")
    here("uems/b.UEM", f"{second}\n")
    assert ts.load(here("meet.rttm", RTTM), uem="uems").duration == seconds


def test_uem_files_that_disagree_are_refused_for_that_recording_only(here):
    here("uems/a.uem", "meet 1 0 9\nother 1 0 5\n")
    here("uems/b.uem", "meet 1 0 70\n")
    with pytest.raises(ts.InputError, match=r"b\.uem: gives other regions for recording 'meet' than .*a\.uem"):
        ts.load(here("meet.rttm", RTTM), uem="uems")
    assert ts.load(here("other.rttm", RTTM.replace("meet", "other")), uem="uems").duration == 5


CONTENTS = {".rttm": RTTM, ".csv": TABLE, ".TextGrid": TWO_TIERS, ".vtt": CAPTION, ".txt": "Notes.", ".pdf": "x"}
file_names = st.tuples(st.sampled_from(["", "sub/"]), st.sampled_from("abc"), st.sampled_from([*CONTENTS, ".wav"]))


@settings(max_examples=60)
@given(st.sets(file_names, max_size=7))
def test_every_file_is_in_a_recording_or_is_named_as_left_out(tmp_path_factory, parts):
    root = tmp_path_factory.mktemp("any")
    (root / "sub").mkdir()
    files = {root / "".join(name) for name in parts} | {root / "z.eaf"}
    for file in files:
        if file.suffix == ".wav":
            write_audio(file, np.zeros(RATE))
        else:
            file.write_text(CONTENTS.get(file.suffix, "damaged"))
    discovery = discover(root, Selection(), every_subfolder=True)
    used = {path for recording in discovery.recordings for path in (*recording.paths, *recording.audio)}
    assert used | {entry.path for entry in discovery.left_out} == files
    assert len({recording.name for recording in discovery.recordings}) == len(discovery.recordings)
    shutil.rmtree(root)
