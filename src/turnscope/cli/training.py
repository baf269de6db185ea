"""The `train` command, and each of its tasks."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import turnscope as ts
from turnscope.cli import display, labelling
from turnscope.core.errors import InputError, counted, printable
from turnscope.core.time import clock

_SELECTION = ("uem", "tiers", "laughter_tiers", "split", "detector")


def train(task: str, inputs: list[Path], output: Path, **options: Any) -> None:
    """Fit a model to your own recordings."""
    from turnscope.io.output import check_writable

    run, own = TASKS[task]
    selection = {name: options.pop(name) for name in _SELECTION}
    others = {name for _, names in TASKS.values() for name in names}
    if foreign := [name for name in options if name not in own and (own or name in others)]:
        raise InputError(f"the task {task} has no option --{foreign[0]}")
    check_writable([output], [*inputs, *filter(None, [options.get("labels")])])
    run(inputs, output, selection, **options)


def _turn_taking(
    inputs: list[Path], output: Path, selection: dict[str, Any], model: str = "neural", **settings: Any
) -> None:
    from turnscope.loading.sets import load_recordings
    from turnscope.turntaking.registry import unfitted_model

    blank = unfitted_model(model, settings)
    talks = load_recordings(inputs, **selection)
    blank.fit(talks).save(output)
    _report(f"turn-taking model of kind {model}", talks, output)


def _laughter(inputs: list[Path], output: Path, selection: dict[str, Any], labels: Path | None = None) -> None:
    from turnscope.loading.sets import load_labelled

    examples = load_labelled(inputs, labels, **selection)
    ts.train_laughter(examples, selection["detector"]).save(output)
    _report("detector", [talk for _, talk in examples], output)


def _speaker_change(
    inputs: list[Path], output: Path, selection: dict[str, Any], json: bool = False, **choices: Any
) -> None:
    from turnscope.detection.api import examine_within, open_tracks
    from turnscope.io.regions import Regions
    from turnscope.loading.sets import audio_under

    if "cues" in choices:
        choices["cues"] = ",".join(choices["cues"])
        if choices["cues"] not in ("both", "prosody", "timing"):
            raise InputError("--cues must be both, prosody or timing")
    regions, recordings = Regions(selection["uem"], None, None), [one for path in inputs for one in audio_under(path)]
    found = [
        examine_within(
            open_tracks(one.paths, names=one.names), regions, one.name if one.names else None, selection["detector"]
        )
        for one in recordings
    ]
    model = ts.train_speaker_change(found, **choices)
    model.save(output)
    if json:
        display.print_json([model.validation])
        return
    _report("speaker-change model", [one.conversation for one in found], output)
    result = model.validation
    print(
        f"\nOn held-out {result.held_out}: {counted(result.pauses, 'pause')}, {result.shifts:,} with a speaker change"
    )
    display.print_table(result.table())


def _report(what: str, talks: list[ts.Conversation], output: Path) -> None:
    for talk in talks:
        display.print_notes(talk.name, talk.notes)
    heard = f"{counted(len(talks), 'recording')}, {clock(sum(talk.duration for talk in talks))} in all"
    print(f"Fitted a {what} to {heard}: {printable(str(output))}")


TASKS: dict[str, tuple[Callable[..., None], tuple[str, ...]]] = {
    "turn-taking": (_turn_taking, ()),
    "laughter": (_laughter, ("labels",)),
    "speaker-change": (_speaker_change, ("cues", "combine", "json")),
    **{
        task: (partial(labelling.train, task), ("labels", "json", "method", "cues", "constraint", "search", "estimate"))
        for task in labelling.TASKS
    },
}
"""Each task's function and options. Turn-taking takes all the other options, and checks them by kind of model."""
