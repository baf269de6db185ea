"""ELAN's annotation format (EAF), read from its XML: pympi-ling needs attributes that the schema leaves optional.

An alignable annotation refers to two time slots, and a slot may have no time. A reference annotation has no slots,
and takes the times of the annotation in the parent tier that it refers to.
"""

import re
from html import escape
from xml.etree.ElementTree import Element

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, quoted
from turnscope.core.time import TICKS_PER_SECOND, milliseconds
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.annotations.transcript import Transcripts
from turnscope.io.tiers.conversion import add_tiers, check_tier_count, tiers_of
from turnscope.io.tiers.tiermap import Entry, Tier, resolve_empty_labels
from turnscope.io.tiers.times import signed_ticks, start_at_zero
from turnscope.io.xml import parse_xml

_NO_PARTICIPANT = re.compile("unknown|unspecified|none", re.IGNORECASE)

type _Id = str | None
"""The value of an attribute that names a slot, an annotation or a tier, or None where it is missing."""
type _SlotTimes = dict[_Id, int | None]
type _AnnotationTimes = dict[_Id, tuple[int | None, int | None]]


def read(file: TimingFile) -> list[Timings]:
    """Read the one recording, on the clock of its master media file."""
    root = parse_xml(file.text)
    if root.tag != "ANNOTATION_DOCUMENT":
        raise InputError(f"not an ELAN file: its root element is {quoted(root.tag)}")
    _check_time_units(root)
    origin = _time_origin(root)
    slots = _read_slots(root, origin)
    tiers = _read_tiers(root, slots)

    transcripts = Transcripts(file.path)
    transcript = transcripts.of()
    transcript.timings.format = "ELAN annotation file"
    if min(filter(None, slots.values()), default=0) < 0:
        transcript.timings.delay = start_at_zero(tiers)
    add_tiers(transcript, tiers, file.tiers)
    if origin:
        seconds = origin / TICKS_PER_SECOND
        transcript.timings.notes.append(
            f"Times are those of the master media file, which are {seconds:g} s later than ELAN shows."
        )
    return transcripts.finish()


def _check_time_units(root: Element) -> None:
    header = root.find("HEADER")
    units = "milliseconds" if header is None else header.get("TIME_UNITS", "milliseconds")
    if units != "milliseconds":
        raise InputError(f"its times are in {quoted(units)}; save it again in ELAN, which writes milliseconds")


def _time_origin(root: Element) -> int:
    """How many ticks into the master media file, which is the first linked one, annotation time zero lies."""
    master = root.find("HEADER/MEDIA_DESCRIPTOR")
    if master is None:
        return 0
    return _parse_milliseconds(master.get("TIME_ORIGIN")) or 0


def _read_slots(root: Element, origin: int) -> _SlotTimes:
    slots: _SlotTimes = {}
    for slot in root.iterfind("TIME_ORDER/TIME_SLOT"):
        time = _parse_milliseconds(slot.get("TIME_VALUE"))
        slots[slot.get("TIME_SLOT_ID")] = None if time is None else time + origin
    return slots


def _parse_milliseconds(value: str | None) -> int | None:
    """Return ticks, or None for a slot that is not aligned, which converters also write as -1."""
    if not value or value == "-1":
        return None
    try:
        return signed_ticks(float(value) / 1000)
    except ValueError:
        raise InputError(f"{quoted(value)} is not a time in milliseconds within the limits") from None


def _read_tiers(root: Element, slots: _SlotTimes) -> list[Tier]:
    tiers: dict[_Id, Tier] = {}
    annotation_times: _AnnotationTimes = {}
    controlled_types = {
        element.get("LINGUISTIC_TYPE_ID")
        for element in root.iterfind("LINGUISTIC_TYPE")
        if element.get("CONTROLLED_VOCABULARY_REF")
    }
    for element in _parents_first(root.findall("TIER")):
        alignable = element.findall("ANNOTATION/ALIGNABLE_ANNOTATION")
        if alignable:
            entries = _alignable_entries(alignable, slots, annotation_times)
        else:
            entries = _reference_entries(element, annotation_times)
        name = element.get("TIER_ID", "")
        participant = element.get("PARTICIPANT", "").strip()
        tiers[name] = Tier(
            name,
            resolve_empty_labels(entries),
            "" if _NO_PARTICIPANT.fullmatch(participant) else participant,
            element.get("LINGUISTIC_TYPE_REF", ""),
            tiers.get(element.get("PARENT_REF")),
            own_times=bool(alignable),
            controlled=element.get("LINGUISTIC_TYPE_REF", "") in controlled_types,
        )
    return list(tiers.values())


def _parents_first(tiers: list[Element]) -> list[Element]:
    check_tier_count(len(tiers))
    parents = {tier.get("TIER_ID"): tier.get("PARENT_REF") for tier in tiers}
    if len(parents) < len(tiers):
        raise InputError("two tiers have the same name, which ELAN does not allow")

    def count_ancestors(tier: Element) -> int:
        name = tier.get("TIER_ID")
        for count in range(len(parents) + 1):
            name = parents.get(name)
            if name is None:
                return count
        raise InputError("a tier depends on itself")

    return sorted(tiers, key=count_ancestors)


