"""Measure talk time, turns, gaps, overlaps and laughter."""

from argparse import ArgumentParser, Namespace

import turnscope as ts
from turnscope.cli import display, options
from turnscope.core.errors import printable


def add_arguments(parser: ArgumentParser) -> None:
    options.add_inputs(parser)
    options.add_bridge(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    for talk in options.conversations_of(arguments):
        result = ts.stats(talk, bridge=arguments.bridge)
        display.print_notes(talk.name, result.notes)
        if arguments.json:
            display.print_json([result])
        else:
            print_stats(result)


def print_stats(stats: ts.Stats, everything: bool = True) -> None:
    """The headline figures and the table of talk, and with `everything` each other table that the input allows."""
    from turnscope.report import text

    headlines = ", ".join(f"{name.lower()} {value}" for name, value in text.headlines(stats).items())
    print(f"{printable(stats.recording)}: {headlines}\n")
    tables = [text.talk_table]
    if everything:
        tables.append(text.response_table)
        if stats.within_overlaps is not None:
            tables += [text.overlap_table, text.stopping_table]
        tables.append(text.interval_table)
        if stats.laugh_bouts:
            tables += [text.laughter_table, text.degree_table]
    for table in tables:
        display.print_table(table(stats))
        print()
