"""The channels of a recording as participants, and words that a file holds twice."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import islice

from turnscope.core.errors import counted, quoted
from turnscope.io.annotations.layout import Part
from turnscope.io.formats.json.names import Names, read_names
from turnscope.io.formats.json.segments import Segments

type _Voice = tuple[str | None, str | None]
"""A channel and a speaker's label."""

_MAX_STRAY_SHARE = 0.1
"""A speaker with less than this share of a channel, who is the main speaker of another, is a diariser's slip."""
_MIN_SHARE_OF_COPY = 0.8
"""A channel that has this share of its words at the very same times as another holds the same audio."""
_WORDS_FOR_COPY = 200


def drop_repeated_segments(segments: Segments, recordings: Names, channels: Names) -> None:
    """Drop each segment whose words all come again later, as in Google's last result, which adds their speakers."""
    later = defaultdict[tuple[str | None, str | None], set[object]](set)
    count = 0
    for index in reversed(range(len(channels))):
        words = list(segments.timed_words(index))
        on_channel = later[recordings[index], channels[index]]
        on_any_channel = later[recordings[index], None]
        if words and (on_channel.issuperset(words) or on_any_channel.issuperset(words)):
            segments.drop(index)
            count += 1
        on_channel.update(words)
    if count:
        use = f"left out: {counted(count, 'segment')} whose words a later one repeats"
        segments.parts.append(Part("field", segments.table.records.spelling(""), use))


def name_by_channel(segments: Segments, channels: Names) -> None:
    """Where there are several channels, let them say who speaks unless the speakers' labels do."""
    columns = [(segments.table, channels)]
    if words := segments.words:
        if any(channels):
            columns.append((words, words.records.inherit(segments.table.records, channels)))
        elif "channel" in words.fields:
            columns.append((words, read_names(words.records, words.fields["channel"])))
    finest, finest_channels = columns[-1]
    distinct = {*channels, *finest_channels} - {None}
    if len(distinct) < 2 or (not segments.schema.by_channel and len(set(finest.speakers) - {None}) > 1):
        return
    copies = _drop_copied_channels(segments, channels)
    if len(distinct - copies) < 2:
        return

    counts = Counter(zip(finest_channels, finest.speakers, strict=True))
    name = cache(_Namer(counts, segments.schema.channel_name).name)
    for table, table_channels in columns:
        table.speakers = list(map(name, table_channels, table.speakers, strict=True))


class _Namer:
    """Names the participants of several channels.

    A channel with one speaker is that participant. Speakers who share a channel keep their labels, with the
    channel's name in front where a label alone would not tell them from those of another channel.
    """

    def __init__(self, counts: Counter[_Voice], channel_name: str) -> None:
        self._channel_name = channel_name
        self._speakers = _speakers_by_channel(counts)
        labels = [label for speakers in self._speakers.values() for label in speakers]
        share_a_channel = all(self._speakers.values()) and len(labels) > len(self._speakers)
        are_unique = len(labels) == len(set(labels)) and not any(map(str.isdecimal, labels))
        self._are_labels_enough = share_a_channel and are_unique

    def name(self, channel: str | None, speaker: str | None) -> str | None:
        if channel is None or self._are_labels_enough:
            return speaker
        prefix = self._channel_name.format(channel) if channel.isdecimal() else channel
        speakers = self._speakers.get(channel, set())
        if len(speakers) <= 1:
            return prefix
        return None if speaker is None else f"{prefix}-{speaker}"


def _speakers_by_channel(counts: Counter[_Voice]) -> dict[str | None, set[str]]:
    """Return the labels of those who really speak on each channel."""
    by_channel = defaultdict[str | None, Counter[str]](Counter)
    for (channel, speaker), count in counts.items():
        by_channel[channel].update({} if speaker is None else {speaker: count})
    main_speakers = {speaker for words in by_channel.values() for speaker, _ in words.most_common(1)}
    speakers = {}
    for channel, words in by_channel.items():
        least = _MAX_STRAY_SHARE * words.total()
        speakers[channel] = {label for label, count in words.items() if count >= least or label not in main_speakers}
    return speakers


def _drop_copied_channels(segments: Segments, channels: Names) -> set[str | None]:
    """Drop and return the channels that repeat another. Mono in a stereo file would be two who always overlap."""
    indices = defaultdict[str, list[int]](list)
    for index, channel in enumerate(channels):
        if channel is not None:
            indices[channel].append(index)
    earlier = set[object]()
    copies = set[str | None]()
    for channel, own_indices in indices.items():
        words = _first_words(segments, own_indices)
        if words and len(words & earlier) >= _MIN_SHARE_OF_COPY * len(words):
            copies.add(channel)
            for index in own_indices:
                segments.drop(index)
            segments.notes.append(f"Channel {quoted(channel)} has the same words as an earlier one, and was left out.")
            segments.parts.append(Part("channel", channel, "left out: a copy of an earlier channel"))
        earlier |= words
    return copies


def _first_words(segments: Segments, indices: Iterable[int]) -> set[object]:
    words = (word for index in indices for word in segments.timed_words(index))
    return set(islice(words, _WORDS_FOR_COPY))
