"""Captions, CHAT, STM, CTM and the JSON of recognisers."""

import gzip
import json

import pytest
from helpers import layers

import turnscope as ts

SPEECH = {"A": [(1, 2), (3, 4)], "B": [(3.5, 5)]}
WORDS = [("A", 1, 2), ("A", 3, 4), ("B", 3.5, 5)]


def cues(template, decimal_mark="."):
    """A numbered cue for each of `WORDS`, whose text is `template` with the speaker filled in."""
    blocks = []
    for number, (speaker, start, end) in enumerate(WORDS, 1):
        times = f"00:00:0{start:.3f} --> 00:00:0{end:.3f}".replace(".", decimal_mark)
        blocks.append(f"{number}\n{times}\n{template.format(speaker)}\n\n")
    return "".join(blocks)


def aws_items(only_speaker=None, labelled=True):
    """`WORDS` as Amazon Transcribe lists them, and a punctuation mark."""
    items = []
    for speaker, start, end in WORDS:
        if only_speaker in (None, speaker):
            item = {"start_time": str(start), "end_time": str(end), "type": "pronunciation"}
            item["alternatives"] = [{"content": "noise"}]
            if labelled:
                item["speaker_label"] = speaker
            items.append(item)
    return [*items, {"type": "punctuation", "alternatives": [{"content": "."}]}]


SUPERVISIONS = [
    {
        "recording_id": "r",
        "start": 0,
        "duration": 9,
        "speaker": "A",
        "alignment": {"word": [["a", 1, 1, None], ["", 2, 1], {"symbol": "b", "start": 3, "duration": 1}]},
    },
    {"recording_id": "r", "start": 3.5, "duration": 1.5, "speaker": "B"},
]
DEEPGRAM_WORDS = [{"speaker": who, "start": start, "end": end} for who, start, end in WORDS]
FILES = {
    "teams.vtt": "WEBVTT\n\nNOTE 1 --> 2\n\n" + cues("<v.loud {}>Note: yes</v>"),
    "zoom.vtt": "WEBVTT\n\n" + cues("{}: it is 10:30: late"),
    "short times.vtt": cues("<v {}>yes").replace("00:00:0", "0:0:"),
    "whisperx.srt": cues("[{}]: yes", ","),
    "packed.srt": "A title\n" + cues("<i>{}: yes</i>", ",").replace("\n\n", "\n"),
    "captions.txt": cues(">> {}: yes") + "4\n00:00:06.000 --> 00:00:07.000\n[door slams]\n",
    "a.cha": "@Begin\n@Participants:\tA Adult, B Adult, E Environment\n*A:\tso \x151000_2000\x15\n"
    "\t(1.0) \x152000_3000\x15\n"
    "\tyes . \x153000_4000\x15\n%act:\tnods \x150_9000\x15\n*E:\tbang . \x150_500\x15\n*B:\txxx . \x153500_5000\x15\n"
    "*B:\t0 [=! nods] . \x156000_7000\x15\n*B:\t&=coughs . \x157000_8000\x15\n@End\n",
    "words.cha": "*A:\tso yes . \x150_4500\x15\n"
    "%wor:\tso \x151000_2000\x15 yes \x153000_4000\x15 .\n*B:\tno . \x153500_5000\x15\n",
    "a.stm": ";; comment\nr 1 A 1 2 <o,f0,male> so\nr 1 inter_segment_gap 2 3\nr 1 A 3 4\nr 2 B 3.5 5.0 20 of them\n"
    "r 2 B 6 7 <o,f0,male> [noise]\n",
    "channels.ctm": "r A 1 1 so 0.9\nr A * * <ALT_BEGIN>\nr A 2 1 <sil>\nr A 3 1 noise\nr B 3.5 1.5 yes\n",
    "speakers.ctm": "".join(f"r 1 {start} {end - start} so NA lex {who}\n" for who, start, end in WORDS),
    "seglst.json": [
        {"session_id": "r", "speaker": who, "start_time": str(start), "end_time": end, "words": "so"}
        for who, start, end in WORDS
    ],
    "lhotse.json": SUPERVISIONS,
    "cuts.jsonl.gz": gzip.compress(
        "\n".join(
            json.dumps({"start": 0.5, "supervisions": [entry | {"start": entry["start"] - 0.5}]})
            for entry in SUPERVISIONS
        ).encode()
    ),
    "whisperx.json": {
        "segments": [
            {
                "start": 1,
                "end": 4,
                "speaker": "A",
                "words": [
                    {"word": "so", "start": 1, "end": 1.5},
                    {"word": "2014"},
                    {"word": "is", "start": 1.8, "end": 2, "score": float("nan")},
                    {"word": "it", "start": 3, "end": 4},
                ],
            },
            {"start": 3.5, "end": 5, "speaker": "B", "text": "yes", "words": []},
        ]
    },
    "aws.json": {"results": {"items": aws_items()}},
    "old aws.json": {
        "results": {"items": aws_items(labelled=False), "speaker_labels": {"segments": [{"items": aws_items()[:-1]}]}}
    },
    "aws channels.json": {
        "results": {
            "items": [],
            "channel_labels": {
                "channels": [{"channel_label": who, "items": aws_items(who, labelled=False)} for who in "AB"]
            },
        }
    },
    "deepgram.json": {"results": {"channels": [{"alternatives": [{"words": DEEPGRAM_WORDS}]}]}},
    "assemblyai.json": {
        "audio_url": "",
        "words": [{"speaker": who, "start": start * 1000, "end": end * 1000} for who, start, end in WORDS],
    },
}


