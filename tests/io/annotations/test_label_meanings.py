"""What a label says about vocal activity."""

import pytest

from turnscope.io.annotations.labels import Meaning, Style, meaning, meanings


@pytest.mark.parametrize(
    ("expected", "labels"),
    [
        (
            Meaning.NOTHING,
            ["sil", "sp", "{pause}", "<SIL>", "[NOISE]", "(.)", "(0.3)", "((nods))", ".hhh", "#", "{NS}"],
        ),
        (Meaning.NOTHING, ["[vocalized-noise]", "[BLANK_AUDIO]", "(no speech)", "<NON_SPEECH>", "&=coughs ."]),
        (Meaning.SPEECH, ["SP", "[yeah]", "<UNIN/>", "<INAUDIBLE_SPEECH/>", "<unk>", "spn", "(%HESITATION)", "???"]),
        (
            Meaning.SPEECH,
            ["I laugh a lot", "(I think we should laugh about it)", "it costs $ 5", "(( ))", "\u306f\u3044"],
        ),
        (Meaning.LAUGHTER, ["Laughter", "[laughs]", "((both laugh))", "<laugh>", "&=laughs .", "@@@", '"$"', "hahaha"]),
        (Meaning.SPEECH | Meaning.LAUGH_AMONG_WORDS, ["yes [laughter] quite", "<<laughing> yes>", "not really $."]),
        (Meaning.SPEECH | Meaning.LAUGHTER, ["[laughter-yes]"]),
    ],
)
def test_what_labels_mean(expected, labels):
    assert {label: meaning(label) for label in labels} == dict.fromkeys(labels, expected)


def test_the_word_laugh_in_running_speech_is_speech():
    assert meaning("laugh", Style.WORD) == Meaning.SPEECH


@pytest.mark.parametrize("style", [Style.TRANSCRIPT, Style.CAPTION])
def test_answers_are_speech_whatever_their_words_and_markup(style):
    answers = ["0", "Music", "pause", "Silence", "cough", "**Music**", "**we laughed**", "*really*", "<b>0</b>"]
    answers += ["*I love music*", "***no***", "__yes__", '<font color="red">noise</font>']
    assert [answer for answer in answers if meaning(answer, style) != Meaning.SPEECH] == []
    sounds = ["[Music]", "*coughs*", "**[noise]**", "<i>(applause)</i>", "sil", "silence", "***"]
    assert [sound for sound in sounds if meaning(sound, style)] == []
    assert meaning("*laughs*", style) == Meaning.LAUGHTER


@pytest.mark.parametrize(
    ("labels", "spoken"),
    [
        ("what now,Pause,how many,0,Music", "11111"),
        ("1,0,1,0", "1010"),
        ("speech,noise,speech,music", "1010"),
        ("well,pause,so,pause,yes,pause,music", "1010101"),
        ("how many,0,and now,0,and then,0", "111111"),
    ],
)
def test_other_labels_show_whether_a_bare_word_is_a_code(labels, spoken):
    assert "".join(str(int(what)) for what in meanings(labels.split(","))) == spoken
