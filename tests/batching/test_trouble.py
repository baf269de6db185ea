"""A batch among other commands, other batches, failing libraries and unfit clusters."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from helpers import RTTM, render, taking_turns, write_audio

import turnscope as ts
from turnscope.batching import jobs, workers
from turnscope.io import readers


@pytest.fixture
def corpus(here):
    for name in "ab":
        here(f"in/{name}.rttm", RTTM.replace("meet", name))


class Panic(BaseException):
    """As a library that is written in Rust raises it."""


@pytest.mark.parametrize(("module", "function"), [(readers, "read"), (jobs, "analyze")])
def test_a_panic_fails_one_recording(corpus, monkeypatch, module, function):
    original = getattr(module, function)

    def failing(first, *rest, **options):
        if first.name in ("a", "a.rttm"):
            raise Panic("index out of bounds")
        return original(first, *rest, **options)

    monkeypatch.setattr(module, function, failing)
    a, b = ts.batch("in", "out", jobs=1).recordings
    assert ("Panic: index out of bounds" in a.error, b.error) == (True, None)


def test_a_file_whose_name_will_not_do_fails_alone(corpus, here, run):
    here(os.fsdecode(b"in/caf\xe9.vtt"), "WEBVTT\n\n00:01.000 --> 00:02.000\nHello\n")
    here("in/plain.csv", "speaker,start,end\nA,0,1\nB,1,2\n")
    status, out, _ = run("batch", "in", "-o", "out", "--jobs", "1", "--json")
    assert (status, out.count('"error":null'), len(out.splitlines())) == (1, 3, 4)


@pytest.mark.parametrize("option", [("--start", "10"), ("--model", "edo")])
def test_a_folder_that_another_command_wrote_into_is_redone(corpus, run, option):
    ts.batch("in", "out", jobs=1)
    before = Path("out/a/analysis.json").read_bytes()
    assert run("analyze", "in/a.rttm", "-o", "out/a", *option)[0] == 0
    assert ts.batch("in", "out", jobs=1).reused == 1
    assert Path("out/a/analysis.json").read_bytes() == before
    assert ts.batch("in", "out", jobs=1).reused == 2


def test_names_are_for_the_audio_among_the_recordings(corpus, run):
    write_audio("in/call.wav", render(taking_turns(2, 8)))
    assert run("batch", "in", "-o", "out", "--jobs", "1", "--names", "agent,caller")[0] == 0
    people = [analysis.conversation.participants for analysis in ts.Batch.open("out").analyses()]
    assert people == [("A", "B"), ("A", "B"), ("agent", "caller")]
    assert run("compare", "in/a.rttm", "in/call.wav", "--names", "agent,caller", "--model", "edo")[0] == 0
    assert "names are for audio" in run("compare", "in/a.rttm", "in/b.rttm", "--names", "agent,caller")[2]


def test_a_second_batch_is_told_of_the_first(corpus):
    with FileLock("out/.turnscope/batch.lock"):
        second = subprocess.run([sys.executable, "-m", "turnscope", "batch", "in", "-o", "out"], capture_output=True)
    assert (second.returncode, b"another batch is running" in second.stderr) == (2, True)
    assert not ts.batch("in", "out", jobs=1).failures


def local_cluster(count):
    from distributed import LocalCluster

    return LocalCluster(
        n_workers=count, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, worker_dashboard_address=None
    )


def test_a_cluster_without_workers_is_given_up(corpus, monkeypatch):
    monkeypatch.setattr(workers, "NO_WORKER_SECONDS", 0)
    with local_cluster(0) as cluster, pytest.raises(ts.InputError, match="has had no workers"):
        ts.batch("in", "out", scheduler=cluster.scheduler_address)


def test_a_cluster_with_another_version_is_refused(corpus):
    def downgrade():
        import turnscope

        turnscope.__version__ = "0.0.1"

    with local_cluster(1) as cluster, cluster.get_client() as client:
        client.run(downgrade)
        with pytest.raises(ts.InputError, match=r"has turnscope 0\.0\.1; install turnscope"):
            ts.batch("in", "out", scheduler=cluster.scheduler_address)
