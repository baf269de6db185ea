"""The JSON of each program: channels, punctuation, alternatives and repeated results."""

import json

import pytest
from helpers import layers

import turnscope as ts
from turnscope.io import readers
from turnscope.io.annotations.timingfile import TierChoice

WORDS = [(0, 0, 1.5, "so"), (1, 2, 3.25, "noise"), (0, 4, 5, "yes")]
FIRST, SECOND = [(0, 1.5), (4, 5)], [(2, 3.25)]


def each(make, only=None):
    """A record for each of `WORDS`, or for each of one speaker's."""
    return [make(*word) for word in WORDS if only in (None, word[0])]


def plain(who, start, end, text):
    return {"word": text, "start": start, "end": end}


def google_v2(who, start, end, text):
    return {"endOffset": f"{end}s", "word": text} | ({"startOffset": f"{start}s"} if start else {})


def google_tagged(who, start, end, text):
    return {"start_time": f"{start}s", "end_time": f"{end}s", "word": text, "speaker_tag": who + 1}


def result(words, **keys):
    """One of Google's results, with a second alternative that must be passed over."""
    return {"alternatives": [{"words": words}, {"words": [google_v2(0, 8, 9, "no")]}], **keys}


def azure_fast(who, start, end, text):
    times = {"offsetMilliseconds": start * 1000, "durationMilliseconds": (end - start) * 1000}
    return {"channel": who, "text": text, **times, "words": [{"text": text, **times}]}


def azure_batch(who, start, end, text):
    times = {"offset": f"PT{start}S", "duration": f"PT{end - start}S"}
    return {"channel": 0, "speaker": who + 1, **times, "nBest": [{"display": text}]}


def azure_live(who, start, end, text):
    times = {"Offset": int(start * 1e7), "Duration": int((end - start) * 1e7)}
    return {"RecognitionStatus": "Success", "SpeakerId": f"Guest-{who}", "DisplayText": text, **times}


def speechmatics(who, start, end, text):
    best = {"content": text, "speaker": "UU"}
    return {"type": "word", "start_time": start, "end_time": end, "channel": "AB"[who], "alternatives": [best]}


def rev(who, start, end, text):
    elements = [{"type": "text", "value": text, "ts": start, "end_ts": end}, {"type": "punct", "value": "."}]
    return {"speaker": who, "speaker_info": {"id": "x", "display_name": "AB"[who]}, "elements": elements}


def elevenlabs(who, start, end, text):
    return {"text": text, "start": start, "end": end, "type": "word", "speaker_id": "speaker_0"}


def turn(who, start, end, text):
    return {"speaker": "AB"[who], "start": start, "end": end}


def aws(who, start, end, text):
    return {"start_time": str(start), "end_time": str(end), "alternatives": [{"content": text}]}


def region(who, start, end, text):
    return {"start": start, "end": end, "labels": ["AB"[who]]}


