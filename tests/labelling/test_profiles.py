"""The features by which the default models know a participant."""

from copy import replace

import numpy as np
import pytest
from helpers import conversations
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

import turnscope as ts
from turnscope.labelling.people.profile.profiles import Profiles, feature_names

HOST, GUEST, LISTENER = range(3)


@pytest.fixture(scope="module")
def columns():
    """The host opens and closes, the guest cuts in and holds forth, and the listener nods and laughs."""
    speech = {
        "host": [(0, 10), (74, 80)],
        "guest": [(9, 40), (40.2, 70)],
        "listener": [(start, start + 0.45) for start in (25, 35, 45, 55)],
    }
    talk = ts.Conversation(speech, laughter={"listener": [(60, 66)], "host": [(75, 76)]})
    return dict(zip(feature_names(laughter=True), Profiles.of(talk).values(laughter=True).T, strict=True))


def test_each_feature_has_a_name_of_its_own():
    assert len(set(feature_names(laughter=True))) == 196
    assert feature_names(laughter=False) == tuple(name for name in feature_names(laughter=True) if "laugh" not in name)
    assert len(ts.labeller("leader").get_feature_names_out()) == len(ts.labeller("leader").arrays["mean"]) == 184


@pytest.mark.parametrize(
    ("name", "highest"),
    [
        ("feedback_rate", LISTENER),
        ("talkativity", GUEST),
        ("laugh_length_6s", LISTENER),
        ("laughs_while_speaking", HOST),
        ("talk_share_in_tenth_1", HOST),
        ("talk_share_in_tenth_5", GUEST),
        ("talk_share_in_tenth_10", HOST),
        ("monologue_share_in_fifth_3", GUEST),
        ("opening_after_silence_share", HOST),
        ("interruption_share", GUEST),
        ("feedback_during_monologue_share", LISTENER),
        ("opening_after_monologue_share", HOST),
        ("time_dominant", GUEST),
    ],
)
def test_a_named_column_is_highest_for_whom_it_describes(columns, name, highest):
    values = columns[name]
    assert values[highest] > np.delete(values, highest).max()


@pytest.mark.parametrize(
    ("prefix", "speaker", "mode"),
    [("feedback_length_", LISTENER, "0.45s"), ("pause_in_turn_", GUEST, "0.21s"), ("turn_length_", GUEST, "30s")],
)
def test_a_histogram_peaks_in_the_bin_that_names_the_length(columns, prefix, speaker, mode):
    bins = {name.removeprefix(prefix): values[speaker] for name, values in columns.items() if name.startswith(prefix)}
    assert max(bins, key=bins.get) == mode
    assert np.square(list(bins.values())).sum() == pytest.approx(1)


def test_named_columns_hold_what_can_be_worked_out_by_hand(columns):
    # Of 78.8 s of talkspurts the guest has 61, and each of the three is credited with one more.
    assert columns["talk_share"][GUEST] == pytest.approx(np.sqrt(62 / 81.8) - np.sqrt(1 / 3))
    assert columns["laugh_rate"] == pytest.approx(np.log(np.array([1.5, 0.5, 1.5]) / (78.8 + 60)))


def profiles_by_timing(talk):
    """Each speaker's speech, laughter and features, in an order that owes nothing to the participants'."""
    profiles = Profiles.of(talk)
    laughter = talk.laughter or dict.fromkeys(talk.speech, ())
    rows = zip(profiles.speakers, profiles.values(laughter=True).tolist(), strict=True)
    return sorted((list(talk.speech[name]), list(laughter[name]), row) for name, row in rows)


@settings(max_examples=60)
@given(conversations(), st.permutations(range(4)), st.permutations("WXYZ"))
# C follows two who start and stop together, and in the second example dominance has plateaus.
@example(ts.Conversation({"A": [(0, 1)], "B": [(0, 1), (5, 6)], "C": [(2, 3)]}), [1, 0, 2, 3], "WXYZ")
@example(ts.Conversation({"A": [(0, 7.3)], "B": [(7.5, 11.9)]}), [1, 0, 2, 3], "WXYZ")
def test_any_conversation_has_the_same_finite_profiles_whatever_the_order_and_names(talk, order, new_names):
    assume(any(talk.speech.values()))
    assert np.isfinite(Profiles.of(talk).values(laughter=True)).all()
    renaming = {talk.participants[row]: new_names[row] for row in order if row < len(talk.participants)}
    speech = {new: talk.speech[old] for old, new in renaming.items()}
    laughter = talk.laughter and {new: talk.laughter[old] for old, new in renaming.items()}
    shuffled = replace(talk, speech=speech, laughter=laughter)
    assert shuffled.participants == tuple(renaming.values())
    assert profiles_by_timing(shuffled) == profiles_by_timing(talk)
