"""Long lists read as they would one record at a time."""

import json
import random

import pytest
from helpers import layers

import turnscope as ts
from turnscope.io.formats.json import bulk


def untidy_records(generator, count):
    """Mostly timed words, and some that lack a time, a length or a speaker, or are no speech."""
    records = []
    for start in range(count):
        record = {"speaker": generator.choice("AB"), "start": start + 0.1, "end": start + 0.7, "text": "so"}
        faults = [{"start": None}, {"end": start + 0.1}, {"speaker": None}, {"text": "[laughs]"}, {"text": "."}]
        faults += [{"end": start - 1}, *[{}] * 20]
        records.append(record | generator.choice(faults))
    return records


@pytest.mark.parametrize("shape", ["segments", "words"])
def test_bulk_and_single_records_agree(here, monkeypatch, shape):
    records = untidy_records(random.Random(1), 600)
    if shape == "words":
        segments = [
            {"start": first, "end": first + 20, "words": records[first : first + 20]} for first in range(0, 600, 20)
        ]
        segments[3]["text"] = "[Music]"
    else:
        segments = records
    document = [segment | {"session_id": f"r{number // 7 % 2}"} for number, segment in enumerate(segments)]
    path = here("a.json", json.dumps(document))

    def read():
        return [(talk.name, layers(talk), list(talk.observed), talk.notes) for talk in ts.load_all(path)]

    in_bulk = read()
    monkeypatch.setattr(bulk, "_MIN_RECORDS", len(records) + 1)
    assert len(in_bulk) == 2
    assert in_bulk == read()