FILES = {
    "Google v2": (
        {
            "results": [
                result([word | {"speakerLabel": str(who + 1)}])
                for (who, *_), word in zip(WORDS, each(google_v2), strict=True)
            ]
        },
        "12",
    ),
    "Google channels": (
        {"results": [result(each(google_v2, who), channelTag=who + 1) for who in (0, 1)] + [{"alternatives": [{}]}]},
        ["ch1", "ch2"],
    ),
    "Google operation": (
        {
            "done": True,
            "response": {
                "results": [
                    result([word | {"speaker_tag": 0} for word in each(google_tagged)], channel_tag=1),
                    result([word | {"speaker_tag": 3} for word in each(google_tagged)[:2]]),
                    result(each(google_tagged)),
                ]
            },
        },
        "12",
    ),
    "Azure fast": ({"combinedPhrases": [{"text": "so"}], "phrases": each(azure_fast)}, ["ch0", "ch1"]),
    "Azure without words": ({"recognizedPhrases": each(azure_batch)}, "12"),
    "Azure live": (
        [*each(azure_live), {"RecognitionStatus": "NoMatch", "Offset": 6e7, "Duration": 1e7}],
        ["Guest-0", "Guest-1"],
    ),
    "IBM with speakers apart": (
        [
            {"results": [{"alternatives": [{"timestamps": each(lambda _, start, end, text: [text, start, end])}]}]},
            {"speaker_labels": each(lambda who, start, end, _: {"from": start + 0.01, "to": end, "speaker": who})},
        ],
        "01",
    ),
    "Speechmatics channels": ({"format": "2.9", "results": each(speechmatics)}, "AB"),
    "Rev with names": ({"monologues": each(rev)}, "AB"),
    "ElevenLabs channels": (
        {"transcripts": [{"channel_index": who, "words": each(elevenlabs, who)} for who in (0, 1)]},
        ["ch0", "ch1"],
    ),
    "pyannoteAI": ({"jobId": "j", "output": {"exclusiveDiarization": each(turn, 0), "diarization": each(turn)}}, "AB"),
    "OpenAI diarised": ({"text": "so", "segments": [one | {"text": "so"} for one in each(turn)]}, "AB"),
    "OpenAI words beside speakers": (
        {"words": each(plain), "segments": [one | {"text": "so", "end": one["end"] + 0.4} for one in each(turn)]},
        "AB",
    ),
    "AWS with speakers for each channel": (
        {
            "results": {
                "channel_labels": {
                    "channels": [{"channel_label": "ch_0", "items": each(aws)}, {"channel_label": "ch_1", "items": []}]
                },
                "speaker_labels": [{"segments": each(lambda *word: aws(*word) | {"speaker_label": f"spk_{word[0]}"})}],
            }
        },
        ["spk_0", "spk_1"],
    ),
    "Label Studio JSON-MIN": ([{"id": 1, "annotation_id": 4, "annotator": 1, "label": each(region)}], "AB"),
}


@pytest.mark.parametrize("name", FILES)
def test_the_same_talk_from_every_program(here, name):
    document, (first, second) = FILES[name]
    talk = ts.load(here("a.json", json.dumps(document)))
    assert layers(talk) == ({first: FIRST, second: SECOND}, None)
    assert not talk.notes


def load(here, document):
    return ts.load(here("a.json", json.dumps(document)))


def test_a_file_says_what_it_is_and_which_keys_were_read(here):
    (timings,) = readers.read(here("a.json", json.dumps(FILES["Azure fast"][0])), TierChoice())
    assert timings.format == "Azure Speech JSON"
    assert {part.name: part.use for part in timings.parts}[
        "phrases.words.offsetMilliseconds"
    ] == "start of a word, in ms"


def test_googles_batch_has_a_recording_for_each_file(here):
    transcript = {"inlineResult": {"transcript": {"results": [result(each(google_tagged))]}}}
    document = {"results": {"gs://calls/monday.wav": transcript, "gs://calls/tuesday.wav": transcript}}
    talks = ts.load_all(here("a.json", json.dumps(document)))
    assert [talk.name for talk in talks] == ["monday", "tuesday"]
    assert all(layers(talk)[0] == {"1": FIRST, "2": SECOND} for talk in talks)


def test_a_channel_that_copies_another_is_nobody(here):
    phrases = [phrase | {"channel": channel} for phrase in each(azure_batch) for channel in (0, 1)]
    talk = load(here, {"recognizedPhrases": phrases})
    assert layers(talk)[0] == {"1": FIRST, "2": SECOND}
    assert "Channel '1' has the same words" in talk.notes[0]


@pytest.mark.parametrize(
    ("labels", "participants"),
    [
        (["0" * 20, "1" * 20], ("ch_0", "ch_1")),
        (["0" * 19 + "1", "1" * 20], ("ch_0", "ch_1")),
        (["0" * 19 + "2", "1" * 20], ("spk_0", "spk_1", "spk_2")),
        (["01" * 10, "0" * 20], ("ch_0-spk_0", "ch_0-spk_1", "ch_1")),
    ],
)
def test_speakers_within_aws_channels(here, labels, participants):
    channels = []
    for number, speakers in enumerate(labels):
        starts = range(number, 40, 2)
        items = [
            aws(0, start, start + 1, "so") | {"speaker_label": f"spk_{who}"}
            for start, who in zip(starts, speakers, strict=True)
        ]
        channels.append({"channel_label": f"ch_{number}", "items": items})
    assert load(here, {"results": {"channel_labels": {"channels": channels}}}).participants == participants


