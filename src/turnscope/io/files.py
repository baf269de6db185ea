"""Opening an input file, with the checks that every reader needs."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO, IncrementalNewlineDecoder
from pathlib import Path
from typing import NamedTuple

from turnscope.core.errors import InputError, quoted
from turnscope.core.limits import MAX_FILE_BYTES, MEGABYTE

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
ENCODING_ADVICE = "name its encoding with --encoding, such as shift_jis, gbk or cp1251"
_PRAAT_BINARY = b"ooBinaryFile"

_MANY_LINES = 2**22
_MIN_LINE_CHARACTERS = 12
"""A file of so many lines that are shorter than this on average holds no timings. A spreadsheet has 2**20 rows."""


class Decoded(NamedTuple):
    """A file's text, and Python's name for the encoding that it was read in."""

    text: str
    encoding: str


@contextmanager
def errors_in(path: Path | str | None, line: int | None = None) -> Iterator[None]:
    """Add the file and line to any `InputError` that lacks them, and turn a system error into one that has the file."""
    try:
        yield
    except InputError as error:
        raise InputError(error.cause, error.path or path, error.line or line) from None
    except OSError as error:
        cause = error.strerror or str(error)
        raise InputError(cause.lower(), path) from None


def check_readable(path: Path) -> None:
    """Refuse a file that is missing, empty or a folder."""
    with errors_in(path):
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise InputError("is a folder, not a file")
        if stat.S_ISREG(status.st_mode) and not status.st_size:
            raise InputError("the file is empty")


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """Read a whole file or pipe, and refuse one of more than `limit` bytes."""
    check_readable(path)
    with errors_in(path), path.open("rb") as file:
        size = path.stat().st_size
        if size <= limit:
            data = file.read(size or limit + 1)  # a pipe has no size, so its length is checked after reading
            if len(data) <= limit:
                return data
        raise InputError(f"the file is larger than the limit of {limit // MEGABYTE} MB")


def read_text(path: Path, encoding: str | None = None) -> str:
    """Read a text file, as `decode` does."""
    return decode(path, encoding).text


def decode(path: Path, encoding: str | None = None) -> Decoded:
    """Read a text file, gzipped or not. Line breaks become line feeds.

    Without an `encoding`, it is UTF-8, UTF-16 with a byte-order mark, or Windows-1252.
    """
    data = _read_gzipped(path) if path.suffix.lower() == ".gz" else read_bytes(path)
    with errors_in(path):
        if data.startswith(_PRAAT_BINARY):
            raise InputError("is a binary TextGrid or other binary file of Praat's; in Praat, use Save as text file")
        text, encoding = _decode_usual(data) if encoding is None else _decode_named(data, encoding)
        text = IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
        if len(text) > _MANY_LINES and (lines := text.count("\n")) > max(_MANY_LINES, len(text) / _MIN_LINE_CHARACTERS):
            raise InputError(f"has {lines:,} lines, nearly all of them empty or too short to hold timings")
    return Decoded(text, encoding)


def _decode_usual(data: bytes) -> Decoded:
    from charset_normalizer import from_bytes  # commands on audio do not wait for it

    # With an empty sample the library has no text to judge, and takes the first encoding that decodes all the bytes:
    # that of a byte-order mark, then UTF-8, then Windows-1252. An encoding that the text itself names is not heeded.
    match = from_bytes(data, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if match is None or "\0" in str(match):
        raise InputError(f"not a text file in UTF-8, UTF-16 or Windows-1252; if it is text, {ENCODING_ADVICE}")
    return Decoded(str(match), match.encoding)


def _decode_named(data: bytes, encoding: str) -> Decoded:
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        cause = f"byte {error.start + 1:,} is not {quoted(encoding)}; check --encoding"
        raise InputError(cause) from None
    except LookupError, ValueError:
        raise InputError(f"--encoding {quoted(encoding)} is no known text encoding, such as shift_jis or gbk") from None
    if "\0" in text:
        raise InputError(f"not a text file in {quoted(encoding)}; check --encoding")
    return Decoded(text.removeprefix("\ufeff"), encoding)


def _read_gzipped(path: Path) -> bytes:
    import gzip
    import zlib

    with errors_in(path):
        packed = BytesIO(read_bytes(path))
        try:
            data = gzip.GzipFile(fileobj=packed).read(MAX_FILE_BYTES + 1)
        except EOFError, zlib.error, gzip.BadGzipFile:
            raise InputError("is truncated, damaged or not a gzip file") from None
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"unpacked, the file is larger than the limit of {MAX_FILE_BYTES // MEGABYTE} MB")
    return data
