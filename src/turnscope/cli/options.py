"""The options that several commands share, and the types of their values."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from turnscope.core.errors import InputError
from turnscope.core.time import BRIDGE_SECONDS, TICKS_PER_SECOND, parse_time

if TYPE_CHECKING:
    from turnscope.core.conversation import Conversation
    from turnscope.io.discovery.selection import Selection

TIMING_FORMATS = ".rttm, .TextGrid, .eaf, .vtt, .txt (Audacity labels), .csv or .json"


def selection_of(arguments: Namespace) -> Selection:
    """Whichever options of the selection the command has."""
    from turnscope.io.discovery.selection import Selection

    return Selection(**given(arguments, Selection.__struct_fields__))


def conversations_of(arguments: Namespace) -> list[Conversation]:
    """What the options of `add_inputs` select."""
    from turnscope.loading.api import load_selected

    return load_selected(arguments.inputs, selection_of(arguments), arguments.detector)


def add_inputs(parser: ArgumentParser) -> None:
    """Any input, with all the options that select from it."""
    add_audio_inputs(parser)
    add_detector(parser)
    add_timing_choices(parser)


def add_audio_inputs(parser: ArgumentParser) -> None:
    text = "audio tracks (one per participant), multi-channel files, timing files, folders of those, or a corpus"
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help=text)
    add_uem(parser)
    parser.add_argument("--start", type=seconds, metavar="TIME", help="leave out what lies before: 90 or 1:30")
    parser.add_argument("--end", type=seconds, metavar="TIME", help="leave out what lies after")
    add_track_choices(parser)
    parser.add_argument("--recording", metavar="NAME", help="the recording to pick, or the name for audio")


def add_names(parser: ArgumentParser) -> None:
    parser.add_argument("--names", type=names, metavar="A,B,...", help="names for the audio tracks, in order")


def add_track_choices(parser: ArgumentParser) -> None:
    add_names(parser)
    text = "the channels of a lone file to use, from 1; those joined by + are one person's: 1,2,5+6"
    parser.add_argument("--channels", metavar="N,N+N,...", help=text)
    text = "whether tracks are shifted onto one clock (default: auto, on evidence that an echo cannot give)"
    parser.add_argument("--align", type=str.lower, choices=["auto", "on", "off"], help=text)


def add_uem(parser: ArgumentParser) -> None:
    text = "the regions that were observed: a UEM file, or a folder of them"
    parser.add_argument("--uem", type=Path, metavar="FILE", help=text)


def add_timing_choices(parser: ArgumentParser) -> None:
    for option, key, what in (("--tier", "tiers", "speech"), ("--laughter-tier", "laughter_tiers", "laughter")):
        text = f"a tier that holds {what}: a name or a glob; may be repeated"
        parser.add_argument(option, dest=key, action="append", default=[], metavar="NAME", help=text)
    parser.add_argument("--split", metavar="NAME", help="the part of a corpus to read, such as training")
    text = "which column of a table, or key of JSON, holds what: start=t0,end=t1,speaker=who"
    parser.add_argument("--columns", metavar="ROLE=NAME,...", help=text)
    text = "what their bare numbers count: s, cs, ms, us, 100ns, ns, or a rate such as 16000Hz"
    parser.add_argument("--time-unit", metavar="UNIT", help=text)
    text = "of timing files that are not UTF-8, UTF-16 or Windows-1252, such as shift_jis"
    parser.add_argument("--encoding", metavar="NAME", help=text)


def add_output_folder(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="the folder to write into")


def add_output_timings(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help=TIMING_FORMATS)


def add_detector(parser: ArgumentParser, *aliases: str) -> None:
    text = (
        "for audio: neural (the default), a model file, or the thesis's independent, joint, interpolated, "
        "unsupervised and, with laughter, independent-3, independent-4, joint-3 or joint-4"
    )
    parser.add_argument("--detector", *aliases, default="neural", metavar="NAME", help=text)


def add_bridge(parser: ArgumentParser) -> None:
    text = "close shorter gaps within one person's speech (default: %(default)s)"
    parser.add_argument("--bridge", type=seconds, default=BRIDGE_SECONDS, metavar="SECONDS", help=text)


def add_turn_taking_model(parser: ArgumentParser) -> None:
    text = "neural (the default), independent, do, edo, gedo, ising, ngram, oracle, or a model file"
    parser.add_argument("--model", default="neural", help=text)


def add_speaker_change_model(parser: ArgumentParser) -> None:
    text = "a model from 'train speaker-change' (default: the shipped one, from timing alone)"
    parser.add_argument("--model", type=Path, metavar="FILE", help=text)


def add_analysis_options(parser: ArgumentParser) -> None:
    add_bridge(parser)
    add_turn_taking_model(parser)
    text = "a model for acts, humour or hot spots: your own file, or a shipped one's name; may be repeated"
    parser.add_argument("--labeller", dest="labellers", action="append", default=[], metavar="MODEL", help=text)
    text = "the report links to the audio (the default), has it embedded, or has none"
    parser.add_argument("--audio", type=str.lower, choices=["link", "embed", "none"], default="link", help=text)


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object per recording per line")


def given(arguments: Namespace, keys: Iterable[str]) -> dict[str, Any]:
    """Those of some options that the user gave. The library has the defaults of the others."""
    values = vars(arguments)
    return {key: values[key] for key in keys if values.get(key) is not None}


def seconds(text: str) -> float:
    try:
        return parse_time(text, "the time") / TICKS_PER_SECOND
    except InputError as error:
        raise ArgumentTypeError(str(error)) from None


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]
