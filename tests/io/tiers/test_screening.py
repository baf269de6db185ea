"""Tiers that are nobody are left out by their times and labels, and speakers who look like codes are not."""

import random
from itertools import cycle, pairwise
from pathlib import Path

import pytest

import turnscope as ts
from turnscope.core.time import ticks
from turnscope.io.annotations.timingfile import TierChoice
from turnscope.io.annotations.timings import assemble
from turnscope.io.annotations.transcript import Transcript
from turnscope.io.tiers.conversion import add_tiers
from turnscope.io.tiers.tiermap import Tier

MINUTES = 2


def walk(seed, lengths, gaps):
    """Spans of random lengths, one after another."""
    rng = random.Random(seed)
    spans = [(0, rng.uniform(*lengths))]
    while spans[-1][1] < MINUTES * 60:
        start = spans[-1][1] + rng.uniform(*gaps)
        spans.append((start, start + rng.uniform(*lengths)))
    return spans


TURNS = walk(0, (1, 4), (0.2, 1))
FIRST, SECOND = TURNS[::2], TURNS[1::2]
WHOLE = [(0, MINUTES * 60 + 5)]
LECTURE = [(0, 31), (32, 70), (70.5, 125)]
FEEDBACK = [(start, start + 0.4) for start in (5, 14, 26, 40, 51, 66, 80, 93, 110)]


def tier(name, spans, labels=None, **details):
    """A tier with `labels` in rotation, or else with invented words at the pace of speech."""
    rng = random.Random(name)

    def words(seconds):
        return " ".join("".join(rng.choices("bdgklpt", k=4)) for _ in range(1 + int(2.5 * seconds)))

    texts = cycle(labels) if labels else (words(end - start) for start, end in spans)
    return Tier(name, [(ticks(start), ticks(end), next(texts)) for start, end in spans], **details)


def read(tiers, chosen=()):
    transcript = Transcript(Path("a.eaf"), "a")
    add_tiers(transcript, tiers, TierChoice.of(chosen, ()))
    return transcript.finish()


def people(tiers, chosen=()):
    return set(assemble([read(tiers, chosen)]).participants)


def pair(labels=None, names=("Femke", "Joris"), stated=False):
    return [tier(n, spans, labels, participant=n * stated) for n, spans in zip(names, (FIRST, SECOND), strict=True)]


NOBODY = {
    "gaze": (walk(1, (0.5, 5), (0, 0)), ["g", "x", "k"]),
    "gaze with gaps": (walk(2, (1, 6), (0.2, 1)), ["相手", "机"]),
    "gestures": (walk(3, (0.4, 1.2), (1, 4)), ["wijs", "slag", "beeld"]),
    "one empty block": (WHOLE, ["?"]),
    "numbered bins": ([(start, start + 10) for start in range(0, 130, 10)], [str(n) for n in range(1, 14)]),
    "scenes": ([(0, 50), (50, 95), (96, 125)], ["ze praten over het weer", "de thee wordt gebracht", "afscheid"]),
    "one task": ([(30, 80)], ["puzzel"]),
    "acts": (FIRST, ["vraag", "antwoord"]),
    "voice activity": ([(start + 0.03, end + 0.04) for start, end in TURNS], ["1"]),
    "gaps": ([(end, start) for (_, end), (start, _) in pairwise(TURNS)], ["350", "620"]),
    "sounds": ([(TURNS[3][1], TURNS[4][0])], ["(deur slaat dicht)"]),
}


@pytest.mark.parametrize("labels", [None, ["?"], ["x"], ["0."], ["sounding"], ["*"]], ids=str)
@pytest.mark.parametrize("nobody", NOBODY)
def test_a_tier_that_is_nobody_is_left_out_and_named(nobody, labels):
    timings = read([tier("Laag", *NOBODY[nobody]), *pair(labels)])
    assert timings.participants == ["Femke", "Joris"]
    assert "--tier: 'Laag' (it " in timings.notes[1]
    uses = [part.use.partition(":")[0] for part in timings.parts]
    assert uses == ["left out", "speech of Femke", "speech of Joris"]


@pytest.mark.parametrize("nobody", NOBODY)
def test_the_users_choice_overrules(nobody):
    assert people([tier("Laag", *NOBODY[nobody]), *pair()], "*") == {"Laag", "Femke", "Joris"}


@pytest.mark.parametrize("nobody", ["gaze", "gaze with gaps", "gestures"])
def test_each_speaker_may_have_such_a_tier(nobody):
    spans, labels = NOBODY[nobody]
    later = [(start + 0.7, end + 0.7) for start, end in spans]
    assert people([*pair(names="AB"), tier("blik A", spans, labels), tier("blik B", later, labels)]) == {"A", "B"}
    tiers = [*pair(names=["rede 1", "rede 2"]), tier("blik 1", spans, labels), tier("blik 2", later, labels)]
    assert people(tiers) == {"rede 1", "rede 2"}


@pytest.mark.parametrize("labels", [["speech"], ["s"], ["vraag", "antwoord"], list("123456789")], ids=str)
def test_speakers_may_be_labelled_with_codes(labels):
    assert people(pair(labels)) == {"Femke", "Joris"}
    assert people([*pair(labels), tier("Laag", *NOBODY["gaze"])]) == {"Femke", "Joris"}


def test_a_child_may_say_few_words():
    for controlled in (False, True):
        child = tier("Kind", SECOND, ["bal", "mama", "nee"], controlled=controlled)
        assert people([tier("Moeder", FIRST), child]) == {"Moeder", "Kind"}


