"""Finding recordings, analysing them all, and going on after trouble."""

import csv
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import RATE, RTTM, grid, render, taking_turns, write_audio
from talkers import meetings

import turnscope as ts
from turnscope.batching import workers
from turnscope.batching.jobs import Options
from turnscope.io.discovery.search import discover
from turnscope.io.discovery.selection import Selection

TABLES = ("recordings.csv", "participants.csv", "transitions.csv")


def corpus(count):
    for talk in meetings(count)[0]:
        ts.save(talk, f"in/{talk.name}.rttm")


def tables(folder):
    return [Path(folder, name).read_bytes() for name in TABLES]


def rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def recordings(root):
    return discover(root, Selection(), every_subfolder=True).recordings


def found(root="in"):
    return {one.name: [path.name for path in one.paths] for one in recordings(root)}


def test_every_kind_of_recording_is_found(here):
    tracks = render(taking_turns(2, 12))
    here("in/one.rttm", RTTM)
    here("in/one.vtt", "WEBVTT\n")
    here("in/deep/er/many.rttm", RTTM.replace("meet", "x") + RTTM.replace("meet", "y"))
    here("in/notes.txt", "Remember to ask about the second visit.")
    for visit in ("v1", "v2"):
        for row, person in enumerate(("doctor", "patient")):
            here(f"in/clinic/{visit}_{person}.TextGrid", grid({"Speaker": [(4 * row, 4 * row + 3, "hello")]}))
            write_audio(f"in/phone/{visit}c_{person}.wav", tracks[row])
    for name in ("call1", "call2"):
        write_audio(f"in/{name}.flac", tracks)
    for name, track in zip(("ann", "bob"), tracks, strict=True):
        write_audio(f"in/episode/{name}.wav", [track, 0.7 * track])  # one person each, in stereo
    here("in/episode/reference.rttm", RTTM)
    Path("in/deep/loop").symlink_to(Path("in").absolute())
    assert found() == {
        "meet": ["one.rttm"],
        "call1": ["call1.flac"],
        "call2": ["call2.flac"],
        "v1": ["v1_doctor.TextGrid", "v1_patient.TextGrid"],
        "v2": ["v2_doctor.TextGrid", "v2_patient.TextGrid"],
        "x": ["many.rttm"],
        "y": ["many.rttm"],
        "episode": ["ann.wav", "bob.wav"],
        "v1c": ["v1c_doctor.wav", "v1c_patient.wav"],
        "v2c": ["v2c_doctor.wav", "v2c_patient.wav"],
    }
    result = ts.batch("in", "in/out", jobs=1)
    assert not result.failures
    assert {one.file for one in result.skipped} == {"one.vtt", "notes.txt", "episode/reference.rttm"}
    assert ts.Analysis.open("in/out/v1c").conversation.participants == ("doctor", "patient")
    assert ts.batch("in", "in/out", jobs=1).reused == 10
    assert len(found()) == 10


def test_recordings_of_one_name_stay_apart(here):
    for path in ("in/a/meet.rttm", "in/b/meet.rttm", "in/c/first.rttm", "in/c/second.rttm"):
        here(path, RTTM)
    here("in/index.html.rttm", RTTM.replace("meet", "index.html") + RTTM.replace("meet", "../up"))
    folders = [entry.folder for entry in ts.batch("in", "out", jobs=1).recordings]
    assert sorted(folders) == ["_._up", "a_meet", "b_meet", "first", "index.html_", "second"]


def test_timings_beside_their_audio_link_to_it(here):
    here("in/talk.TextGrid", grid({"A": [(0, 3, "so")], "B": [(4, 6, "yes")]}))
    write_audio("in/talk.wav", np.zeros(RATE))
    assert ts.batch("in", "out").to_pandas().recording.tolist() == ["talk"]
    assert 'src="./../../in/talk.wav"' in Path("out/talk/report.html").read_text()


def test_a_table_of_something_else_above_the_recordings_is_skipped(here):
    here("in/day1/meet.rttm", RTTM)
    here("in/people.csv", "name,age\nA,31\n")
    result = ts.batch("in", "out")
    assert ([one.file for one in result.skipped], result.failures) == (["people.csv"], [])


@pytest.mark.parametrize("address", ["127.0.0.1", "http://127.0.0.1:8786"])
def test_a_malformed_scheduler_address_is_refused(here, address):
    here("in/meet.rttm", RTTM)
    with pytest.raises(ts.InputError, match="no Dask scheduler"):
        ts.batch("in", "out", scheduler=address)


