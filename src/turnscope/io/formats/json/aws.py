"""Amazon Transcribe's JSON, with speaker labels, channel labels or neither."""

from msgspec import Struct

from turnscope.io.annotations.transcript import Transcripts


class _Alternative(Struct):
    content: str = ""


class _Item(Struct):
    start_time: float | None = None
    end_time: float | None = None
    speaker_label: str | None = None
    type: str = ""
    alternatives: list[_Alternative] = []


class _Group(Struct):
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


def add(transcripts: Transcripts, document: Document) -> None:
    results = document.results
    channels = results.channel_labels.channels if results.channel_labels else []
    segments = results.speaker_labels.segments if results.speaker_labels else []
    # Older results name each word's speaker only in a list of their own.
    by_time = {(i.start_time, i.end_time): i.speaker_label or s.speaker_label for s in segments for i in s.items}
    by_channel = len(channels) > 1 and len(channels) >= len(set(by_time.values()))
    for group in channels if by_channel else [_Group(results.items)]:
        transcripts.of().add_words(
            (
                group.channel_label or item.speaker_label or by_time.get((item.start_time, item.end_time)),
                item.start_time,
                item.end_time,
                item.alternatives[0].content if item.alternatives else "",
            )
            for item in group.items
            if item.type != "punctuation"
        )
