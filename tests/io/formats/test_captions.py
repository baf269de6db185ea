"""Where meeting services put their speakers, what must not be taken for one, and how times are spelled."""

import pytest
from helpers import layers

import turnscope as ts
from turnscope.io import readers
from turnscope.io.annotations.timingfile import TierChoice

NAMES = [
    "Xan van der Yol",
    "María José de la Cruz y Ortega",
    "de Vries",
    "Ahmed al-Rashid",
    "Lee, Ann (Contractor)",
    "Bob Lee Jr.",
    "Sam Okoro (they/them)",
    "Ivo Marsh - head of sales",
    "Paul Coughlin",
    "Jo Laughlin",
    "Priya",
    "Ann's iPhone",
    "Людвиг ван Бетховен",
    "王小明",
    "山田 太郎",
    "김민수",
    "محمد بن سالم",
    "प्रिया शर्मा",
]
PLACES = {
    "voice tag": "{times}\n<v {name}>{text}</v>",
    "prefix": "{number}\n{times}\n{name}: {text}",
    "own line": "{times}\n{name}\n{text}",
    "brackets on a line": "{number}\n{times}\n({name})\n{text}",
    "brackets in front": "{times}\n[{name}] {text}",
    "quoted identifier": '{number} "{name}" (4417)\n{times}\n{text}',
    "bare identifier": "{name}\n{times}\n{text}",
}


def times(index):
    return f"00:00:{2 * index:02}.000 --> 00:00:{2 * index + 2:02}.000"


def captions(*texts):
    """A WebVTT file of cues that last two seconds each."""
    return "WEBVTT\n\n" + "".join(f"{times(index)}\n{text}\n\n" for index, text in enumerate(texts))


def speakers_of(talk, count):
    """Who speaks in each of the first cues."""
    speech = layers(talk)[0]
    return [
        next((name for name, spans in speech.items() if any(start < middle < end for start, end in spans)), None)
        for middle in range(1, 2 * count, 2)
    ]


@pytest.mark.parametrize("place", PLACES)
def test_any_name_is_found_in_any_place_though_it_stands_once(here, place):
    for name in NAMES:
        names = ["Ann Lee", "Bob Ray", name, "Ann Lee", "Bob Ray", "Ann Lee"]
        texts = ["Hello.", "Diagnosis: a cold.", "Is it bad?", "No.", "Plan: Rest.", "Good."]
        blocks = [
            PLACES[place].format(number=index + 1, times=times(index), name=who, text=text)
            for index, (who, text) in enumerate(zip(names, texts, strict=True))
        ]
        assert speakers_of(ts.load(here("a.vtt", "WEBVTT\n\n" + "\n\n".join(blocks))), 6) == names


SPOKEN = [
    "Diagnosis: Acute bronchitis.",
    "Diagnose: Grippe.",
    "Treatment Plan: Rest.",
    "Step 2: Stir.",
    "Aetiology: unknown.",
    "ECG: normal.",
    "Chief worry: The cough.",
    "Here is the thing: It works.",
    "诊断\uff1a感冒。",
    "我想跟大家说的是这样\uff1a可以。",
]


@pytest.mark.parametrize("spoken", SPOKEN)
@pytest.mark.parametrize(("ann", "bob"), [("Ann", "Bob"), ("Ann Lee", "Bob Ray"), ("SPEAKER_00", "SPEAKER_01")])
def test_words_before_a_colon_are_nobody_among_real_speakers(here, spoken, ann, bob):
    every_cue = captions(f"{ann}: Hello.", f"{bob}: Hi.", f"{ann}: Sit down.", spoken, f"{ann}: Yes.", f"{bob}: Oh.")
    assert speakers_of(ts.load(here("a.vtt", every_cue)), 6) == [ann, bob, ann, None, ann, bob]
    at_changes = captions(f"{ann}: Hello.", "Sit down.", f"{bob}: Thanks.", "Well?", f"{ann}: So.", spoken, "Rest.")
    assert speakers_of(ts.load(here("a.vtt", at_changes)), 7) == [ann, ann, bob, bob, ann, ann, ann]


