"""Other projects' sample files and the corpora, against second readers. Skipped without TURNSCOPE_DATA."""

import gzip
import json
from collections import defaultdict

import pympi
import pytest
import webvtt
from praatio.utilities.textgrid_io import parseTextgridStr
from pyannote.database.util import load_stm

import turnscope as ts
from benchmarks import corpora, scoring
from turnscope.io.files import read_text

REFUSED = {
    "meeteval__hyp1.ctm": "none with a duration",
    "meeteval__hyp2.ctm": "none with a duration",
    "phonfieldwork__test.eaf": "choose with --tier",
    "praatio__all_tiers_have_the_same_name.TextGrid": "choose with --tier",
}


def gathered(triples):
    spans = defaultdict(list)
    for name, start, end in triples:
        spans[name].append((start, end))
    return {name: ts.Spans(pairs) for name, pairs in spans.items()}


def test_every_sample_opens_or_says_why_not(data, here, run):
    paths = sorted((data / "formats").glob("*/*"))
    assert len(paths) == 76
    for number, path in enumerate(paths):
        status, _, error = run("analyze", path, "-o", number)
        cause = "pass it with --uem" if path.suffix == ".uem" else REFUSED.get(path.name)
        assert (status, cause in error) == (2, True) if cause else status == 0, error


def test_textgrids_against_praatio(data):
    paths = [*(data / "formats/textgrid").iterdir(), *(data / "corpora/primock57/transcripts").glob("day1*.TextGrid")]
    for path in (path for path in paths if path.name not in REFUSED):
        tiers = {tier["name"].strip('"'): tier["entries"] for tier in parseTextgridStr(read_text(path))["tiers"]}
        entries = tiers.get("word") or next(iter(tiers.values()))
        (spans,) = ts.load(path).speech.values()
        assert spans == ts.Spans(
            (float(a), float(b)) for a, b, label in entries if label.strip() not in ("", "{pause}")
        )


@pytest.mark.parametrize(
    ("name", "tiers"),
    [
        ("act__SYNC_rotar_y_flexionar", {"StuL2": "StuL2", "TeaF-Julieta": "TeaF-Julieta"}),
        ("scikit-talk__file02", {"A": "Aleph Alpha", "B": "Bet Beta"}),
        ("pympi__sample_3.0", {"pympi__sample_3.0": "text"}),
    ],
)
def test_eaf_against_pympi(data, name, tiers):
    eaf = pympi.Eaf(data / f"formats/eaf/{name}.eaf")
    found = ((who, *entry) for who, tier in tiers.items() for entry in eaf.get_annotation_data_for_tier(tier))
    expected = gathered((who, a / 1000, b / 1000) for who, a, b, label in found if label[0] != "(")
    assert ts.load(data / f"formats/eaf/{name}.eaf").speech == expected


def test_captions_against_webvtt(data):
    for path in [*(data / "formats/vtt").iterdir(), *(data / "formats/srt").iterdir()]:
        if "example_04" in path.name:  # its one named voice shares a cue
            continue
        cues = [
            cue for cue in (webvtt.from_srt if path.suffix == ".srt" else webvtt.read)(path) if cue.text != "Laughs"
        ]
        names = [cue.text.partition(": ")[0] * (": " in cue.text) if "zoom" in path.name else cue.voice for cue in cues]
        names = names if any(names) else [path.stem] * len(cues)
        times = ([time.in_milliseconds() / 1000 for time in (cue.start_time, cue.end_time)] for cue in cues)
        assert ts.load(path).speech == gathered((name, *span) for name, span in zip(names, times, strict=True) if name)


def test_stm_against_pyannote(data):
    for path in (data / "formats/stm").glob("meeteval*"):
        for name, annotation in load_stm(path).items():
            expected = gathered((who, *span) for span, _, who in annotation.itertracks(yield_label=True))
            assert ts.load(path, recording=name).speech == expected


def test_recognisers_words_against_their_own_utterances(data):
    aws = json.loads((data / "formats/aws_transcribe/aws__03-speaker-identification.json").read_text())["results"]
    items = [item for segment in aws["speaker_labels"]["segments"] for item in segment["items"]]
    deepgram = json.loads((data / "formats/deepgram/dgcaptions__dg_speakers.json").read_text())["results"]
    lhotse = map(
        json.loads, gzip.decompress((data / "formats/lhotse/lhotse__ES2011a_sups.jsonl.gz").read_bytes()).splitlines()
    )
    for name, triples in {
        "aws__03*": ((item["speaker_label"], float(item["start_time"]), float(item["end_time"])) for item in items),
        "*dg_speakers.json": (
            (str(w["speaker"]), w["start"], w["end"]) for u in deepgram["utterances"] for w in u["words"]
        ),
        "*.gz": ((s["speaker"], s["start"], s["start"] + s["duration"]) for s in lhotse),
    }.items():
        assert ts.load((data / "formats").glob(f"*/{name}")).speech == gathered(triples)


def test_folders_of_real_files(data):
    consultations = ts.load_all(data / "corpora/primock57/transcripts")
    assert [talk.participants for talk in consultations] == [("doctor", "patient")] * 57
    meetings = ts.load_all(data / "corpora/gap/Final-Corpus-Transcripts-Annotations-Data/Merged")
    assert (len(meetings), {len(talk.participants) for talk in meetings}) == (28, {2, 3, 4})


def test_the_corpora_and_their_splits(data):
    icsi, ami, map_task = (
        ts.ICSI(data / "corpora/icsi"),
        ts.AMI(data / "corpora/ami"),
        ts.MapTask(data / "corpora/maptask"),
    )
    sizes = [list(map(len, corpus.splits.values())) for corpus in (icsi, ami, map_task)]
    assert sizes == [[75, 53, 11, 11, 33, 18, 16], [171, 98, 20, 20, 138, 33], [128, 64, 64, 96, 16, 16]]
    assert corpora.act_shares(icsi) == pytest.approx([3.00, 0.26, 0.62, 2.83, 1.48, 1.10, 82.79, 7.92], abs=0.05)
    assert ami.load("ES2002a").speech == ts.load(data / "corpora/ami-rttm/only_words/rttms/train/ES2002a.rttm").speech


def test_score_against_pyannote_on_a_real_meeting(data, tmp_path):
    reference = data / "corpora/ami-rttm/only_words/rttms/train/ES2002a.rttm"
    uem = data / "corpora/ami-rttm/uems/train/ES2002a.uem"
    assert scoring.difference(reference, scoring.diarised(reference, tmp_path), uem, 0.25, False) < 0.01
