"""EXMARaLDA's basic transcriptions (`.exb`), as the Partitur-Editor saves them.

An event runs between two items of a common timeline, and an item may have no time. A tier of type `t` transcribes
its speaker, one of type `d` describes what happens, and the other types annotate.
"""

from collections import Counter
from itertools import pairwise
from xml.etree.ElementTree import Element

from turnscope.core.errors import InputError, counted, quoted
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.io.annotations.labels import Meaning, meaning
from turnscope.io.annotations.tiernames import Kind
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.annotations.transcript import Transcripts
from turnscope.io.tiers.conversion import add_tiers, check_tier_count
from turnscope.io.tiers.tiermap import LAUGHTER_SUFFIX, Entry, Tier, resolve_empty_labels
from turnscope.io.tiers.times import signed_ticks, start_at_zero
from turnscope.io.xml import parse_xml

_TRANSCRIPTION = "t"
_DESCRIPTION = "d"
_MAX_INTERPOLATED_SECONDS = 30
"""Between timed items that lie further apart than this, evenly spread times would be an invention."""

type _Timeline = dict[str | None, int | None]


def read(file: TimingFile) -> list[Timings]:
    """Read the one recording. Participants are called by their abbreviations in the speaker table."""
    root = parse_xml(file.text)
    if root.tag != "basic-transcription":
        raise InputError(f"not an EXMARaLDA basic transcription: its root element is {quoted(root.tag)}")
    timeline = {item.get("id"): _parse_time(item.get("time")) for item in root.iterfind("basic-body/*/tli")}
    if sum(time is not None for time in timeline.values()) < 2:
        raise InputError("holds no timed speech: its timeline is not aligned with a recording")
    interpolated = _interpolate(timeline)
    tiers = _read_tiers(root, timeline)

    transcripts = Transcripts(file.path)
    transcript = transcripts.of()
    timings = transcript.timings
    timings.format = "EXMARaLDA basic transcription"
    if min(filter(None, timeline.values()), default=0) < 0:
        timings.delay = start_at_zero(tiers)
    add_tiers(transcript, tiers, file.tiers)
    if interpolated:
        timings.notes.append(
            f"{counted(interpolated, 'point')} of the timeline had no time. They were spread evenly between "
            "their timed neighbours."
        )
    return transcripts.finish()


def _parse_time(value: str | None) -> int | None:
    """Return ticks, or None for an item without a time, which converters also write as -1."""
    if not value:
        return None
    try:
        seconds = float(value.replace(",", "."))
    except ValueError:
        raise InputError(f"{quoted(value)} is not a time in seconds") from None
    return None if seconds == -1 else signed_ticks(seconds)


def _interpolate(timeline: _Timeline) -> int:
    """Spread the untimed items evenly between their timed neighbours, and return how many got a time."""
    items = list(timeline)
    anchors = [(index, time) for index, time in enumerate(timeline.values()) if time is not None]
    count = 0
    for (first, start), (last, end) in pairwise(anchors):
        if 0 <= end - start <= _MAX_INTERPOLATED_SECONDS * TICKS_PER_SECOND:
            for index in range(first + 1, last):
                timeline[items[index]] = start + (end - start) * (index - first) // (last - first)
                count += 1
    return count


def _read_speakers(root: Element) -> dict[str, str]:
    """Return the name for each speaker's id. The id stands in for an abbreviation that is missing or shared."""
    speakers = root.iterfind("head/speakertable/speaker")
    names = {speaker.get("id", ""): speaker.findtext("abbreviation", "").strip() for speaker in speakers}
    uses = Counter(names.values())
    return {key: name if name and uses[name] == 1 else f"{name} {key}".strip() for key, name in names.items()}


def _read_tiers(root: Element, timeline: _Timeline) -> list[Tier]:
    elements = root.findall("basic-body/tier")
    check_tier_count(len(elements))
    speakers = _read_speakers(root)
    has_speakers = any(element.get("speaker") and element.get("type") == _TRANSCRIPTION for element in elements)
    tiers: dict[str, Tier] = {}
    for element in elements:
        speaker = element.get("speaker", "")
        participant = speakers.get(speaker, speaker)
        name = element.get("display-name") or f"{participant} [{element.get('category', '')}]".strip()
        if name in tiers:
            name += f" ({element.get('id', len(tiers))})"
        entries = [_read_event(event, timeline) for event in element.iterfind("event")]
        tier = tiers[name] = Tier(name, resolve_empty_labels(entries), participant)
        tier_type = element.get("type", _TRANSCRIPTION)
        if tier_type != _TRANSCRIPTION or (has_speakers and not participant):
            tier.stated_kind = Kind.OTHER
        if tier_type == _DESCRIPTION and participant and (laughs := _described_laughs(tier)):
            tiers.setdefault(name + LAUGHTER_SUFFIX, laughs)
    return list(tiers.values())


def _read_event(event: Element, timeline: _Timeline) -> Entry:
    start = event.get("start")
    end = event.get("end")
    for item in (start, end):
        if item not in timeline:
            raise InputError(f"an event refers to the timeline item {quoted(str(item))}, which is not there")
    # The text may follow a child element, which holds the user's own attributes.
    text = "".join([event.text or "", *(child.tail or "" for child in event)])
    return timeline[start], timeline[end], text.strip()


def _described_laughs(tier: Tier) -> Tier | None:
    """Make a tier of the laughs among a speaker's descriptions, if there are any."""
    laughs: list[Entry] = [
        (start, end, "laughter")
        for start, end, label in tier.entries
        if meaning(f"(({label.strip('()[] ')}))") is Meaning.LAUGHTER
    ]
    return Tier(tier.name + LAUGHTER_SUFFIX, laughs, tier.participant, stated_kind=Kind.LAUGHTER) if laughs else None
