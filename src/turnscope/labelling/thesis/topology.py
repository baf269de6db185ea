"""The talkspurt-fragment topology (Laskowski 2011, section 14.6).

A fragment is the part of a talkspurt that lies in one dialog act. Its kind is the type of the act, and whether and how
the act ends with it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from turnscope.core.labels import ENDINGS
from turnscope.engines.decoder import Topology
from turnscope.labelling.labeller import Array
from turnscope.labelling.marking import is_last
from turnscope.labelling.sequences import Rows
from turnscope.labelling.thesis.steps import GAP_STATES, Steps

FIRST, SECOND, LOOP, PENULTIMATE, LAST = range(5)
FRAGMENT_STATES = 5

NO_ENDING = 0
"""The ending of a fragment after which its act goes on. The others are numbered from 1, in the order of `ENDINGS`."""
COMPLETED = 1

_FRAGMENT_ARCS = (
    (FIRST, SECOND),
    (FIRST, PENULTIMATE),
    (FIRST, LAST),
    (SECOND, LOOP),
    (SECOND, PENULTIMATE),
    (LOOP, LOOP),
    (LOOP, PENULTIMATE),
    (PENULTIMATE, LAST),
)
_UNSEEN_ARC_COUNT = 0.01
_PRIOR_GAPS = 2
"""How many gaps the lengths of all gaps count for among those of each kind."""


@dataclass(frozen=True, eq=False)
class Layout:
    """The numbering of the states.

    First come five states for each kind of fragment, then one for a gap within each type of act, and then one for a gap
    between each two types.
    """

    type_count: int
    fragment_types: Rows
    """The type of act of each kind of fragment."""
    fragment_endings: Rows
    """The ending of each kind of fragment."""

    @classmethod
    def of(cls, type_count: int, other_endings: Sequence[tuple[int, int]]) -> Layout:
        """Each type can go on or be completed. `other_endings` lists further pairs of a type and an ending."""
        common = [(act_type, ending) for ending in (NO_ENDING, COMPLETED) for act_type in range(type_count)]
        types, endings = np.array([*common, *other_endings]).T
        return cls(type_count, types, endings)

    @property
    def speech_state_count(self) -> int:
        return len(self.fragment_types) * FRAGMENT_STATES

    @property
    def state_count(self) -> int:
        return self.speech_state_count + self.type_count + self.type_count**2

    @property
    def final_states(self) -> Rows:
        """The states in which an act ends."""
        return np.flatnonzero(self.fragment_endings != NO_ENDING) * FRAGMENT_STATES + LAST

    def types_of(self, speech_states: Rows) -> Rows:
        """The type of act that each state of speech belongs to."""
        return self.fragment_types[speech_states // FRAGMENT_STATES]

    def endings_of(self, speech_states: Rows) -> Rows:
        """The ending of the fragment that each state of speech belongs to."""
        return self.fragment_endings[speech_states // FRAGMENT_STATES]

    def _gap_within(self, types: Rows) -> Rows:
        return self.speech_state_count + types

    def _gap_between(self, earlier_types: Rows, later_types: Rows) -> Rows:
        return self.speech_state_count + earlier_types + self.type_count * (later_types + 1)

    def path(self, steps: Steps, acts: Rows, types: Rows, endings: Rows) -> Rows:
        """The state of each step, given the index, type and ending of the act that each frame of speech is in."""
        speech = steps.speech
        ends_act = is_last(acts, steps.rows[speech]).astype(bool)
        ends_talkspurt = np.diff(speech, append=-1) != 1
        last_frames = np.flatnonzero(ends_act | ends_talkspurt)
        first_frames = np.append(0, last_frames + 1)

        frames = np.arange(len(speech))
        fragments = last_frames.searchsorted(frames)
        positions = _positions(frames - first_frames[fragments], last_frames[fragments] - frames)
        fragment_endings = np.where(ends_act, endings, NO_ENDING)[last_frames[fragments]]
        states = np.empty(len(steps), np.int64)
        states[speech] = self._fragment_kinds()[types, fragment_endings] * FRAGMENT_STATES + positions

        before_gaps = speech.searchsorted(steps.gaps) - 1
        between = self._gap_between(types[before_gaps], types[before_gaps + 1])
        states[steps.gaps] = np.where(ends_act[before_gaps], between, self._gap_within(types[before_gaps]))
        return states

    def _fragment_kinds(self) -> Rows:
        """[types, endings]: the kind of fragment. An ending that the type does not have counts as completed."""
        completed = COMPLETED * self.type_count + np.arange(self.type_count)
        kinds = np.tile(completed[:, None], 1 + len(ENDINGS))
        kinds[self.fragment_types, self.fragment_endings] = np.arange(len(self.fragment_types))
        return kinds

    def allowed(self) -> Array:
        """[from, to]: whether the topology has an arc (figures 14.4 and 14.5)."""
        arcs = np.zeros((self.state_count, self.state_count), bool)
        all_types = np.arange(self.type_count)
        for kind, (act_type, ending) in enumerate(zip(self.fragment_types, self.fragment_endings, strict=True)):
            base = kind * FRAGMENT_STATES
            for source, target in _FRAGMENT_ARCS:
                arcs[base + source, base + target] = True
            sources = np.hstack([self._gap_within(act_type), self._gap_between(all_types, act_type), self.final_states])
            arcs[sources, base + FIRST] = True
            arcs[sources, base + LAST] = True  # a fragment of one frame
            next_gaps = self._gap_within(act_type) if ending == NO_ENDING else self._gap_between(act_type, all_types)
            arcs[base + LAST, next_gaps] = True
        return arcs

    def fit_transitions(self, recordings: Sequence[Steps], paths: Sequence[Rows]) -> Array:
        """[from, to]: the probability of each arc, by counting (section 14.6.4)."""
        counts = np.where(self.allowed(), _UNSEEN_ARC_COUNT, 0)
        for steps, states in zip(recordings, paths, strict=True):
            same_participant = np.diff(steps.rows) == 0
            np.add.at(counts, (states[:-1][same_participant], states[1:][same_participant]), 1)
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    def fit_gap_lengths(self, recordings: Sequence[Steps], paths: Sequence[Rows]) -> Array:
        """[kinds of gap, 11]: the log probability of each length up to ten frames, and then of each further frame."""
        counts = np.zeros((self.state_count, GAP_STATES + 1))
        for steps, states in zip(recordings, paths, strict=True):
            lengths = steps.gap_lengths[steps.gaps]
            np.add.at(counts, (states[steps.gaps], np.minimum(lengths, GAP_STATES) - 1), 1)
            np.add.at(counts[:, -1], states[steps.gaps], np.maximum(lengths - GAP_STATES, 0))
        prior_counts = _PRIOR_GAPS * (counts.sum(axis=0) + 1) / (counts[:, :-1].sum() + GAP_STATES)
        counts = counts[self.speech_state_count :] + prior_counts

        length_counts = counts[:, :-1]
        further_frames = counts[:, -1]
        self_loop = further_frames / (length_counts[:, -1] + further_frames)
        probabilities = length_counts / length_counts.sum(axis=1, keepdims=True)
        probabilities[:, -1] *= 1 - self_loop
        return np.asarray(np.log(np.column_stack([probabilities, self_loop])))

    def activity_scores(self, steps: Steps, gap_log_probabilities: Array) -> Array:
        """[steps, states]: the log emission probabilities of equation 14.1, with that of each gap's length."""
        scores = np.full((len(steps), self.state_count), -np.inf, np.float32)
        scores[steps.speech, : self.speech_state_count] = 0
        lengths = steps.gap_lengths[steps.gaps]
        of_first_frames = gap_log_probabilities.T[np.minimum(lengths, GAP_STATES) - 1]
        of_further_frames = np.outer(np.maximum(lengths - GAP_STATES, 0), gap_log_probabilities[:, -1])
        scores[steps.gaps, self.speech_state_count :] = of_first_frames + of_further_frames
        return scores

    def topology(self, transitions: Array) -> Topology:
        """The decoder's graph. A participant begins as after any gap between acts, and ends with the end of an act."""
        sources, targets = np.nonzero(transitions)
        from_gaps_between = transitions[self.speech_state_count + self.type_count :]
        with np.errstate(divide="ignore"):
            initial = np.log(from_gaps_between.mean(axis=0))
        final = np.full(self.state_count, -np.inf)
        final[self.final_states] = 0
        return Topology.from_arcs(sources, targets, np.log(transitions[sources, targets]), initial, final)


def _positions(frames_before: Rows, frames_after: Rows) -> Rows:
    """The state of each frame within its fragment, by how much of the fragment lies on either side."""
    conditions = [frames_after == 0, frames_before == 0, frames_after == 1, frames_before == 1]
    return np.select(conditions, [LAST, FIRST, PENULTIMATE, SECOND], LOOP)
