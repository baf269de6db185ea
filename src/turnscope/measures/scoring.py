"""Diarisation error, and the detection measures of Laskowski (2011), section 11.4."""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, quoted
from turnscope.core.spans import Spans, Ticks
from turnscope.core.time import TICKS_PER_SECOND, ticks
from turnscope.engines.assignment import assign
from turnscope.measures.padding import padding_effects
from turnscope.measures.score import Score, Seconds

CONVENTIONS = ("turnscope", "md-eval")

type _Pairs = list[tuple[int, int]]
"""The index of a reference speaker, with that of the hypothesised speaker who stands for them."""


def score(
    reference: Conversation,
    hypothesis: Conversation | None,
    *,
    collar: float = 0.0,
    skip_overlap: bool = False,
    by_name: bool = False,
    eer: bool = False,
    convention: str = "turnscope",
) -> Score:
    """Measure how far the speech in a hypothesis is from that in a reference.

    Times are exact, no gaps are bridged, and only speech is compared.

    Args:
        reference: The true speech. Its observed time is scored.
        hypothesis: A system's output. With None, all speech is missed.
        collar: The seconds on each side of every reference edge that are not scored.
        skip_overlap: Whether to leave out the time in which two or more speak in the reference.
        by_name: Whether to pair speakers of the same name. By default they are paired so that the error is least.
        eer: Whether to add the equal error rate, which takes longer.
        convention: With `turnscope`, speakers are paired on the scored time, as pyannote.metrics does. With `md-eval`,
            the figures are those of NIST's md-eval: speakers are paired before collars and overlap are left out,
            every record of an RTTM reference has collars, the time around its `NON-LEX` records is not scored, and
            neither is speech before or after the reference.

    Returns:
        The diarisation error rate and its parts, both as fractions and in seconds.

    Raises:
        InputError: If `collar` is negative or not finite, if `convention` is unknown, or if `md-eval` cannot read the
            reference's files again.

    Examples:
        >>> reference = ts.Conversation({"Ann": [(0, 4)], "Bob": [(4, 8)]})
        >>> system = ts.Conversation({"spk0": [(0, 3)], "spk1": [(3, 9)]})
        >>> result = ts.score(reference, system)
        >>> result.der, result.mapping
        (0.25, {'spk0': 'Ann', 'spk1': 'Bob'})
        >>> ts.score(reference, system, collar=1).der
        0.0
    """
    hypothesised = {} if hypothesis is None else hypothesis.speech
    reference_names = list(reference.speech)
    hypothesis_names = list(hypothesised)
    reference_speech = list(reference.speech.values())
    hypothesis_speech = list(hypothesised.values())
    scored, evaluated = _regions(reference, hypothesis_speech, ticks(collar, "collar"), convention)
    if skip_overlap:
        scored -= Spans.union(reference_speech, at_least=2)
    segments = _elementary_segments(scored, reference_speech, hypothesis_speech)

    if by_name:
        pairs = _pairs_by_name(reference_names, hypothesis_names)
        tracks = len(reference_names) + len(hypothesis_names) - len(pairs)
    else:
        joint_time = segments.joint_time
        if evaluated is not None:
            joint_time = _elementary_segments(evaluated, reference_speech, hypothesis_speech).joint_time
        pairs = [pair for pair in assign(joint_time.astype(np.float64)) if joint_time[pair]]
        # A hypothesised speaker who pairs with nobody has a track of their own, unless the reference has one to spare.
        tracks = max(len(reference_names), len(hypothesis_names))

    padding = None
    if eer:
        partners = {column: reference_speech[row] for row, column in pairs}
        paired_speech = [(partners.get(column, Spans()), spans) for column, spans in enumerate(hypothesis_speech)]
        padding = padding_effects(paired_speech, scored)
    mapping = {hypothesis_names[column]: reference_names[row] for row, column in pairs}
    return Score.of(reference.name, _error_seconds(segments, pairs, tracks), mapping, padding)


def _pairs_by_name(reference: list[str], hypothesis: list[str]) -> _Pairs:
    return [(row, hypothesis.index(name)) for row, name in enumerate(reference) if name in hypothesis]


def _regions(
    reference: Conversation, hypothesis: list[Spans], collar: int, convention: str
) -> tuple[Spans, Spans | None]:
    """The time in which errors count, and the time from which speakers are paired if that is another."""
    if convention not in CONVENTIONS:
        raise InputError(f"a convention is {' or '.join(CONVENTIONS)}, not {quoted(str(convention))}")
    if convention == "turnscope":
        return _scored_time(reference, hypothesis, collar), None

    from turnscope.measures import mdeval  # only this convention waits for the readers to be imported

    regions = mdeval.regions(reference, collar)
    return regions.scored, regions.evaluated


