import copy
import itertools
from collections import Counter

import pytest
from helpers import conversations, tenths
from hypothesis import given, settings
from hypothesis import strategies as st

import turnscope as ts


@pytest.fixture(scope="module")
def worked():
    """The example in docs/measures.md."""
    speech = {
        "A": [(0, 2), (2.1, 5), (5.6, 9), (15, 17), (20, 24)],
        "B": [(3, 3.4), (8.5, 14), (21, 23)],
        "C": [(17.5, 19.5)],
    }
    return ts.stats(ts.Conversation(speech))


def test_the_worked_example(worked):
    assert worked.duration == 24
    assert (worked.talk_seconds, worked.silence_seconds, worked.overlap_seconds) == (21.4, 2.6, 2.9)
    assert [(t.participant, t.start, t.end) for t in worked.turns] == [
        ("A", 0, 9),
        ("B", 8.5, 14),
        ("A", 15, 17),
        ("C", 17.5, 19.5),
        ("A", 20, 24),
    ]
    assert [(t.time, t.speaker, t.next, t.offset) for t in worked.transitions] == [
        (9, "A", "B", -0.5),
        (14, "B", "A", 1),
        (17, "A", "C", 0.5),
        (19.5, "C", "A", 0.5),
    ]
    kinds = (worked.pauses, worked.gaps, worked.within_overlaps, worked.between_overlaps)
    assert [(kind.count, kind.median) for kind in kinds] == [(1, 0.6), (3, 0.5), (2, 1.2), (1, 0.5)]
    assert worked.balance == pytest.approx(0.8018, abs=1e-4)


def test_the_worked_example_by_participant(worked):
    a, b, _ = worked.participants
    assert (a.speech_seconds, a.talkspurts, a.turns, a.longest_monologue, a.short_feedback) == (14.4, 4, 3, 9, 0)
    assert (a.response_time.median, a.response_time.p90, a.response_time.p99) == (0.75, 0.95, 0.995)
    assert (a.times_interrupted, a.time_to_stop.count, a.time_to_stop.median) == (2, 1, 0.5)
    assert (b.short_feedback, b.overlaps_started, b.overlaps_won, b.overlaps_lost) == (1, 3, 1, 1)
    assert worked.to_pandas().set_index("participant").loc["B", "response_time_median"] == -0.5


@pytest.mark.parametrize(("resumes", "turns", "feedback"), [(4.9, ["A"], 1), (5.0, ["A", "B", "A"], 0)])
def test_a_short_reply_is_feedback_only_if_the_holder_soon_goes_on(resumes, turns, feedback):
    result = ts.stats(ts.Conversation({"A": [(0, 3), (resumes, 9)], "B": [(3.4, 3.9)]}))
    assert [turn.participant for turn in result.turns] == turns
    assert result.participants[1].short_feedback == feedback


def test_a_long_silence_ends_a_monologue_but_not_the_turn():
    (person,) = ts.stats(ts.Conversation({"A": [(0, 3), (4, 8), (100, 102)]})).participants
    assert (person.turns, person.longest_monologue) == (1, 8)


def test_unknown_is_not_zero():
    result = ts.stats(ts.Conversation({"A": [(0, 2)], "B": [(3, 5)]}))
    person = result.participants[0]
    assert person.laughter_seconds is person.overlaps_started is person.time_to_stop is result.within_overlaps is None
    assert "not available" in result.notes[0]
    known = ts.stats(ts.Conversation({"A": [(0, 2)], "B": [(3, 5)]}, laughter={"B": [(2, 3)]}, marks_overlap=True))
    assert [(p.laughter_seconds, p.laughs, p.overlaps_started) for p in known.participants] == [(0, 0, 0), (1, 1, 0)]


def test_nothing_is_measured_across_unobserved_time():
    result = ts.stats(ts.Conversation({"A": [(0, 5)], "B": [(50, 55)]}, observed=[(0, 6), (49, 55)]))
    assert (result.duration, result.silence_seconds) == (12, 2)
    assert result.gaps.count == 0
    assert result.transitions == []


@pytest.mark.parametrize(
    ("cues", "note"),
    [
        ([(3 * turn, 3 * turn + 2) for turn in range(8)], "grid of 1 s"),
        ([(2.01 * turn, 2.01 * turn + 2.01) for turn in range(8)], "grid of 2.01 s"),
        (list(itertools.pairwise([0, 2.13, 4.5, 7.01, 9.2, 11.77, 14, 16.3, 19])), "subtitle"),
    ],
)
def test_coarse_timings_are_named(cues, note):
    assert note in ts.stats(ts.Conversation({"A": cues[::2], "B": cues[1::2]})).notes[-1]


