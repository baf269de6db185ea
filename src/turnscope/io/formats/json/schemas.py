"""Where each program keeps its segments and words. `records.py` says how paths are written."""

from msgspec import Struct, field

from turnscope.io.annotations.labels import Style
from turnscope.io.annotations.layout import SECONDS_PER_UNIT
from turnscope.io.formats.json.fields import Given


class Schema(Struct, frozen=True):
    """One shape of JSON. In every string of paths, `|` separates alternatives, of which the first that fits is used."""

    program: str
    signs: str = ""
    """The paths by which such a document is known. All of those that spaces separate must hold something."""
    segments: str = ""
    """The path to the segments. Where it is empty, the document is its own one segment."""
    words: str = "words|items|elements|tokens"
    """The path from a segment to its words."""
    fields: Given = field(default_factory=dict)
    """The keys of a segment or a word that `fields.py` would not find."""
    turns: str = ""
    """The path to a separate list that says who speaks when, for words that do not."""
    unit: float | None = None
    """The seconds that a bare number counts. Without it, the times are checked for being seconds."""
    style: Style = Style.TRANSCRIPT
    nobody: tuple[str, ...] = ()
    """What stands for a speaker who is not known."""
    channel_name: str = "ch{}"
    """What a numbered channel is called as a participant."""
    by_channel: bool = False
    """Whether channels are different people even where speakers are labelled too."""
    is_loose: bool = False
    """Whether other programs write this shape too, and may keep the speakers in another list."""
    repeats_words: bool = False
    """Whether a later segment may hold the words of earlier ones again."""
    omits_zero: bool = False
    """Whether a time of zero is left out, as in Protocol Buffers."""
    omits_same_speaker: bool = False
    """Whether a speaker may be named only where the speaker changes."""
    has_silent_segments: bool = False
    """Whether a segment without text is silence. Elsewhere it is a diariser's, and so speech."""
    usually_milliseconds: bool = False
    """Whether times that look like milliseconds are known to be."""


def _google(signs: str, segments: str, fields: Given) -> Schema:
    return Schema(
        "Google Speech-to-Text",
        signs,
        segments,
        words="alternatives.0.words",
        fields={"text": "word|alternatives.0.transcript", **fields},
        nobody=("0",),
        by_channel=True,
        repeats_words=True,
        omits_zero=True,
    )


LHOTSE = Schema("Lhotse", "supervisions|tracks.cut|recording_id start duration", fields={"channel": ""})
LABEL_STUDIO = Schema(
    "Label Studio",
    "annotations.result|completions.result|predictions.result|annotation_id annotator",
    fields={"recording": "recording"},
    unit=SECONDS_PER_UNIT["s"],
    style=Style.UTTERANCE,
)
UNKNOWN = Schema("", style=Style.CAPTION)

SCHEMAS = (
    LHOTSE,
    LABEL_STUDIO,
    Schema(
        "Deepgram",
        "results.channels",
        "results.channels",
        words="alternatives.0.words",
        fields={"channel": "#"},
        by_channel=True,
    ),
    Schema(
        "AWS Transcribe",
        "results.items|results.transcripts|results.channel_labels",
        "results.channel_labels.channels|results",
        fields={"text": "alternatives.0.content"},
        turns="results.speaker_labels.segments.items|results.speaker_labels.segments",
        by_channel=True,
    ),
    Schema(
        "IBM Watson",
        "results.alternatives.timestamps",
        "results",
        words="alternatives.0.timestamps",
        fields={"text": "0", "start": "1", "end": "2"},
        turns="speaker_labels",
        repeats_words=True,
    ),
    Schema(
        "Speechmatics",
        "results.alternatives.content",
        words="results",
        fields={"text": "alternatives.0.content", "speaker": "alternatives.0.speaker"},
        nobody=("UU",),
        by_channel=True,
    ),
    Schema(
        "Speechmatics",
        "job words.time|speakers.time words.time",
        fields={"text": "name"},
        turns="speakers",
        nobody=("UU",),
    ),
    _google(
        "results.alternatives.words|results.alternatives.transcript|annotationResults.speechTranscriptions",
        "results|annotationResults.speechTranscriptions",
        {},
    ),
    _google(
        "results.*.inlineResult.transcript|results.*.transcript.results",
        "results.*.inlineResult.transcript.results|results.*.transcript.results",
        {"recording": "*"},
    ),
    Schema(
        "Azure Speech",
        "recognizedPhrases|phrases.offsetMilliseconds|RecognitionStatus NBest|RecognitionStatus DisplayText",
        "recognizedPhrases|phrases|",
        words="nBest.0.words|nBest.0.displayWords|words",
        fields={"text": "word|text|displayText|nBest.0.display|nBest.0.lexical"},
        unit=SECONDS_PER_UNIT["100ns"],
        nobody=("Unknown",),
        by_channel=True,
        has_silent_segments=True,
    ),
    Schema(
        "Rev",
        "monologues.elements",
        "monologues",
        fields={
            "start": "ts|timestamp",
            "end": "end_ts|end_timestamp",
            "text": "value",
            "speaker": "speaker_info.display_name|speaker_name|speaker",
        },
    ),
    Schema(
        "ElevenLabs",
        "language_probability words.type|transcripts.words.type",
        "transcripts|",
    ),
    Schema(
        "pyannoteAI",
        "jobId output.diarization|jobId output.identification|exclusiveDiarization|wordLevelTranscription",
        "output.identification|output.diarization|diarization|output.wordLevelTranscription",
    ),
    Schema("pyannote.core", "pyannote content.segment", "content", fields={"speaker": "label"}),
    Schema(
        "whisper.cpp",
        "transcription.offsets",
        "transcription",
        words="",  # its tokens tile the segment, and mark no pauses
        fields={"start": "offsets.from", "end": "offsets.to"},
        unit=SECONDS_PER_UNIT["ms"],
        style=Style.CAPTION,
        has_silent_segments=True,
    ),
    Schema(
        "AssemblyAI",
        "audio_url words|audio_url utterances|audio_duration words.confidence",
        "utterances|",
        channel_name="{}",
        usually_milliseconds=True,
    ),
    Schema(
        "CHiME",
        "start_time.original|start_time.close-talk",
        fields={"start": "start_time.original|start_time.close-talk", "end": "end_time.original|end_time.close-talk"},
    ),
    Schema(
        "Podcast Index",
        "segments.startTime segments.body",
        "segments",
        style=Style.CAPTION,
        omits_same_speaker=True,
    ),
    Schema("WhisperX", "segments.words.start", "segments", style=Style.CAPTION, is_loose=True),
    Schema("OpenAI", "words.start segments.text|words.start task", turns="segments", is_loose=True),
    Schema("WhisperX", "segments.start|word_segments", "segments|word_segments", style=Style.CAPTION, is_loose=True),
    Schema("Transformers", "chunks.timestamp", "chunks", style=Style.CAPTION, is_loose=True),
)
"""The shapes that are known at any depth of a document. The first that fits is used."""

TOP_LEVEL_SCHEMAS = (
    Schema("SegLST", "session_id start_time|session_id end_time|speaker start_time end_time"),
    Schema("AssemblyAI", "utterances.start", "utterances", channel_name="{}", is_loose=True, usually_milliseconds=True),
    Schema("", "start end", style=Style.CAPTION, is_loose=True),
    Schema("OpenAI", "words.start text", is_loose=True),
    Schema("WhisperX", "segments", "segments", style=Style.CAPTION, is_loose=True),
)
"""The shapes that are too plain to be known anywhere but at the top."""