def _scored_time(reference: Conversation, hypothesis: list[Spans], collar: int) -> Spans:
    """The time in which errors count by default. The `collar` is in ticks."""
    scored = reference.observed
    speech = list(reference.speech.values())
    laughter = (reference.laughter or {}).values()

    # A reference that says no more than when people speak is taken to be silent before and after.
    if reference.cut_from is None and scored.extent == Spans.around([*speech, *laughter]):
        holes = scored.extent - scored if len(scored) > 1 else None
        scored = Spans.around([scored, *hypothesis])
        if holes:
            scored -= holes
    if collar:
        # An edge that cropping made is no edge of speech, so collars go around those of the whole recording.
        uncut_speech = (reference.cut_from or reference).speech.values()
        edges = np.concatenate([edge for spans in uncut_speech for edge in (spans.starts, spans.ends)])
        scored -= Spans.from_ticks(edges - collar, edges + collar)
    return scored


class _Segments(NamedTuple):
    """Time, cut at every edge, so that nobody starts or stops within a segment."""

    lengths: Ticks
    """Each segment's length, or 0 if it is not scored."""
    reference_speakers: NDArray[np.int64]
    """How many speak in each segment according to the reference."""
    hypothesis_speakers: NDArray[np.int64]
    """How many speak in each segment according to the hypothesis."""
    joint_time: Ticks
    """[reference speakers, hypothesised speakers]: the scored time in which both speak."""


def _elementary_segments(scored: Spans, reference: list[Spans], hypothesis: list[Spans]) -> _Segments:
    """Sort all edges once, and get everything else from cumulative sums over that order."""
    # All spans are numbered in a row, and layer `n` has those from `bounds[n]` up to `bounds[n + 1]`.
    layers = [scored, *reference, *hypothesis]
    bounds = np.array([0, *itertools.accumulate(map(len, layers))])
    hypothesis_bounds = bounds[1 + len(reference) :]
    first_hypothesised = hypothesis_bounds[0]
    span_count = bounds[-1]

    edges = np.concatenate([*(spans.starts for spans in layers), *(spans.ends for spans in layers)])
    order = edges.argsort(kind="stable")
    ranks = np.empty(len(edges), np.int64)
    ranks[order] = np.arange(len(edges))
    start_ranks = ranks[:span_count]
    end_ranks = ranks[span_count:]

    def count_active(first_span: int, end_span: int) -> NDArray[np.int64]:
        """For each segment, how many of these spans cover it."""
        steps = np.zeros(len(edges), np.int64)
        steps[start_ranks[first_span:end_span]] = 1
        steps[end_ranks[first_span:end_span]] = -1
        return steps.cumsum()[:-1]

    sorted_edges = edges[order]
    lengths = (sorted_edges[1:] - sorted_edges[:-1]) * count_active(0, bounds[1])

    # Two buffers serve every reference speaker. They hold that speaker's scored time before each edge,
    # and their time within all the hypothesised spans before each such span.
    speech_before = np.zeros(len(edges), np.int64)
    joint_before = np.zeros(span_count - first_hypothesised + 1, np.int64)
    hypothesis_starts = start_ranks[first_hypothesised:]
    hypothesis_ends = end_ranks[first_hypothesised:]
    speaker_bounds = hypothesis_bounds - first_hypothesised
    cumulative_joint = np.zeros((len(reference), len(hypothesis) + 1), np.int64)
    for row in range(len(reference)):
        speaking = count_active(bounds[row + 1], bounds[row + 2])
        (speaking * lengths).cumsum(out=speech_before[1:])
        (speech_before[hypothesis_ends] - speech_before[hypothesis_starts]).cumsum(out=joint_before[1:])
        cumulative_joint[row] = joint_before[speaker_bounds]

    return _Segments(
        lengths=lengths,
        reference_speakers=count_active(bounds[1], first_hypothesised),
        hypothesis_speakers=count_active(first_hypothesised, span_count),
        joint_time=cumulative_joint[:, 1:] - cumulative_joint[:, :-1],
    )


def _error_seconds(segments: _Segments, pairs: _Pairs, tracks: int) -> Seconds:
    speech = int(segments.reference_speakers @ segments.lengths)
    hypothesised = int(segments.hypothesis_speakers @ segments.lengths)
    detected = int(np.minimum(segments.reference_speakers, segments.hypothesis_speakers) @ segments.lengths)
    correct = sum(int(segments.joint_time[pair]) for pair in pairs)
    return Seconds(
        speech=speech / TICKS_PER_SECOND,
        miss=(speech - detected) / TICKS_PER_SECOND,
        false_alarm=(hypothesised - detected) / TICKS_PER_SECOND,
        confusion=(detected - correct) / TICKS_PER_SECOND,
        tracks=int(segments.lengths.sum()) * tracks / TICKS_PER_SECOND,
    )