def _alignable_entries(annotations: list[Element], slots: _SlotTimes, times: _AnnotationTimes) -> list[Entry]:
    """Return the entries of a tier that has its own time slots, and record each annotation's times in `times`."""
    slot_pairs = [(annotation.get("TIME_SLOT_REF1"), annotation.get("TIME_SLOT_REF2")) for annotation in annotations]
    missing = [slot for pair in slot_pairs for slot in pair if slot not in slots]
    if missing:
        raise InputError(f"an annotation refers to the time slot {quoted(str(missing[0]))}, which is not there")
    _interpolate_slots(slot_pairs, slots)
    entries = []
    for annotation, (start_slot, end_slot) in zip(annotations, slot_pairs, strict=True):
        start = slots[start_slot]
        end = slots[end_slot]
        times[annotation.get("ANNOTATION_ID")] = (start, end)
        entries.append((start, end, _label(annotation)))
    return entries


def _interpolate_slots(slot_pairs: list[tuple[_Id, _Id]], slots: _SlotTimes) -> None:
    """Time the unaligned slots as ELAN does: a chain of annotations evenly shares the time between aligned slots."""
    next_slot = dict(slot_pairs)
    for start_slot, end_slot in slot_pairs:
        start = slots[start_slot]
        if start is None or slots[end_slot] is not None:
            continue
        chain = [end_slot]
        while slots[chain[-1]] is None and chain[-1] in next_slot:
            chain.append(next_slot.pop(chain[-1]))
        end = slots[chain[-1]]
        if end is not None:
            for step, slot in enumerate(chain, 1):
                slots[slot] = start + (end - start) * step // len(chain)


def _reference_entries(tier: Element, times: _AnnotationTimes) -> list[Entry]:
    """Return the entries of a tier that takes its parent's times, and record each annotation's times in `times`."""
    entries = []
    for annotation in tier.iterfind("ANNOTATION/REF_ANNOTATION"):
        start, end = times.get(annotation.get("ANNOTATION_REF"), (None, None))
        times[annotation.get("ANNOTATION_ID")] = (start, end)
        entries.append((start, end, _label(annotation)))
    return entries


def _label(annotation: Element) -> str:
    return annotation.findtext("ANNOTATION_VALUE", "").strip()


def render(talk: Conversation) -> str:
    """Write EAF 3.0, with the tiers of a TextGrid and each one's participant stated."""
    tier_lines, slot_times = _render_tiers(talk)
    slots = sorted(enumerate(slot_times, 1), key=lambda slot: slot[1])
    slot_lines = [f'    <TIME_SLOT TIME_SLOT_ID="ts{number}" TIME_VALUE="{time}"/>' for number, time in slots]
    type_lines = [
        f'  <LINGUISTIC_TYPE GRAPHIC_REFERENCES="false" LINGUISTIC_TYPE_ID="{label}" TIME_ALIGNABLE="true"/>'
        for label in ("speech", "laughter", "unobserved")
    ]
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        # The schema demands a date. A fixed one keeps the same input giving the same file.
        '<ANNOTATION_DOCUMENT AUTHOR="turnscope" DATE="1970-01-01T00:00:00+00:00" FORMAT="3.0" VERSION="3.0"',
        '    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"',
        '    xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv3.0.xsd">',
        '  <HEADER MEDIA_FILE="" TIME_UNITS="milliseconds">',
        f'    <PROPERTY NAME="lastUsedAnnotationId">{len(slots) // 2}</PROPERTY>',
        "  </HEADER>",
        "  <TIME_ORDER>",
        *slot_lines,
        "  </TIME_ORDER>",
        *tier_lines,
        *type_lines,
        "</ANNOTATION_DOCUMENT>",
    ]
    return "\n".join(lines) + "\n"


def _render_tiers(talk: Conversation) -> tuple[list[str], list[int]]:
    """Return the lines of the tiers, and the times in milliseconds of the slots `ts1`, `ts2`... that they refer to."""
    lines = []
    slot_times: list[int] = []
    for name, participant, label, spans in tiers_of(talk):
        owner = f' PARTICIPANT="{escape(participant)}"' if participant else ""
        lines.append(f'  <TIER LINGUISTIC_TYPE_REF="{label}"{owner} TIER_ID="{escape(name)}">')
        for start, end in spans:
            if milliseconds(start) < milliseconds(end):
                slot_times += (milliseconds(start), milliseconds(end))
                end_slot = len(slot_times)
                lines.append(
                    f'    <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{end_slot // 2}" '
                    f'TIME_SLOT_REF1="ts{end_slot - 1}" TIME_SLOT_REF2="ts{end_slot}">'
                    f"<ANNOTATION_VALUE>{label}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"
                )
        lines.append("  </TIER>")
    return lines, slot_times