def test_a_bad_recording_is_listed_and_the_rest_go_on(here, run):
    corpus(2)
    here("in/bad.rttm", RTTM.replace("3.000", "-3"))
    here("in/noise.wav", "not audio")
    status, out, err = run("batch", "in", "-o", "out", "--jobs", "1")
    assert (status, "2 analysed, 0 done before, 2 failed" in out, "bad.rttm, line 1" in err) == (1, True, True)
    assert [row["recording"] for row in rows("out/failures.csv")] == ["bad", "noise"]
    assert [row["recording"] for row in rows("out/recordings.csv")] == ["m0", "m1"]
    assert str(Path.cwd()) not in Path("out/index.html").read_text()
    assert [one.conversation.name for one in ts.Batch.open("out").analyses()] == ["m0", "m1"]


def test_only_what_changed_is_redone(here):
    corpus(3)
    ts.batch("in", "out", jobs=1)
    Path("in/m0.rttm").write_text(RTTM.replace("meet", "m0"))
    Path("out/m1/turns.csv").unlink()
    assert ts.batch("in", "out", jobs=1).reused == 1
    ts.batch("in", "fresh", jobs=1)
    assert tables("out") == tables("fresh")
    assert ts.batch("in", "out", jobs=1, bridge=0.5).reused == 0
    Path("out/m2/activity.TextGrid").write_text("corrected by hand")
    assert [entry.recording for entry in ts.batch("in", "out", jobs=1).failures] == ["m2"]
    assert Path("out/m2/activity.TextGrid").read_text() == "corrected by hand"


def test_metadata_is_joined_where_it_belongs(here, run):
    corpus(2)
    here(
        "in/meta.csv",
        "Study\n\nRecording;Participant;site;role;duration\nm0.rttm;p0;=x;host;-3\nM0;p1;=x;guest;-3\nm1;;B;;\nm9;;C;;\n",
    )
    status, _, err = run("batch", "in", "-o", "out", "--jobs", "1", "--metadata", "in/meta.csv")
    assert (status, "'m9'" in err) == (0, True)
    assert [(row["site"], row["metadata_duration"]) for row in rows("out/recordings.csv")] == [("'=x", "-3"), ("B", "")]
    assert [row["role"] for row in rows("out/participants.csv")] == ["host", "guest", "", "", "", ""]
    assert {row["site"] for row in rows("out/transitions.csv")} == {"'=x", "B"}
    assert "role" not in rows("out/transitions.csv")[0]


def test_a_killed_batch_goes_on_to_the_same_tables(here, run):
    corpus(16)
    process = subprocess.Popen([sys.executable, "-m", "turnscope", "batch", "in", "-o", "out", "--jobs", "2"])
    while len(list(Path().glob("out/*/.turnscope/batch"))) < 2 and process.poll() is None:
        time.sleep(0.005)
    process.kill()
    process.wait()
    assert 2 <= ts.batch("in", "out", jobs=2).reused <= 16
    assert (
        len([json.loads(line) for line in run("batch", "in", "-o", "fresh", "--jobs", "1", "--json")[1].splitlines()])
        == 16
    )
    assert tables("out") == tables("fresh")


class Fatal:
    """Unpickling it in a worker ends that process."""

    def __reduce__(self):
        return os._exit, (1,)


def test_a_recording_that_kills_its_process_fails_alone(here):
    corpus(3)
    options = Options(0.2, "edo", "neural", (), "none")
    jobs = [workers.Job(one, Fatal() if one.name == "m1" else Path("out"), options) for one in recordings("in")]
    outcomes = {job.recording.name: isinstance(files, dict) for job, files in workers.locally(jobs, 2)}
    assert outcomes == {"m0": True, "m1": False, "m2": True}


def test_a_cluster_that_loses_a_worker_gives_the_same_tables(here):
    from distributed import Client, LocalCluster

    corpus(10)
    ts.batch("in", "local", jobs=1)
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, worker_dashboard_address=None
        ) as cluster,
        Client(cluster) as client,
    ):
        victim = next(iter(client.run(os.getpid).values()))
        command = [
            sys.executable,
            "-m",
            "turnscope",
            "batch",
            "in",
            "-o",
            "out",
            "--scheduler",
            cluster.scheduler_address,
        ]
        process = subprocess.Popen(command)
        while not list(Path().glob("out/*/report.html")) and process.poll() is None:
            time.sleep(0.005)
        os.kill(victim, signal.SIGKILL)
        assert process.wait(120) == 0
    assert tables("out") == tables("local")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in", "-o", "in"], "and the output another"),
        (["in/m0.rttm", "-o", "out"], "must be a folder"),
        (["in", "-o", "out", "--jobs", "0"], "at least 1"),
        (["in", "-o", "out", "--model", "nothing"], "neither a file"),
        (["in", "-o", "out", "--metadata", "in/m0.rttm"], "no header row"),
    ],
)
def test_what_would_fail_for_all_is_refused_at_once(here, run, arguments, message):
    corpus(1)
    status, _, err = run("batch", *arguments)
    assert (status, message in err, Path("out").exists()) == (2, True, False)