def frame_states(talk, region):
    """For each tenth of a second, the name of the lone speaker, or else `silence` or `overlap`."""
    cells = {name: tenths(spans) for name, spans in talk.talkspurts().items()}
    for cell in sorted(tenths([region])):
        match [name for name in cells if cell in cells[name]]:
            case []:
                yield "silence"
            case [name]:
                yield name
            case _:
                yield "overlap"


INTERVAL_KINDS = {
    ("silence", "same speaker"): "pauses",
    ("silence", "other speaker"): "gaps",
    ("overlap", "same speaker"): "within_overlaps",
    ("overlap", "other speaker"): "between_overlaps",
}


@settings(max_examples=400)
@given(conversations())
def test_silences_and_overlaps_equal_a_walk_through_the_frames(talk):
    expected = {kind: [] for kind in INTERVAL_KINDS.values()}
    overlapped_frames = 0
    for region in talk.observed:
        states = list(frame_states(talk, region))
        overlapped_frames += states.count("overlap")
        runs = [(state, len(list(run))) for state, run in itertools.groupby(states)]
        for place, (state, frames) in enumerate(runs):
            earlier = [name for name, _ in runs[:place] if name in talk.speech]
            later = [name for name, _ in runs[place:] if name in talk.speech]
            if state not in talk.speech and earlier and later:
                follower = "same speaker" if earlier[-1] == later[0] else "other speaker"
                expected[INTERVAL_KINDS[state, follower]].append(frames / 10)

    result = ts.stats(copy.replace(talk, marks_overlap=True))
    assert result.overlap_seconds == overlapped_frames / 10
    for kind, lengths in expected.items():
        summary = getattr(result, kind)
        assert summary.count == len(lengths)
        assert summary.count * (summary.mean or 0) == pytest.approx(sum(lengths), abs=1e-4)


@settings(max_examples=400)
@given(conversations(), st.permutations("ABCD"))
def test_reordering_and_renaming_participants_changes_no_result(talk, order):
    names = [name for name in order if name in talk.speech]
    alias = {name: f"<{position}>" for position, name in enumerate(names)}
    laughter = talk.laughter and {alias[name]: talk.laughter[name] for name in names}
    shuffled = copy.replace(talk, speech={alias[name]: talk.speech[name] for name in names}, laughter=laughter)

    def canonical(result, rename):
        tables = {
            name: Counter(tuple(rename.get(cell, cell) for cell in row) for row in table.rows)
            for name, table in result.tables().items()
        }
        return tables, result.offset_histogram, result.notes

    assert canonical(ts.stats(talk), alias) == canonical(ts.stats(shuffled), {})


@given(conversations())
def test_counts_agree_with_each_other(talk):
    result = ts.stats(copy.replace(talk, marks_overlap=True))
    histogram = result.offset_histogram
    people = result.participants
    transfers = len(result.transitions)
    assert sum(histogram.counts) + histogram.below + histogram.above == transfers
    assert sum(pair.count for pair in result.follows) == sum(p.response_time.count for p in people) == transfers
    assert sum(p.turns for p in people) == len(result.turns)
    for person in people:
        assert person.overlaps_won + person.overlaps_lost <= person.overlaps_started <= person.talkspurts
        assert person.turns + person.short_feedback <= person.talkspurts
        assert person.time_to_stop.count <= person.times_interrupted


def test_laughter_beside_speech():
    laughter = {"A": [(1, 3), (8, 9)], "B": [(2, 4)], "C": [(2.5, 3)]}
    talk = ts.Conversation({"A": [(0, 2)], "B": [], "C": []}, laughter=laughter, observed=[(0, 10)])
    stats = ts.stats(talk)
    assert (stats.laugh_bouts.count, stats.between_bouts.mean) == (4, 5)
    assert (stats.laugh_islands.mean, stats.between_islands.mean) == (2, 4)
    assert stats.table("degrees").rows == [
        ["conversation", "speech", 2, 2, 2, 0, 0, 0],
        ["conversation", "laughter", 5.5, 4, 3, 0.5, 0.5, 0],
        ["conversation", "either", 6.5, 5, 4, 0.5, 0.5, 0],
        ["conversation", "both", 1, 1, 1, 0, 0, 0],
    ]
    leaving_one = [t for t in stats.degree_transitions if (t.behaviour, t.step, t.before) == ("laughter", 0.5, 1)]
    assert [(t.both, t.after, t.count) for t in leaving_one] == [(0, 0, 2), (1, 1, 3), (1, 2, 1)]
    assert ts.stats(talk.crop(regions=[(0, 5), (6, 10)])).between_islands.count == 0
    assert ts.stats(ts.Conversation(talk.speech)).degrees is None
