"""The commands. Each imports what it needs when it runs, so that `--help` and small jobs start quickly.

`selection` is the options that `load_all` takes: which recording, which part of it, and under what names.
"""

from pathlib import Path
from typing import Any

import turnscope as ts
from turnscope.cli import display
from turnscope.core.errors import InputError, counted, printable
from turnscope.core.time import BRIDGE, clock


def demo(output: Path, json: bool) -> None:
    """Analyse the example meeting that ships with turnscope."""
    from turnscope.analysis import DEMO

    analyze([DEMO / "demo"], output, BRIDGE, "neural", json)


def analyze(inputs: list[Path], output: Path, bridge: float, model: str, json: bool, **selection: Any) -> None:
    """Write a report, who spoke when, and tables into a folder."""
    from turnscope.analysis import FILES, save_all
    from turnscope.io.inputs import Inputs
    from turnscope.io.output import check_writable

    scorer, files = ts.turn_taking_model(model), Inputs.of(inputs)
    if files.audio:
        check_writable([output / name for name in FILES], files.paths)
    analyses = [ts.analyze(talk, bridge=bridge, model=scorer) for talk in ts.load_all(inputs, **selection)]
    for analysis, report in zip(analyses, save_all(analyses, output), strict=True):
        display.print_notes(analysis.stats.recording, analysis.stats.notes)
        if json:
            display.print_json([analysis.stored()])
            continue
        if len(analyses) == 1:
            display.print_stats(analysis.stats, everything=False)
        print(f"Report: {printable(str(report))}")


def detect(
    inputs: list[Path],
    output: Path,
    no_laughter: bool,
    export_audio: Path | None,
    detector: str,
    json: bool,
    names: list[str] | None,
    recording: str | None,
    **region: Any,
) -> None:
    """Find who speaks and laughs when in microphone tracks."""
    from turnscope.detection.export import targets
    from turnscope.io.output import check_writable
    from turnscope.io.writers import losses, writer
    from turnscope.loading import Regions, examine_within, open_tracks

    tracks = open_tracks(inputs, names=names)
    check_writable([output, *(targets(tracks, export_audio).values() if export_audio else ())], tracks.paths)
    writer(output)
    found = examine_within(tracks, Regions(**region), recording, detector, laughter=not no_laughter)
    talk = found.conversation
    ts.save(talk, output)
    display.print_notes(talk.name, [*talk.notes, *losses(talk, output)])
    if export_audio:
        found.export_audio(export_audio)
    if json:
        display.print_json([found.findings])


def convert(inputs: list[Path], output: Path, **selection: Any) -> None:
    """Write who speaks and laughs when in another format."""
    from turnscope.io.inputs import Inputs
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
    from turnscope.recordings import load_each

    scorer = ts.turn_taking_model(model)
    sides = load_each([a, b], **selection)
    for talk in (*sides[0], *sides[1]):
        display.print_notes(talk.name, talk.notes)
    result = ts.compare(sides[0], sides[1], bridge=bridge, model=scorer)
    if json:
        display.print_json([result])
    else:
        display.print_comparison(result)


def train(task: str, inputs: list[Path], output: Path, model: str, labels: Path | None, **options: Any) -> None:
    """Fit a model to your own recordings."""
    from turnscope.io.output import check_writable
    from turnscope.recordings import load_labelled, load_recordings
    from turnscope.turntaking.registry import unfitted_model

    selection = {name: options.pop(name) for name in ("uem", "tiers", "laughter_tiers", "split", "detector")}
    check_writable([output], inputs)
    if task == "laughter":
        if options or model != "neural":
            raise InputError(f"--{next(iter(options), 'model')} is for turn-taking models")
        detector = selection.pop("detector")
        examples = load_labelled(inputs, labels, **selection)
        talks = [talk for _, talk in examples]
        ts.train_laughter(examples, detector).save(output)
    else:
        if labels:
            raise InputError("a turn-taking model needs no --labels")
        blank = unfitted_model(model, options)
        talks = load_recordings(inputs, **selection)
        blank.fit(talks).save(output)
    for talk in talks:
        display.print_notes(talk.name, talk.notes)
    heard = f"{counted(len(talks), 'recording')}, {clock(sum(talk.duration for talk in talks))} in all"
    print(f"Fitted a {task} model of kind {model} to {heard}: {printable(str(output))}")


def simulate(
    participants: int | None, duration: float | None, seed: int | None, output: Path, model: str, **audio: Any
) -> None:
    """Make up who speaks and laughs when in a conversation, and with --voices how it sounds."""
    from dataclasses import replace

    from turnscope.io.output import check_writable
    from turnscope.io.writers import losses, writer

    voices, laughs, timings = (audio.get(name) for name in ("voices", "laughs", "timings"))
    if audio and not voices:
        raise InputError(f"--{next(iter(audio))} needs --voices")
    if not voices:
        check_writable([output])
        writer(output)
    elif output.suffix and not output.is_dir():
        raise InputError("with --voices the output is a folder of tracks; give a name without an extension", output)
    if timings:
        if participants is not None:
            raise InputError("--timings has its own participants; leave out --participants")
        talk = ts.load(timings)
        talk = talk if duration is None else talk.crop(end=duration + next(iter(talk.observed))[0])
    elif participants is None or duration is None:
        raise InputError("give --participants and --duration, or --timings and --voices")
    else:
        talk = ts.simulate(participants, duration, seed=seed, model=model)
    talk = replace(talk, name=output.resolve().stem)
    if voices:
        room = ts.Room(**{name: value for name, value in audio.items() if not isinstance(value, Path)})
        ts.render(talk, voices, room, laughs=laughs, seed=seed).save(output)
    else:
        ts.save(talk, output)
        display.print_notes(talk.name, losses(talk, output))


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
    from turnscope.recordings import load_pairs

    pairs, notes = load_pairs(reference, hypothesis, **selection)
    display.print_notes("score", notes)
    results = [ts.score(*pair, collar=collar, skip_overlap=skip_overlap, by_name=by_name, eer=eer) for pair in pairs]
    results.append(ts.Score.pooled(results))
    if json:
        display.print_json(results)
    else:
        display.print_scores(results)
