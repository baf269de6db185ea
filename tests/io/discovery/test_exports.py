"""What turnscope wrote into an input is no further recording of it."""

from pathlib import Path

import pytest
from helpers import RTTM, render, taking_turns, write_audio

import turnscope as ts


def people(folder):
    return {talk.name: talk.participants for talk in ts.load_all(folder)}


@pytest.fixture
def episode(here):
    for name, track in zip(("ann", "bob"), render(taking_turns(2, 8)), strict=True):
        write_audio(f"season/one/{name}.ogg", track)


@pytest.mark.parametrize("folder", ["season/one", "season/one/clean", "season/cleaned/one"])
def test_exported_audio_is_no_recording_beside_its_source(episode, run, folder):
    for _ in range(2):
        assert run("detect", "season/one", "-o", "season/one/talk.txt", "--export-audio", folder)[0] == 0
    Path("season").rename("moved")
    assert people("moved") == {"one": ("ann", "bob")}
    batch = ts.batch("moved", "out", jobs=1)
    assert [entry.recording for entry in batch.recordings] == ["one"]
    assert sorted(Path(entry.file).name for entry in batch.skipped) == ["ann.wav", "bob.wav", "talk.txt"]


def test_exports_are_read_when_they_are_asked_for_or_their_source_is_gone(episode, run):
    run("detect", "season/one", "-o", "talk.rttm", "--export-audio", "season/clean")
    assert people("season/clean") == {"clean": ("ann", "bob")}
    for path in Path("season/one").iterdir():
        path.unlink()
    assert people("season") == {"clean": ("ann", "bob")}


@pytest.mark.parametrize("command", ["convert in -o in/all.rttm", "convert in -o in/all.csv", "analyze in -o in"])
def test_a_folder_reads_the_same_after_output_was_written_into_it(here, run, command):
    for name in "ab":
        here(f"in/{name}.rttm", RTTM.replace("meet", name))
    for _ in range(2):
        assert run(*command.split())[0] == 0
        assert people("in") == {"a": ("A", "B"), "b": ("A", "B")}


def test_an_export_that_someone_changed_is_their_recording(here, run):
    run("convert", here("in/meet.rttm", RTTM), "-o", "in/part.rttm")
    here("in/part.rttm", RTTM.replace("meet", "part"))
    assert list(people("in")) == ["meet", "part"]


def test_a_receipt_does_not_name_the_source(here, run):
    run("convert", here("patients/smith.rttm", RTTM), "-o", "out/talk.rttm")
    (receipt,) = Path("out/.turnscope").iterdir()
    assert not {"smith", "patients"} & set(receipt.read_text().replace("/", " ").replace(".", " ").split())
