"""The command line's grammar."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from turnscope import __version__
from turnscope.cli import audio_commands, batch, commands, labelling, predicting, training
from turnscope.core.errors import InputError
from turnscope.core.time import BRIDGE, TICKS_PER_SECOND, parse_time

_FORMATS = ".rttm, .TextGrid, .eaf, .vtt, .txt (Audacity labels), .csv or .json"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see '{self.prog} --help'")


def parser() -> ArgumentParser:
    """Parsing gives `run`, the command's function, and that function's arguments."""
    top = _Parser("turnscope", description="Who speaks when in a conversation, and what that pattern says.")
    top.add_argument("--version", action="version", version=f"turnscope {__version__}")
    choices = top.add_subparsers(title="commands", metavar="COMMAND")

    def command(run: Callable[..., int | None], *groups: Callable[[ArgumentParser], None]) -> None:
        # Without abbreviations, a new option can never change what an existing script means.
        sub = choices.add_parser(run.__name__, help=run.__doc__, description=run.__doc__, allow_abbrev=False)
        sub.set_defaults(run=run)
        for add in groups:
            add(sub)

    command(commands.demo, _demo_folder, _json)
    command(commands.analyze, _folder, _inputs, _bridge, _model, _labellers, _listening, _soundtrack, _json)
    command(
        batch.batch, _batch, _folder, _uem, _detector, _timing_choices, _bridge, _model, _labellers, _listening, _json
    )
    command(audio_commands.detect, _activity_file, _detecting, _audio_inputs, _json)
    command(commands.stats, _inputs, _bridge, _json)
    command(commands.perplexity, _inputs, _model, _json)
    command(commands.compare, _two_sides, _detector, _timing_choices, _bridge, _model, _json)
    command(predicting.predict, _inputs, _speaker_change, _json)
    command(predicting.live, _stream, _names_option, _speaker_change)
    command(audio_commands.prosody, _prosody, _names_option)
    command(training.train, _training, _uem, _detector, _timing_choices)
    command(labelling.classify, _inputs, _classifier, _json)
    command(audio_commands.simulate, _simulation, _model, _rendering)
    command(commands.convert, _activity_file, _inputs)
    command(commands.score, _scoring, _uem, _detector, _timing_choices, _json)
    return top


def _inputs(sub: ArgumentParser) -> None:
    _audio_inputs(sub)
    _detector(sub)
    _timing_choices(sub)


def _audio_inputs(sub: ArgumentParser) -> None:
    sub.add_argument(
        "inputs",
        nargs="+",
        type=Path,
        metavar="INPUT",
        help="audio tracks (one per participant), one multi-channel file, timing files, a folder of those, or a corpus",
    )
    _uem(sub)
    sub.add_argument("--start", type=_seconds, metavar="TIME", help="leave out what lies before: 90 or 1:30")
    sub.add_argument("--end", type=_seconds, metavar="TIME", help="leave out what lies after")
    _names_option(sub)
    sub.add_argument("--recording", metavar="NAME", help="the recording to pick from timings, or the name for audio")


def _names_option(sub: ArgumentParser) -> None:
    sub.add_argument("--names", type=_names, metavar="A,B,...", help="names for the audio tracks, in order")


def _uem(sub: ArgumentParser) -> None:
    sub.add_argument(
        "--uem", type=Path, metavar="FILE", help="the regions that were observed: a UEM file, or a folder of them"
    )


def _timing_choices(sub: ArgumentParser) -> None:
    for option, dest, what in (("--tier", "tiers", "speech"), ("--laughter-tier", "laughter_tiers", "laughter")):
        text = f"a tier that holds {what}: a name or a glob; may be repeated"
        sub.add_argument(option, dest=dest, action="append", default=[], metavar="NAME", help=text)
    sub.add_argument("--split", metavar="NAME", help="the part of a corpus to read, such as training")


def _scoring(sub: ArgumentParser) -> None:
    sub.add_argument("reference", type=Path, metavar="REF", help="a timing file, a folder of them, or a corpus")
    sub.add_argument("hypothesis", type=Path, metavar="HYP", help="the timings to score, or audio to detect speech in")
    text = "leave this much on each side of every reference edge unscored, as NIST does (default: 0)"
    sub.add_argument("--collar", type=_seconds, default=0.0, metavar="SECONDS", help=text)
    sub.add_argument("--skip-overlap", action="store_true", help="leave overlap in the reference unscored")
    sub.add_argument("--by-name", action="store_true", help="pair speakers by their names, not for the least error")
    sub.add_argument("--eer", action="store_true", help="add the equal error rate, found by padding the hypothesis")
    sub.add_argument("--recording", metavar="NAME", help="score this recording of the reference only")


def _folder(sub: ArgumentParser) -> None:
    sub.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="the folder to write into")


def _demo_folder(sub: ArgumentParser) -> None:
    sub.add_argument("-o", "--output", type=Path, default="turnscope-demo", metavar="DIR", help="default: %(default)s")


def _activity_file(sub: ArgumentParser) -> None:
    sub.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help=_FORMATS)


def _detector(sub: ArgumentParser, *aliases: str) -> None:
    text = (
        "for audio: neural (the default), a model file, or the thesis's independent, joint, interpolated, "
        "unsupervised and, with laughter, independent-3, independent-4, joint-3 or joint-4"
    )
    sub.add_argument("--detector", *aliases, default="neural", metavar="NAME", help=text)


def _detecting(sub: ArgumentParser) -> None:
    sub.add_argument("--no-laughter", action="store_true", help="write speech only")
    text = "also write each track, aligned and with the others' turns faded out"
    sub.add_argument("--export-audio", type=Path, metavar="DIR", help=text)
    _detector(sub, "--model")


def _bridge(sub: ArgumentParser) -> None:
    text = "close shorter gaps within one person's speech (default: %(default)s)"
    sub.add_argument("--bridge", type=_seconds, default=BRIDGE, metavar="SECONDS", help=text)


def _model(sub: ArgumentParser) -> None:
    text = "neural (the default), independent, do, edo, gedo, ising, ngram, oracle, or a model file"
    sub.add_argument("--model", default="neural", help=text)


def _labellers(sub: ArgumentParser) -> None:
    text = "your own model for acts, humour or hot spots, in place of the shipped one; may be repeated"
    sub.add_argument("--labeller", dest="labellers", type=Path, action="append", default=[], metavar="FILE", help=text)


def _listening(sub: ArgumentParser) -> None:
    text = "the report links to the audio (the default), has it embedded, or has none"
    sub.add_argument("--audio", type=str.lower, choices=["link", "embed", "none"], default="link", help=text)


def _soundtrack(sub: ArgumentParser) -> None:
    sub.add_argument(
        "--soundtrack", type=Path, metavar="FILE", help="for timings: the audio to listen to in the report"
    )


def _batch(sub: ArgumentParser) -> None:
    sub.add_argument(
        "root", type=Path, metavar="ROOT", help="a folder of timing files, multi-channel files and folders of tracks"
    )
    where = sub.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, metavar="N", help="local processes (default: one for each core)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler, such as tcp://127.0.0.1:8786")
    text = "your own columns, by recording and perhaps participant, to join into the tables"
    sub.add_argument("--metadata", type=Path, metavar="CSV", help=text)


def _classifier(sub: ArgumentParser) -> None:
    sub.add_argument(
        "--model", required=True, help="a file from 'train', or the shipped acts, humour, hotspots or leader"
    )
    text = "the participants' labels, where only their order is unknown"
    sub.add_argument("--among", type=_names, metavar="A,B,...", help=text)


def _two_sides(sub: ArgumentParser) -> None:
    for name in "ab":
        sub.add_argument(name, type=Path, metavar=name.upper(), help="a recording, a folder of them, or a corpus")


def _simulation(sub: ArgumentParser) -> None:
    sub.add_argument("--participants", type=int, metavar="N")
    sub.add_argument("--duration", type=_seconds, metavar="TIME", help="600 or 10:00")
    sub.add_argument("--seed", type=int, metavar="N", help="makes the result repeatable")
    text = f"a file ({_FORMATS}), or with --voices a folder"
    sub.add_argument("-o", "--output", type=Path, required=True, metavar="PATH", help=text)


def _rendering(sub: ArgumentParser) -> None:
    audio = sub.add_argument_group("rendering as microphone tracks", argument_default=SUPPRESS)
    audio.add_argument("--voices", type=Path, metavar="DIR", help="recordings of single voices to speak with")
    audio.add_argument("--laughs", type=Path, metavar="DIR", help="recordings of laughs; without them nobody laughs")
    audio.add_argument("--timings", type=Path, metavar="FILE", help="a real conversation's, instead of made-up ones")
    audio.add_argument("--microphones", type=str.lower, metavar="KIND", help="headset, lapel (the default) or table")
    audio.add_argument("--reverberation", type=_seconds, metavar="SECONDS", help="default: from 0.2 to 0.6")
    audio.add_argument("--bleed", type=float, metavar="DB", help="how far down the nearest neighbour is")
    audio.add_argument("--noise", type=float, metavar="DB", help="how far down steady noise is (default: 25 to 50)")
    audio.add_argument("--gains", type=float, metavar="DB", help="how far each gain may be off (default: 10)")
    audio.add_argument("--codec", type=str.lower, help="opus, mp3 or telephone (default: none)")
    text = "coughs, keys and page turns for each person in a minute (default: 3)"
    audio.add_argument("--disturbances", type=float, metavar="N", help=text)


def _prosody(sub: ArgumentParser) -> None:
    sub.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="audio files, or a folder of them")
    sub.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help=".npz or .csv")
    text = "all twelve (the default), or the seven of ffv alone"
    sub.add_argument("--features", type=str.lower, choices=["all", "ffv"], default="all", help=text)
    sub.add_argument("--figure", type=Path, metavar="FILE", help="also draw the FFV spectrogram: .png, .svg or .pdf")
    sub.add_argument("--start", type=_seconds, default=0.0, metavar="TIME", help="where the figure starts")
    sub.add_argument("--end", type=_seconds, metavar="TIME", help="where it ends (default: 10 s later)")


def _speaker_change(sub: ArgumentParser) -> None:
    text = "a model from 'train speaker-change' (default: the shipped one, from timing alone)"
    sub.add_argument("--model", type=Path, metavar="FILE", help=text)


def _stream(sub: ArgumentParser) -> None:
    sub.add_argument("--rate", type=int, required=True, metavar="HZ")
    sub.add_argument("--channels", type=int, required=True, metavar="N", help="interleaved, one for each participant")
    sub.add_argument(
        "--format", type=str.lower, choices=[*predicting.PCM], default="s16le", help="default: %(default)s"
    )
    text = "the chance of a speaker change at which a turn is over (default: 0.5)"
    sub.add_argument("--threshold", type=float, default=SUPPRESS, metavar="P", help=text)
    text = "the silence after which it is over anyway (default: 1.5)"
    sub.add_argument("--patience", type=_seconds, default=SUPPRESS, metavar="SECONDS", help=text)


def _training(sub: ArgumentParser) -> None:
    sub.add_argument("task", choices=[*training.TASKS], metavar="TASK", help=", ".join(training.TASKS))
    sub.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="recordings, folders of them, or corpora")
    sub.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL", help="the model file to write")
    labelled, settings = (
        sub.add_argument_group(task, argument_default=SUPPRESS) for task in ("other tasks", "turn-taking")
    )
    text = "a CSV file of recording,participant,label and for talk start,end; for laughter, timings with the laughs"
    labelled.add_argument("--labels", type=Path, metavar="PATH", help=text)
    text = (
        "a published method in place of the default: hmm (acts, humour), svm (hotspots), edo, rank or both "
        "(conversation), behaviour (participants, identity), ngram (identity)"
    )
    labelled.add_argument("--method", type=str.lower, help=text)
    text = (
        "what the method heeds, such as interaction,laughter,spectrum,prosody; speaker-change: both, prosody or timing"
    )
    labelled.add_argument("--cues", type=lambda text: tuple(_names(text.lower())), metavar="A,B,...", help=text)
    text = "participants: auto (as in the labels), free, or unique (no label twice in a recording)"
    labelled.add_argument("--constraint", type=str.lower, metavar="KIND", help=text)
    text = "ngram: optimal (the default), exhaustive, greedy, normalised or typed"
    labelled.add_argument("--search", type=str.lower, metavar="KIND", help=text)
    text = "behaviour, rank, both: how interaction features are found (default: ising)"
    labelled.add_argument("--estimate", type=str.lower, choices=["ising", "counting"], help=text)
    text = "speaker-change: how each class's ten models vote (default: mean)"
    labelled.add_argument("--combine", type=str.lower, choices=["mean", "product"], help=text)
    labelled.add_argument("--json", action="store_true", help="print the cross-validation as JSON")
    text = "the kind: neural (the default), independent, direct, do, edo, gedo, ising or ngram"
    settings.add_argument("--model", type=str.lower, help=text)
    settings.add_argument("--step", type=_seconds, metavar="SECONDS", help="the frame step (default: 0.1)")
    settings.add_argument("--bridge", type=_seconds, metavar="SECONDS", help="close shorter gaps (default: 0.2)")
    settings.add_argument(
        "--ceiling", type=int, metavar="N", help="do, edo: the highest degree of overlap (default: 4)"
    )
    settings.add_argument("--dependence", help="direct: dependent, conditional (the default) or independent")
    settings.add_argument("--shared", action="store_true", help="direct: the same rates for everyone")
    text = "gedo: the shortest silence, talkspurt and, to model it, laugh (default: 0.2,0.2)"
    settings.add_argument("--minimum", type=_times, metavar="S,S[,S]", help=text)
    settings.add_argument("--tying", help="ising: shared (the default), participant or pair")
    settings.add_argument("--history", type=int, metavar="FRAMES", help="ngram: 1 to 10 (the default)")
    settings.add_argument("--participant", metavar="NAME", help="ngram: learn this person only")


def _json(sub: ArgumentParser) -> None:
    sub.add_argument("--json", action="store_true", help="print one JSON object per recording per line")


def _seconds(text: str) -> float:
    try:
        return parse_time(text, "the time") / TICKS_PER_SECOND
    except InputError as error:
        raise ArgumentTypeError(str(error)) from None


def _times(text: str) -> tuple[float, ...]:
    return tuple(map(_seconds, text.split(",")))


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]
