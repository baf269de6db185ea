"""Loading sets of recordings of any origin: a training set, or the two sides of a comparison."""

from collections.abc import Iterable, Sequence
from copy import replace
from pathlib import Path
from typing import NamedTuple

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, listed, quoted
from turnscope.io.discovery.inputs import PathsLike
from turnscope.io.discovery.search import discover_sets
from turnscope.io.discovery.selection import Selection
from turnscope.io.names import recording_key
from turnscope.loading.api import conversation_of


class ScoringPairs(NamedTuple):
    pairs: list[tuple[Conversation, Conversation | None]]
    """Each reference, with its hypothesis if it has one."""
    notes: list[str]


def load_sets(
    requests: Sequence[tuple[PathsLike, Selection]], detector: str, avoided: Iterable[Path] = ()
) -> list[list[Conversation]]:
    """The conversations of each request. All are found, and any fault is refused, before anything is detected."""
    sets = [discovery.readable() for discovery in discover_sets(requests, avoided=avoided)]
    return [[conversation_of(recording, detector) for recording in recordings] for recordings in sets]


def load_pairs(reference: Path, hypothesis: Path, selection: Selection, detector: str) -> ScoringPairs:
    """Each reference with the hypothesis of its name. A UEM, name or split narrows the reference only."""
    whole = replace(selection, uem=None, recording=None, split=None)
    references, hypotheses = load_sets([(reference, selection), (hypothesis, whole)], detector)
    pairs, pairing_notes = _paired(references, hypotheses)
    scored = {"reference": references, "hypothesis": [talk for _, talk in pairs if talk]}
    notes = [f"{side} {talk.name}: {note}" for side, talks in scored.items() for talk in talks for note in talk.notes]
    return ScoringPairs(pairs, [*notes, *pairing_notes])


def _paired(references: list[Conversation], hypotheses: list[Conversation]) -> ScoringPairs:
    """A lone reference and a lone hypothesis pair up whatever they are called."""
    by_name = {recording_key(talk.name): talk for talk in hypotheses}
    pairs = [(talk, by_name.pop(recording_key(talk.name), None)) for talk in references]
    unmatched = [talk.name for talk in by_name.values()]
    if len(unmatched) == len(hypotheses):
        if len(references) == len(hypotheses) == 1:
            note = f"Scored {quoted(unmatched[0])} as {quoted(references[0].name)}."
            return ScoringPairs([(references[0], hypotheses[0])], [note])
        names = listed([talk.name for talk in references])
        raise InputError(f"no recording is in both: the reference has {names}, and the hypothesis {listed(unmatched)}")
    notes = []
    if unmatched:
        notes.append(f"Not scored, for lack of a reference: {listed(unmatched)}.")
    missing = [talk.name for talk, partner in pairs if partner is None]
    if missing:
        notes.append(f"Counted as all missed, for lack of a hypothesis: {listed(missing)}.")
    return ScoringPairs(pairs, notes)