@pytest.mark.parametrize("listeners", [1, 2])
@pytest.mark.parametrize(
    ("lecture", "feedback"),
    [(None, ["mhm", "ja"]), (["today we look at the second law"], ["うん"]), (["x"], ["x"]), (["0."], ["0."])],
    ids=str,
)
@pytest.mark.parametrize("turns", [LECTURE, WHOLE], ids=["turns", "one span"])
def test_a_lecturer_may_cover_the_listeners(turns, lecture, feedback, listeners):
    names = ["Femke", "Joris"][:listeners]
    audience = [tier(name, FEEDBACK[number::listeners], feedback) for number, name in enumerate(names)]
    assert people([tier("Docent", turns, lecture), *audience]) == {"Docent", *names}


def test_empty_annotations_over_a_listeners_are_a_lecturers_unless_they_last_minutes():
    listener = tier("Femke", FEEDBACK, ["?"])
    assert people([tier("Docent", LECTURE, ["?"]), listener]) == {"Docent", "Femke"}
    with pytest.raises(ts.InputError, match="'Laag' may or may not be"):
        people([tier("Laag", WHOLE, ["?"]), listener])


@pytest.mark.parametrize(
    "names",
    [("MOT", "CHI"), ("Mot", "Chi"), ("MB", "JK"), ("default", "Guest"), ("COM", "INV"), ("Speaker 1", "Speaker 2")],
)
def test_names_may_look_like_kinds(names):
    assert people(pair(names=names)) == set(names)


def test_the_mothers_code_is_no_french_word():
    assert people(pair(names=["MOT-words", "CHI-words"])) == {"MOT", "CHI"}
    assert people(pair(names=["mot Anne", "mot Luc"])) == {"Anne", "Luc"}


def test_words_and_phones_are_one_speaker():
    assert people([tier("WRD", FIRST), tier("PHN", FIRST)]) == {"WRD"}


def test_a_tier_of_everyones_words_is_no_speaker():
    assert people([tier("woorden", TURNS), *pair()]) == {"Femke", "Joris"}


def test_a_tier_that_is_marked_like_the_speakers_and_spans_them_is_asked_about():
    with pytest.raises(ts.InputError, match="'Laag' may or may not be"):
        people([tier("Laag", [(0, 150)], ["x"]), *pair(["x"])])


def test_a_controlled_vocabulary_is_no_speaker():
    pauses = [(TURNS[n][1], TURNS[n + 1][0]) for n in (2, 9)]
    assert people([*pair(), tier("Stilte", pauses, ["kort", "lang"], controlled=True)]) == {"Femke", "Joris"}


def test_dependants_go_with_their_parent():
    clips = tier("Laag", *NOBODY["numbered bins"])
    assert people([*pair(), clips, tier("text", [(3, 4)], parent=clips)]) == {"Femke", "Joris"}


@pytest.mark.parametrize("chosen", [(), "*"])
@pytest.mark.parametrize("names", [("FA1", "MA1"), ("Mother", "Child")])
def test_speakers_may_share_a_participant(names, chosen):
    tiers = pair(names=names)
    for shared in tiers:
        shared.participant = "family 7"
    assert people(tiers, chosen) == set(names)


def test_a_participants_other_tiers_are_left_out():
    others = [
        tier("Femke handen", walk(4, (1, 2), (3, 9)), participant="Femke"),
        tier("knikken", FEEDBACK, ["op", "neer"], participant="Joris"),
    ]
    timings = read([*pair(stated=True), *others])
    assert [part.use.startswith("left out") for part in timings.parts] == [False, False, True, True]


def test_a_tier_without_a_participant_beside_tiers_with_one():
    pause = [(TURNS[2][1], TURNS[3][0])]
    assert people([*pair(stated=True), tier("huomautukset", pause)]) == {"Femke", "Joris"}
    assert people([*pair(stated=True), tier("Uwagi", pause, type_name="uwaga")]) == {"Femke", "Joris"}
    assert people([*pair(stated=True), tier("Daan", pause, ["ja ja"])]) == {"Femke", "Joris", "Daan"}
    assert people([tier("Femke", FIRST, participant="Femke"), tier("Joris", SECOND)]) == {"Femke", "Joris"}
    with pytest.raises(ts.InputError, match=r"'Uwagi' may or may not be a participant's speech; choose with --tier"):
        people([*pair(stated=True), tier("Uwagi", pause)])


def test_codes_that_may_name_the_speakers_are_not_dropped_unasked():
    with pytest.raises(ts.InputError, match="'Puhuja' may be speakers or codes"):
        people([tier("words", TURNS), tier("Puhuja", TURNS, ["Aino", "Eino"])])
    assert people([tier("words", TURNS), tier("Sprecher", TURNS, ["A", "B"])]) == {"A", "B"}


def test_the_time_between_sampled_clips_is_not_observed():
    child = tier("CHI", [(61, 62), (70, 71), (665, 666)], ["0."], participant="CHI")
    adult = tier("FA1", [(63, 66), (700, 704)], ["0."], participant="FA1")
    clips = tier("steekproef", [(60, 120), (660, 720)], ["?"])
    context = tier("omgeving", [(0, 180), (600, 780)], ["?"])
    talk = assemble([read([child, adult, context, clips])])
    assert talk.participants == ("CHI", "FA1")
    assert list(talk.observed) == [(61, 120), (660, 704)]
    assert "2 clips that tier 'steekproef' marks" in talk.notes[-1]
