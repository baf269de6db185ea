"""Reading JSON from other programs, and telling by its keys which one wrote it."""

import json
import re
from importlib import import_module

import msgspec

from turnscope.core.errors import InputError
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.annotations.transcript import Transcripts

_PROGRAMS = {
    "assemblyai": "AssemblyAI",
    "aws": "AWS Transcribe",
    "deepgram": "Deepgram",
    "lhotse": "Lhotse",
    "seglst": "SegLST",
    "whisper": "WhisperX",
}
"""Each module of this package, and the name that messages give its format."""
_LIST_FORMATS = {"lhotse", "seglst"}
_NOT_WHITESPACE = re.compile(r"[^ \t\n\r]")


def read(file: TimingFile) -> list[Timings]:
    """Read every recording in a JSON or JSON Lines file."""
    document = _parse(file.text)
    module_name = _guess_format(document)
    if module_name is None:
        raise InputError(f"not turnscope's JSON, nor that of {', '.join(_PROGRAMS.values())}")
    if isinstance(document, dict) and module_name in _LIST_FORMATS:
        document = [document]  # a JSON Lines file of a single line
    module = import_module(f"turnscope.io.formats.json.{module_name}")
    transcripts = Transcripts(file.path)
    try:
        module.add_document(transcripts, msgspec.convert(document, module.Document, strict=False))
    except msgspec.ValidationError as error:
        raise InputError(f"not as {_PROGRAMS[module_name]} writes it: {error}") from None
    return transcripts.finish()


def _parse(text: str) -> object:
    """Return the one document, or a list if there are several.

    This uses Python's own parser rather than msgspec's, since it reads the NaN that Python programs write.
    """
    decoder = json.JSONDecoder()
    documents = []
    position = 0
    try:
        while match := _NOT_WHITESPACE.search(text, position):
            document, position = decoder.raw_decode(text, match.start())
            documents.append(document)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg.lower()} in column {error.colno}", line=error.lineno) from None
    except RecursionError, ValueError:
        raise InputError("not valid JSON: it is nested too deeply, or a number is too long") from None
    return documents[0] if len(documents) == 1 else documents


def _guess_format(document: object) -> str | None:
    """Return the module that reads a document, judging by its keys or those of its first item."""
    first = document[0] if isinstance(document, list) and document else document
    if not isinstance(first, dict):
        return None
    keys = first.keys()
    if keys & {"supervisions", "tracks"} or keys >= {"recording_id", "start"}:
        return "lhotse"
    if keys & {"session_id", "speaker"} and keys & {"start_time", "end_time"}:
        return "seglst"
    if isinstance(document, list):
        return "whisper" if keys >= {"start", "end"} else None
    results = first.get("results")
    if isinstance(results, dict):
        if "channels" in results:
            return "deepgram"
        return "aws" if results.keys() & {"items", "transcripts"} else None
    if keys & {"segments", "word_segments"}:
        return "whisper"
    return "assemblyai" if keys & {"audio_url", "audio_duration", "utterances"} else None
