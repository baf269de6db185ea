"""Make docs/api.md from the docstrings: python docs/reference.py"""

import re
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name

import griffe

import turnscope

PAGE = Path(__file__).with_name("api.md")
INTRODUCTION = """\
# API reference

Every name in the `turnscope` namespace, which the examples call `ts`, and the objects that those return. Times are
seconds. [Python](python.md) is the shorter tour. This page is made from the docstrings by `docs/reference.py`.
"""

SECTIONS = {
    "Conversations": ("core", "loading", "io"),
    "Detection": ("detection",),
    "Measures and analyses": ("measures", "analysis", "batching"),
    "Turn-taking models": ("turntaking",),
    "Labels": ("labelling",),
    "Prediction and prosody": ("prediction", "live", "prosodics"),
    "Rendering": ("synthesis",),
}
"""The packages whose names each section holds."""

RETURNED = (
    "analysis.comparison.Compared",
    "analysis.comparison.Side",
    "batching.corpus.Entry",
    "batching.corpus.Skipped",
    "core.results.Result",
    "detection.results.Findings",
    "detection.results.Laugh",
    "io.corpora.base.Corpus",
    "labelling.explanation.Explanation",
    "labelling.labeller.Labeller",
    *(f"labelling.results.{name}" for name in ("Act", "Humour", "HotSpot", "Utterance", "Person", "Leader")),
    "labelling.results.Validation",
    "labelling.results.LabelScore",
    "live.events.Event",
    *(f"loading.inspection.{name}" for name in ("InspectedFile", "InspectedParticipant", "UnreadFile")),
    "io.annotations.layout.Part",
    *(f"measures.records.{name}" for name in ("ParticipantStats", "Summary", "Histogram", "Turn", "Transfer")),
    *(f"measures.records.{name}" for name in ("Follows", "Degrees", "DegreeTransition")),
    "measures.score.Seconds",
    "measures.score.DetectionScore",
    "prediction.api.Pause",
    "prosodics.spectrogram.Spectrogram",
    "turntaking.base.TurnTakingModel",
    "turntaking.base.Scores",
    "turntaking.curve.Curve",
    "turntaking.curve.Moment",
    "turntaking.likeness.Finding",
    "turntaking.likeness.Placement",
)
"""Classes that users get from the public names, and never make themselves."""

INTERNAL = {
    *("stored", "restore", "check", "kind", "files", "to_json", "table", "tables", "of", "at", "cut_to", "find"),
    *(
        "TurnTakingModel.frames",
        "fit_frames",
        "score_frames",
        "sample_frames",
        "sample_names",
        "models_laughter",
        "setting_names",
    ),
    *("arrays", "SMOOTHING", "AXES", "log_transition", "log_transitions", "lies_within", "is_in"),
    *("Detection.tracks", "Spans.from_ticks", "Spans.covered_before"),
    *("Labeller.fit", "decision_function", "calibrate", "Labeller.predict", "configure", "Labeller.label"),
    *("why_unavailable", "validation_for", "Validation.precision", "personal_temperatures", "NGram.events", "of_spans"),
}
"""Members that other parts of turnscope use, and that are no part of its API."""


def public_objects() -> list[griffe.Class | griffe.Function]:
    package = griffe.load("turnscope", search_paths=[Path(turnscope.__path__[0]).parent], docstring_parser="google")
    named = [package[name].final_target for name in turnscope.__all__]
    return [*named, *(package[path] for path in RETURNED)]


def members_of(cls: griffe.Class, documented: list[griffe.Class | griffe.Function]) -> list[griffe.Object]:
    """Its fields, properties and methods, but for those that it has from a class with an entry of its own."""
    bases = [base for base in cls.mro() if base in documented]
    members = []
    for name, member in cls.all_members.items():
        is_public = not name.startswith("_") and name not in INTERNAL and f"{cls.name}.{name}" not in INTERNAL
        is_from_base = any(name in base.all_members for base in bases)
        if is_public and not is_from_base:
            members.append(member.final_target if member.is_alias else member)
    return members


def value_of(default: griffe.Expr | str) -> str:
    """A default as it is written, or the value of the constant that it names."""
    if isinstance(default, griffe.ExprName) and default.name.isupper():
        return repr(resolve_name(default.canonical_path))
    return str(default)


def signature(name: str, parameters: griffe.Parameters) -> str:
    parts = []
    for parameter in parameters:
        if parameter.name in ("self", "cls"):
            continue
        if parameter.kind is griffe.ParameterKind.keyword_only and "*" not in parts:
            parts.append("*")
        parts.append(parameter.name if parameter.default is None else f"{parameter.name}={value_of(parameter.default)}")
    return f"{name}({', '.join(parts)})"


def one_line(text: str) -> str:
    return " ".join(text.split())


def paragraphs(documented: griffe.Object) -> Iterator[str]:
    """A docstring as Markdown."""
    for section in documented.docstring.parse("google", returns_multiple_items=False, returns_named_value=False):
        match section.kind.value:
            case "text":
                yield section.value
            case "parameters" | "attributes":
                yield "\n".join(f"- `{entry.name}`: {one_line(entry.description)}" for entry in section.value)
            case "returns" | "yields":
                yield " ".join(f"**Returns.** {one_line(entry.description)}" for entry in section.value)
            case "raises":
                yield " ".join(
                    f"**Raises** `{entry.annotation}`. {one_line(entry.description)}" for entry in section.value
                )
            case "examples":
                for kind, text in section.value:
                    code = re.sub(r" +# doctest:.*", "", text)
                    yield f"```python\n{code}\n```" if kind.value == "examples" else text
            case other:
                raise ValueError(f"the docstring of {documented.path} has a section of the unknown kind {other}")


def entry(
    documented: griffe.Class | griffe.Function, everything: list[griffe.Class | griffe.Function]
) -> Iterator[str]:
    is_named = documented.name in turnscope.__all__
    yield f"### {documented.name}"
    if is_named and (documented.is_function or "__init__" in documented.all_members):
        yield f"`{signature(f'ts.{documented.name}', documented.parameters)}`"
    yield from paragraphs(documented)
    if documented.is_function:
        return
    bases = [base.name for base in documented.mro() if base in everything]
    if bases:
        yield f"It has all that [{bases[0]}](#{bases[0].lower()}) has."
    members = members_of(documented, everything)
    attributes = [member for member in members if member.is_attribute]
    if attributes:
        rows = [
            f"| `{member.name}` | {one_line(member.docstring.value).replace('|', '\\|')} |" for member in attributes
        ]
        yield "\n".join(["| attribute | is |", "|---|---|", *rows])
    for method in members:
        if method.is_function:
            yield f"**`{signature(f'{documented.name}.{method.name}', method.parameters)}`**"
            yield from paragraphs(method)


def page() -> str:
    everything = public_objects()
    blocks = [INTRODUCTION.rstrip()]
    for title, packages in SECTIONS.items():
        blocks.append(f"## {title}")
        for package in packages:
            for documented in everything:
                if documented.path.split(".")[1] == package:
                    blocks += entry(documented, everything)
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