@pytest.mark.parametrize("name", FILES)
def test_the_same_talk_in_every_format(here, name):
    content = FILES[name]
    talk = ts.load(here(name, content if isinstance(content, str | bytes) else json.dumps(content)))
    assert layers(talk) == (SPEECH, None)


def test_chat_laughter_and_untimed_utterances(here):
    text = (
        "*A:\thello . \x150_1000\x15\n*B:\tlost .\n*A:\t&=laughs . \x154000_5000\x15\n"
        "*B:\t<no way> [=! laughing] ! \x155000_6000\x15\n*A:\tyes &=laughs quite . \x157000_8000\x15\n"
    )
    talk = ts.load(here("a.cha", text))
    assert layers(talk) == ({"A": [(0, 1), (7, 8)], "B": [(5, 6)]}, {"A": [(4, 5)], "B": [(5, 6)]})
    assert list(talk.observed) == [(0, 1), (4, 8)]
    assert "1 utterance had no time" in talk.notes[0]
    assert "1 laugh" in talk.notes[1]


def captions(*texts):
    """A WebVTT file of cues that last two seconds each."""
    blocks = [f"00:{2 * index:02}.000 --> 00:{2 * index + 2:02}.000\n{text}\n\n" for index, text in enumerate(texts)]
    return "WEBVTT\n\n" + "".join(blocks)


def test_a_cue_without_a_name_among_named_ones_is_unobserved(here):
    talk = ts.load(here("a.vtt", captions("Ann: a", "Ann: b", "and here is the thing: c", "Bob Lee (he/him): d")))
    assert layers(talk) == ({"Ann": [(0, 4)], "Bob Lee (he/him)": [(6, 8)]}, None)
    assert list(talk.observed) == [(0, 4), (6, 8)]


def test_a_name_given_only_at_changes_holds_until_the_next(here):
    talk = ts.load(here("a.vtt", captions("ANN: a", "b", "BOB: c", "d", "ANN: e\nBOB: f")))
    assert layers(talk) == ({"ANN": [(0, 4), (8, 9)], "BOB": [(4, 8), (9, 10)]}, None)


def test_one_word_before_a_colon_names_nobody(here):
    talk = ts.load(here("stem.vtt", captions("Warning: a", "b", "c", "d")))
    assert talk.participants == ("stem",)
    assert "no speaker information" in talk.notes[0]


def test_stm_time_that_is_not_scored_is_unobserved(here):
    text = "r 1 Speaker 1 0.0 1.0 a\nr 1 x 1 5 <o,,unknown> ignore_time_segment_in_scoring\nr 1 B 5 6 [laughter]\n"
    talk = ts.load(here("a.stm", text))
    assert talk.participants == ("B", "Speaker 1")
    assert list(talk.observed) == [(0, 1), (5, 6)]
    assert list(talk.laughter["B"]) == [(5, 6)]


def test_deepgram_channels_are_different_people(here):
    channels = [{"alternatives": [{"words": [{"speaker": 0, "start": start, "end": start + 1}]}]} for start in range(2)]
    assert ts.load(here("a.json", json.dumps({"results": {"channels": channels}}))).participants == ("ch1", "ch2")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.vtt", captions("a", "b").replace("00:04.000", "00:0x.000"), "line 6: .* is not a cue's times"),
        ("a.vtt", captions("a", "b").replace("02.000 -->", "02.000 ->"), "line 6: .* is not a cue's times"),
        ("a.vtt", captions("a", "b").replace("00:04.000", "00:94.000"), "line 6: end"),
        ("a.srt", "hello\n", "no cues found"),
        ("a.cha", "*A:\thello .\n*B:\tyes .\n", "no timed speech: 2 utterances"),
        ("a.cha", "*A:\thello . \x150_9\x15\n*B yes .\n", "line 2: a speaker's code"),
        ("a.ctm", "r 1 1 0 so\n", "none with a duration"),
        ("a.stm", "r 1 A 1 2 so\nr 1 A 3\n", "line 2: 4 fields"),
        ("a.json", '{"segments": [{"start": "soon"}]}', r"not as WhisperX writes it: .*segments\[0\].start"),
        ("a.json", '{"audio_url": "", "status": "error"}', "status is 'error'"),
        ("a.json", '[{"start": 1000, "end": 4000, "speaker": "A"}]', "look like milliseconds"),
        ("a.jsonl.gz", gzip.compress(b"{}" * 99)[:-9], "truncated"),
        ("a.uem", "r 1 0 9\n", "pass it with --uem"),
        ("a.xlsx", "PK", "save its sheet as CSV"),
    ],
    ids=lambda value: value[-20:] if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(here, name, content, cause):
    with pytest.raises(ts.InputError, match=cause):
        ts.load(here(name, content))
