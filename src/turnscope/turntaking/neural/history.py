"""The network's inputs: each frame, and a running summary of all that came before it.

The convolutions see the last few seconds. The summary adds how long ago things last happened and how often they have
been happening, which tells the network who is talkative, and how finely these timings are cut. `FEATURE_NAMES` names
the columns.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from turnscope.engines.network import Floats
from turnscope.turntaking.base import Activity

MAX_BLOCK_FRAMES = 1024
"""The most that `History.advance` takes at a time. It finds running means in closed form, which needs a short block."""

# The values of the feature `corpus_style`, which tells the network whose talkspurts to imitate.
NO_STYLE = 0
AMI_STYLE = 1
ICSI_STYLE = -1
_AMI_PARTICIPANTS = 4


class _Rate(NamedTuple):
    """An exponential running mean of how often an event happens to a participant."""

    event: str
    frames: int
    """The time constant."""
    floor: float
    """The rate per frame below which it is as good as none. The feature is in multiples of this."""


_RATES = (
    _Rate("speech", 30, 0.02),
    _Rate("speech", 150, 0.01),
    _Rate("speech", 900, 0.003),
    _Rate("speech", 6000, 0.002),
    _Rate("onset", 150, 1e-3),
    _Rate("onset", 900, 3e-4),
    _Rate("onset", 6000, 1e-4),
    _Rate("laughter", 100, 3e-3),
    _Rate("short_talkspurt", 3000, 1e-4),
    _Rate("shortest_gap", 3000, 1e-4),
    _Rate("short_gap", 3000, 1e-4),
    _Rate("onset_in_overlap", 3000, 1e-4),
    _Rate("onset_at_an_offset", 3000, 1e-4),
)
_SHORT_TALKSPURT_FRAMES = 6
_SHORTEST_GAP_FRAMES = 1
_SHORT_GAP_FRAMES = 4
_RATE_MARGIN_FRAMES = 50
"""Early on, a mean is scaled up because it started from zero. This margin keeps the first frames from ruling it."""

# These are [rates, 1, frames or 1], to broadcast over participants.
_DECAY_PER_FRAME = np.exp(-1 / np.array([rate.frames for rate in _RATES]))[:, None, None]
_FLOORS = np.array([rate.floor for rate in _RATES], np.float32)[:, None, None]
_EXACT_DECAYS = _DECAY_PER_FRAME ** np.arange(1, MAX_BLOCK_FRAMES + 1)
_DECAYS = _EXACT_DECAYS.astype(np.float32)
_EVENT_WEIGHTS = ((1 - _DECAY_PER_FRAME) / _EXACT_DECAYS).astype(np.float32)

_AGED_EVENTS = ("onset", "offset", "solo_speech", "anyones_speech")
"""An event's age is the number of frames since it last happened."""
_ONSET, _OFFSET, _SOLO_SPEECH, _ANYONES_SPEECH = range(len(_AGED_EVENTS))
_MAX_AGE_FRAMES = 6000
"""What lies further back might as well not have happened."""
_RECENCY_HALF_FRAMES = 4
"""The age at which an event's recency has fallen from 1 to a half."""
_MAX_ELAPSED_FRAMES = 12_000
_MAX_GROUP_SIZE = 24
"""Beyond the sizes that it was trained on, the network is better off not knowing how far beyond."""

_OWN_RATE_NAMES = [f"own_{rate.event}_rate_{rate.frames}" for rate in _RATES]
_GROUP_RATE_NAMES = [f"group_{rate.event}_rate_{rate.frames}" for rate in _RATES]
_AGE_NAMES = [f"{event}_age" for event in _AGED_EVENTS]
_RECENCY_NAMES = [f"{event}_recency" for event in _AGED_EVENTS]

FEATURE_NAMES = (
    *_OWN_RATE_NAMES,
    *_GROUP_RATE_NAMES,
    *_AGE_NAMES,
    *_RECENCY_NAMES,
    "previous_run_length",
    "is_latest_solo_speaker",
    "speech",
    "laughter",
    "another_speaks",
    "two_others_speak",
    "elapsed_frames",
    "group_size",
    "is_monologue",
    "laughter_is_known",
    "corpus_style",
)
"""The input columns, in the order that trained weights expect. A rate's name ends in its time constant in frames.

Rates, ages, lengths and sizes are logarithms, scaled and shifted to lie near zero.
"""
INPUTS = len(FEATURE_NAMES)
_COLUMN = {name: column for column, name in enumerate(FEATURE_NAMES)}


def _columns(names: list[str]) -> slice:
    return slice(_COLUMN[names[0]], _COLUMN[names[-1]] + 1)


_OWN_RATE_COLUMNS = _columns(_OWN_RATE_NAMES)
_GROUP_RATE_COLUMNS = _columns(_GROUP_RATE_NAMES)
_AGE_COLUMNS = _columns(_AGE_NAMES)
_RECENCY_COLUMNS = _columns(_RECENCY_NAMES)
_GROUP_RATE_CENTRE = 1.5
_GROUP_SIZE_CENTRE = 1.5