@pytest.mark.parametrize(
    "texts",
    [
        ["Diagnosis: Flu."],
        ["Diagnosis: flu.", "Treatment: rest.", "Diagnosis: a cold.", "Treatment: tea."],
        ["Aetiology: unknown.", "Seen today.", "Outlook: good.", "ECG: normal.", "That is all."],
        ["He said: Go.", "I went.", "She said: Stay.", "I stayed.", "He said: Why?", "She said: So.", "We left."],
        ["(whispering) Come here.", "(shouting) No!", "(WHISPERING) Please.", "(SIGHS) Fine."],
        ["[Music]\nHello there.", "[Applause]\nThank you.", "[Music]\nGoodbye."],
        ["[Ann] Who is there?", "Nobody.", "I heard it.", "It was the wind."],
        ["Yes.\nI think so.", "No.\nIt is not.", "Yes.\nIt is.", "No.\nNever."],
        ["We went down\nto the river", "and then we\ncame back", "We went down\nto the sea"],
        ["so we went\ndown to the", "down to the\nriver and then", "river and then\nwe came back"],
        ["你好\nHello", "谢谢你\nThank you", "再见\nGoodbye", "明天见\nSee you"],
        ["(speaker ?) Hello.", "(speaker ?) Goodbye."],
    ],
    ids=lambda texts: texts[0],
)
def test_a_file_without_speakers_gets_none(here, texts):
    assert layers(ts.load(here("stem.vtt", captions(*texts))))[0] == {"stem": [(0, 2 * len(texts))]}


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Doctor: Is the nurse in?", "Patient: Yes, doctor.", "Nurse: Here."], ["Doctor", "Patient", "Nurse"]),
        (["Question: Why?", "Answer: So."] * 3, ["Question", "Answer"] * 3),
        (["Ann Lee: Hi.", "Bob Ray: Hi.", "Ann Lee: So.", "Cy Doe: yeah"], ["Ann Lee", "Bob Ray", "Ann Lee", "Cy Doe"]),
        (["(speaker 0) Hi.", "(speaker ?) Oh.", "(speaker 1) Hi."], ["speaker 0", None, "speaker 1"]),
        (["<v Speaker0>Hi.", "<v Speaker?>Oh.", "<v Speaker1>Hi."], ["Speaker0", None, "Speaker1"]),
        (["Ann Lee\nHi.", "Who?", "Bob Ray\nMe.", "Ann Lee\nOh."], ["Ann Lee", None, "Bob Ray", "Ann Lee"]),
        (["Ann Lee\nHi.", "Bob Ray\nHi."], ["Ann Lee", "Bob Ray"]),
        (["Ann Lee: Hi.", "jsmith: Hi.", "Ann Lee: So."], ["Ann Lee", "jsmith", "Ann Lee"]),
        (["(Ann Lee)\nHi.", "(jo smith)\nHi.", "(Ann Lee)\nSo."], ["Ann Lee", "jo smith", "Ann Lee"]),
        (["[Ann] Hi.", "[Bob] Hi.", "[grunts] Oh.", "[Ann] So."], ["Ann", "Bob", None, "Ann"]),
        (["(Ann)\nHi.", "(Applause)", "()\nOh.", "(Bob)\nMe."], ["Ann", None, None, "Bob"]),
    ],
)
def test_roles_and_unknown_speakers(here, texts, expected):
    assert speakers_of(ts.load(here("a.vtt", captions(*texts))), len(texts)) == expected


