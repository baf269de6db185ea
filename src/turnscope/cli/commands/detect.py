"""Find who speaks and laughs when in microphone tracks."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from turnscope.cli import display, options
from turnscope.cli.commands.convert import check_output, save_timings


def add_arguments(parser: ArgumentParser) -> None:
    options.add_output_timings(parser)
    parser.add_argument("--no-laughter", action="store_true", help="write speech only")
    text = "also write each track, aligned and with the others' turns faded out"
    parser.add_argument("--export-audio", type=Path, metavar="DIR", help=text)
    options.add_detector(parser, "--model")
    options.add_audio_inputs(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    from turnscope.detection.api import examine_recording, tracks_of
    from turnscope.detection.export import export_paths
    from turnscope.io.discovery.search import discover
    from turnscope.io.names import as_folder, unique_spellings
    from turnscope.io.output import check_writable

    exports = arguments.export_audio
    avoided = [arguments.output, exports] if exports else [arguments.output]
    selection = options.selection_of(arguments)
    recordings = discover(arguments.inputs, selection, audio_only=True, avoided=avoided).readable()
    check_output(arguments.output, recordings)
    export_folders = {}
    if exports:
        subfolders = unique_spellings([recording.name for recording in recordings], as_folder)
        audio = [path for recording in recordings for path in recording.audio]
        for recording in recordings:
            folder = exports if len(recordings) == 1 else exports / subfolders[recording.name]
            check_writable(export_paths(tracks_of(recording), folder).values(), audio)
            export_folders[recording.name] = folder

    laughter = not arguments.no_laughter
    detections = [examine_recording(recording, arguments.detector, laughter) for recording in recordings]
    save_timings([detection.conversation for detection in detections], arguments.output)
    for detection in detections:
        if exports:
            detection.export_audio(export_folders[detection.conversation.name])
        if arguments.json:
            display.print_json([detection.findings])
