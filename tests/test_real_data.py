"""Checks on the reference corpora, which are skipped without TURNSCOPE_DATA."""

import numpy as np
import pytest

import turnscope as ts
from training.corpora import ami_meetings
from training.turn_taking import MODELS
from turnscope.turntaking.registry import turn_taking_model


def test_the_shipped_models_are_what_the_recipe_fits(data):
    talks = ami_meetings("training")
    assert len(talks) == 98
    for model in MODELS:
        name = model.kind
        fitted = model.fit(talks)
        assert fitted.settings == turn_taking_model(name).settings
        assert all(
            np.allclose(array, turn_taking_model(name).arrays[key], rtol=1e-6) for key, array in fitted.arrays.items()
        )


def test_every_sample_rttm_gives_the_speech_that_its_lines_hold(data):
    paths = [*(data / "formats/rttm").iterdir(), *(data / "corpora/ami-rttm/only_words/rttms/dev").iterdir()]
    assert len(paths) > 20
    for path in paths:
        lines = [line.split() for line in path.read_text().splitlines() if line.startswith("SPEAKER")]
        for talk in ts.load_all(path):
            for name, spans in talk.speech.items():
                own = [(float(f[3]), float(f[4])) for f in lines if (f[1], f[7]) == (talk.name, name)]
                assert spans == ts.Spans((start, start + length) for start, length in own)


@pytest.mark.parametrize(
    ("path", "participants"),
    [
        ("audio/ami-headset-pairs/ami-en2002b-take-0149.flac", 2),
        ("audio/spokenwoz/SNG0072.flac", 2),
        ("audio/harper-valley", 2),
        ("corpora/ami-rttm/only_words/rttms/train/ES2002a.rttm", 4),
    ],
)
def test_analyze_on_real_input(data, here, run, path, participants):
    assert run("analyze", data / path, "-o", "out")[0] == 0
    analysis = ts.Analysis.open("out")
    assert [person.speech_seconds > 1 for person in analysis.stats.participants] == [True] * participants
    assert 1 < analysis.baselines["oracle"] < analysis.baselines["edo"] < 2
    assert 1 < analysis.turn_taking.perplexity < 2
