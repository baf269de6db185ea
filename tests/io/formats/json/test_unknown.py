"""JSON of no known program: found by its keys, mapped by the user, or refused with what it holds."""

import json

import pytest
from helpers import layers

import turnscope as ts
from turnscope.io.formats.json import parsing

SPEECH = {"A": [(1, 2), (3, 4)], "B": [(3.5, 5)]}
TURNS = [("A", 1, 2), ("A", 3, 4), ("B", 3.5, 5)]


def each(make):
    return [make(*turn) for turn in TURNS]


def keyed(speaker="speaker", start="start", end="end", scale=1, **others):
    return each(lambda who, first, last: {speaker: who, start: first * scale, end: last * scale, **others})


def spoken(scale, repeats=1):
    """Each turn twice, with different words."""
    turns = keyed(scale=scale) * 2
    return [turn | {"text": f"and so it went on {number} " * repeats} for number, turn in enumerate(turns)]


def load(here, document, **options):
    return ts.load(here("a.json", json.dumps(document)), **options)


FOUND = {
    "wrapped": {"data": {"call": {"turns": keyed("speakerName", "begin", "finish")}}},
    "units in keys": {"Transcript": keyed("ParticipantRole", "BeginOffsetMillis", "EndOffsetMillis", 1000)},
    "onset and offset": keyed("talker", "onset", "offset"),
    "offset and duration": each(lambda who, start, end: {"label": who, "offset": start, "duration": end - start}),
    "pairs": {
        "speakers": each(lambda who, *times: {"speaker": who, "timestamp": times}),
        "chunks": [{"timestamp": [0, 9]}],
    },
    "nested": each(lambda who, start, end: {"speaker": {"id": 7, "name": who}, "time": {"start": start, "end": end}}),
    "dots in keys": keyed("speaker", "Start Time", "End Time", **{"a.b": 1}),
    "clock times": {"entries": each(lambda who, start, end: {"who": who, "from": f"0:{start}", "to": f"00:00:{end}"})},
    "labels": keyed("label"),
    "by id": {f"u{number}": turn for number, turn in enumerate(keyed())},
    "by speaker": [
        {"speaker": who, "spans": [{"start": start, "end": end} for start, end in SPEECH[who]]} for who in "AB"
    ],
    "speakers in another list": {"segments": [{"start": 0, "end": 9, "text": "so"}], "diarization": keyed()},
    "utterances in seconds": {"utterances": keyed(text="so")},
    "utterances in milliseconds": {"utterances": keyed(scale=1000)},
    "a track for each": each(
        lambda who, start, end: {"speaker": who, "start": start, "end": end, "file": f"{who}.wav"}
    ),
    "a clip for each": each(lambda who, start, end: {"speaker": who, "start": start, "end": end, "file": f"{end}.wav"}),
    "events": [*keyed(type="speech"), {"speaker": "A", "start": 2, "end": 3, "type": "silence"}],
    "a version of its own": {"format_version": "2.1", "turns": keyed()},
    "a header": [{"title": "Monday"}, *keyed()],
}


@pytest.mark.parametrize("name", FOUND)
def test_records_are_found_by_their_keys(here, name):
    talk = load(here, FOUND[name])
    assert (talk.name, layers(talk), talk.notes) == ("a", (SPEECH, None), ())


@pytest.mark.parametrize(
    ("document", "columns", "unit"),
    [
        ({"x": {"y": keyed("p", "a", "b")}}, "start=a,end=b,speaker=p", None),
        ({"x": keyed("p", "a", "b", 16000), "y": keyed()}, "rows=x,start=a,end=b,speaker=p", "16000Hz"),
        ({"segments": keyed("real", speaker_id="wrong")}, "speaker=real", None),
        (keyed(scale=100), None, "cs"),
        (TURNS, "speaker=0,start=1,end=2", None),
        (keyed("who.name", "at.0", "at.1"), "speaker=who.name,start=at.0,end=at.1", None),
        (each(lambda who, *times: {"by": {"n": who}, "at": times}), "speaker=by.n,start=at.0,end=at.1", None),
        (SPEECH, "rows=*,speaker=*,start=0,end=1", None),
        (each(lambda who, start, end: {"who": who, "start": start, "n": end - start, "end": 9}), "duration=n", None),
    ],
)
def test_the_user_maps_any_other(here, document, columns, unit):
    assert layers(load(here, document, columns=columns, time_unit=unit)) == (SPEECH, None)


