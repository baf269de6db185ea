"""Mean perplexity of the shipped models on talk that they never saw: python -m benchmarks.turn_taking"""

import copy

import numpy as np

import turnscope as ts
from training.corpora import ami_meetings, data_folder, icsi
from turnscope.turntaking.base import TurnTakingModel

NAMES = ("independent", "ising", "edo", "ngram", "oracle", "neural")


def perplexities(model: TurnTakingModel, talks: list[ts.Conversation]) -> np.ndarray:
    """Return the perplexity of each conversation."""
    return np.exp([-model.score_frames(frames).mean() / len(frames.names) for frames in map(model.frames, talks)])


def gap_closed(means: dict[str, float], name: str) -> float:
    """Return how far a model gets from the independent model's perplexity to the oracle's, as a fraction."""
    return (means["independent"] - means[name]) / (means["independent"] - means["oracle"])


def print_row(title: str, talks: list[ts.Conversation], models: dict[str, TurnTakingModel]) -> None:
    """Print one row of the table. Monologues are left out."""
    talks = [talk for talk in talks if sum(map(bool, talk.speech.values())) > 1]
    by_model = {name: perplexities(model, talks) for name, model in models.items()}
    means = {name: values.mean() for name, values in by_model.items()}
    wins = (by_model["neural"] < by_model["edo"]).sum()
    cells = [
        title,
        *(f"{mean:.4f}" for mean in means.values()),
        f"{gap_closed(means, 'edo'):.0%}",
        f"{gap_closed(means, 'neural'):.0%}",
        f"{wins} of {len(talks)}",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    columns = ["recordings", *NAMES, "gap closed by edo", "by neural", "neural beats edo"]
    print(f"| {' | '.join(columns)} |")
    print("|---" * len(columns) + "|")
    shipped = {name: ts.turn_taking_model(name) for name in NAMES}

    # For the ICSI rows, all but the network are fitted to ICSI's training meetings, as they are in the thesis.
    training = list(icsi().conversations("training"))
    unbridged = {name: copy.replace(model, bridge=0) for name, model in shipped.items()}
    unbridged |= {name: unbridged[name].fit(training) for name in NAMES if name != "neural"}
    evaluation = list(icsi().conversations("evaluation"))
    print_row("ICSI evaluation, no gaps closed", evaluation, unbridged)
    print_row("the same without laughter", [copy.replace(talk, laughter=None) for talk in evaluation], unbridged)

    print_row("AMI unseen", ami_meetings("unseen"), shipped)
    print_row("Map Task", list(ts.MapTask(data_folder() / "corpora/maptask").conversations()), shipped)
    print_row("VoxConverse", ts.load_all((data_folder() / "corpora/voxconverse").glob("*/*.rttm")), shipped)


if __name__ == "__main__":
    main()
