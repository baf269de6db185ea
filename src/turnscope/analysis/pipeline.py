"""The main job: everything that turnscope can say about one conversation, and the folder that holds it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import msgspec

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, quoted
from turnscope.core.results import Result
from turnscope.core.time import BRIDGE_SECONDS
from turnscope.io.discovery.inputs import is_audio
from turnscope.io.files import check_readable, read_text
from turnscope.io.formats import csv, stored, textgrid
from turnscope.io.formats.nist import rttm, uem
from turnscope.io.names import as_folder, unique_spellings
from turnscope.io.output import write_files
from turnscope.labelling.explanation import TABLES as LABEL_TABLES
from turnscope.labelling.explanation import Explanation, explain
from turnscope.labelling.registry import LabellerLike
from turnscope.labelling.results import Act, HotSpot, Humour, Leader, Validation
from turnscope.loading.api import load, with_soundtrack
from turnscope.measures.results import TABLES as STATS_TABLES
from turnscope.measures.results import Stats
from turnscope.measures.stats import stats
from turnscope.report.findings import Findings
from turnscope.turntaking.perplexity import Perplexity, with_baselines
from turnscope.turntaking.registry import DEFAULT, ModelLike

DEMO = Path(__file__).parents[1] / "data"
"""The folder with the example meeting's tracks, in `demo`, and its true timings, in `demo.rttm`."""

_BASELINES = ("independent", "edo", "oracle")
_REPORT_FILE = "report.html"
_ANALYSIS_FILE = "analysis.json"
_ACTIVITY_FILES: dict[str, Callable[[Conversation], str]] = {
    "activity.rttm": rttm.render,
    "activity.uem": uem.render,
    "activity.TextGrid": textgrid.render,
    "activity.csv": csv.render,
}
FILES = (
    _REPORT_FILE,
    _ANALYSIS_FILE,
    *_ACTIVITY_FILES,
    *(f"{name}.csv" for name in (*STATS_TABLES, "perplexity", *LABEL_TABLES)),
)
"""The names of the files that `Analysis.save` writes."""


class _AnalysisDocument(stored.Document, frozen=True):
    """What `analysis.json` holds. The fields of `Explanation` stand at its top level."""

    stats: Stats
    turn_taking: Perplexity
    baselines: dict[str, float | None]
    acts: list[Act] | None = None
    humour: list[Humour] | None = None
    hotspots: list[HotSpot] | None = None
    leader: Leader | None = None
    reliability: dict[str, Validation] = msgspec.field(default_factory=dict)
    unavailable: dict[str, str] = msgspec.field(default_factory=dict)


@dataclass(frozen=True, repr=False)
class Analysis(Findings):
    """Everything that turnscope can say about one conversation, as `analyze` returns it.

    Its fields are `conversation`, `stats`, `turn_taking`, `baselines` and `explanation`. A notebook shows its report.

    Examples:
        >>> analysis = ts.analyze(ts.Conversation({"Ann": [(0, 4), (9, 12)], "Bob": [(3.5, 8)]}, name="call"))
        >>> analysis.save("out").as_posix()
        'out/report.html'
        >>> ts.Analysis.open("out")
        <Analysis of <Conversation 'call': 0:12, Ann, Bob>>
    """

    @classmethod
    def open(cls, path: str | PathLike[str]) -> Analysis:
        """Read a saved analysis back, without measuring anything again.

        Args:
            path: An `analysis.json`, or the folder that holds one.

        Returns:
            The analysis as it was saved.

        Raises:
            InputError: If the file is missing or damaged.
        """
        file = Path(path, _ANALYSIS_FILE) if Path(path).is_dir() else Path(path)
        document = stored.decode(file, read_text(file), _AnalysisDocument)
        explanation = Explanation(**{name: getattr(document, name) for name in Explanation.__struct_fields__})
        return cls(document.conversation(file), document.stats, document.turn_taking, document.baselines, explanation)

    def stored(self) -> Result:
        """The record that `analysis.json` holds. Its `to_dict()` gives plain data."""
        return _AnalysisDocument(
            stored.FORMAT_VERSION,
            self.conversation.name,
            stored.Activity.of(self.conversation),
            stats=self.stats,
            turn_taking=self.turn_taking,
            baselines=self.baselines,
            **msgspec.structs.asdict(self.explanation),
        )

    def to_html(self, audio: str = "none") -> str:
        """Render the report.

        Args:
            audio: `embed` to put the conversation's audio into the page, or `none`. With `link`, the page refers to
                the audio by its path from the working folder.

        Returns:
            The text of `report.html`.
        """
        return self._render_report(Path(), audio)

    def save(self, folder: str | PathLike[str], audio: str = "link") -> Path:
        """Write the report, `analysis.json`, the activity and the tables into a folder.

        Args:
            folder: The folder, which is made if need be.
            audio: Whether the report should `link` to the conversation's audio, `embed` it, or have `none`.

        Returns:
            The report's path.

        Raises:
            InputError: If one of the files would replace one that the conversation was read from.
        """
        return save_all([self], folder, audio)[0]

    def files(self, folder: Path, audio: str) -> dict[str, str]:
        """The text of each file that `save` would write into `folder`, by its name."""
        talk = self.conversation
        tables = {**self.stats.tables(), "perplexity": self.turn_taking.table(), **self.explanation.tables(talk.name)}
        return {
            _REPORT_FILE: self._render_report(folder, audio),
            _ANALYSIS_FILE: self.stored().to_json(),
            **{name: render(talk) for name, render in _ACTIVITY_FILES.items()},
            **{f"{name}.csv": csv.render_table(table) for name, table in tables.items()},
        }

    def _render_report(self, folder: Path, audio: str) -> str:
        # Jinja is slow to import, and an analysis that is not shown does not need it.
        from turnscope.report.page import render_report
        from turnscope.report.sound import playable_sounds

        check_audio_choice(audio)
        return render_report(self, playable_sounds(self.conversation, folder, audio))

    def _repr_html_(self) -> str:
        from html import escape

        attributes = 'sandbox="allow-scripts" style="width:100%;height:720px;border:0"'
        return f'<iframe {attributes} srcdoc="{escape(self.to_html())}"></iframe>'

    def __repr__(self) -> str:
        return f"<Analysis of {self.conversation!r}>"


