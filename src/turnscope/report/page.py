"""The report and a batch's index: each one HTML file that needs no network."""

from collections.abc import Sequence
from functools import cache
from urllib.parse import quote

import jinja2

from turnscope import __version__
from turnscope.core import sketch
from turnscope.core.time import format_clock
from turnscope.measures.results import Stats
from turnscope.report import summary, text, timeline, wording
from turnscope.report.findings import Findings
from turnscope.report.index import RecordingSummary
from turnscope.report.moments import moments
from turnscope.report.sound import Sound
from turnscope.report.transfers import transfer_bins

_MOST_MATRIX_ROWS = 24
_COLOURS = {
    "speech": sketch.SPEECH,
    "laughter": sketch.LAUGHTER,
    "paper": sketch.PAPER,
    "hole": sketch.HOLE,
    "hot": timeline.HOT_SPOT_COLOUR,
    **timeline.ACT_COLOURS,
}
"""The pages' CSS variables."""


def render_report(findings: Findings, sounds: Sequence[Sound]) -> str:
    """The text of `report.html`, which plays `sounds` together."""
    talk = findings.conversation
    stats = findings.stats
    return _template("report.html").render(
        talk=talk,
        stats=stats,
        turn_taking=findings.turn_taking,
        baselines=findings.baselines,
        explanation=findings.explanation,
        sentences=list(summary.sentences(findings)),
        chair=summary.chair(findings),
        data=timeline.timeline_json(findings, sounds),
        still=sketch.sketch("", talk.speech, talk.laughter or {}, talk.observed),
        sounds=sounds,
        act_types=sorted({act.type for act in findings.explanation.acts or ()}),
        moments=moments(findings),
        bins=transfer_bins(talk, stats) if stats.transitions else [],
        matrix_names=_matrix_names(stats),
        follows={(pair.speaker, pair.next): pair.count for pair in stats.follows},
    )


def _matrix_names(stats: Stats) -> list[str]:
    """The participants in the matrix of who follows whom: those with the most turns, in the conversation's order."""
    by_turns = sorted(stats.participants, key=lambda person: -person.turns)
    shown = {person.name for person in by_turns[:_MOST_MATRIX_ROWS]}
    return [person.name for person in stats.participants if person.name in shown]


def render_index(
    title: str,
    summaries: Sequence[RecordingSummary],
    folders: Sequence[str],
    failures: Sequence[tuple[str, str]],
    skipped: Sequence[tuple[str, str]],
) -> str:
    """The text of a batch's `index.html`.

    `folders` holds the folder of each summary's report. `failures` and `skipped` hold names, each with its reason.
    """
    links = [f"./{quote(folder)}/report.html" for folder in folders]
    return _template("index.html").render(
        title=title,
        rows=list(zip(links, summaries, strict=True)),
        seconds=sum(recording.stats.duration for recording in summaries),
        failures=failures,
        skipped=skipped,
    )


@cache
def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("turnscope.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(text=text, wording=wording, colours=_COLOURS, clock=format_clock, version=__version__)
    return environment.get_template(name)
