"""Recognising the meetings that the shipped talk networks were trained on, from their timing alone.

A fingerprint says when the amount of speech, summed over participants, rises and falls. It holds no name,
and survives a change of format, participant order or segmentation style. Two fingerprints are cross-correlated at
every lag, so an excerpt matches wherever it was cut from.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from turnscope.core.conversation import Conversation
from turnscope.core.time import ticks

type Fingerprint = NDArray[np.int8]
"""For each step: 1 where there is more speech than in the step before, -1 where there is less, and otherwise 0."""

FINGERPRINTS_FILE = Path(__file__).parents[2] / "data" / "talk-fingerprints.npz"
"""Written by `python -m training.talk_fingerprints`."""

MATCH_SCORE = 6.5
"""Standard deviations above chance. The recipe prints the scores of seen and of unseen talk, which lie either side."""

_STEP_SECONDS = 0.5
_BRIDGE_SECONDS = 0.3  # closing short pauses makes word times look like a detector's output
_DEAD_ZONE_SPEAKERS = 0.1


def fingerprint(talk: Conversation, offset: float = 0.0) -> Fingerprint:
    """The fingerprint of a recording in which somebody speaks, starting `offset` seconds after its first speech."""
    speech = [spans.bridge(_BRIDGE_SECONDS) for spans in talk.speech.values() if spans]
    first = min(spans.starts[0] for spans in speech)
    last = max(spans.ends[-1] for spans in speech)
    step = ticks(_STEP_SECONDS)
    edges = np.arange(first + ticks(offset), last + 3 * step, step)
    speakers = np.sum([np.diff(spans.covered_before(edges)) for spans in speech], axis=0) / step
    change = np.diff(speakers)
    return np.where(np.abs(change) > _DEAD_ZONE_SPEAKERS, np.sign(change), 0).astype(np.int8)


def match_score(talk: Conversation) -> float:
    """How far the best alignment with any training meeting lies above chance, in standard deviations."""
    if not any(talk.speech.values()):
        return 0.0
    # An excerpt's steps need not line up with the stored ones, so two phases are tried.
    phases = [fingerprint(talk), fingerprint(talk, _STEP_SECONDS / 2)]
    return max(_best_alignment(phase) for phase in phases)


def seen_by_shipped_networks(talk: Conversation) -> bool:
    """Whether the recording is, holds or was cut from a meeting that the shipped talk networks were trained on."""
    return match_score(talk) > MATCH_SCORE


def _best_alignment(query: Fingerprint) -> float:
    """The highest score over all meetings and lags: agreements less disagreements, over the root of their number."""
    stored = _stored_fingerprints()
    size = 1 << (stored.shape[1] + len(query)).bit_length()
    signs = np.fft.rfft(query.astype(np.float32), size).conj()
    support = np.fft.rfft(np.abs(query).astype(np.float32), size).conj()
    best = 0.0
    for meeting in stored:
        agreement = np.fft.irfft(np.fft.rfft(meeting, size) * signs)
        compared = np.fft.irfft(np.fft.rfft(np.abs(meeting), size) * support)
        best = max(best, float((agreement / np.sqrt(np.maximum(compared, 1))).max()))
    return best


@cache
def _stored_fingerprints() -> NDArray[np.float32]:
    """[meetings, steps], padded with zeros."""
    with np.load(FINGERPRINTS_FILE, allow_pickle=False) as archive:
        return np.asarray(archive["fingerprints"], np.float32)
