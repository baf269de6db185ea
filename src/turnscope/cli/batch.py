"""The `batch` command."""

from pathlib import Path
from typing import Any

import turnscope as ts
from turnscope.cli import display
from turnscope.cli.progress import lines_when_long
from turnscope.core.errors import counted, printable

_MOST_LISTED = 10


def batch(root: Path, output: Path, json: bool, **options: Any) -> int:
    """Analyse every recording under a folder, and write tables of them all."""
    with lines_when_long():
        result = ts.batch(root, output, **options)
    skipped = [f"Skipped {one.file}: {one.reason}" for one in result.skipped[:_MOST_LISTED]]
    skipped += [f"The index lists all {len(result.skipped)} skipped files."] * (len(result.skipped) > _MOST_LISTED)
    display.print_notes("batch", [*skipped, *result.notes])
    for entry in result.failures:
        display.print_notes(entry.recording, [f"failed: {entry.error}"])
    if json:
        display.print_json(result.recordings)
    else:
        done = len(result.recordings) - len(result.failures) - result.reused
        counts = f"{done} analysed, {result.reused} done before, {len(result.failures)} failed"
        print(
            f"{counted(len(result.recordings), 'recording')}: {counts}\nIndex: {printable(str(output / 'index.html'))}"
        )
    return int(bool(result.failures))
