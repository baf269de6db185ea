"""JSON from other programs: telling by its keys which one wrote it."""

import json
from importlib import import_module
from typing import Any

import msgspec

from turnscope.core.errors import InputError
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.annotations.transcript import Transcripts

_TITLES = {
    "assemblyai": "AssemblyAI",
    "aws": "AWS Transcribe",
    "deepgram": "Deepgram",
    "lhotse": "Lhotse",
    "seglst": "SegLST",
    "whisper": "WhisperX",
}


def read(file: TimingFile) -> list[Timings]:
    document = _parsed(file.text)
    if (name := _format(document)) is None:
        raise InputError(f"not turnscope's JSON, nor that of {', '.join(_TITLES.values())}")
    module = import_module(f"turnscope.io.formats.json.{name}")
    transcripts = Transcripts(file.path)
    if isinstance(document, dict) and name in ("lhotse", "seglst"):
        document = [document]  # JSON lines, of which there is one
    try:
        module.add(transcripts, msgspec.convert(document, module.Document, strict=False))
    except msgspec.ValidationError as error:
        raise InputError(f"not as {_TITLES[name]} writes it: {error}") from None
    return transcripts.finish()


def _parsed(text: str) -> Any:
    """One document, or a list of those on its lines. Python's own parser reads the NaN that Python writes."""
    decoder, documents, at = json.JSONDecoder(), [], 0
    try:
        while (at := json.decoder.WHITESPACE.match(text, at).end()) < len(text):  # type: ignore[attr-defined]
            document, at = decoder.raw_decode(text, at)
            documents.append(document)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg.lower()} in column {error.colno}", line=error.lineno) from None
    except RecursionError, ValueError:
        raise InputError("not valid JSON: it is nested too deeply, or a number is too long") from None
    return documents[0] if len(documents) == 1 else documents


def _format(document: Any) -> str | None:
    first = document[0] if isinstance(document, list) and document else document
    if not isinstance(first, dict):
        return None
    if "supervisions" in first or "tracks" in first or {"recording_id", "start"} <= first.keys():
        return "lhotse"
    if first.keys() & {"session_id", "speaker"} and first.keys() & {"start_time", "end_time"}:
        return "seglst"
    if isinstance(document, list):
        return "whisper" if {"start", "end"} <= first.keys() else None
    if isinstance(results := first.get("results"), dict):
        return "deepgram" if "channels" in results else "aws" if results.keys() & {"items", "transcripts"} else None
    if first.keys() & {"segments", "word_segments"}:
        return "whisper"
    return "assemblyai" if first.keys() & {"audio_url", "audio_duration", "utterances"} else None