def test_assemblyai_has_milliseconds_however_short(here):
    talk = load(here, {"audio_url": "", "utterances": [{"speaker": "A", "start": 10, "end": 110}]})
    assert layers(talk)[0] == {"A": [(0.01, 0.11)]}


def test_sounds_among_elevenlabs_words(here):
    sounds = [elevenlabs(0, 6, 7, "(laughter)"), elevenlabs(0, 7, 8, "(a door opens and shuts again)")]
    words = each(elevenlabs, 0) + [sound | {"type": "audio_event"} for sound in sounds]
    talk = load(here, {"language_probability": 1, "words": words})
    assert layers(talk) == ({"speaker_0": FIRST}, {"speaker_0": [(6, 7)]})


def test_whisper_cpp_has_silence_and_unknown_speakers(here):
    rows = [("0", 0, 300, ""), ("0", 300, 900, " so"), ("?", 900, 1500, " no"), ("1", 1500, 2000, " [BLANK_AUDIO]")]
    segments = [{"speaker": who, "offsets": {"from": start, "to": end}, "text": text} for who, start, end, text in rows]
    talk = load(here, {"transcription": segments})
    assert layers(talk)[0] == {"0": [(0.3, 0.9)]}
    assert "1 utterance had no speaker" in talk.notes[0]


def test_a_podcast_may_name_speakers_only_at_changes(here):
    segments = [{"startTime": start, "endTime": start + 0.5, "body": "so"} for start in range(3)]
    segments[0]["speaker"], segments[2]["speaker"] = "AB"
    assert layers(load(here, {"segments": segments}))[0] == {"A": [(0, 0.5), (1, 1.5)], "B": [(2, 2.5)]}


def test_label_studio_joins_a_regions_results_and_reads_one_annotation(here):
    def annotation(*values, **keys):
        return {"result": [{"id": f"r{value['start']}", "value": value} for value in values], **keys}

    best = annotation(
        {"start": 0, "end": 1.5, "labels": ["Speech"]},
        {"start": 0, "end": 1.5, "choices": ["A"]},
        {"start": 2, "end": 3.25, "labels": ["A", "B"]},
        {"start": 4, "end": 5, "labels": ["B"]},
        {"start": 4, "end": 5, "text": ["[laughs]"]},
        {"start": 6, "end": 7, "labels": ["Noise"]},
        ground_truth=True,
    )
    others = [annotation(*each(region)), annotation(*each(region), was_cancelled=True)]
    tasks = [
        {"data": {"audio": "/data/upload/2/5c1e77aa-monday.wav"}, "annotations": [best, *others]},
        {"data": {"audio": "s3://calls/tuesday.mp3?key=1"}, "predictions": [annotation(*each(region))]},
        {"data": {"audio": "s3://calls/friday.mp3"}, "annotations": []},
    ]
    monday, tuesday = ts.load_all(here("a.json", json.dumps(tasks)))
    assert (monday.name, tuesday.name) == ("monday", "tuesday")
    assert layers(monday) == ({"A": [(0, 1.5), (2, 3.25)], "B": SECOND}, {"A": [], "B": [(4, 5)]})
    assert layers(tuesday)[0] == {"A": FIRST, "B": SECOND}
    assert "1 other annotation" in monday.notes[0]
    assert "1 task" in monday.notes[1]


def test_label_studios_regions_of_text_are_no_times(here):
    results = [{"value": {"start": 4, "end": 9, "text": "Paris", "labels": ["Place"]}}]
    with pytest.raises(ts.InputError, match="regions of text"):
        load(here, [{"data": {"text": "To Paris"}, "annotations": [{"result": results}]}])


@pytest.mark.parametrize("origin", [0, 10, 12], ids=["recording", "cut", "supervision"])
def test_lhotse_alignments_on_any_clock(here, origin):
    words = [["so", 12.5 - origin, 0.5, None], ["yes", 14 - origin, 1.05, 0.9]]
    supervision = {"recording_id": "r", "start": 2, "duration": 3, "speaker": "A", "alignment": {"word": words}}
    talk = load(here, [{"start": 10, "supervisions": [supervision]}])
    assert layers(talk)[0] == {"A": [(12.5, 13), (14, 15.05)]}
    assert len(talk.notes) == (origin != 0)