def analyze(
    talk: Conversation,
    *,
    bridge: float = BRIDGE_SECONDS,
    model: ModelLike = DEFAULT,
    labellers: Iterable[LabellerLike] = (),
    soundtrack: str | PathLike[str] | None = None,
) -> Analysis:
    """Measure a conversation's statistics and perplexity, and label its dialog acts, humour, hot spots and leader.

    Args:
        talk: The conversation.
        bridge: For the statistics, gaps in one participant's speech that are shorter than this many seconds are closed
            first. The models apply their own bridging.
        model: The turn-taking model for the perplexity, or its name or file.
        labellers: Models of your own, or their files, which take the place of the shipped ones for their tasks.
        soundtrack: An audio or video file for the report to play.

    Returns:
        The analysis, whose `save` writes the report and the tables.

    Raises:
        InputError: If a model or the soundtrack cannot be used.

    Examples:
        >>> analysis = ts.analyze(ts.Conversation({"Ann": [(0, 4), (9, 12)], "Bob": [(3.5, 8)]}))
        >>> analysis.stats.overlap_seconds, len(analysis.stats.turns)
        (0.5, 3)
        >>> analysis.turn_taking.model, list(analysis.baselines)
        ('neural', ['independent', 'edo', 'oracle'])
    """
    if soundtrack is not None:
        check_readable(Path(soundtrack))
        if not is_audio(Path(soundtrack)):
            raise InputError("is not an audio file or a video", soundtrack)
        talk = with_soundtrack(talk, [Path(soundtrack)])
    turn_taking, baselines = with_baselines(talk, model, _BASELINES)
    return Analysis(talk, stats(talk, bridge=bridge), turn_taking, baselines, explain(talk, labellers))


def check_audio_choice(audio: str) -> None:
    """Raise `InputError` unless `audio` is a way in which a report can hold the audio."""
    if audio not in ("link", "embed", "none"):
        raise InputError(f"audio must be link, embed or none, not {quoted(str(audio))}")


def save_all(analyses: Sequence[Analysis], folder: str | PathLike[str], audio: str = "link") -> list[Path]:
    """Write one analysis into `folder`, or several into a subfolder each, and return the reports' paths."""
    if len(analyses) == 1:
        folders = [Path(folder)]
    else:
        names = [analysis.conversation.name for analysis in analyses]
        subfolders = unique_spellings(names, as_folder)
        folders = [Path(folder, subfolders[name]) for name in names]

    def rendered_files() -> Iterator[tuple[Path, str]]:
        """One analysis at a time, since embedded audio is large."""
        for destination, analysis in zip(folders, analyses, strict=True):
            for name, text in analysis.files(destination, audio).items():
                yield destination / name, text

    sources = [source for analysis in analyses for source in analysis.conversation.sources]
    write_files(rendered_files(), sources)
    return [destination / _REPORT_FILE for destination in folders]


def demo() -> Analysis:
    """Detect and analyse the example meeting: four synthetic voices, each on every other's track 15 dB down.

    Returns:
        The analysis. Its `conversation.sources` are the paths of the four audio tracks.

    Examples:
        >>> ts.demo().conversation.participants
        ('chair', 'designer', 'engineer', 'tester')
    """
    return analyze(load(DEMO / "demo"))
