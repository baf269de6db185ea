import json
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
from helpers import LINE, RATE, RTTM, render, taking_turns

import turnscope as ts
from turnscope.analysis.pipeline import FILES

TALK = taking_turns(2, 10)


def files(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def call(here):
    soundfile.write("call.wav", render(TALK).T, RATE)
    return Path("call.wav")


def test_demo(here, run):
    status, out, err = run("demo")
    assert (status, err) == (0, "")
    assert "engineer" in out
    assert {path.name for path in Path("turnscope-demo").iterdir()} == {*FILES, ".turnscope"}


def test_json_lines_are_the_python_results(here, run):
    path = here("two.rttm", RTTM + RTTM.replace("meet", "other"))
    for command, function in (("stats", ts.stats), ("perplexity", ts.perplexity)):
        status, out, _ = run(command, path, "--json", "--start", "0:02", "--end", "68")
        expected = [function(talk).to_dict() for talk in ts.load_all(path, start=2, end=68)]
        assert (status, [json.loads(line) for line in out.splitlines()]) == (0, expected)
        assert [result["recording"] for result in expected] == ["meet", "other"]


def test_tables_show_names_as_they_are(here, run):
    name = "[bold]" + "x" * 100
    path = here("meet.rttm", RTTM.replace(" B ", f" {name} "))
    assert name in run("stats", path)[1]
    assert f"{ts.perplexity(ts.load(path), 'oracle').perplexity:.4f}" in run("perplexity", path, "--model", "oracle")[1]


@pytest.mark.parametrize("extension", ["rttm", "TextGrid", "json", "csv"])
def test_detect_writes_the_format_that_the_extension_names(call, run, extension):
    assert run("detect", call, "-o", f"new/out.{extension}", "--names", "host, guest") == (0, "", "")
    ts.save(ts.load(call, names=["host", "guest"]), f"api.{extension}")
    assert Path(f"new/out.{extension}").read_bytes() == Path(f"api.{extension}").read_bytes()


def test_regions_apply_to_audio(call, here, run):
    uem = here("call.uem", "call 1 0 4\ncall 1 6 99\n")
    assert json.loads(run("stats", call, "--uem", uem, "--start", "1", "--json")[1])["duration"] == 7


def test_a_stored_analysis_opens_whole(here, run):
    run("analyze", here("meet.rttm", RTTM), "-o", "out")
    ts.Analysis.open("out").save("again")
    assert all(Path("again", name).read_bytes() == Path("out", name).read_bytes() for name in FILES)
    assert run("stats", "out/analysis.json", "--json") == run("stats", "meet.rttm", "--json")


def test_many_recordings_get_a_folder_each_inside_the_output(here, run):
    path = here("many.rttm", "".join(RTTM.replace("meet", name) for name in ("../up", "a/b", "a_b")))
    assert run("analyze", path, "-o", "out")[0] == 0
    assert sorted(str(report.parent) for report in Path().rglob("report.html")) == ["out/_._up", "out/a_b", "out/a_b_2"]


def test_its_own_output_is_replaced_but_not_once_someone_has_changed_it(here, run):
    path = here("meet.rttm", RTTM)
    assert run("analyze", path, "-o", "out")[0] == run("analyze", path, "-o", "out", "--end", "5")[0] == 0
    assert ts.Analysis.open("out").stats.duration == 4
    here("out/turns.csv", "corrected in a spreadsheet")
    before = files()
    status, _, err = run("analyze", path, "-o", "out")
    assert (status, files()) == (2, before)
    assert "turns.csv: exists and is not as turnscope wrote it" in err


def test_a_private_file_stays_private(call, run):
    run("detect", call, "-o", "out.rttm")
    Path("out.rttm").chmod(0o600)
    assert run("detect", call, "-o", "out.rttm", "--end", "5")[0] == 0
    assert Path("out.rttm").stat().st_mode & 0o777 == 0o600


def test_inputs_and_strangers_files_are_never_written_over(call, here, run):
    run("analyze", call, "-o", "out")
    here("mine.rttm", RTTM)
    Path("link.rttm").symlink_to("nowhere")
    before = files()
    assert "is an input" in run("analyze", "out/activity.rttm", "-o", "out/../out")[2]
    assert "is an input" in run("analyze", call, "--uem", "out/activity.uem", "-o", "out")[2]
    assert run("detect", call, "-o", "mine.rttm")[0] == run("detect", call, "-o", "link.rttm")[0] == 2
    assert "not a folder" in run("analyze", call, "-o", "mine.rttm")[2]
    assert files() == before


def test_a_full_disk_leaves_nothing_behind(here, run, monkeypatch):
    path, write, writes = here("meet.rttm", RTTM), Path.write_bytes, iter(range(5))

    def filling(self, data):
        write(self, data[:10])
        if next(writes, None) is None:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", filling)
    assert "no space left" in run("analyze", path, "-o", "deep/out")[2]
    assert list(Path().iterdir()) == [path]


BAD_FILES = [
    ("a.rttm", "", "a.rttm: the file is empty"),
    ("a.rttm", ";; nothing\n", "a.rttm: no SPEAKER records"),
    ("a.rttm", "Minutes of the meeting\nAll agreed.\n", "a.rttm: no SPEAKER records"),
    ("a.rttm", bytes(range(256)), "a.rttm: not a text file"),
    ("a.rttm", RTTM + "SPEAKER meet 1 7.0", "a.rttm, line 5: the record is truncated"),
    ("a.rttm", RTTM + "SPEAKER meet 1 7 1 <NA> <NA> Bo", "a.rttm, line 5: the file is truncated"),
    ("a.rttm", RTTM.replace("SPEAKER", "SPEKAER", 1), "a.rttm, line 1: 'SPEKAER' is not an RTTM record type"),
    ("a.rttm", RTTM + LINE.format(-1, 2, "A"), "a.rttm, line 5: start is negative"),
    ("a.rttm", RTTM + LINE.format(1, -2, "A"), "a.rttm, line 5: duration is negative"),
    ("a.rttm", LINE.format("nan", 2, "A"), "a.rttm, line 1: start is not a finite number"),
    ("a.rttm", LINE.format(1, "inf", "A"), "a.rttm, line 1: duration is not a finite number"),
    ("a.rttm", LINE.format("soon", 2, "A"), "a.rttm, line 1: start 'soon' is neither"),
    ("a.rttm", RTTM + LINE.format("1,234", 2, "A"), "a.rttm, line 5: start '1,234' is ambiguous"),
    ("a.rttm", LINE.format(1e5, 1e5, "A"), "a.rttm, line 1: the record ends beyond the limit of 48 hours"),
    ("a.rttm", LINE.format(1, 2, "<NA>"), "a.rttm, line 1: the record names no speaker"),
    ("a.rttm", LINE.format(1, 2, "\x1b[31mA"), "a.rttm, line 1: the name '\\x1b[31mA' holds a control character"),
    ("a.rttm", RTTM + LINE.format(1, 2, "b"), "a.rttm: 'B' and 'b' may be one speaker or two"),
    ("a.rttm", "".join(LINE.format(n, 1, n) for n in range(300)), "a.rttm, line 257: more participants than the limit"),
    ("a.wav", RTTM, "a.wav: cannot be read as WAV"),
    ("a.mp4", "sound", "a.mp4: is truncated, damaged or not MP4"),
    ("a.m4a", "#EXTM3U\ncall.wav\n", "a.m4a: is truncated, damaged or not M4A"),
    ("a.mp3", RTTM, "a.mp3: is truncated, damaged or not MP3"),
    ("a.json", '{"title": []}', "a.json: not turnscope's JSON"),
    ("a.json", '{"format_version": 1, "recording": "a", "act', "a.json: not valid JSON"),
    ("a.json", '{"x":' + "[" * 100_000, "a.json: not valid JSON"),
    ("a.json", '{"format_version": 99}', "a.json: format version 99 needs a newer turnscope"),
]


def refused(result):
    """The one line that a refusal consists of."""
    status, out, err = result
    assert (status, out, err.count("\n")) == (2, "", 1)
    return err


@pytest.mark.parametrize(("name", "content", "message"), BAD_FILES, ids=[case[2] for case in BAD_FILES])
def test_a_bad_file_gets_one_line(here, run, name, content, message):
    assert message in refused(run("analyze", here(name, content), "-o", "out"))
    assert not Path("out").exists()


@pytest.mark.parametrize("name", ["headless.mp3", "misnamed.wav"])
def test_an_mp3_without_a_length_header_is_read_to_its_end(here, name):
    loud_start = np.random.default_rng(0).normal(0, 0.1, (30 * 48_000, 2))
    loud_start[48_000:] *= 1e-5
    soundfile.write("whole.mp3", loud_start, 48_000, bitrate_mode="VARIABLE", compression_level=0.2)
    data = Path("whole.mp3").read_bytes()
    assert ts.load(here(name, data[data.index(b"\xff\xfb", 100) :])).duration == pytest.approx(30, abs=0.1)


@pytest.mark.parametrize(("extension", "codec"), [("m4a", "aac"), ("mp3", "libmp3lame")])
def test_compressed_audio_keeps_its_timing(call, extension, codec):
    with av.open(f"call.{extension}", "w") as file:
        stream = file.add_stream(codec, rate=RATE)
        frame = av.AudioFrame.from_ndarray(render(TALK).astype(np.float32), format="fltp", layout="stereo")
        frame.rate, frame.pts = RATE, 0
        file.mux([*stream.encode(frame), *stream.encode(None)])
    found, plain = ts.load(f"call.{extension}"), ts.load(call)
    assert found.duration == pytest.approx(10, abs=0.07)
    assert np.array(list(found.speech["ch1"])) == pytest.approx(np.array(list(plain.speech["ch1"])), abs=0.041)


def test_a_wav_that_was_written_to_a_pipe_is_not_truncated(call, here):
    data = call.read_bytes()
    unknown = b"\xff\xff\xff\xff"
    assert ts.load(here("piped.wav", data[:4] + unknown + data[8:40] + unknown + data[44:])).duration == 10


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        (np.zeros((0, 2)), "holds no audio"),
        (np.full((99, 2), np.nan), "not finite"),
        (np.zeros((99, 33)), "limit of 32"),
    ],
)
def test_bad_audio_gets_one_line(here, run, samples, message):
    soundfile.write("a.wav", samples, RATE, "FLOAT")
    assert message in refused(run("detect", "a.wav", "-o", "a.rttm"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("stats missing.rttm", "missing.rttm: no such file"),
        ("stats empty", "empty: the folder holds no audio or timing files"),
        ("stats call.wav ./call.wav", "given twice"),
        ("stats meet.rttm --start 9 --end 3", "the start must come before the end"),
        ("stats meet.rttm --start -3", "negative"),
        ("stats meet.rttm --bridge nan", "not a finite number"),
        ("stats call.wav --start 99", "call.wav: the chosen time lies outside"),
        ("stats meet.rttm --uem other.uem", "other.uem: has no regions for recording 'meet'"),
        ("stats meet.rttm --uem meet.rttm", "meet.rttm: no regions found"),
        ("stats meet.rttm --recording x", "no recording 'x', only 'meet'"),
        ("stats call.wav --names a,b,c", "3 names were given for 2 tracks"),
        ("stats meet.rttm --nonsense", "--nonsense"),
        ("perplexity meet.rttm --model best", "neither a file nor one of"),
        ("perplexity meet.rttm --model call.wav", "call.wav: not a turnscope model"),
        ("detect meet.rttm -o x.rttm", "meet.rttm: is not an audio file"),
        ("detect call.wav -o x.doc", "x.doc: the extension must name the format"),
        ("analyze meet.rttm", "--output"),
    ],
)
def test_bad_usage_gets_one_line(call, here, run, arguments, message):
    here("meet.rttm", RTTM), here("other.uem", "other 1 0 9\n"), Path("empty").mkdir()
    assert message in refused(run(*arguments.split()))


def test_timings_load_no_compiler_or_audio_library(here):
    program = "import sys; from turnscope.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", program, "analyze", here("meet.rttm", RTTM), "-o", "out"]
    words = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "turnscope.analysis" in words
    assert not {"numba", "soundfile", "scipy", "pandas"} & set(words)


@pytest.mark.parametrize("command", ["analyze", "batch"])
def test_a_shipped_labeller_can_be_named(here, run, command):
    here("in/meet.rttm", RTTM)
    assert run(command, "in", "-o", "named", "--labeller", "acts")[0] == run(command, "in", "-o", "default")[0] == 0
    named, default = (next(Path(folder).rglob("analysis.json")).read_bytes() for folder in ("named", "default"))
    assert named == default
