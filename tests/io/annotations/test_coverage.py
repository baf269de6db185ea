"""A class that only sums up the speakers is no participant, in any format."""

import pytest

import turnscope as ts

ANN = [(1, 4), (9, 11), (16, 20)]
BOB = [(5, 8), (12, 15), (21, 23)]
BOTH = [(start - 0.05, end + 0.1) for start, end in ANN + BOB]


def rttm(speech):
    return "".join(
        f"SPEAKER a 1 {start:.2f} {end - start:.2f} <NA> <NA> {name} <NA> <NA>\n"
        for name, spans in speech.items()
        for start, end in spans
    )


@pytest.mark.parametrize("name", ["SPEECH", "parole"])
def test_a_summary_is_left_out_whatever_its_name(here, name):
    talk = ts.load(here("a.rttm", rttm({name: BOTH, "Ann": ANN, "Bob": BOB})))
    assert talk.participants == ("Ann", "Bob")
    assert talk.notes[0].startswith(f"{name!r} is no participant")
    assert "0.9 s" in talk.notes[0]


def test_a_class_called_speech_need_only_agree_roughly(here):
    speech = {"SPEECH": [(0.5, 5), (9, 12), (30, 31)], "KCHI": [(1, 4), (9, 11), (16, 17)]}
    assert ts.load(here("a.rttm", rttm(speech))).participants == ("KCHI",)


def test_the_summary_may_have_a_file_of_its_own(here):
    paths = [here(f"{name}.rttm", rttm({name: spans})) for name, spans in {"SPEECH": BOTH, "FEM": ANN + BOB}.items()]
    assert ts.load(paths).participants == ("FEM",)


@pytest.mark.parametrize(
    "speech",
    [
        {"lecturer": [(0, 30), (31, 60), (61, 90)], "Ann": [(5, 6), (40, 41)], "Bob": [(20, 21), (70, 71)]},
        {"interpreter": [(start + 0.4, end + 0.5) for start, end in ANN + BOB], "Ann": ANN, "Bob": BOB},
        {"choir 1": ANN, "choir 2": ANN, "choir 3": ANN},
        {"Ann": ANN, "Ann again": ANN},
        {"speech": ANN, "music": BOB},
    ],
    ids=lambda speech: next(iter(speech)),
)
def test_speakers_who_cover_others_are_kept(here, speech):
    speech = {name.replace(" ", "_"): spans for name, spans in speech.items()}
    assert set(ts.load(here("a.rttm", rttm(speech))).participants) == set(speech)
