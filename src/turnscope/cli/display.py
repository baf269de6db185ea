"""Results on standard output, and notes on standard error."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from turnscope.core.errors import counted, printable

if TYPE_CHECKING:
    from turnscope.analysis.comparison import Comparison
    from turnscope.core.results import Result, Table
    from turnscope.labelling.results import Validation
    from turnscope.measures.results import Stats
    from turnscope.measures.score import Score
    from turnscope.prediction.api import Prediction
    from turnscope.turntaking.perplexity import Perplexity


def print_json(results: Iterable[Result]) -> None:
    """Always UTF-8, whatever the terminal's encoding."""
    for result in results:
        sys.stdout.buffer.write(result.to_json().encode())
    sys.stdout.flush()


def print_notes(recording: str, notes: Iterable[str]) -> None:
    for note in notes:
        print(printable(f"{recording}: {note}"), file=sys.stderr)


def print_table(table: Table) -> None:
    """Columns as wide as their content, whatever the terminal's width, so that no name or figure is cut."""
    # A heading of several words takes two lines, the break before its last word.
    headings = [column.rpartition(" ")[::2] for column in table.columns]
    above, below = zip(*headings, strict=True)
    rows = [
        *([above] if any(above) else []),
        below,
        *([printable(str(c)) for c in row] for row in table.rows),
    ]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    rows.insert(len(rows) - len(table.rows), ["-" * width for width in widths])
    for row in rows:
        fill = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        print("  ".join([row[0] + fill[0], *map(str.__add__, fill[1:], row[1:], strict=False)]).rstrip())


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def print_stats(stats: Stats, everything: bool = True) -> None:
    from turnscope.report import text

    facts = ", ".join(f"{name.lower()} {value}" for name, value in text.headlines(stats).items())
    print(f"{printable(stats.recording)}: {facts}\n")
    tables = [text.talk_table]
    if everything:
        overlaps = [text.overlap_table, text.stopping_table] if stats.within_overlaps is not None else []
        tables += [text.response_table, *overlaps, text.interval_table]
        tables += [text.laughter_table, text.degree_table] if stats.laugh_bouts else []
    for table in tables:
        print_table(table(stats))
        print()


def print_scores(scores: list[Score]) -> None:
    """Percentages, with the pooled row last."""
    from turnscope.core.results import Table

    columns = [
        "Recording",
        "Speech s",
        "DER %",
        "Miss %",
        "False-alarm %",
        "Confusion %",
        "Precision %",
        "Recall %",
        "F %",
    ]
    rows = []
    for score in scores:
        track = score.detection
        rates = [
            score.der,
            score.miss,
            score.false_alarm,
            score.confusion,
            track.precision,
            track.recall,
            track.f_score,
        ]
        if scores[-1].detection.equal_error_rate is not None:
            rates.append(track.equal_error_rate)
        cells = ("n/a" if rate is None else f"{100 * rate:.2f}" for rate in rates)
        rows.append([score.recording, f"{score.seconds.speech:.2f}", *cells])
    print_table(Table([*columns, "EER %"][: len(rows[0])], rows))


def print_perplexities(results: list[Perplexity]) -> None:
    from turnscope.core.results import Table
    from turnscope.report.text import finding, number

    columns = ["Recording", "Model", "Speakers", "Frames", "Perplexity", "Human percentile", "Human likeness"]
    rows = []
    for result in results:
        percentile = 100 * result.among_humans.fraction_below if result.among_humans else None
        figures = number(result.perplexity, ".4f"), number(percentile, ".0f"), number(result.human_likeness, ".2f")
        rows.append((result.recording, result.model, result.speakers, result.frames, *figures))
    print_table(Table(columns, rows))
    lines = [printable(f"{result.recording}: {finding(one)}") for result in results for one in result.findings]
    if lines:
        print("", *lines, sep="\n")


def print_comparison(result: Comparison) -> None:
    from turnscope.core.errors import counted
    from turnscope.core.results import Table
    from turnscope.report.text import NOT_AVAILABLE, length, number

    for name, side in (("A", result.a), ("B", result.b)):
        print(
            f"{name}: {counted(side.recordings, 'recording')}, {length(side.duration)}; resampled by {side.resampled}"
        )
    rows = []
    for measure in result.measures:
        low, high = measure.interval or (0, 0)
        interval = f"{low:+.3f} to {high:+.3f}" if measure.interval else NOT_AVAILABLE
        figures = number(measure.a, ".3f"), number(measure.b, ".3f"), number(measure.difference, "+.3f")
        rows.append((measure.name, *figures, interval, "" if low <= 0 <= high else "*"))
    print()
    print_table(Table(["Measure", "A", "B", "B-A", "95% interval", ""], rows))
    print("\nLengths and offsets are medians in seconds. * marks an interval without zero.")


def print_prediction(result: Prediction) -> None:
    from turnscope.core.results import Table

    rows = []
    for pause in result.pauses:
        other = max((name for name in pause.next if name != pause.speaker), key=pause.next.__getitem__, default="")
        then = "" if pause.actual is None else "went on" if pause.actual == pause.speaker else pause.actual
        rows.append(
            (
                pause.speaker,
                f"{pause.time:.2f}",
                f"{pause.p_shift:.0%}",
                other and f"{other} {pause.next[other]:.0%}",
                then,
            )
        )
    print(f"{printable(result.recording)}: {counted(len(rows), 'pause')}")
    if rows:
        print_table(Table(["speaker", "stops, s", "speaker change", "likeliest other", "in fact"], rows))


def print_labels(table: Table) -> None:
    from turnscope.core.results import Table

    def shown(cell: object) -> str:
        return "n/a" if cell is None else f"{cell:.2f}" if isinstance(cell, float) else str(cell)

    print_table(Table(table.columns, [[*map(shown, row)] for row in table.rows]))


def validated(how: Validation) -> str:
    interval = f" (95% interval {how.interval[0]:.0%} to {how.interval[1]:.0%})" if how.interval else ""
    measured = f"cross-validated {how.measure} over {counted(how.recordings, 'recording')} is {how.value:.1%}{interval}"
    return f"{measured}; chance, always the commonest label, is {how.chance:.1%}"


def print_label_scores(how: Validation) -> None:
    from turnscope.core.results import Table
    from turnscope.report.text import number

    unit = {"acts": "Frames", "humour": "Frames", "hotspots": "Windows"}.get(how.task, "Examples")
    rows = [
        [s.label, str(s.count), *(number(value, ".0%") for value in (s.precision, s.recall, s.f))] for s in how.labels
    ]
    print_table(Table(["Label", unit, "Precision", "Recall", "F"], rows))
