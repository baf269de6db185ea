"""Conversations from the objects of pandas and pyannote. Neither library is imported at run time."""

import copy
from pathlib import Path
from typing import TYPE_CHECKING

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, listed
from turnscope.core.spans import Spans
from turnscope.io.annotations.layout import Columns, Layout
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import assemble
from turnscope.io.discovery.grouping import group
from turnscope.io.names import natural_order
from turnscope.io.tables.header import timing_columns
from turnscope.io.tables.rows import read_rows
from turnscope.io.tables.text import TextTable

if TYPE_CHECKING:
    import pandas as pd
    from pyannote.core import Annotation, Timeline

_MAX_LISTED_COLUMNS = 20


def from_pandas(
    frame: pd.DataFrame, name: str = "conversation", *, columns: Columns | None = None, time_unit: str | None = None
) -> Conversation:
    """Make a conversation from a data frame that has one row for each span.

    Args:
        frame: The rows of one recording, with the columns that a CSV file may have: at least `start`, and `end` or
            `duration`, and usually `speaker`. Times are seconds or timedeltas.
        name: The recording's name, unless a column of the frame gives it.
        columns: The column for each role that the titles leave unclear, such as `{"start": "t0", "end": "t1"}`.
        time_unit: What the numbers count, such as `ms`, or `16000Hz` for samples.

    Returns:
        The conversation.

    Raises:
        InputError: If the columns for the times are missing, a row cannot be read, or the frame holds several
            recordings.

    Examples:
        >>> import pandas as pd
        >>> frame = pd.DataFrame({"speaker": ["Ann", "Bob", "Ann"], "start": [0, 3, 4.5], "end": [2.5, 4, 6]})
        >>> list(ts.from_pandas(frame).speech["Ann"])
        [(0.0, 2.5), (4.5, 6.0)]
    """
    header = [str(title) for title in frame.columns]
    layout = Layout.of(columns, time_unit, None)
    by_role = timing_columns(header, layout.columns)
    if not by_role:
        titles = listed(header, _MAX_LISTED_COLUMNS)
        raise InputError(
            f"a table needs columns called start, and end or duration, but has {titles}; name them with `columns`"
        )
    filled = frame.astype(object).where(frame.notna(), "")
    rows = [
        (number, [_cell_text(cell) for cell in row])
        for number, row in enumerate(filled.itertuples(index=False, name=None), 1)
    ]
    # A table without a column of speakers names its one participant after its file.
    file = TimingFile(Path("speaker"), "", layout=layout)
    try:
        recordings = read_rows(file, TextTable(header, by_role, rows))
    except InputError as error:
        raise InputError(f"row {error.line}: {error.cause}" if error.line else error.cause) from None
    if len(recordings) > 1:
        names = listed([timings.recording for timings in recordings])
        raise InputError(f"the table holds {len(recordings)} recordings ({names}); pass one")
    recordings[0].recording = recordings[0].recording or name
    return copy.replace(assemble(group(recordings)[0]), sources=())


def _cell_text(cell: object) -> str:
    """A cell as a CSV file would hold it. Timedeltas become seconds."""
    return f"{cell.total_seconds()}s" if hasattr(cell, "total_seconds") else str(cell)


def from_pyannote(
    annotation: Annotation, *, laughter: Annotation | None = None, observed: Timeline | None = None
) -> Conversation:
    """Make a conversation from `pyannote.core` objects, such as the output of a diarisation pipeline.

    Args:
        annotation: Who speaks when, in seconds. Its labels name the participants, and its `uri` the recording.
        laughter: Who laughs when. Without it, laughter is unknown rather than absent.
        observed: The regions that were annotated, as in a UEM file. The conversation is cropped to them.

    Returns:
        The conversation.

    Examples:
        >>> annotation = ts.Conversation({"Ann": [(0, 2.5)], "Bob": [(3, 4)]}, "call").to_pyannote()
        >>> talk = ts.from_pyannote(annotation)
        >>> talk.name, list(talk.speech["Bob"])
        ('call', [(3.0, 4.0)])
    """
    laughs = None if laughter is None else _spans_by_label(laughter)
    talk = Conversation(_spans_by_label(annotation), str(annotation.uri or "conversation"), laughter=laughs)
    if observed is None:
        return talk
    regions = Spans((segment.start, segment.end) for segment in observed)
    return copy.replace(talk, observed=talk.observed | regions).crop(regions=regions)


def _spans_by_label(annotation: Annotation) -> dict[str, list[tuple[float, float]]]:
    """Each label's segments in seconds, cut off at time zero."""
    spans: dict[str, list[tuple[float, float]]] = {}
    for segment, _, label in annotation.itertracks(yield_label=True):
        spans.setdefault(str(label), []).append((max(segment.start, 0), max(segment.end, 0)))
    return {name: spans[name] for name in sorted(spans, key=natural_order)}
