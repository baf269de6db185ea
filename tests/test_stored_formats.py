"""What earlier releases wrote still opens whole."""

import json
from pathlib import Path

import numpy as np
import pytest

import turnscope as ts
from turnscope.detection.hmm.features import extract_features
from turnscope.detection.pipeline import prepare
from turnscope.detection.registry import find_detector
from turnscope.io.audio.tracks import Tracks
from turnscope.prediction.intonation import SAMPLES, ending
from turnscope.prediction.speaker_change import SpeakerChange

STORED = Path(__file__).parent / "stored"


def within(old, new):
    """Later releases may add keys."""
    return all(within(value, new[key]) for key, value in old.items()) if isinstance(old, dict) else old == new


@pytest.mark.parametrize("name", ["analysis-1.json", "analysis-1-likeness.json", "batch-1/talk/analysis.json"])
def test_analysis_version_1(name):
    path = STORED / name
    analysis = ts.Analysis.open(path)
    assert within(json.loads(path.read_text()), analysis.stored().to_dict())
    assert analysis.conversation == ts.load(path)
    assert "A note." in analysis.to_html()


def test_model_version_1():
    result = ts.perplexity(ts.load(STORED / "analysis-1.json"), STORED / "edo-1.npz")
    assert (result.frames, result.perplexity) == (63, pytest.approx(1.219846266))


@pytest.mark.parametrize(
    ("kind", "perplexity"),
    [
        ("do", 1.44824195),
        ("direct", 1.017338676),
        ("gedo", 1.017746547),
        ("ising", 1.018666599),
        ("ngram", 1.0443166),
        ("neural", 1.998085305),
    ],
)
def test_other_kinds_of_model_version_1(kind, perplexity):
    result = ts.perplexity(ts.load(STORED / "analysis-1-likeness.json"), STORED / f"{kind}-1.npz")
    assert (result.model, result.perplexity) == (kind, pytest.approx(perplexity))


def two_tracks():
    time = np.arange(48_000) / 16_000
    voices = np.array(
        [
            (np.sin(2 * np.pi * hertz * time**1.05) + 0.3).clip(0) * (np.sin(2 * time + hertz) > 0)
            for hertz in (120, 190)
        ]
    )
    return np.array([[0.1, 0.01], [0.02, 0.1]]) @ voices + 1e-3 * np.sin(np.arange(96_000.0) ** 2).reshape(2, -1)


def test_detectors_version_1():
    """These figures also pin the measurements that the stored weights were fitted to."""
    recording = prepare(Tracks.from_array(two_tracks(), 16_000)).recording
    beliefs = find_detector(STORED / "detection-neural-1.npz").posteriors(recording.spectra, recording.calibration)
    assert beliefs.mean(axis=2).ravel().tolist() == pytest.approx([0.3196, 0.3365, 0.3305, 0.3301], abs=1e-3)
    mixtures = find_detector(STORED / "detection-mixtures-1.npz").mixtures
    scores = mixtures.score(extract_features(recording, 0.1).values, range(43), [[0, 1], [2, 3]])
    assert np.median(scores, axis=1).ravel().tolist() == pytest.approx([-25.6, -83.1, -28.8, -62.4], rel=1e-2)


def test_speaker_change_version_1():
    model = SpeakerChange.of(STORED / "speaker-change-1.npz")
    heard = ending(two_tracks()[0, :SAMPLES].astype(np.float32))[None]
    assert (model.validation.pauses, *model.p_shift(np.array([0.3]), heard)) == (40, pytest.approx(0.2357, abs=1e-3))


@pytest.mark.parametrize(("kind", "rows"), json.loads((STORED / "labellers-1.json").read_text()).items())
def test_labellers_version_1(kind, rows):
    """These figures also pin the features that the stored parameters were fitted to."""
    found = ts.classify(ts.load(STORED / "batch-1/talk/analysis.json"), STORED / f"{kind}-1.npz").table().rows
    assert [list(row[1:]) for row in found[:3]] == [pytest.approx(row, abs=2e-3) for row in rows]


def test_batch_version_1():
    batch = ts.Batch.open(STORED / "batch-1")
    assert [(entry.recording, entry.folder) for entry in batch.recordings] == [("bad", None), ("talk", "talk")]
    assert batch.to_pandas().participants.tolist() == [3]
    (analysis,) = batch.analyses()
    assert all((analysis.explanation.acts, analysis.explanation.humour, analysis.explanation.leader))
