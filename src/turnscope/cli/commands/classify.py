"""Label conversations, their participants or their talk with a model."""

from argparse import ArgumentParser, Namespace

import turnscope as ts
from turnscope.cli import display, options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_inputs(parser)
    text = "a file from 'train', or the shipped acts, humour, hotspots or leader"
    parser.add_argument("--model", required=True, help=text)
    text = "the participants' labels, where only their order is unknown"
    parser.add_argument("--among", type=options.names, metavar="A,B,...", help=text)
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    labeller = ts.labeller(arguments.model)
    tables = []
    for talk in options.conversations_of(arguments):
        result = ts.classify(talk, labeller, among=arguments.among)
        display.print_notes(talk.name, [*talk.notes, *result.notes])
        if arguments.json:
            display.print_json([result])
        elif not result.notes:
            tables.append(result.table())
    if not tables:
        return
    display.print_rows(tables[0].columns, [[_shown(cell) for cell in row] for table in tables for row in table.rows])
    if labeller.validation:
        print(f"\nThe model's {display.describe_validation(labeller.validation)}.")


def _shown(cell: object) -> str:
    if cell is None:
        return "n/a"
    return f"{cell:.2f}" if isinstance(cell, float) else str(cell)
