"""What a label says about vocal activity."""

import pytest

from turnscope.io.annotations.labels import Meaning, Style, meaning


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
