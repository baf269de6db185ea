"""The `classify` command, and the tasks of `train` that learn from labels."""

from pathlib import Path
from typing import Any

import turnscope as ts
from turnscope.cli import display
from turnscope.core.errors import InputError, counted, listed, printable

TASKS = ("acts", "humour", "hotspots", "valence", "conversation", "participants", "identity")


def classify(inputs: list[Path], model: str, among: list[str] | None, json: bool, **selection: Any) -> None:
    """Label conversations, their participants or their talk with a model."""
    from turnscope.core.results import Table

    labeller, tables = ts.labeller(model), []
    for talk in ts.load_all(inputs, **selection):
        result = ts.classify(talk, labeller, among=among)
        display.print_notes(talk.name, [*talk.notes, *result.notes])
        if json:
            display.print_json([result])
        elif not result.notes:
            tables.append(result.table())
    if tables:
        display.print_labels(Table(tables[0].columns, [row for table in tables for row in table.rows]))
        if how := labeller.validation:
            print(f"\nThe model's {display.validated(how)}.")


def train(
    task: str,
    inputs: list[Path],
    output: Path,
    selection: dict[str, Any],
    labels: Path | None = None,
    json: bool = False,
    **choices: Any,
) -> None:
    from turnscope.io.discovery.inputs import find_corpus
    from turnscope.io.tables.labelfile import read_labels
    from turnscope.labelling.registry import blank
    from turnscope.labelling.training.matching import matched
    from turnscope.loading.sets import load_recordings

    blank(task, **choices)  # a wrong option or a faulty file is refused before the long work
    corpus = find_corpus(inputs[0]) if len(inputs) == 1 and inputs[0].is_dir() else None
    if labels:
        rows = read_labels(labels)
    elif corpus:
        rows = [label for name in corpus.recordings(selection["split"]) for label in corpus.labels(task, name)]
    else:
        raise InputError(
            f"the task {task} needs --labels, a CSV file with the columns recording, participant and label"
        )
    talks = load_recordings(inputs, labels=labels, **selection)
    model = ts.train(task, talks, labels or rows, **choices)
    model.save(output)
    if left_out := [talk.name for talk, own in zip(talks, matched(talks, rows), strict=True) if not own]:
        display.print_notes("train", [f"Left out for having no labels: {listed(left_out)}."])
    if json:
        display.print_json(filter(None, [model.validation]))
    elif how := model.validation:
        print(
            f"Fitted a model for {task} to {counted(len(talks) - len(left_out), 'recording')}: {printable(str(output))}"
        )
        print(f"\nIts {display.validated(how)}.\n")
        display.print_label_scores(how)
