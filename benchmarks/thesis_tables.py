"""Tables 10.1 to 10.6, 12.3 and 12.4 of the thesis, on the 75 ICSI meetings: python -m benchmarks.thesis_tables"""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

import turnscope as ts
from training.corpora import icsi
from turnscope.turntaking.base import Frames, TurnTakingModel

WITHIN_MEETING: dict[str, Callable[[int], TurnTakingModel]] = {
    "independent, shared": lambda people: ts.Independent(),
    "independent": lambda people: ts.Direct(dependence="independent"),
    "conditional": lambda people: ts.Direct(dependence="conditional"),
    "dependent": lambda people: ts.Direct(dependence="dependent"),
    "EDO": lambda people: ts.EDO(ceiling=people),
}


def perplexities(model: TurnTakingModel, frames: Frames) -> np.ndarray:
    """Of all the scored frames, and of those in which someone starts or stops."""
    surprise = -model.score_frames(frames) / len(frames.names)
    return np.exp([surprise.mean(), surprise[(frames.before != frames.after).any(axis=0)].mean()])


def halves(frames: Frames, split: str) -> list[Frames]:
    clock = np.arange(len(frames.times))
    first = clock % 2 == 1 if split == "C/D" else clock < len(clock) / 2
    return [replace(frames, continues=frames.continues & half) for half in (first, ~first)]


def within_meeting(meetings: list[Frames]) -> None:
    print("| split | model | matched | changes only | mismatched | changes only |\n" + "|---" * 6 + "|")
    for split in ("C/D", "A/B"):
        pairs = [halves(frames, split) for frames in meetings]
        oracle = np.mean([perplexities(ts.Oracle(), half) for pair in pairs for half in pair], axis=0)
        print(f"| {split} | oracle | {oracle[0]:.4f} | {oracle[1]:.3f} | | |")
        for name, make in WITHIN_MEETING.items():
            rows = []
            for own, other in (order for pair in pairs for order in (pair, pair[::-1])):
                model = make(len(own.names)).fit_frames([own])
                rows.append([*perplexities(model, own), *perplexities(model, other)])
            print("| {} | {} | {:.4f} | {:.3f} | {:.4f} | {:.3f} |".format(split, name, *np.mean(rows, axis=0)))


def round_robin(meetings: list[Frames]) -> None:
    """Table 10.6. Counts add up, so each meeting's own are taken from the total."""
    rows = {}
    for name, blank in {
        "independent": ts.Independent(),
        **{f"EDO, ceiling {n}": ts.EDO(ceiling=n) for n in (6, 5, 4, 3)},
    }.items():
        total = blank.fit_frames(meetings).counts
        models = (replace(blank, counts=total - blank.fit_frames([frames]).counts) for frames in meetings)
        rows[name] = np.mean(list(map(perplexities, models, meetings, strict=False)), axis=0)
    rows["oracle"] = np.mean([perplexities(ts.Oracle(), frames) for frames in meetings], axis=0)
    print("\n| model | perplexity | gap closed | changes only | gap closed |\n" + "|---" * 5 + "|")
    for name, row in rows.items():
        closed = (rows["independent"] - row) / (rows["independent"] - rows["oracle"])
        print(f"| {name} | {row[0]:.4f} | {closed[0]:.0%} | {row[1]:.3f} | {closed[1]:.0%} |")


def laughter(talks: list[ts.Conversation]) -> None:
    """Tables 12.3 and 12.4, from `stats` with gaps under 0.3 s closed."""
    results = [ts.stats(talk, bridge=0.3) for talk in talks]
    print("\n| hours | per participant | per meeting | 1 | 2 | 3 | 4 or more |\n" + "|---" * 7 + "|")
    for rows in zip(*(result.degrees for result in results), strict=True):
        hours = np.sum([list(row.to_dict().values())[1:] for row in rows], axis=0) / 3600
        print(f"| {rows[0].behaviour} |", *(f"{value:.2f} |" for value in hours))

    counts: Counter[tuple] = Counter()
    for row in (row for result in results for row in result.degree_transitions):
        counts[row.behaviour, row.step, row.before] += row.count
        counts[row.behaviour, row.step, row.before, row.both, row.after] += row.count
    print("\n| % | speech, 0.1 s | laughter, 0.1 s | speech, 0.5 s | laughter, 0.5 s |\n" + "|---" * 5 + "|")
    columns = [(behaviour, step) for step in (0.1, 0.5) for behaviour in ("speech", "laughter")]
    for kind in ((before, min(before, after), after) for before in (1, 2, 3) for after in (1, 2, 3)):
        print(f"| {kind} |", *(f"{100 * counts[*c, *kind] / counts[*c, kind[0]]:.1f} |" for c in columns))


if __name__ == "__main__":
    conversations = list(icsi().conversations())
    framed = [ts.Oracle(bridge=0).frames(replace(talk, laughter=None)) for talk in conversations]
    within_meeting(framed)
    round_robin(framed)
    laughter(conversations)
