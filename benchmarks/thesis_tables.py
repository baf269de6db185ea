"""Tables 10.1 to 10.6, 12.3 and 12.4 of the thesis, on the 75 ICSI meetings: python -m benchmarks.thesis_tables"""

import copy
import itertools
from collections import Counter
from collections.abc import Callable

import numpy as np

import turnscope as ts
from training.corpora import icsi
from turnscope.turntaking.base import Frames, TurnTakingModel

WITHIN_MEETING_MODELS: dict[str, Callable[[int], TurnTakingModel]] = {
    "independent, shared": lambda people: ts.Independent(),
    "independent": lambda people: ts.Direct(dependence="independent"),
    "conditional": lambda people: ts.Direct(dependence="conditional"),
    "dependent": lambda people: ts.Direct(dependence="dependent"),
    "EDO": lambda people: ts.EDO(ceiling=people),
}
ROUND_ROBIN_CEILINGS = (6, 5, 4, 3)
LAUGHTER_TABLES_BRIDGE_SECONDS = 0.3
TRANSITION_STEPS_SECONDS = (0.1, 0.5)
SECONDS_PER_HOUR = 3600


def print_header(*columns: str) -> None:
    print(f"| {' | '.join(columns)} |")
    print("|---" * len(columns) + "|")


def perplexities(model: TurnTakingModel, frames: Frames) -> np.ndarray:
    """Return the perplexity of all the scored frames, and that of those in which someone starts or stops."""
    surprisal = -model.score_frames(frames) / len(frames.names)
    is_change = (frames.before != frames.after).any(axis=0)
    return np.exp([surprisal.mean(), surprisal[is_change].mean()])


def oracle_perplexities(meetings: list[Frames]) -> np.ndarray:
    return np.mean([perplexities(ts.Oracle(), frames) for frames in meetings], axis=0)


def halves(frames: Frames, split: str) -> list[Frames]:
    """Split the scored frames into odd and even ones (`C/D`), or into the earlier and the later half (`A/B`)."""
    numbers = np.arange(len(frames.times))
    is_first = numbers % 2 == 1 if split == "C/D" else numbers < len(numbers) / 2
    return [copy.replace(frames, continues=frames.continues & half) for half in (is_first, ~is_first)]


def within_meeting(meetings: list[Frames]) -> None:
    """Print tables 10.1 to 10.5: models fitted to half a meeting, on that half (matched) and on the other."""
    print_header("split", "model", "matched", "changes only", "mismatched", "changes only")
    for split in ("C/D", "A/B"):
        pairs = [halves(frames, split) for frames in meetings]
        oracle = oracle_perplexities([half for pair in pairs for half in pair])
        print(f"| {split} | oracle | {oracle[0]:.4f} | {oracle[1]:.3f} | | |")
        for name, make_model in WITHIN_MEETING_MODELS.items():
            rows = []
            for pair in pairs:
                for training, held_out in itertools.permutations(pair):
                    model = make_model(len(training.names)).fit_frames([training])
                    rows.append([*perplexities(model, training), *perplexities(model, held_out)])
            print("| {} | {} | {:.4f} | {:.3f} | {:.4f} | {:.3f} |".format(split, name, *np.mean(rows, axis=0)))


def leave_one_out(unfitted: ts.Independent | ts.EDO, meetings: list[Frames]) -> np.ndarray:
    """Score each meeting under a model of all the others. Counts add up, so its own are taken from the total."""
    total = unfitted.fit_frames(meetings).counts
    rows = []
    for frames in meetings:
        model = copy.replace(unfitted, counts=total - unfitted.fit_frames([frames]).counts)
        rows.append(perplexities(model, frames))
    return np.mean(rows, axis=0)


def round_robin(meetings: list[Frames]) -> None:
    """Print table 10.6."""
    rows = {"independent": leave_one_out(ts.Independent(), meetings)}
    for ceiling in ROUND_ROBIN_CEILINGS:
        rows[f"EDO, ceiling {ceiling}"] = leave_one_out(ts.EDO(ceiling=ceiling), meetings)
    rows["oracle"] = oracle_perplexities(meetings)
    print_header("model", "perplexity", "gap closed", "changes only", "gap closed")
    for name, row in rows.items():
        closed = (rows["independent"] - row) / (rows["independent"] - rows["oracle"])
        print(f"| {name} | {row[0]:.4f} | {closed[0]:.0%} | {row[1]:.3f} | {closed[1]:.0%} |")


def overlap_hours(results: list[ts.Stats]) -> None:
    """Print table 12.3: the time that is spent at each degree of overlap."""
    print_header("hours", "per participant", "per meeting", "1", "2", "3", "4 or more")
    for rows in zip(*(result.degrees for result in results), strict=True):
        seconds = [[value for key, value in row.to_dict().items() if key != "behaviour"] for row in rows]
        hours = np.sum(seconds, axis=0) / SECONDS_PER_HOUR
        print(f"| {rows[0].behaviour} |", *(f"{value:.2f} |" for value in hours))


def overlap_transitions(results: list[ts.Stats]) -> None:
    """Print table 12.4: how often one degree of overlap leads to another, with as many as possible going on."""
    totals: Counter[tuple] = Counter()
    counts: Counter[tuple] = Counter()
    for result in results:
        for row in result.degree_transitions:
            totals[row.behaviour, row.step, row.before] += row.count
            counts[row.behaviour, row.step, row.before, row.both, row.after] += row.count

    columns = [(behaviour, step) for step in TRANSITION_STEPS_SECONDS for behaviour in ("speech", "laughter")]
    print_header("%", *(f"{behaviour}, {step} s" for behaviour, step in columns))
    for before, after in itertools.product((1, 2, 3), repeat=2):
        transition = (before, min(before, after), after)
        percentages = [100 * counts[*column, *transition] / totals[*column, before] for column in columns]
        print(f"| {transition} |", *(f"{percentage:.1f} |" for percentage in percentages))


def main() -> None:
    talks = list(icsi().conversations())
    meetings = [ts.Oracle(bridge=0).frames(copy.replace(talk, laughter=None)) for talk in talks]
    within_meeting(meetings)
    print()
    round_robin(meetings)
    results = [ts.stats(talk, bridge=LAUGHTER_TABLES_BRIDGE_SECONDS) for talk in talks]
    print()
    overlap_hours(results)
    print()
    overlap_transitions(results)


if __name__ == "__main__":
    main()
