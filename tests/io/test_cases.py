"""Small invented files in the shapes that real tools write. `cases/expected.json` has the right reading of each."""

import json
from pathlib import Path

import pytest

import turnscope as ts

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize(("name", "expected"), EXPECTED.items(), ids=EXPECTED)
def test_a_file_reads_rightly(name, expected):
    try:
        talks = ts.load_all(CASES / name)
    except ts.InputError as error:
        assert expected.get("or_refused_naming", "no refusal is right") in str(error)
        return
    assert len(talks) == expected.get("recordings", 1)
    if "speech_seconds" in expected:
        seconds = {person.name: person.speech_seconds for person in ts.stats(talks[0]).participants}
        if expected.get("any_names"):
            assert sorted(seconds.values()) == pytest.approx(sorted(expected["speech_seconds"].values()), abs=2e-3)
        else:
            assert seconds == pytest.approx(expected["speech_seconds"], abs=2e-3)
