"""Other projects' sample files, against second readers. Skipped without TURNSCOPE_DATA."""

import gzip
import json
from collections import defaultdict

import pympi
import pytest
import webvtt
from praatio.utilities.textgrid_io import parseTextgridStr
from pyannote.database.util import load_stm

import turnscope as ts
from turnscope.io.files import read_text

REFUSED = {
    "meeteval__hyp1.ctm": "none with a duration",
    "meeteval__hyp2.ctm": "none with a duration",
    "phonfieldwork__test.eaf": "choose with --tier",
    "praatio__all_tiers_have_the_same_name.TextGrid": "choose with --tier",
}


def spans_by_speaker(turns):
    """Each speaker's `Spans`, from (speaker, start, end)."""
    spans = defaultdict(list)
    for speaker, start, end in turns:
        spans[speaker].append((start, end))
    return {speaker: ts.Spans(pairs) for speaker, pairs in spans.items()}


def test_every_sample_opens_or_says_why_not(data, here, run):
    paths = sorted((data / "formats").glob("*/*"))
    assert len(paths) == 76
    for number, path in enumerate(paths):
        status, _, error = run("analyze", path, "-o", number)
        cause = "pass it with --uem" if path.suffix == ".uem" else REFUSED.get(path.name)
        if cause:
            assert status == 2, path
            assert cause in error
        else:
            assert status == 0, error


def test_textgrids_against_praatio(data):
    paths = [*(data / "formats/textgrid").iterdir(), *(data / "corpora/primock57/transcripts").glob("day1*.TextGrid")]
    for path in paths:
        if path.name in REFUSED:
            continue
        tiers = {tier["name"].strip('"'): tier["entries"] for tier in parseTextgridStr(read_text(path))["tiers"]}
        entries = tiers.get("word") or next(iter(tiers.values()))
        expected = [(float(start), float(end)) for start, end, label in entries if label.strip() not in ("", "{pause}")]
        assert list(ts.load(path).speech.values()) == [ts.Spans(expected)]


@pytest.mark.parametrize(
    ("name", "tiers"),
    [
        ("act__SYNC_rotar_y_flexionar", {"StuL2": "StuL2", "TeaF-Julieta": "TeaF-Julieta"}),
        ("scikit-talk__file02", {"A": "Aleph Alpha", "B": "Bet Beta"}),
        ("pympi__sample_3.0", {"pympi__sample_3.0": "text"}),
    ],
)
def test_eaf_against_pympi(data, name, tiers):
    path = data / f"formats/eaf/{name}.eaf"
    eaf = pympi.Eaf(path)
    turns = []
    for speaker, tier in tiers.items():
        for start, end, label in eaf.get_annotation_data_for_tier(tier):
            if not label.startswith("("):
                turns.append((speaker, start / 1000, end / 1000))
    assert ts.load(path).speech == spans_by_speaker(turns)


def speaker_of(cue, path):
    if "zoom" not in path.name:
        return cue.voice
    name, colon, _ = cue.text.partition(": ")
    return name if colon else None


def test_captions_against_webvtt(data):
    for path in [*(data / "formats/vtt").iterdir(), *(data / "formats/srt").iterdir()]:
        if "example_04" in path.name:  # its one named voice shares a cue
            continue
        read = webvtt.from_srt if path.suffix == ".srt" else webvtt.read
        cues = [cue for cue in read(path) if cue.text != "Laughs"]
        speakers = [speaker_of(cue, path) for cue in cues]
        if not any(speakers):
            speakers = [path.stem] * len(cues)
        turns = [
            (speaker, cue.start_time.in_milliseconds() / 1000, cue.end_time.in_milliseconds() / 1000)
            for speaker, cue in zip(speakers, cues, strict=True)
            if speaker
        ]
        assert ts.load(path).speech == spans_by_speaker(turns)


def test_stm_against_pyannote(data):
    paths = list((data / "formats/stm").glob("meeteval*"))
    assert paths
    for path in paths:
        for name, annotation in load_stm(path).items():
            turns = [(speaker, *segment) for segment, _, speaker in annotation.itertracks(yield_label=True)]
            assert ts.load(path, recording=name).speech == spans_by_speaker(turns)


def test_aws_words_against_its_speaker_segments(data):
    path = data / "formats/aws_transcribe/aws__03-speaker-identification.json"
    segments = json.loads(path.read_text())["results"]["speaker_labels"]["segments"]
    items = [item for segment in segments for item in segment["items"]]
    turns = [(item["speaker_label"], float(item["start_time"]), float(item["end_time"])) for item in items]
    assert ts.load(path).speech == spans_by_speaker(turns)


def test_deepgram_words_against_its_utterances(data):
    path = data / "formats/deepgram/dgcaptions__dg_speakers.json"
    utterances = json.loads(path.read_text())["results"]["utterances"]
    words = [word for utterance in utterances for word in utterance["words"]]
    turns = [(str(word["speaker"]), word["start"], word["end"]) for word in words]
    assert ts.load(path).speech == spans_by_speaker(turns)


def test_lhotse_supervisions_against_plain_json(data):
    path = data / "formats/lhotse/lhotse__ES2011a_sups.jsonl.gz"
    supervisions = map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
    turns = [(entry["speaker"], entry["start"], entry["start"] + entry["duration"]) for entry in supervisions]
    assert ts.load(path).speech == spans_by_speaker(turns)


def test_folders_of_real_files(data):
    consultations = ts.load_all(data / "corpora/primock57/transcripts")
    assert [talk.participants for talk in consultations] == [("doctor", "patient")] * 57
    meetings = ts.load_all(data / "corpora/gap/Final-Corpus-Transcripts-Annotations-Data/Merged")
    assert len(meetings) == 28
    assert {len(talk.participants) for talk in meetings} == {2, 3, 4}
