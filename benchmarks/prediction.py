"""Shift or hold, and who is next: python -m benchmarks.prediction [development]"""

import sys
from typing import NamedTuple

import numpy as np

import turnscope as ts
from training.corpora import ami_meetings, data_folder, icsi
from turnscope.cli.display import print_table
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.engines.bootstrap import bootstrap_interval
from turnscope.prediction.pauses import Pauses
from turnscope.prediction.replay import replay
from turnscope.prediction.validation import auc

DELAYS_SECONDS = np.arange(2, 21) / 10
"""How far into a pause each prediction is made."""
THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7)
PATIENCE_SECONDS = 1.5
"""The silence after which a turn is over, whatever the prediction."""
CALIBRATION_BINS = 10
AUC_RESAMPLES = 200


class Outcomes(NamedTuple):
    """One entry for each pause after which it is known who spoke."""

    recordings: np.ndarray
    """The number of the pause's recording."""
    shifts: np.ndarray
    seconds: np.ndarray
    """The length of the pause."""
    p_shift: np.ndarray
    """[pauses, delays]."""
    likeliest_other_is_next: np.ndarray
    previous_speaker_is_next: np.ndarray


def previous_speakers(talk: ts.Conversation, pauses: Pauses) -> np.ndarray:
    """At each pause, which of the others stopped speaking most recently. This is the baseline for who is next."""
    never = -1
    latest_ends = np.array(
        [np.append(never, spans.ends)[spans.ends.searchsorted(pauses.times)] for spans in talk.talkspurts().values()]
    )
    latest_ends[pauses.speakers, np.arange(len(pauses.times))] = never - 1
    return latest_ends.argmax(axis=0)


def recording_outcomes(talk: ts.Conversation, number: int) -> Outcomes:
    pauses = Pauses.of(talk)
    rows = np.arange(len(pauses.times))
    probabilities = replay(talk, pauses, len(DELAYS_SECONDS))
    others = probabilities[:, 0].copy()
    others[rows, pauses.speakers] = -1
    all_pauses = Outcomes(
        recordings=np.full(len(rows), number),
        shifts=pauses.shifts,
        seconds=pauses.lengths / TICKS_PER_SECOND,
        p_shift=(1 - probabilities[rows, :, pauses.speakers]).astype(np.float64),
        likeliest_other_is_next=others.argmax(axis=1) == pauses.next,
        previous_speaker_is_next=previous_speakers(talk, pauses) == pauses.next,
    )
    return Outcomes(*(column[pauses.known] for column in all_pauses))


def corpus_outcomes(talks: list[ts.Conversation]) -> Outcomes:
    parts = [recording_outcomes(talk, number) for number, talk in enumerate(talks)]
    return Outcomes(*(np.concatenate(columns) for columns in zip(*parts, strict=True)))


def auc_interval(outcomes: Outcomes, recordings: int) -> tuple[float, float]:
    """The AUC's 95% interval, from resampling whole recordings."""

    def resampled_auc(counts: np.ndarray) -> float:
        repeats = counts.astype(int)[outcomes.recordings]
        return auc(np.repeat(outcomes.p_shift[:, 0], repeats), np.repeat(outcomes.shifts, repeats))

    return bootstrap_interval(lambda draws: list(map(resampled_auc, draws)), recordings, resamples=AUC_RESAMPLES)


def calibration_error(p_shift: np.ndarray, shifts: np.ndarray) -> float:
    """The mean gap between the predicted and the observed share of shifts, over bins of the prediction."""
    bins = (p_shift * CALIBRATION_BINS).astype(int)
    return np.abs(np.bincount(bins, p_shift - shifts)).sum() / len(shifts)


def evaluate(name: str, talks: list[ts.Conversation]) -> Outcomes:
    """Print a row of results for the predictions that are made 0.2 s into each pause."""
    outcomes = corpus_outcomes(talks)
    shifts = outcomes.shifts
    p_shift = outcomes.p_shift[:, 0]
    low, high = auc_interval(outcomes, len(talks))
    cells = [
        name,
        f"{len(shifts):,}",
        f"{shifts.mean():.0%}",
        f"{auc(p_shift, shifts):.3f} ({low:.3f} to {high:.3f})",
        f"{((p_shift > 0.5) == shifts).mean():.1%}",
        f"{calibration_error(p_shift, shifts):.3f}",
        f"{outcomes.likeliest_other_is_next[shifts].mean():.1%}",
        f"{outcomes.previous_speaker_is_next[shifts].mean():.1%}",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)
    return outcomes


def print_cut_offs(outcomes: Outcomes) -> None:
    """Ending turns at a threshold, against a silence timeout with the same mean delay at shifts.

    A cut-off is a hold that is ended before the speaker goes on. A pause that is over before the threshold is reached
    counts as if the silence had lasted until `PATIENCE_SECONDS`.
    """
    holds = ~outcomes.shifts
    still_silent = outcomes.seconds[:, None] >= DELAYS_SECONDS
    print("\n| threshold | mean delay, s | cut-offs | those of a timeout with that delay |\n|---|---|---|---|")
    for threshold in THRESHOLDS:
        turn_over = (outcomes.p_shift >= threshold) & still_silent
        waits = np.where(turn_over, DELAYS_SECONDS, PATIENCE_SECONDS).min(axis=1).clip(max=PATIENCE_SECONDS)
        mean_delay = waits[outcomes.shifts].mean()
        cut_offs = (waits <= outcomes.seconds)[holds].mean()
        timeout_cut_offs = (mean_delay <= outcomes.seconds)[holds].mean()
        print(f"| {threshold} | {mean_delay:.2f} | {cut_offs:.1%} | {timeout_cut_offs:.1%} |")


def print_prosody_model() -> None:
    calls = sorted((data_folder() / "audio/spokenwoz").glob("*.flac"))
    validation = ts.train_speaker_change(calls).validation
    print(f"\nspokenwoz: {validation.pauses} pauses, {validation.shifts} shifts")
    print_table(validation.table())


def main(split: str = "unseen") -> None:
    print("| recordings | pauses | shifts | AUC | accuracy | calibration error | next speaker | speaker before last |")
    print("|---|---|---|---|---|---|---|---|")
    icsi_split = "evaluation" if split == "unseen" else split
    on_ami = evaluate(f"AMI {split}", ami_meetings(split))
    on_icsi = evaluate(f"ICSI {icsi_split}", list(icsi().conversations(icsi_split)))
    if split == "unseen":
        evaluate("Map Task", ts.load_all(data_folder() / "corpora/maptask"))
    print_cut_offs(on_ami)
    print_cut_offs(on_icsi)
    if split == "unseen":
        print_prosody_model()


if __name__ == "__main__":
    main(*sys.argv[1:])
