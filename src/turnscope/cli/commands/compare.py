"""Set two recordings, or two sets of them, side by side."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import turnscope as ts
from turnscope.cli import display, options
from turnscope.core.errors import counted


def add_arguments(parser: ArgumentParser) -> None:
    for side in "ab":
        parser.add_argument(side, type=Path, metavar=side.upper(), help="a recording, a folder of them, or a corpus")
    options.add_track_choices(parser)
    options.add_detector(parser)
    options.add_timing_choices(parser)
    options.add_bridge(parser)
    options.add_turn_taking_model(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    from turnscope.loading.sets import load_sets

    model = ts.turn_taking_model(arguments.model)
    selection = options.selection_of(arguments)
    a, b = load_sets([(arguments.a, selection), (arguments.b, selection)], arguments.detector)
    for talk in (*a, *b):
        display.print_notes(talk.name, talk.notes)
    result = ts.compare(a, b, bridge=arguments.bridge, model=model)
    if arguments.json:
        display.print_json([result])
    else:
        _print(result)


def _print(result: ts.Comparison) -> None:
    from turnscope.report.text import NOT_AVAILABLE, length, number

    for name, side in (("A", result.a), ("B", result.b)):
        recordings = counted(side.recordings, "recording")
        print(f"{name}: {recordings}, {length(side.duration)}; resampled by {side.resampled}")
    rows = []
    for measure in result.measures:
        figures = [number(measure.a, ".3f"), number(measure.b, ".3f"), number(measure.difference, "+.3f")]
        low, high = measure.interval or (0, 0)
        interval = f"{low:+.3f} to {high:+.3f}" if measure.interval else NOT_AVAILABLE
        mark = "" if low <= 0 <= high else "*"
        rows.append([measure.name, *figures, interval, mark])
    print()
    display.print_rows(["Measure", "A", "B", "B-A", "95% interval", ""], rows)
    print("\nLengths and offsets are medians in seconds. * marks an interval without zero.")
