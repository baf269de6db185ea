"""Measure fundamental frequency variation and other prosody in every frame."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from turnscope.cli import display, options
from turnscope.core.errors import InputError

_FIGURE_SECONDS = 10


def add_arguments(parser: ArgumentParser) -> None:
    text = "the audio files of one recording, or their folder"
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help=text)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help=".npz or .csv")
    text = "all twelve (the default), or the seven of ffv alone"
    parser.add_argument("--features", type=str.lower, choices=["all", "ffv"], default="all", help=text)
    text = "also draw the FFV spectrogram: .png, .svg or .pdf"
    parser.add_argument("--figure", type=Path, metavar="FILE", help=text)
    parser.add_argument("--start", type=options.seconds, default=0.0, metavar="TIME", help="where the figure starts")
    text = f"where it ends (default: {_FIGURE_SECONDS} s later)"
    parser.add_argument("--end", type=options.seconds, metavar="TIME", help=text)
    options.add_track_choices(parser)


def run(arguments: Namespace) -> None:
    from turnscope.detection.api import only_recording, tracks_of
    from turnscope.detection.pipeline import aligned
    from turnscope.io.output import check_writable, write_files
    from turnscope.prosodics.features import format_of, prosody_of
    from turnscope.prosodics.spectrogram import spectrograms_of

    figure = arguments.figure
    recording = only_recording(arguments.inputs, options.selection_of(arguments))
    check_writable([arguments.output, figure] if figure else [arguments.output], recording.audio)
    format_of(arguments.output)
    if not figure and (arguments.start or arguments.end):
        raise InputError("--start and --end choose the part that --figure draws")
    display.print_notes(recording.name, recording.notes)
    tracks = aligned(tracks_of(recording), recording.align)
    if figure:
        from turnscope.prosodics.figure import render_panels

        start = arguments.start
        end = start + _FIGURE_SECONDS if arguments.end is None else arguments.end
        drawings = {name: spectrogram.plot for name, spectrogram in spectrograms_of(tracks, start, end).items()}
        write_files([(figure, render_panels(drawings, figure))], recording.audio)
    prosody = prosody_of(tracks, arguments.features)
    prosody.save(arguments.output)
    display.print_notes(recording.name, prosody.notes)