def test_several_speakers_in_one_cue(here):
    meet = captions("(Ann Lee)\nHello.", "(Ann Lee)\nSo.\n-\n\n(Bob Ray)\nOh.", "(Ann Lee)\n(laughs)")
    assert layers(ts.load(here("a.vtt", meet))) == (
        {"Ann Lee": [(0, 3)], "Bob Ray": [(3, 4)]},
        {"Ann Lee": [(4, 6)], "Bob Ray": []},
    )
    dashes = captions("ANN: Hello.", "- ANN: So.\n- BOB: Oh.")
    assert layers(ts.load(here("a.vtt", dashes)))[0] == {"ANN": [(0, 3)], "BOB": [(3, 4)]}


def test_comments_and_identifiers_are_not_text(here):
    text = f"WEBVTT\n\nintro\n{times(0)}\n[door]\n\nNOTE so\nit is\n\nend\n{times(1)}\n42\n\n{times(2)}\n[door]\n"
    assert layers(ts.load(here("stem.vtt", text)))[0] == {"stem": [(2, 4)]}


def test_what_whisper_prints(here):
    text = f"[{times(0)}]  (speaker 0) Hello.\n[{times(1)}]  (speaker 1) [BLANK_AUDIO]\n[{times(2)}]  (speaker 1) Hi.\n"
    assert layers(ts.load(here("a.txt", text)))[0] == {"speaker 0": [(0, 2)], "speaker 1": [(4, 6)]}


@pytest.mark.parametrize(
    ("clocks", "seconds"),
    [
        ("0:0:1.5 0:0:2.90 0:0:3.0 0:0:4.250", [1.005, 2.09, 3, 4.25]),
        ("0:0:1.5 0:0:2.91 0:0:3.7 0:0:4.251", [1.005, 2.091, 3.007, 4.251]),
        ("00:00:01,5 00:00:02,90 00:00:03,700 00:00:04,251", [1.005, 2.09, 3.7, 4.251]),
        ("00:00:01.5 00:00:02.91 00:00:03.0 00:00:04.251", [1.5, 2.91, 3, 4.251]),
        ("0:00:01.50 0:00:02.90 0:00:03.25 0:00:04.10", [1.5, 2.9, 3.25, 4.1]),
        ("0:0:1.5 0:0:2.90 0:0:3.050 0:0:4.250", [1.5, 2.9, 3.05, 4.25]),
        ("0:0:1.5 0:0:2.5 0:0:3 0:0:4.2", [1.5, 2.5, 3, 4.2]),
        ("00:01.500000 00:02.250000 00:03 00:04.000001", [1.5, 2.25, 3, 4.000001]),
        ("00:00:01,1000 00:00:02,500 00:00:03,000 00:00:04,000", [2, 2.5, 3, 4]),
    ],
)
def test_the_whole_file_shows_what_the_digits_after_the_point_count(here, clocks, seconds):
    talk = ts.load(here("stem.vtt", "{} --> {}\nSo.\n\n{} --> {}\nYes.\n".format(*clocks.split())))
    assert [edge for span in talk.speech["stem"] for edge in span] == pytest.approx(seconds, abs=1e-7)


def test_a_cue_with_impossible_times_is_named(here):
    text = "0:0:-1.-240 --> 0:0:0.500\n<v A>So\n\n0:0:1.0 --> 0:0:2.90\n<v A>Yes\n\n0:0:3.0 --> 0:0:4.0\n<v B>No\n"
    talk = ts.load(here("a.vtt", text))
    assert layers(talk)[0] == {"A": [(1, 2.09)], "B": [(3, 4)]}
    assert any("impossible times (line 1)" in note for note in talk.notes)


def test_the_service_and_the_place_of_the_names_are_recorded(here):
    path = here("a.vtt", f'1 "Ann" (7)\n{times(0)}\nAnn: [laughs]\n\n2 "" (0)\n{times(1)}\nSo.\n')
    (timings,) = readers.read(path, TierChoice())
    assert timings.format == "Webex transcript"
    assert {part.name: part.use for part in timings.parts}["cue identifier"] == "speaker"
    assert (list(timings.speech), list(timings.laughter)) == ([], ["Ann"])
