"""Write who speaks and laughs when in another format."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

import turnscope as ts
from turnscope.cli import display, options

if TYPE_CHECKING:
    from turnscope.io.discovery.recording import Recording


def add_arguments(parser: ArgumentParser) -> None:
    options.add_output_timings(parser)
    options.add_inputs(parser)


def run(arguments: Namespace) -> None:
    from turnscope.io.discovery.search import discover
    from turnscope.loading.api import conversation_of

    recordings = discover(arguments.inputs, options.selection_of(arguments)).readable()
    check_output(arguments.output, recordings)
    save_timings([conversation_of(recording, arguments.detector) for recording in recordings], arguments.output)


def check_output(output: Path, recordings: list[Recording]) -> None:
    """Refuse, before any long work, a file that may not be written or whose format cannot hold the recordings."""
    from turnscope.io.output import check_writable
    from turnscope.io.writers import check_can_hold

    check_writable([output], [path for recording in recordings for path in recording.paths])
    check_can_hold([recording.name for recording in recordings], output)


def save_timings(talks: list[ts.Conversation], output: Path) -> None:
    """Write the conversations, and print their notes and what the format does not keep."""
    from turnscope.io.writers import notes_on_losses

    ts.save(talks, output)
    for talk in talks:
        display.print_notes(talk.name, [*talk.notes, *notes_on_losses(talk, output)])
