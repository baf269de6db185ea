"""The one exception that bad input raises, and the wording that its messages share."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike


class InputError(ValueError):
    """Input or usage that turnscope refuses. The message is one line: file, line number and cause.

    Args:
        cause: What is wrong, and where possible how to put it right.
        path: The file at fault, if there is one.
        line: The number of the line at fault, counted from 1. It is shown only with a `path`.

    Examples:
        >>> _ = Path("call.csv").write_text("speaker,start,end\\nAnn,soon,4\\n")
        >>> try:
        ...     ts.load("call.csv")
        ... except ts.InputError as error:
        ...     print(error)
        call.csv, line 2: start 'soon' is neither seconds nor h:mm:ss
    """

    cause: str
    """What is wrong, without the file and the line."""
    path: str | PathLike[str] | None
    """The file at fault, if there is one."""
    line: int | None
    """The number of the line at fault, counted from 1, if it is known."""

    def __init__(self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None) -> None:
        if path is None:
            message = cause
        elif line is None:
            message = f"{path}: {cause}"
        else:
            message = f"{path}, line {line}: {cause}"
        super().__init__(printable(message))
        self.cause = cause
        self.path = path
        self.line = line

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Pickle the three parts rather than the message, so that they survive the way back from a worker."""
        return InputError, (self.cause, self.path, self.line)

    def at(self, line: int) -> InputError:
        """Return the same error, placed at the given line."""
        return InputError(self.cause, self.path, line)


@contextmanager
def contained(path: PathLike[str], work: str) -> Iterator[None]:
    """Turn any failure into a refusal of this file, which "could not be `work`", so that it ends no other's work."""
    try:
        yield
    except InputError, KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:  # a panic in a Rust library is no `Exception`
        raise InputError(f"could not be {work}: {type(error).__name__}: {error}", path) from error


def printable(text: str) -> str:
    """Escape control characters, so that users' text can neither break a line nor steer a terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def quoted(text: str, longest: int = 40) -> str:
    """Put users' text in quotes for a message, and cut it after `longest` characters."""
    if len(text) > longest:
        text = text[:longest] + "..."
    return repr(text)


def counted(count: int, noun: str) -> str:
    """Put a count before a noun, as in `1 word` and `2 words`."""
    ending = "" if count == 1 else "s"
    return f"{count:,} {noun}{ending}"


def listed(names: list[str], most: int = 5) -> str:
    """Quote the first `most` names for a message, and count the rest."""
    shown = ", ".join(quoted(name) for name in names[:most])
    if len(names) > most:
        return f"{shown} and {len(names) - most} more"
    return shown
