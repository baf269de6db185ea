"""The report: one HTML file that needs no network."""

from functools import cache

import jinja2

from turnscope import __version__
from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans
from turnscope.core.time import clock
from turnscope.measures.laughter import shared
from turnscope.measures.results import Stats
from turnscope.report import shapes, text
from turnscope.turntaking.perplexity import Perplexity

# Okabe and Ito's colours, which stay apart for colour-blind readers. Rows are named, so they may repeat.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#e69f00")
_LARGEST_MATRIX = 24


def render(talk: Conversation, stats: Stats, turn_taking: Perplexity, baselines: dict[str, float | None]) -> str:
    whole = talk.observed.extent or Spans([(0, 1)])
    ((start, end),) = whole
    talkspurts = talk.talkspurts(stats.bridge)
    by_turns = sorted(stats.participants, key=lambda person: -person.turns)[:_LARGEST_MATRIX]
    in_matrix = {person.name for person in by_turns}
    return _template().render(
        talk=talk,
        stats=stats,
        turn_taking=turn_taking,
        baselines=baselines,
        start=start,
        end=end,
        talkspurts=talkspurts,
        overlap=Spans.union(talkspurts.values(), at_least=2),
        shared_laughter=Spans.union(shared(talk.laughter or {}).values()),
        holes=whole - talk.observed,
        line=shapes.Line.of(turn_taking.curve, talk.observed),
        colours={name: _COLOURS[row % len(_COLOURS)] for row, name in enumerate(talk.participants)},
        matrix_names=[name for name in talk.participants if name in in_matrix],
        follows={(pair.speaker, pair.next): pair.count for pair in stats.follows},
    )


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("turnscope.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(text=text, bars=shapes.bars, clock=clock, version=__version__)
    return environment.get_template("report.html")
