"""Fit a model to your own recordings."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from turnscope.cli import options
from turnscope.cli import training_tasks as tasks
from turnscope.core.errors import InputError

_TURN_TAKING_OPTIONS = ("model", *tasks.TURN_TAKING_SETTINGS)
_LABELLING_OPTIONS = ("labels", "json", *tasks.LABELLING_CHOICES)
_LABELLING_TASKS = ("acts", "humour", "hotspots", "valence", "conversation", "participants", "identity")
_TASKS = {
    "turn-taking": (tasks.train_turn_taking, _TURN_TAKING_OPTIONS),
    "laughter": (tasks.train_laughter, ("labels",)),
    "speaker-change": (tasks.train_speaker_change, ("cues", "combine", "json")),
    **dict.fromkeys(_LABELLING_TASKS, (tasks.train_labeller, _LABELLING_OPTIONS)),
}
"""Each task's function, and the options that it takes."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", choices=[*_TASKS], metavar="TASK", help=", ".join(_TASKS))
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="recordings, folders of them, or corpora")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL", help="the model file to write")
    options.add_uem(parser)
    options.add_track_choices(parser)
    options.add_detector(parser)
    options.add_timing_choices(parser)
    _add_labelling_options(parser)
    _add_turn_taking_options(parser)


def _add_labelling_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("other tasks")
    text = "a CSV file of recording,participant,label and for talk start,end; for laughter, timings with the laughs"
    group.add_argument("--labels", type=Path, metavar="PATH", help=text)
    text = (
        "a published method in place of the default: hmm (acts, humour), svm (hotspots), edo, rank or both "
        "(conversation), behaviour (participants, identity), ngram (identity)"
    )
    group.add_argument("--method", type=str.lower, help=text)
    text = (
        "what the method heeds, such as interaction,laughter,spectrum,prosody; speaker-change: both, prosody or timing"
    )
    group.add_argument("--cues", type=_cues, metavar="A,B,...", help=text)
    text = "participants: auto (as in the labels), free, or unique (no label twice in a recording)"
    group.add_argument("--constraint", type=str.lower, metavar="KIND", help=text)
    text = "ngram: optimal (the default), exhaustive, greedy, normalised or typed"
    group.add_argument("--search", type=str.lower, metavar="KIND", help=text)
    text = "behaviour, rank, both: how interaction features are found (default: ising)"
    group.add_argument("--estimate", type=str.lower, choices=["ising", "counting"], help=text)
    text = "speaker-change: how each class's ten models vote (default: mean)"
    group.add_argument("--combine", type=str.lower, choices=["mean", "product"], help=text)
    group.add_argument("--json", action="store_true", default=None, help="print the cross-validation as JSON")


def _add_turn_taking_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("turn-taking")
    text = "the kind: neural (the default), independent, direct, do, edo, gedo, ising or ngram"
    group.add_argument("--model", type=str.lower, help=text)
    group.add_argument("--step", type=options.seconds, metavar="SECONDS", help="the frame step (default: 0.1)")
    group.add_argument("--bridge", type=options.seconds, metavar="SECONDS", help="close shorter gaps (default: 0.2)")
    group.add_argument("--ceiling", type=int, metavar="N", help="do, edo: the highest degree of overlap (default: 4)")
    group.add_argument("--dependence", help="direct: dependent, conditional (the default) or independent")
    group.add_argument("--shared", action="store_true", default=None, help="direct: the same rates for everyone")
    text = "gedo: the shortest silence, talkspurt and, to model it, laugh (default: 0.2,0.2)"
    group.add_argument("--minimum", type=_durations, metavar="S,S[,S]", help=text)
    group.add_argument("--tying", help="ising: shared (the default), participant or pair")
    group.add_argument("--history", type=int, metavar="FRAMES", help="ngram: 1 to 10 (the default)")
    group.add_argument("--participant", metavar="NAME", help="ngram: learn this person only")


def run(arguments: Namespace) -> None:
    from turnscope.io.output import check_writable

    train, allowed = _TASKS[arguments.task]
    for option in options.given(arguments, (*_LABELLING_OPTIONS, "combine", *_TURN_TAKING_OPTIONS)):
        if option not in allowed:
            raise InputError(f"the task {arguments.task} has no option --{option}")
    labels = [arguments.labels] if arguments.labels else []
    check_writable([arguments.output], [*arguments.inputs, *labels])
    train(arguments)


def _cues(text: str) -> tuple[str, ...]:
    return tuple(options.names(text.lower()))


def _durations(text: str) -> tuple[float, ...]:
    return tuple(map(options.seconds, text.split(",")))
