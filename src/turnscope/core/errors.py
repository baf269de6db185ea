"""The one exception that bad input raises."""

from os import PathLike


class InputError(ValueError):
    """Input or usage that turnscope refuses. The message is one line: file, line number and cause."""

    def __init__(self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None) -> None:
        place = "" if path is None else f"{path}: " if line is None else f"{path}, line {line}: "
        super().__init__(printable(place + cause))
        self.cause, self.path, self.line = cause, path, line

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return InputError, (self.cause, self.path, self.line)

    def at(self, line: int) -> InputError:
        """The same refusal, of this line."""
        return InputError(self.cause, self.path, line)


def printable(text: str) -> str:
    """Spell out control characters, so that users' text can neither break a line nor steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def quoted(text: str, longest: int = 40) -> str:
    """Users' text in quotes, cut to a length that fits a message."""
    return repr(text if len(text) <= longest else text[:longest] + "...")


def counted(count: int, noun: str) -> str:
    """`1 word` or `2 words`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: list[str], most: int = 5) -> str:
    """The first few names, for a message."""
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(quoted(name) for name in names[:most]) + rest
