"""The `turnscope` program: bad input and bad usage end in one line and exit status 2."""

import gc
import io
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn, TextIO

from turnscope import __version__
from turnscope.cli.progress import progress_bar
from turnscope.core.errors import InputError

COMMANDS = (
    *("demo", "inspect", "analyze", "batch", "detect", "stats", "perplexity", "compare", "predict", "live", "prosody"),
    *("train", "classify", "simulate", "convert", "score"),
)
"""The modules of `cli.commands`, in the order of the help."""

_BAD_INPUT = 2
_INTERRUPTED = 130
_BROKEN_PIPE = 141
_COLLECTION_THRESHOLD = 200_000
_EXTRAS = {
    "pyroomacoustics": "training",
    "scipy": "training",
    "sklearn": "training",
    "matplotlib": "plot",
    "distributed": "cluster",
}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see '{self.prog} --help'")


def parser(commands: Sequence[str] = COMMANDS) -> ArgumentParser:
    """The grammar of these commands. Parsing gives the command's function as `run`, beside its arguments."""
    top = _Parser("turnscope", description="Who speaks when in a conversation, and what that pattern says.")
    top.add_argument("--version", action="version", version=f"turnscope {__version__}")
    subparsers = top.add_subparsers(title="commands", metavar="COMMAND")
    for name in commands:
        command = import_module(f"turnscope.cli.commands.{name}")
        # Without abbreviations, a new option can never change what an existing script means.
        own = subparsers.add_parser(name, help=command.__doc__, description=command.__doc__, allow_abbrev=False)
        own.set_defaults(run=command.run)
        command.add_arguments(own)
    return top


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    words = sys.argv[1:] if arguments is None else arguments
    # Only the command that is named is set up, which saves a short job some of its time.
    grammar = parser(words[:1] if words and words[0] in COMMANDS else COMMANDS)
    try:
        parsed = grammar.parse_args(words)
        if "run" not in parsed:
            grammar.print_help(sys.stderr)
            return _BAD_INPUT
        with progress_bar():
            status: int | None = parsed.run(parsed)
    except InputError as error:
        print(f"turnscope: {error}", file=sys.stderr)
        return _BAD_INPUT
    except ModuleNotFoundError as error:
        if error.name not in _EXTRAS:
            raise
        advice = f'in the clone, run: pip install ".[{_EXTRAS[error.name]}]"'
        print(f"turnscope: this needs {error.name}; {advice}", file=sys.stderr)
        return _BAD_INPUT
    return status or 0


def program() -> int:
    """`main`, with the settings that only a process of its own may change."""
    # The matrices here are small: a pool of BLAS threads costs more to start and spin than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(_COLLECTION_THRESHOLD)  # importing Numba makes many objects and no garbage
    _prepare_streams()
    try:
        try:
            status = main()
        finally:  # also after `--help`, which leaves by `SystemExit`
            sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # whoever was reading, such as `head`, has had enough
        _discard(sys.stdout)
        return _BROKEN_PIPE
    except OSError as error:  # files have their own messages, so this is a full or closed stream
        _discard(sys.stdout)
        cause = (error.strerror or str(error)).lower()
        try:
            print(f"turnscope: {error.filename or 'standard output'}: {cause}", file=sys.stderr, flush=True)
        except OSError:
            _discard(sys.stderr)
        return _BAD_INPUT
    if not status:
        gc.freeze()  # skips the collection on the way out, which only a half-read input needs
    return status


def _prepare_streams() -> None:
    """Make any failure to write results an error, and let no name be one."""
    # Python has None for a closed stream. Results must then fail to be written, while notes may be lost.
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    if isinstance(sys.stdout.buffer, io.RawIOBase):
        # Unbuffered, a write that a full disk cuts short would pass for a success.
        sys.stdout = os.fdopen(sys.stdout.fileno(), "w", buffering=1, encoding=sys.stdout.encoding, closefd=False)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _discard(stream: TextIO) -> None:
    """Send what a failed stream still holds nowhere, or Python would complain of it on the way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
