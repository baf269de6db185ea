"""The corpus readers beside published figures: python -m benchmarks.corpora

Tables and sections are those of Laskowski (2011).
"""

from collections import Counter

import numpy as np

import turnscope as ts
from training.corpora import data_folder, icsi
from turnscope.core.chronogram import overlap_degrees

SECONDS_PER_HOUR = 3600

BRIDGE_SECONDS = 0.3
TRANSITIONS = ((1, 1, 1), (1, 1, 2), (2, 1, 1), (2, 2, 2))
"""How many speak in one frame, how many of them still speak in the next, and how many speak in the next."""

ACT_TYPES = ("fh", "h", "fg", "b", "bk", "aa", "s", "q")

WINDOW_SECONDS = 60
WINDOW_STEP_SECONDS = 15


def transition_percentages(talks: list[ts.Conversation]) -> list[float]:
    """Table 12.4: the probability of each of `TRANSITIONS` given its first number, in percent."""
    counts: Counter[tuple[int, int, int]] = Counter()
    totals: Counter[int] = Counter()
    for talk in talks:
        chronogram = talk.chronogram(bridge=BRIDGE_SECONDS)
        before, continuing, after = overlap_degrees(chronogram.speech, chronogram.continues)
        counts.update(zip(before.tolist(), continuing.tolist(), after.tolist(), strict=True))
        totals.update(before.tolist())
    return [100 * counts[transition] / totals[transition[0]] for transition in TRANSITIONS]


def act_shares(corpus: ts.ICSI) -> list[float]:
    """Table 14.1: each type's share of the speech in the evaluation meetings, in percent."""
    seconds: Counter[str | None] = Counter()
    for name in corpus.recordings("evaluation"):
        for act in corpus.acts(name):
            seconds[act.type] += act.speech.duration
    total = sum(seconds[act_type] for act_type in ACT_TYPES)
    return [100 * seconds[act_type] / total for act_type in ACT_TYPES]


def involved_windows(corpus: ts.ICSI, talks: list[ts.Conversation]) -> list[bool]:
    """Section 15.5.1: whether each window of each meeting holds involved speech."""
    windows = []
    for talk in talks:
        involved = ts.Spans.union(act.speech for act in corpus.acts(talk.name) if act.involved)
        ((start, end),) = talk.observed
        for window_start in np.arange(start, end - WINDOW_SECONDS, WINDOW_STEP_SECONDS):
            window = ts.Spans([(window_start, window_start + WINDOW_SECONDS)])
            windows.append(bool(involved & window))
    return windows


def marked_laughs(corpus: ts.ICSI) -> tuple[int, float]:
    """Section 12.5: the number and the hours of the laughs in the transcripts that have a duration."""
    durations = [laugh.end - laugh.start for name in corpus.recordings() for laugh in corpus.laughs(name)]
    return np.count_nonzero(durations), sum(durations) / SECONDS_PER_HOUR


def observed_laughs(talks: list[ts.Conversation]) -> tuple[int, float]:
    """The number and the hours of the laughs as `load` gives them."""
    laughter = [spans for talk in talks for spans in talk.laughter.values()]
    return sum(map(len, laughter)), sum(spans.duration for spans in laughter) / SECONDS_PER_HOUR


def score_ami_reader() -> list[ts.Score]:
    """Score the AMI reader's speech against the RTTM files that another project made from the same words."""
    corpus = ts.AMI(data_folder() / "corpora/ami")
    paths = sorted((data_folder() / "corpora/ami-rttm/only_words/rttms").glob("*/*.rttm"))
    return [ts.score(ts.load(path), corpus.load(path.stem), by_name=True) for path in paths]


def main() -> None:
    corpus = icsi()
    meetings = list(corpus.conversations())
    print("transitions, %:", *(f"{share:.1f}" for share in transition_percentages(meetings)))
    print("dialog acts, %:", *(f"{share:.2f}" for share in act_shares(corpus)))
    involved = involved_windows(corpus, meetings)
    print(f"involved windows: {100 * np.mean(involved):.1f}% of {len(involved):,}")
    count, hours = marked_laughs(corpus)
    print(f"laugh bouts: {count:,}; {hours:.2f} h")
    count, hours = observed_laughs(meetings)
    print(f"in the observed time, and joined where they touch: {count:,}; {hours:.2f} h")
    scores = score_ami_reader()
    error_percent = 100 * ts.Score.pooled(scores).der
    print(f"AMI against its RTTM files: {len(scores)} meetings, {error_percent:.3f}% diarisation error")


if __name__ == "__main__":
    main()
