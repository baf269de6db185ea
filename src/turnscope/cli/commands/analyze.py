"""Write a report, who spoke when, and tables into a folder."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import turnscope as ts
from turnscope.cli import display, options
from turnscope.cli.commands.stats import print_stats
from turnscope.core.errors import InputError, printable


def add_arguments(parser: ArgumentParser) -> None:
    options.add_output_folder(parser)
    options.add_inputs(parser)
    options.add_analysis_options(parser)
    text = "for timings: the audio to listen to in the report"
    parser.add_argument("--soundtrack", type=Path, metavar="FILE", help=text)
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    from turnscope.analysis.pipeline import FILES
    from turnscope.io.discovery.search import discover
    from turnscope.io.output import check_writable
    from turnscope.labelling.explanation import labellers_by_task
    from turnscope.loading.api import conversation_of

    model = ts.turn_taking_model(arguments.model)
    labellers = labellers_by_task(arguments.labellers).values()
    soundtrack = arguments.soundtrack
    avoided = [arguments.output, soundtrack] if soundtrack else [arguments.output]
    recordings = discover(arguments.inputs, options.selection_of(arguments), avoided=avoided).readable()
    if len(recordings) == 1:
        check_writable([arguments.output / name for name in FILES], recordings[0].paths)
    elif soundtrack:
        raise InputError("a soundtrack goes with one recording; pick it with --recording", soundtrack)
    analyses = []
    for recording in recordings:
        talk = conversation_of(recording, arguments.detector)
        analysis = ts.analyze(talk, bridge=arguments.bridge, model=model, labellers=labellers, soundtrack=soundtrack)
        analyses.append(analysis)
    save_and_show(analyses, arguments.output, arguments.audio, arguments.json)


def save_and_show(analyses: list[ts.Analysis], folder: Path, audio: str, as_json: bool) -> None:
    from turnscope.analysis.pipeline import save_all

    reports = save_all(analyses, folder, audio)
    for analysis, report in zip(analyses, reports, strict=True):
        display.print_notes(analysis.stats.recording, analysis.stats.notes)
        if as_json:
            display.print_json([analysis.stored()])
            continue
        if len(analyses) == 1:
            print_stats(analysis.stats, everything=False)
        print(f"Report: {printable(str(report))}")
