"""Show how the input is understood: recordings, tiers, columns, channels, and what is left out."""

from argparse import ArgumentParser, Namespace

import turnscope as ts
from turnscope.cli import display, options
from turnscope.core.errors import counted, printable
from turnscope.core.time import format_clock


def add_arguments(parser: ArgumentParser) -> None:
    options.add_audio_inputs(parser)
    options.add_timing_choices(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> int:
    """The exit status is 2 if any recording cannot be read, as it would be for any other command."""
    from turnscope.loading.inspection import inspect_selected

    inspections = inspect_selected(arguments.inputs, options.selection_of(arguments))
    if arguments.json:
        display.print_json(inspections)
    else:
        _print(inspections)
    problems = [inspection.problem for inspection in inspections if inspection.problem]
    display.print_notes("turnscope", problems)
    return 2 if problems else 0


def _print(inspections: list[ts.Inspection]) -> None:
    lines = [counted(len(inspections), "recording")]
    for inspection in inspections:
        lines += ["", *_describe(inspection)]
    if inspections[0].left_out:
        lines += ["", "Left out", *(f"  {file.path}: {file.reason}" for file in inspections[0].left_out)]
    print(*map(printable, lines), sep="\n")


def _describe(inspection: ts.Inspection) -> list[str]:
    if inspection.problem:
        return [f"{inspection.recording}: cannot be read", f"  {inspection.problem}"]
    people = counted(len(inspection.participants), "participant")
    lines = [f"{inspection.recording}: {people}, {format_clock(inspection.duration or 0)}"]
    for file in inspection.files:
        lines.append(f"  {file.path}: {file.format}")
        lines += [f"    {part.kind} {part.name!r}: {part.use}" for part in file.parts]
    for person in inspection.participants:
        if person.speech_seconds is not None:
            laughter = "" if person.laughter_seconds is None else f", {person.laughter_seconds:.1f} s of laughter"
            lines.append(f"  {person.name}: {person.speech_seconds:.1f} s of speech{laughter}")
    return [*lines, *(f"  Note: {note}" for note in inspection.notes)]
