"""What `train` does for each task: load the examples, fit, save and say how it went."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

import turnscope as ts
from turnscope.cli import display, options
from turnscope.core.errors import InputError, counted, listed, printable
from turnscope.core.time import format_clock

if TYPE_CHECKING:
    from turnscope.labelling.results import Validation

TURN_TAKING_SETTINGS = (
    "step",
    "bridge",
    "ceiling",
    "dependence",
    "shared",
    "minimum",
    "tying",
    "history",
    "participant",
)
LABELLING_CHOICES = ("method", "cues", "constraint", "search", "estimate")
_SCORED_UNITS = {"acts": "Frames", "humour": "Frames", "hotspots": "Windows"}


def train_turn_taking(arguments: Namespace) -> None:
    from turnscope.turntaking.registry import DEFAULT, unfitted_model

    kind = arguments.model or DEFAULT
    unfitted = unfitted_model(kind, options.given(arguments, TURN_TAKING_SETTINGS))
    talks = _training_set(arguments)
    unfitted.fit(talks).save(arguments.output)
    _report(f"turn-taking model of kind {kind}", talks, arguments.output)


def train_laughter(arguments: Namespace) -> None:
    from turnscope.loading.labelled import load_labelled

    examples = load_labelled(arguments.inputs, arguments.labels, options.selection_of(arguments))
    ts.train_laughter(examples, arguments.detector).save(arguments.output)
    _report("detector", [talk for _, talk in examples], arguments.output)


def train_speaker_change(arguments: Namespace) -> None:
    from turnscope.detection.api import examine_recording
    from turnscope.io.discovery.search import discover

    cues = ",".join(arguments.cues or ["both"])
    if cues not in ("both", "prosody", "timing"):
        raise InputError("--cues must be both, prosody or timing")
    selection = options.selection_of(arguments)
    recordings = discover(arguments.inputs, selection, audio_only=True, avoided=[arguments.output]).readable()
    detections = [examine_recording(recording, arguments.detector) for recording in recordings]
    model = ts.train_speaker_change(detections, cues=cues, combine=arguments.combine or "mean")
    model.save(arguments.output)

    talks = [detection.conversation for detection in detections]
    validation = model.validation
    if arguments.json:
        _print_notes(talks)
        display.print_json([validation])
        return
    _report("speaker-change model", talks, arguments.output)
    pauses = counted(validation.pauses, "pause")
    print(f"\nOn held-out {validation.held_out}: {pauses}, {validation.shifts:,} with a speaker change")
    display.print_table(validation.table())


def train_labeller(arguments: Namespace) -> None:
    from turnscope.labelling.registry import initial_model
    from turnscope.labelling.training.matching import match_labels

    choices = options.given(arguments, LABELLING_CHOICES)
    initial_model(arguments.task, **choices)  # a wrong option or a faulty labels file is refused before the long work
    labels = _labels(arguments)
    talks = _training_set(arguments)
    model = ts.train(arguments.task, talks, arguments.labels or labels, **choices)
    model.save(arguments.output)

    _print_notes(talks)
    unlabelled = [talk.name for talk, own in zip(talks, match_labels(talks, labels), strict=True) if not own]
    if unlabelled:
        display.print_notes("train", [f"Left out for having no labels: {listed(unlabelled)}."])
    assert model.validation is not None
    if arguments.json:
        display.print_json([model.validation])
        return
    recordings = counted(len(talks) - len(unlabelled), "recording")
    print(f"Fitted a model for {arguments.task} to {recordings}: {printable(str(arguments.output))}")
    print(f"\nIts {display.describe_validation(model.validation)}.\n")
    _print_label_scores(model.validation)


def _training_set(arguments: Namespace) -> list[ts.Conversation]:
    from turnscope.loading.sets import load_sets

    labels = [arguments.labels.resolve()] if arguments.labels else []
    inputs = [path for path in arguments.inputs if path.resolve() not in labels]  # a shell's * names that file too
    (talks,) = load_sets([(inputs, options.selection_of(arguments))], arguments.detector, [arguments.output, *labels])
    return talks


def _labels(arguments: Namespace) -> list[ts.Label]:
    """The rows of the labels file, or else a corpus's own."""
    from turnscope.io.discovery.inputs import find_corpus
    from turnscope.io.tables.labelfile import read_labels

    if arguments.labels:
        return read_labels(arguments.labels)
    first, *others = arguments.inputs
    corpus = find_corpus(first) if first.is_dir() and not others else None
    if corpus is None:
        cause = (
            f"the task {arguments.task} needs --labels, a CSV file with the columns recording, participant and label"
        )
        raise InputError(cause)
    return [label for name in corpus.recordings(arguments.split) for label in corpus.labels(arguments.task, name)]


def _print_notes(talks: list[ts.Conversation]) -> None:
    for talk in talks:
        display.print_notes(talk.name, talk.notes)


def _report(what: str, talks: list[ts.Conversation], output: Path) -> None:
    _print_notes(talks)
    amount = f"{counted(len(talks), 'recording')}, {format_clock(sum(talk.duration for talk in talks))} in all"
    print(f"Fitted a {what} to {amount}: {printable(str(output))}")


def _print_label_scores(validation: Validation) -> None:
    from turnscope.report.text import number

    rows = []
    for score in validation.labels:
        rates = [number(rate, ".0%") for rate in (score.precision, score.recall, score.f)]
        rows.append([score.label, score.count, *rates])
    unit = _SCORED_UNITS.get(validation.task, "Examples")
    display.print_rows(["Label", unit, "Precision", "Recall", "F"], rows)
