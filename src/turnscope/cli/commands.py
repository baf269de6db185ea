"""The commands that measure timings. Each imports what it needs when it runs, so that small jobs start quickly.

`selection` is the options that `load_all` takes: which recording, which part of it, and under what names.
"""

from pathlib import Path
from typing import Any

import turnscope as ts
from turnscope.cli import display
from turnscope.core.errors import InputError, printable
from turnscope.core.time import BRIDGE


def demo(output: Path, json: bool) -> None:
    """Analyse the example meeting that ships with turnscope."""
    from turnscope.analysis.pipeline import DEMO

    analyze([DEMO / "demo"], output, BRIDGE, "neural", [], "link", None, json)


def analyze(
    inputs: list[Path],
    output: Path,
    bridge: float,
    model: str,
    labellers: list[Path],
    audio: str,
    soundtrack: Path | None,
    json: bool,
    **selection: Any,
) -> None:
    """Write a report, who spoke when, and tables into a folder."""
    from turnscope.analysis.pipeline import FILES, save_all
    from turnscope.io.discovery.inputs import Inputs
    from turnscope.io.output import check_writable
    from turnscope.labelling.explanation import chosen

    scorer, own, files = ts.turn_taking_model(model), chosen(labellers).values(), Inputs.of(inputs)
    if files.audio:
        check_writable([output / name for name in FILES], files.paths)
    talks = ts.load_all(inputs, **selection)
    if soundtrack and len(talks) > 1:
        raise InputError("a soundtrack goes with one recording; pick it with --recording", soundtrack)
    analyses = [ts.analyze(talk, bridge=bridge, model=scorer, labellers=own, soundtrack=soundtrack) for talk in talks]
    for analysis, report in zip(analyses, save_all(analyses, output, audio), strict=True):
        display.print_notes(analysis.stats.recording, analysis.stats.notes)
        if json:
            display.print_json([analysis.stored()])
            continue
        if len(analyses) == 1:
            display.print_stats(analysis.stats, everything=False)
        print(f"Report: {printable(str(report))}")


def convert(inputs: list[Path], output: Path, **selection: Any) -> None:
    """Write who speaks and laughs when in another format."""
    from turnscope.io.discovery.inputs import Inputs
    from turnscope.io.output import check_writable
    from turnscope.io.writers import losses, writer

    check_writable([output], Inputs.of(inputs).paths)
    writer(output)
    talks = ts.load_all(inputs, **selection)
    ts.save(talks, output)
    for talk in talks:
        display.print_notes(talk.name, [*talk.notes, *losses(talk, output)])


def stats(inputs: list[Path], bridge: float, json: bool, **selection: Any) -> None:
    """Measure talk time, turns, gaps, overlaps and laughter."""
    for talk in ts.load_all(inputs, **selection):
        result = ts.stats(talk, bridge=bridge)
        display.print_notes(talk.name, result.notes)
        if json:
            display.print_json([result])
        else:
            display.print_stats(result)


def perplexity(inputs: list[Path], model: str, json: bool, **selection: Any) -> None:
    """Measure how predictable, and how human, the turn-taking is."""
    scorer = ts.turn_taking_model(model)
    results = []
    for talk in ts.load_all(inputs, **selection):
        display.print_notes(talk.name, talk.notes)
        results.append(ts.perplexity(talk, scorer))
    if json:
        display.print_json(results)
    else:
        display.print_perplexities(results)


def compare(a: Path, b: Path, bridge: float, model: str, json: bool, **selection: Any) -> None:
    """Set two recordings, or two sets of them, side by side."""
    from turnscope.loading.sets import load_each

    scorer = ts.turn_taking_model(model)
    sides = load_each([a, b], **selection)
    for talk in (*sides[0], *sides[1]):
        display.print_notes(talk.name, talk.notes)
    result = ts.compare(sides[0], sides[1], bridge=bridge, model=scorer)
    if json:
        display.print_json([result])
    else:
        display.print_comparison(result)


def score(
    reference: Path,
    hypothesis: Path,
    collar: float,
    skip_overlap: bool,
    by_name: bool,
    eer: bool,
    json: bool,
    **selection: Any,
) -> None:
    """Measure diarisation and detection error against a reference."""
    from turnscope.loading.sets import load_pairs

    pairs, notes = load_pairs(reference, hypothesis, **selection)
    display.print_notes("score", notes)
    results = [ts.score(*pair, collar=collar, skip_overlap=skip_overlap, by_name=by_name, eer=eer) for pair in pairs]
    results.append(ts.Score.pooled(results))
    if json:
        display.print_json(results)
    else:
        display.print_scores(results)
