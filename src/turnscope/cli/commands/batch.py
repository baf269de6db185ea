"""Analyse every recording under a folder, and write tables of them all."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import turnscope as ts
from turnscope.cli import display, options
from turnscope.cli.progress import lines_when_long
from turnscope.core.errors import counted, printable

_MOST_LISTED = 10


def add_arguments(parser: ArgumentParser) -> None:
    text = "a folder of timing files, multi-channel files and folders of tracks"
    parser.add_argument("root", type=Path, metavar="ROOT", help=text)
    workers = parser.add_mutually_exclusive_group()
    workers.add_argument("--jobs", type=int, metavar="N", help="local processes (default: one for each core)")
    workers.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler, such as tcp://127.0.0.1:8786")
    text = "your own columns, by recording and perhaps participant, to join into the tables"
    parser.add_argument("--metadata", type=Path, metavar="CSV", help=text)
    options.add_output_folder(parser)
    options.add_uem(parser)
    options.add_track_choices(parser)
    options.add_detector(parser)
    options.add_timing_choices(parser)
    options.add_analysis_options(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> int:
    """The exit status is 1 if any recording failed."""
    with lines_when_long():
        result = ts.batch(
            arguments.root,
            arguments.output,
            jobs=arguments.jobs,
            scheduler=arguments.scheduler,
            metadata=arguments.metadata,
            uem=arguments.uem,
            tiers=arguments.tiers,
            laughter_tiers=arguments.laughter_tiers,
            split=arguments.split,
            bridge=arguments.bridge,
            model=arguments.model,
            detector=arguments.detector,
            labellers=arguments.labellers,
            audio=arguments.audio,
            **options.given(arguments, ("names", "channels", "align", "columns", "time_unit", "encoding")),
        )
    _print_notes(result)
    if arguments.json:
        display.print_json(result.recordings)
    else:
        analysed = len(result.recordings) - len(result.failures) - result.reused
        counts = f"{analysed} analysed, {result.reused} done before, {len(result.failures)} failed"
        print(f"{counted(len(result.recordings), 'recording')}: {counts}")
        print(f"Index: {printable(str(arguments.output / 'index.html'))}")
    return 1 if result.failures else 0


def _print_notes(result: ts.Batch) -> None:
    skipped = [f"Skipped {entry.file}: {entry.reason}" for entry in result.skipped[:_MOST_LISTED]]
    if len(result.skipped) > _MOST_LISTED:
        skipped.append(f"The index lists all {len(result.skipped)} skipped files.")
    display.print_notes("batch", [*skipped, *result.notes])
    for entry in result.failures:
        display.print_notes(entry.recording, [f"failed: {entry.error}"])