@dataclass(frozen=True)
class History:
    """All that the features need to know of the frames so far. Its size does not grow with their number."""

    frames: int
    """How many there have been."""
    speaking: Activity
    """[participants, 1]: who speaks in the last one."""
    ages: Floats
    """[aged events, participants, 1], at the last frame."""
    means: Floats
    """[rates, participants, 1], at the last frame."""

    @classmethod
    def start(cls, participants: int) -> History:
        """Return the history before the first frame."""
        return cls(
            frames=0,
            speaking=np.zeros((participants, 1), bool),
            ages=np.full((len(_AGED_EVENTS), participants, 1), _MAX_AGE_FRAMES, np.float32),
            means=np.zeros((len(_RATES), participants, 1), np.float32),
        )

    def advance(
        self, speech: Activity, laughter: Activity | None, corpus_style: int = NO_STYLE
    ) -> tuple[Floats, History]:
        """Return the [participants, frames, INPUTS] features of the next frames, and the history after them.

        Args:
            speech: [participants, frames], at most `MAX_BLOCK_FRAMES` long.
            laughter: The same, or None if laughter is unknown.
            corpus_style: Scoring gives none. Sampling gives one, since samples would drift from corpus to corpus.
        """
        participants, frames = speech.shape
        previous = np.concatenate([self.speaking, speech[:, :-1]], axis=1)
        onsets = speech > previous
        offsets = speech < previous
        speakers = speech.sum(axis=0, dtype=np.float32)
        other_speakers = speakers - speech
        another_speaks = other_speakers > 0
        frame_numbers = np.arange(1, frames + 1, dtype=np.float32)

        aged_events = np.array([onsets, offsets, speech & (speakers == 1), speech | another_speaks])
        last_occurrences = np.maximum.accumulate(np.where(aged_events, frame_numbers, -self.ages), axis=2)
        ages = np.minimum(frame_numbers - last_occurrences, _MAX_AGE_FRAMES)

        events = {
            "speech": speech,
            "onset": onsets,
            "laughter": np.zeros_like(speech) if laughter is None else laughter,
            "short_talkspurt": offsets & (ages[_ONSET] <= _SHORT_TALKSPURT_FRAMES),
            "shortest_gap": onsets & (ages[_OFFSET] <= _SHORTEST_GAP_FRAMES),
            "short_gap": onsets & (ages[_OFFSET] <= _SHORT_GAP_FRAMES),
            "onset_in_overlap": onsets & another_speaks,
            "onset_at_an_offset": onsets & offsets.any(axis=0),
        }
        means = self._running_means(np.array([events[rate.event] for rate in _RATES]))

        # Features come first here, so that each is written to contiguous memory.
        features = np.empty((INPUTS, participants, frames), np.float32)
        _write_rates(features, self._relative_rates(means))
        _write_ages(features, ages)
        features[_COLUMN["speech"]] = speech
        features[_COLUMN["laughter"]] = events["laughter"]
        features[_COLUMN["another_speaks"]] = another_speaks
        features[_COLUMN["two_others_speak"]] = other_speakers > 1
        elapsed = np.minimum(frame_numbers + self.frames, _MAX_ELAPSED_FRAMES)
        features[_COLUMN["elapsed_frames"]] = np.log(elapsed) / 3 - 2
        features[_COLUMN["group_size"]] = np.log(min(participants, _MAX_GROUP_SIZE)) - _GROUP_SIZE_CENTRE
        features[_COLUMN["is_monologue"]] = participants == 1
        features[_COLUMN["laughter_is_known"]] = laughter is not None
        features[_COLUMN["corpus_style"]] = corpus_style

        history = History(self.frames + frames, speech[:, -1:], ages[..., -1:], means[..., -1:])
        return features.transpose(1, 2, 0), history

    def _running_means(self, events: Activity) -> Floats:
        """Continue the means along [rates, participants, frames] of events.

        Each event is weighted up by the decay before it, so that one cumulative sum replaces a loop over frames.
        """
        frames = events.shape[2]
        means: Floats = np.cumsum(events * _EVENT_WEIGHTS[..., :frames], axis=2)
        means += self.means
        means *= _DECAYS[..., :frames]
        return means

    def _relative_rates(self, means: Floats) -> Floats:
        """Correct the means for having started from zero, and express them in multiples of their floors."""
        earlier_decay = (_DECAY_PER_FRAME ** (self.frames + _RATE_MARGIN_FRAMES)).astype(np.float32)
        filled_share = 1 - _DECAYS[..., : means.shape[2]] * earlier_decay
        rates: Floats = means / (filled_share * _FLOORS)
        return rates


def _write_rates(features: Floats, rates: Floats) -> None:
    features[_OWN_RATE_COLUMNS] = np.log(rates + 1) / 2 - 1
    features[_GROUP_RATE_COLUMNS] = np.log(rates.sum(axis=1, keepdims=True) + 1) / 2 - _GROUP_RATE_CENTRE


def _write_ages(features: Floats, ages: Floats) -> None:
    features[_AGE_COLUMNS] = np.log(ages + 1) / 3 - 1
    features[_RECENCY_COLUMNS] = _RECENCY_HALF_FRAMES / (ages + _RECENCY_HALF_FRAMES)
    # In silence this is the length of the last talkspurt, and in speech that of the last gap.
    previous_run = np.abs(ages[_ONSET] - ages[_OFFSET])
    features[_COLUMN["previous_run_length"]] = np.log(previous_run + 1) / 3 - 1
    features[_COLUMN["is_latest_solo_speaker"]] = ages[_SOLO_SPEECH] == ages[_SOLO_SPEECH].min(axis=0)


def all_inputs(speech: Activity, laughter: Activity | None, corpus_style: int = NO_STYLE) -> Floats:
    """Return the [participants, frames, INPUTS] features of a whole chronogram."""
    history = History.start(len(speech))
    blocks = []
    for first in range(0, speech.shape[1], MAX_BLOCK_FRAMES):
        block = np.s_[:, first : first + MAX_BLOCK_FRAMES]
        features, history = history.advance(speech[block], None if laughter is None else laughter[block], corpus_style)
        blocks.append(features)
    return np.concatenate(blocks, axis=1)


def corpus_style_for(participants: int) -> int:
    """Return the style of the corpus that has most to say about this size: nearly all AMI meetings have four people."""
    return AMI_STYLE if participants == _AMI_PARTICIPANTS else ICSI_STYLE
