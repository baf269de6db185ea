"""Parsing JSON and JSON Lines, with what Python programs write beyond the standard."""

import json
import re
from contextlib import suppress

import msgspec

from turnscope.core.errors import InputError

MAX_CONTAINERS = 20_000_000
"""Objects and lists in one file. Each takes far more memory than the two characters that can spell it."""

_NOT_WHITESPACE = re.compile(r"[^ \t\n\r]")
# An escaped backslash, an escaped surrogate pair, or half a pair, which is no character.
_SURROGATE = re.compile(r"\\(?:\\|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(?P<lone>u[dD][89a-fA-F][0-9a-fA-F]{2}))")


def parse(text: str) -> list[object]:
    """Return the items of a top-level list, or else each of the documents that follow each other in `text`."""
    if len(text) > MAX_CONTAINERS and text.count("{") + text.count("[") > MAX_CONTAINERS:
        raise InputError(f"holds more objects and lists than the limit of {MAX_CONTAINERS:,}")
    documents = (None if "NaN" in text else _parse_strictly(text)) or _parse_leniently(text)
    if len(documents) == 1 and isinstance(documents[0], list):
        return documents[0]
    return documents


def _parse_strictly(text: str) -> list[object] | None:
    """Parse with msgspec, which is the quicker, or return None for what only Python's parser reads or can place."""
    with suppress(msgspec.DecodeError, RecursionError, UnicodeError):
        documents = msgspec.json.Decoder(dict[str, object] | list[object]).decode_lines(text)
        return list(documents)
    return None


def _parse_leniently(text: str) -> list[object]:
    """Also read NaN, control characters in strings, and half a surrogate pair, as in an emoji that was cut in two."""
    text = text.encode(errors="replace").decode()  # some encodings decode to surrogates
    text = _SURROGATE.sub(lambda match: "\ufffd" if match["lone"] else match[0], text)
    decoder = json.JSONDecoder(strict=False)
    documents = []
    position = 0
    try:
        while match := _NOT_WHITESPACE.search(text, position):
            if match[0] not in "{[":
                raise json.JSONDecodeError("Expecting an object or a list", text, match.start())
            document, position = decoder.raw_decode(text, match.start())
            documents.append(document)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg.lower()} in column {error.colno}", line=error.lineno) from None
    except RecursionError, ValueError:
        raise InputError("not valid JSON: it is nested too deeply, or a number is too long") from None
    return documents
