"""The `turnscope` program: bad input and bad usage end in one line and exit status 2."""

import gc
import io
import os
import sys
from collections.abc import Sequence

from turnscope.cli.arguments import parser
from turnscope.cli.progress import progress_bar
from turnscope.core.errors import InputError

_EXTRAS = {
    "pyroomacoustics": "training",
    "scipy": "training",
    "sklearn": "training",
    "matplotlib": "plot",
    "distributed": "cluster",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    grammar = parser()
    try:
        options = vars(grammar.parse_args(arguments))
        if "run" not in options:
            grammar.print_help(sys.stderr)
            return 2
        with progress_bar():
            status: int | None = options.pop("run")(**options)
    except InputError as error:
        print(f"turnscope: {error}", file=sys.stderr)
        return 2
    except ModuleNotFoundError as error:
        if error.name not in _EXTRAS:
            raise
        print(
            f'turnscope: this needs {error.name}; in the clone, run: pip install ".[{_EXTRAS[error.name]}]"',
            file=sys.stderr,
        )
        return 2
    return status or 0


def program() -> int:
    """`main`, with the settings that only a process of its own may change."""
    # The matrices here are small: a pool of BLAS threads costs more to start and spin than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)  # importing Numba makes many objects and no garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = main()
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # whoever was reading, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    if not status:
        gc.freeze()  # skips the collection on the way out, which only a half-read input needs
    return status
