"""The report and a batch's index: each one HTML file that needs no network."""

from collections.abc import Sequence
from functools import cache
from urllib.parse import quote

import jinja2

from turnscope import __version__
from turnscope.core import sketch
from turnscope.core.time import clock
from turnscope.report import summary, text, timeline, wording
from turnscope.report.findings import Findings
from turnscope.report.index import Summary
from turnscope.report.moments import moments
from turnscope.report.sound import Sound
from turnscope.report.transfers import transfer_bins

_LARGEST_MATRIX = 24
_COLOURS = {
    "speech": sketch.SPEECH,
    "laughter": sketch.LAUGHTER,
    "paper": sketch.PAPER,
    "hole": sketch.HOLE,
    "hot": timeline.HOT,
    **timeline.ACT_COLOURS,
}


def render(findings: Findings, sounds: Sequence[Sound]) -> str:
    talk, stats, explanation = findings.conversation, findings.stats, findings.explanation
    in_matrix = {person.name for person in sorted(stats.participants, key=lambda p: -p.turns)[:_LARGEST_MATRIX]}
    return _template("report.html").render(
        **vars(findings),
        talk=talk,
        sentences=list(summary.sentences(findings)),
        chair=summary.chair(findings),
        data=timeline.timeline(findings, sounds),
        still=sketch.sketch("", talk.speech, talk.laughter or {}, talk.observed),
        sounds=sounds,
        act_types=sorted({act.type for act in explanation.acts or ()}),
        moments=moments(findings),
        bins=transfer_bins(findings) if stats.transitions else [],
        matrix_names=[name for name in talk.participants if name in in_matrix],
        follows={(pair.speaker, pair.next): pair.count for pair in stats.follows},
    )


def render_index(
    title: str,
    summaries: Sequence[Summary],
    folders: Sequence[str],
    failures: Sequence[tuple[str, str]],
    skipped: Sequence[tuple[str, str]],
) -> str:
    rows = [(f"./{quote(folder)}/report.html", one) for folder, one in zip(folders, summaries, strict=True)]
    seconds = sum(one.stats.duration for one in summaries)
    return _template("index.html").render(title=title, rows=rows, seconds=seconds, failures=failures, skipped=skipped)


@cache
def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("turnscope.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        text=text, wording=wording, act_group=timeline.act_group, colours=_COLOURS, clock=clock, version=__version__
    )
    return environment.get_template(name)
