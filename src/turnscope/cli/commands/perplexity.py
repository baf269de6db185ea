"""Measure how predictable, and how human, the turn-taking is."""

from argparse import ArgumentParser, Namespace

import turnscope as ts
from turnscope.cli import display, options
from turnscope.core.errors import printable

_COLUMNS = ["Recording", "Model", "Speakers", "Frames", "Perplexity", "Human percentile", "Human likeness"]


def add_arguments(parser: ArgumentParser) -> None:
    options.add_inputs(parser)
    options.add_turn_taking_model(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    model = ts.turn_taking_model(arguments.model)
    results = []
    for talk in options.conversations_of(arguments):
        display.print_notes(talk.name, talk.notes)
        results.append(ts.perplexity(talk, model))
    if arguments.json:
        display.print_json(results)
    else:
        _print(results)


def _print(results: list[ts.Perplexity]) -> None:
    from turnscope.report.text import finding, number

    rows = []
    for result in results:
        percentile = 100 * result.among_humans.fraction_below if result.among_humans else None
        figures = [number(result.perplexity, ".4f"), number(percentile, ".0f"), number(result.human_likeness, ".2f")]
        rows.append([result.recording, result.model, result.speakers, result.frames, *figures])
    display.print_rows(_COLUMNS, rows)
    lines = [printable(f"{result.recording}: {finding(fault)}") for result in results for fault in result.findings]
    if lines:
        print("", *lines, sep="\n")
