"""The main job: everything that turnscope can say about one conversation, and the folder that holds it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

import msgspec

from turnscope.core.conversation import Conversation
from turnscope.core.results import Result
from turnscope.core.time import BRIDGE
from turnscope.explain import explanation
from turnscope.explain.explanation import Explanation, explain
from turnscope.explain.registry import LabellerLike
from turnscope.explain.results import Act, HotSpot, Humour, Leader, Validation
from turnscope.io.files import read_text
from turnscope.io.formats import csv, rttm, stored, textgrid, uem
from turnscope.io.names import as_folder, distinct
from turnscope.io.output import write_files
from turnscope.loading import load
from turnscope.measures.results import TABLES, Stats
from turnscope.measures.stats import stats
from turnscope.turntaking.perplexity import Perplexity, with_baselines
from turnscope.turntaking.registry import DEFAULT, ModelLike

DEMO = Path(__file__).parent / "data"

_ACTIVITY: dict[str, Callable[[Conversation], str]] = {
    "activity.rttm": rttm.render,
    "activity.uem": uem.render,
    "activity.TextGrid": textgrid.render,
    "activity.csv": csv.render,
}
FILES = (
    "report.html",
    "analysis.json",
    *_ACTIVITY,
    *(f"{name}.csv" for name in (*TABLES, "perplexity", *explanation.TABLES)),
)
"""What `Analysis.save` writes."""


class _Stored(stored.Document, frozen=True):
    stats: Stats
    turn_taking: Perplexity
    baselines: dict[str, float | None]
    acts: list[Act] | None = None
    humour: list[Humour] | None = None
    hotspots: list[HotSpot] | None = None
    leader: Leader | None = None
    reliability: dict[str, Validation] = {}  # noqa: RUF012
    unavailable: dict[str, str] = {}  # noqa: RUF012


@dataclass(frozen=True)
class Analysis:
    conversation: Conversation
    stats: Stats
    turn_taking: Perplexity
    baselines: dict[str, float | None]
    """Perplexity under the `independent`, `edo` and `oracle` models, among which `turn_taking` can be placed."""
    explanation: Explanation = field(default_factory=Explanation)
    """Dialog acts, attempts to amuse, hot spots and the leader."""

    @classmethod
    def open(cls, path: str | PathLike[str]) -> Analysis:
        """Read back an `analysis.json`, or the folder that holds one, without measuring anything again."""
        file = Path(path, "analysis.json") if Path(path).is_dir() else Path(path)
        record = stored.decode(file, read_text(file), _Stored)
        explained = Explanation(**{name: getattr(record, name) for name in Explanation.__struct_fields__})
        return cls(record.conversation(file), record.stats, record.turn_taking, record.baselines, explained)

    def stored(self) -> Result:
        """The record that `analysis.json` holds; its `to_dict()` gives plain data."""
        talk = self.conversation
        measured = stored.Activity.of(talk), self.stats, self.turn_taking, self.baselines
        return _Stored(stored.FORMAT_VERSION, talk.name, *measured, **msgspec.structs.asdict(self.explanation))

    def to_html(self) -> str:
        """The text of `report.html`."""
        from turnscope.report.page import render

        return render(self.conversation, self.stats, self.turn_taking, self.baselines)

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write the report, the activity and the tables into `folder`, and return the report's path."""
        return save_all([self], folder)[0]

    def _files(self) -> dict[str, str]:
        tables = {
            **self.stats.tables(),
            "perplexity": self.turn_taking.table(),
            **self.explanation.tables(self.conversation.name),
        }
        return {
            "report.html": self.to_html(),
            "analysis.json": self.stored().to_json(),
            **{name: render(self.conversation) for name, render in _ACTIVITY.items()},
            **{f"{name}.csv": csv.render_table(table) for name, table in tables.items()},
        }


def analyze(
    talk: Conversation, *, bridge: float = BRIDGE, model: ModelLike = DEFAULT, labellers: Iterable[LabellerLike] = ()
) -> Analysis:
    """Statistics, perplexity under `model`, and labels. `bridge` is for the statistics; a model has its own.

    `labellers` take the place of the shipped models for their tasks.
    """
    predictability = with_baselines(talk, model, ("independent", "edo", "oracle"))
    return Analysis(talk, stats(talk, bridge=bridge), *predictability, explain(talk, labellers))


def save_all(analyses: Sequence[Analysis], folder: str | PathLike[str]) -> list[Path]:
    """Write one analysis into `folder`, or several into a subfolder each, and return the reports' paths."""
    names = [analysis.conversation.name for analysis in analyses]
    subfolders = distinct(names, as_folder)
    folders = [Path(folder, subfolders[name] if len(names) > 1 else "") for name in names]
    files = (
        (place / name, text)
        for place, analysis in zip(folders, analyses, strict=True)
        for name, text in analysis._files().items()
    )
    write_files(files, {source for analysis in analyses for source in analysis.conversation.sources})
    return [place / "report.html" for place in folders]


def demo() -> Analysis:
    """`analyze` on the example meeting: four synthetic voices, each on every other's track 15 dB down."""
    return analyze(load(DEMO / "demo"))