@pytest.mark.parametrize(
    ("document", "columns", "names"),
    [
        ([{"audio": f"calls/{name}.wav", "segments": keyed()} for name in "xy"], None, ["x", "y"]),
        (keyed(file="x.wav") + keyed(file="y.wav"), None, ["x", "y"]),
        (keyed(meeting_id="x") + keyed(meeting_id="y"), None, ["x", "y"]),
        (keyed(file="x.wav") + keyed(file="y.wav"), "recording=none", ["a"]),
        ([{"segments": keyed()}] * 2, "recording=*", ["1", "2"]),
        ({name: {"segments": keyed()} for name in "xy"}, "rows=*.segments,recording=*", ["x", "y"]),
    ],
)
def test_several_recordings(here, document, columns, names):
    talks = ts.load_all(here("a.json", json.dumps(document)), columns=columns)
    assert {talk.name: layers(talk)[0] for talk in talks} == dict.fromkeys(names, SPEECH)


def test_the_finest_list_is_read_and_the_others_are_named(here):
    talk = load(here, {"summary": [{"speaker": "A", "start": 0, "end": 9, "topic": "x"}], "turns": keyed()})
    assert layers(talk)[0] == SPEECH
    assert talk.notes == ("Speech was read from 'turns', and not 'summary'.",)


def test_words_that_count_from_their_segment(here):
    segments = [turn | {"words": [{"word": "so", "start": 0, "end": turn["end"] - turn["start"]}]} for turn in keyed()]
    assert layers(load(here, {"segments": segments}))[0] == SPEECH


def test_milliseconds_are_known_by_the_pace_of_the_words(here):
    talk = load(here, spoken(1000))
    assert layers(talk)[0] == SPEECH
    assert "milliseconds" in talk.notes[0]


def test_long_turns_in_whole_seconds_are_seconds(here):
    talk = load(here, spoken(200, repeats=100))
    assert list(talk.speech["B"]) == [(700, 1000)]


def test_numbers_and_gaps_as_pandas_writes_them(here):
    rows = [{"speaker": who, "start": start, "end": start + 1} for start, who in enumerate([0.0, float("nan"), 1.0])]
    talk = load(here, rows)
    assert layers(talk)[0] == {"0": [(0, 1)], "1": [(2, 3)]}


def test_half_a_surrogate_pair_is_harmless(here):
    talk = load(here, [{"speaker": "A\ud83d", "start": 1, "end": 2, "text": "\udc00 so 😀 \\ud800", "\ud800": 1}])
    assert layers(talk)[0] == {"A\ufffd": [(1, 2)]}


@pytest.mark.parametrize(
    ("document", "columns", "cause"),
    [
        ({"x": {"y": keyed("p", "a", "b")}}, None, "'x.y' has 'a', 'b', 'p'.*--columns rows=PATH.*--time-unit"),
        ({"chapters": [{"start": 0, "end": 9, "name": "One"}]}, None, "no list has a start, an end and a speaker"),
        ({"recording": "a", "events": keyed("participant", type="gap")}, None, "no list has"),
        ({"x": keyed()}, "rows=y", "nothing at 'y'.*'x' has"),
        (keyed(), "speaker=voice", "no record has 'voice'"),
        (keyed(scale=200), None, "look like milliseconds.*--time-unit"),
        (keyed(scale=40, word="so"), None, "look like milliseconds"),
        (spoken(16000), None, "look like milliseconds"),
        (keyed(scale=1234.56) * 2, None, "look like milliseconds"),
        ({"x": keyed(), "y": keyed()[:1]}, None, r"several lists, 'x', 'y'.*rows=\*,"),
        ({name: {"segments": keyed()} for name in "xy"}, None, r"rows=\*.segments"),
        ([{"segments": keyed()}] * 2, None, "times start again"),
        ({"x": [*keyed(), {"start": 6, "end": [7]}]}, None, r"end is not a time, at x\[3\].end"),
        ([{"speaker": ["A", "B"], "start": 1, "end": 2}], None, "expected one name"),
        ({"jobId": "j", "status": "failed"}, None, "status is 'failed'"),
        ({"format_version": 1, "recording": "\ud800", "activity": {"marks_overlap": True}}, None, "not valid JSON"),
        ({"text": "", "segments": []}, None, "holds no timed speech"),
        ({"segments": keyed("p", "a", "b")}, None, "no start and end.*'segments' has"),
        ([], None, "no keys"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_unclear_is_named(here, document, columns, cause):
    with pytest.raises(ts.InputError, match=cause):
        load(here, document, columns=columns)


def test_limits_on_nesting_and_size(here, monkeypatch):
    with pytest.raises(ts.InputError, match="no list has"):
        ts.load(here("a.json", '{"a":' * 500 + "1" + "}" * 500))
    with pytest.raises(ts.InputError, match="nested too deeply"):
        ts.load(here("a.json", "[" * 1_000_000))
    monkeypatch.setattr(parsing, "MAX_CONTAINERS", 10)
    with pytest.raises(ts.InputError, match="more objects and lists than the limit"):
        ts.load(here("a.jsonl", "{}\n" * 11))
