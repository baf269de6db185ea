"""The main job: everything that turnscope can say about one conversation, and the folder that holds it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import msgspec

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, quoted
from turnscope.core.results import Result
from turnscope.core.time import BRIDGE
from turnscope.io.discovery.inputs import is_audio
from turnscope.io.files import check_readable, read_text
from turnscope.io.formats import csv, rttm, stored, textgrid, uem
from turnscope.io.names import as_folder, distinct
from turnscope.io.output import write_files
from turnscope.labelling import explanation
from turnscope.labelling.explanation import Explanation, explain
from turnscope.labelling.registry import LabellerLike
from turnscope.labelling.results import Act, HotSpot, Humour, Leader, Validation
from turnscope.loading.api import load, with_soundtrack
from turnscope.measures.results import TABLES, Stats
from turnscope.measures.stats import stats
from turnscope.report.findings import Findings
from turnscope.turntaking.perplexity import Perplexity, with_baselines
from turnscope.turntaking.registry import DEFAULT, ModelLike

DEMO = Path(__file__).parents[1] / "data"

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


@dataclass(frozen=True, repr=False)
class Analysis(Findings):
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

    def to_html(self, audio: str = "none") -> str:
        """The text of `report.html`. `audio` may be `embed`; a link needs a folder to lead from."""
        return self._page(Path(), audio)

    def save(self, folder: str | PathLike[str], audio: str = "link") -> Path:
        """Write the report, the activity and the tables into `folder`, and return the report's path.

        The report can `link` to the conversation's audio, `embed` it, or have `none`.
        """
        return save_all([self], folder, audio)[0]

    def files(self, folder: Path, audio: str) -> dict[str, str]:
        """What `save` would write there."""
        talk = self.conversation
        tables = {**self.stats.tables(), "perplexity": self.turn_taking.table(), **self.explanation.tables(talk.name)}
        return {
            "report.html": self._page(folder, audio),
            "analysis.json": self.stored().to_json(),
            **{name: render(talk) for name, render in _ACTIVITY.items()},
            **{f"{name}.csv": csv.render_table(table) for name, table in tables.items()},
        }

    def _page(self, folder: Path, audio: str) -> str:
        from turnscope.report.page import render
        from turnscope.report.sound import sounds

        check_audio_choice(audio)
        return render(self, sounds(self.conversation, folder, audio))

    def _repr_html_(self) -> str:
        from html import escape

        frame = 'sandbox="allow-scripts" style="width:100%;height:720px;border:0"'
        return f'<iframe {frame} srcdoc="{escape(self.to_html())}"></iframe>'

    def __repr__(self) -> str:
        return f"<Analysis of {self.conversation!r}>"


def analyze(
    talk: Conversation,
    *,
    bridge: float = BRIDGE,
    model: ModelLike = DEFAULT,
    labellers: Iterable[LabellerLike] = (),
    soundtrack: str | PathLike[str] | None = None,
) -> Analysis:
    """Statistics, perplexity under `model`, and labels. `bridge` is for the statistics; a model has its own.

    `labellers` take the place of the shipped models for their tasks. `soundtrack` is audio for the report to play.
    """
    if soundtrack is not None:
        check_readable(Path(soundtrack))
        if not is_audio(Path(soundtrack)):
            raise InputError("is not an audio file or a video", soundtrack)
        talk = with_soundtrack(talk, [Path(soundtrack)])
    predictability = with_baselines(talk, model, ("independent", "edo", "oracle"))
    return Analysis(talk, stats(talk, bridge=bridge), *predictability, explain(talk, labellers))


def check_audio_choice(audio: str) -> None:
    if audio not in ("link", "embed", "none"):
        raise InputError(f"audio must be link, embed or none, not {quoted(str(audio))}")


def save_all(analyses: Sequence[Analysis], folder: str | PathLike[str], audio: str = "link") -> list[Path]:
    """Write one analysis into `folder`, or several into a subfolder each, and return the reports' paths."""
    names = [analysis.conversation.name for analysis in analyses]
    subfolders = distinct(names, as_folder)
    folders = [Path(folder, subfolders[name] if len(names) > 1 else "") for name in names]
    files = (
        (place / name, text)
        for place, analysis in zip(folders, analyses, strict=True)
        for name, text in analysis.files(place, audio).items()
    )
    write_files(files, {source for analysis in analyses for source in analysis.conversation.sources})
    return [place / "report.html" for place in folders]


def demo() -> Analysis:
    """`analyze` on the example meeting: four synthetic voices, each on every other's track 15 dB down."""
    return analyze(load(DEMO / "demo"))
