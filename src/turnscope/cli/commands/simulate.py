"""Make up who speaks and laughs when in a conversation, and with --voices how it sounds."""

from argparse import ArgumentParser, Namespace
from copy import replace
from pathlib import Path

import turnscope as ts
from turnscope.cli import display, options
from turnscope.core.errors import InputError

_ROOM = ("microphones", "reverberation", "bleed", "noise", "gains", "codec", "disturbances")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--participants", type=int, metavar="N")
    parser.add_argument("--duration", type=options.seconds, metavar="TIME", help="600 or 10:00")
    parser.add_argument("--seed", type=int, metavar="N", help="makes the result repeatable")
    text = f"a file ({options.TIMING_FORMATS}), or with --voices a folder"
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="PATH", help=text)
    options.add_turn_taking_model(parser)

    audio = parser.add_argument_group("rendering as microphone tracks")
    audio.add_argument("--voices", type=Path, metavar="DIR", help="recordings of single voices to speak with")
    audio.add_argument("--laughs", type=Path, metavar="DIR", help="recordings of laughs; without them nobody laughs")
    audio.add_argument("--timings", type=Path, metavar="FILE", help="a real conversation's, instead of made-up ones")
    audio.add_argument("--microphones", type=str.lower, metavar="KIND", help="headset, lapel (the default) or table")
    audio.add_argument("--reverberation", type=options.seconds, metavar="SECONDS", help="default: from 0.2 to 0.6")
    audio.add_argument("--bleed", type=float, metavar="DB", help="how far down the nearest neighbour is")
    audio.add_argument("--noise", type=float, metavar="DB", help="how far down steady noise is (default: 25 to 50)")
    audio.add_argument("--gains", type=float, metavar="DB", help="how far each gain may be off (default: 10)")
    audio.add_argument("--codec", type=str.lower, help="opus, mp3 or telephone (default: none)")
    text = "coughs, keys and page turns for each person in a minute (default: 3)"
    audio.add_argument("--disturbances", type=float, metavar="N", help=text)


def run(arguments: Namespace) -> None:
    from turnscope.io.output import check_writable
    from turnscope.io.writers import check_can_hold, notes_on_losses

    output = arguments.output
    name = output.resolve().stem
    if arguments.voices:
        if output.suffix and not output.is_dir():
            raise InputError("with --voices the output is a folder of tracks; give a name without an extension", output)
        talk = replace(_timings(arguments), name=name)
        room = ts.Room(**options.given(arguments, _ROOM))
        ts.render(talk, arguments.voices, room, laughs=arguments.laughs, seed=arguments.seed).save(output)
        return
    rendering_options = list(options.given(arguments, ("laughs", "timings", *_ROOM)))
    if rendering_options:
        raise InputError(f"--{rendering_options[0]} needs --voices")
    check_writable([output])
    check_can_hold([name], output)
    talk = replace(_timings(arguments), name=name)
    ts.save(talk, output)
    display.print_notes(name, notes_on_losses(talk, output))


def _timings(arguments: Namespace) -> ts.Conversation:
    if not arguments.timings:
        if arguments.participants is None or arguments.duration is None:
            raise InputError("give --participants and --duration, or --timings and --voices")
        return ts.simulate(arguments.participants, arguments.duration, seed=arguments.seed, model=arguments.model)
    if arguments.participants is not None:
        raise InputError("--timings has its own participants; leave out --participants")
    talk = ts.load(arguments.timings)
    if arguments.duration is None:
        return talk
    start, _ = next(iter(talk.observed))
    return talk.crop(end=start + arguments.duration)
