"""Standard output that is closed, full or limited ends in one line and status 2, never in a cut result."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import RTTM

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
