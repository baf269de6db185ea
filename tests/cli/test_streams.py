"""Standard output that is closed, full or limited ends in one line and status 2, never in a cut result."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import RTTM, render, taking_turns, write_audio

pytestmark = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a POSIX shell and /dev/full")


def shell(line):
    command = line.replace("turnscope", f"{shlex.quote(sys.executable)} -m turnscope")
    return subprocess.run(command, shell=True, capture_output=True, text=True)


@pytest.mark.parametrize(
    "line",
    [
        "turnscope stats meet.rttm >/dev/full",
        "turnscope stats meet.rttm --json >&-",
        "turnscope --help >/dev/full",
        "ulimit -f 1; PYTHONUNBUFFERED=1 turnscope stats meet.rttm --json >out.json",
    ],
)
def test_results_that_cannot_be_written(here, line):
    here("meet.rttm", RTTM)
    result = shell(line)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert result.stderr.startswith("turnscope: standard output: ")


def test_a_command_that_prints_no_results_needs_no_streams(here):
    here("meet.rttm", RTTM)
    assert shell("turnscope convert meet.rttm -o meet.csv >&- 2>&-").returncode == 0
    assert Path("meet.csv").read_text().count("speech") == 3


@pytest.mark.parametrize("extension", ["wav", "flac"])
def test_an_export_that_meets_a_size_limit_leaves_nothing(here, run, extension):
    write_audio(f"call.{extension}", render(taking_turns(2, 10)))
    run("detect", f"call.{extension}", "-o", "whole.rttm", "--export-audio", "whole")
    all_but_the_last = (max(path.stat().st_size for path in Path("whole").glob("ch*")) - 1) // 512
    for blocks in (20, all_but_the_last):
        result = shell(f"ulimit -f {blocks}; turnscope detect call.{extension} -o out.rttm --export-audio clean")
        assert (result.returncode, result.stderr.count("\n"), Path("clean").exists()) == (2, 1, False)
        assert "file too large" in result.stderr
