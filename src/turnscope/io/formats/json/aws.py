"""Amazon Transcribe's JSON, with speaker labels, channel labels or neither."""

from collections.abc import Iterator

from msgspec import Struct

from turnscope.io.annotations.transcript import Transcripts, Word

type _SpeakersByTime = dict[tuple[float | None, float | None], str | None]


class _Alternative(Struct):
    content: str = ""


class _Item(Struct):
    """A word or a punctuation mark. Times are seconds."""

    start_time: float | None = None
    end_time: float | None = None
    speaker_label: str | None = None
    type: str = ""
    alternatives: list[_Alternative] = []


class _Group(Struct):
    """The items of one speaker's segment, or of one channel."""

    items: list[_Item] = []
    speaker_label: str | None = None
    channel_label: str | None = None


class _Labels(Struct):
    segments: list[_Group] = []
    channels: list[_Group] = []


class _Results(Struct):
    items: list[_Item] = []
    speaker_labels: _Labels | None = None
    channel_labels: _Labels | None = None


class Document(Struct):
    results: _Results


def add_document(transcripts: Transcripts, document: Document) -> None:
    """Add the words. The channels are the participants, unless there is only one or there are more speakers."""
    results = document.results
    channels = results.channel_labels.channels if results.channel_labels else []
    speakers_by_time = _speakers_by_time(results)
    speaker_count = len(set(speakers_by_time.values()))
    by_channel = len(channels) > 1 and len(channels) >= speaker_count
    groups = channels if by_channel else [_Group(results.items)]
    for group in groups:
        transcripts.of().add_words(_words(group, speakers_by_time))


def _speakers_by_time(results: _Results) -> _SpeakersByTime:
    """Older results name each word's speaker only in a separate list, which identifies the word by its times."""
    segments = results.speaker_labels.segments if results.speaker_labels else []
    speakers: _SpeakersByTime = {}
    for segment in segments:
        for item in segment.items:
            speakers[item.start_time, item.end_time] = item.speaker_label or segment.speaker_label
    return speakers


def _words(group: _Group, speakers_by_time: _SpeakersByTime) -> Iterator[Word]:
    for item in group.items:
        if item.type == "punctuation":
            continue
        speaker = group.channel_label or item.speaker_label or speakers_by_time.get((item.start_time, item.end_time))
        text = item.alternatives[0].content if item.alternatives else ""
        yield speaker, item.start_time, item.end_time, text
