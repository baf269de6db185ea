"""Shift or hold, and who is next: python -m benchmarks.prediction [development]"""

import sys

import numpy as np

import turnscope as ts
from training.corpora import data_folder, icsi, meetings
from turnscope.cli.display import print_table
from turnscope.prediction.fitting import auc
from turnscope.prediction.pauses import Pauses
from turnscope.prediction.replay import replay

DELAYS = np.arange(2, 21) / 10


def before_last(pauses: Pauses, talk: ts.Conversation) -> np.ndarray:
    """At each pause, who of the others stopped speaking most recently."""
    ends = np.array(
        [np.append(-1, spans.ends)[spans.ends.searchsorted(pauses.times)] for spans in talk.talkspurts().values()]
    )
    ends[pauses.speakers, np.arange(len(pauses.times))] = -2
    return ends.argmax(axis=0)


def outcomes(talk: ts.Conversation) -> np.ndarray:
    """Rows of: shift, length, the likeliest other is next, the speaker before last is, the likeliest of all is, and
    the chance of a shift at each delay."""
    pauses = Pauses.of(talk)
    rows = np.arange(len(pauses.times))
    chances = replay(talk, pauses, len(DELAYS))
    others = chances[:, 0].copy()
    others[rows, pauses.speakers] = -1
    guesses = np.array([others.argmax(axis=1), before_last(pauses, talk), chances[:, 0].argmax(axis=1)])
    columns = [pauses.shifts, pauses.lengths / 1e6, *(guesses == pauses.next), 1 - chances[rows, :, pauses.speakers]]
    return np.column_stack(columns)[pauses.known]


def summary(name: str, talks: list[ts.Conversation]) -> np.ndarray:
    parts = [outcomes(talk) for talk in talks]
    rows, rng = np.vstack(parts), np.random.default_rng(0)
    shifts, p_shift = rows[:, 0] > 0, rows[:, 5]
    resampled = (np.vstack([parts[i] for i in rng.integers(len(parts), size=len(parts))]) for _ in range(200))
    low, high = np.percentile([auc(draw[:, 5], draw[:, 0] > 0) for draw in resampled], [2.5, 97.5])
    miscalibration = np.abs(np.bincount((p_shift * 10).astype(int), p_shift - shifts)).sum() / len(rows)
    print(
        f"| {name} | {len(rows):,} | {shifts.mean():.0%} | {auc(p_shift, shifts):.3f} ({low:.3f} to {high:.3f}) "
        f"| {((p_shift > 0.5) == shifts).mean():.1%} | {miscalibration:.3f} "
        f"| {rows[shifts, 2].mean():.1%} | {rows[shifts, 3].mean():.1%} |",
        flush=True,
    )
    return rows


def cut_offs(rows: np.ndarray, patience: float = 1.5) -> None:
    """The delay is the mean wait at a speaker change. A cut-off is a hold that is ended before the speaker goes on.

    A pause that ends before it is called is continued as silence would have been: at `patience`.
    """
    shifts, lengths, chances = rows[:, 0] > 0, rows[:, 1], rows[:, 5:]
    print("\n| threshold | mean delay, s | cut-offs | those of a timeout with that delay |\n|---|---|---|---|")
    for threshold in (0.3, 0.4, 0.5, 0.6, 0.7):
        called = (chances >= threshold) & (lengths[:, None] >= DELAYS)
        waits = np.where(called, DELAYS, patience).min(axis=1).clip(max=patience)
        delay = waits[shifts].mean()
        ours, timeout = ((wait <= lengths)[~shifts].mean() for wait in (waits, delay))
        print(f"| {threshold} | {delay:.2f} | {ours:.1%} | {timeout:.1%} |")


def main(split: str = "unseen") -> None:
    print("| recordings | pauses | shifts | AUC | accuracy | calibration error | next speaker | speaker before last |")
    print("|---" * 8 + "|")
    rows = summary(f"AMI {split}", meetings(split))
    part = "evaluation" if split == "unseen" else split
    finer = summary(f"ICSI {part}", list(icsi().conversations(part)))
    if split == "unseen":
        summary("Map Task", ts.load_all(data_folder() / "corpora/maptask"))
    cut_offs(rows)
    cut_offs(finer)
    if split == "unseen":
        result = ts.train_speaker_change(sorted((data_folder() / "audio/spokenwoz").glob("*.flac"))).validation
        print(f"\nspokenwoz: {result.pauses} pauses, {result.shifts} shifts")
        print_table(result.table())


if __name__ == "__main__":
    main(*sys.argv[1:])
