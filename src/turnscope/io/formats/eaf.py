"""ELAN's annotation format, read from its XML: pympi-ling needs attributes that the schema leaves optional."""

import re
from html import escape
from itertools import pairwise
from xml.etree.ElementTree import Element

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, quoted
from turnscope.core.time import milliseconds, ticks
from turnscope.io.annotations.tiermap import Entry, Tier
from turnscope.io.annotations.tiers import add_tiers, check_tier_count, tiers_of
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.annotations.transcript import Transcripts
from turnscope.io.xml import parse_xml

_Slots = dict[str | None, int | None]
_Times = dict[str | None, tuple[int | None, int | None]]


def read(file: TimingFile) -> list[Timings]:
    root = parse_xml(file.text)
    if root.tag != "ANNOTATION_DOCUMENT":
        raise InputError(f"not an ELAN file: its root element is {quoted(root.tag)}")
    header = root.find("HEADER")
    if header is not None and (units := header.get("TIME_UNITS", "milliseconds")) != "milliseconds":
        raise InputError(f"its times are in {quoted(units)}; save it again in ELAN, which writes milliseconds")
    # The first linked file is the master, and annotation time zero lies TIME_ORIGIN into it.
    master = root.find("HEADER/MEDIA_DESCRIPTOR")
    origin = (None if master is None else _time(master.get("TIME_ORIGIN"))) or 0
    slots: _Slots = {}
    for slot in root.iterfind("TIME_ORDER/TIME_SLOT"):
        time = _time(slot.get("TIME_VALUE"))
        slots[slot.get("TIME_SLOT_ID")] = None if time is None else time + origin

    tiers: dict[str | None, Tier] = {}
    times: _Times = {}
    for element in _parents_first(root.findall("TIER")):
        name = element.get("TIER_ID", "")
        aligned = element.findall("ANNOTATION/ALIGNABLE_ANNOTATION")
        tiers[name] = Tier(
            name,
            _filled(_aligned(aligned, slots, times) or _referring(element, times)),
            re.sub(r"(?i)^(unknown|unspecified|none)$", "", element.get("PARTICIPANT", "").strip()),
            element.get("LINGUISTIC_TYPE_REF", ""),
            tiers.get(element.get("PARENT_REF")),
            own_times=bool(aligned),
        )
    transcripts = Transcripts(file.path)
    add_tiers(transcripts.of(), list(tiers.values()), file.tiers)
    if origin:
        transcripts.of().timings.notes.append(
            f"Times are those of the master media file, which are {origin / 1e6:g} s later than ELAN shows."
        )
    return transcripts.finish()


def _time(value: str | None) -> int | None:
    """Converters write -1 for a slot that is not aligned."""
    try:
        return None if value in (None, "", "-1") else ticks(float(value or "") / 1000)
    except ValueError:
        raise InputError(f"{quoted(str(value))} is not a time in milliseconds within the limits") from None


def _parents_first(elements: list[Element]) -> list[Element]:
    check_tier_count(len(elements))
    parents = {element.get("TIER_ID"): element.get("PARENT_REF") for element in elements}
    if len(parents) < len(elements):
        raise InputError("two tiers have the same name, which ELAN does not allow")

    def depth(element: Element) -> int:
        name = element.get("TIER_ID")
        for steps in range(len(parents) + 1):
            if (name := parents.get(name)) is None:
                return steps
        raise InputError("a tier depends on itself")

    return sorted(elements, key=depth)


def _aligned(annotations: list[Element], slots: _Slots, times: _Times) -> list[Entry]:
    """Annotations that hang together by unaligned slots share the time between the aligned ones, as in ELAN."""
    pairs = [(annotation.get("TIME_SLOT_REF1"), annotation.get("TIME_SLOT_REF2")) for annotation in annotations]
    if missing := [slot for pair in pairs for slot in pair if slot not in slots]:
        raise InputError(f"an annotation refers to the time slot {quoted(str(missing[0]))}, which is not there")
    following = dict(pairs)
    for first, second in pairs:
        if (start := slots[first]) is not None:
            chain = [second]
            while slots[chain[-1]] is None and chain[-1] in following:
                chain.append(following.pop(chain[-1]))
            if (end := slots[chain[-1]]) is not None:
                slots.update((slot, start + (end - start) * at // len(chain)) for at, slot in enumerate(chain, 1))
    entries = []
    for annotation, (first, second) in zip(annotations, pairs, strict=True):
        times[annotation.get("ANNOTATION_ID")] = slots[first], slots[second]
        entries.append((slots[first], slots[second], _label(annotation)))
    return entries


def _referring(tier: Element, times: _Times) -> list[Entry]:
    entries = []
    for annotation in tier.iterfind("ANNOTATION/REF_ANNOTATION"):
        span = times[annotation.get("ANNOTATION_ID")] = times.get(annotation.get("ANNOTATION_REF"), (None, None))
        entries.append((*span, _label(annotation)))
    return entries


def _label(annotation: Element) -> str:
    return annotation.findtext("ANNOTATION_VALUE", "").strip()


def _filled(entries: list[Entry]) -> list[Entry]:
    """An empty annotation is a segment not yet transcribed, unless the tier came from Praat and has no gaps."""
    joints = sum(before[1] == after[0] for before, after in pairwise(entries))
    if any(label for _, _, label in entries) and joints >= 0.75 * (len(entries) - 1):
        return [entry for entry in entries if entry[2]]
    return [(start, end, label or "?") for start, end, label in entries]


def render(talk: Conversation) -> str:
    """EAF 3.0, with the tiers of a TextGrid and each one's participant stated."""
    slots: list[int] = []
    body = []
    for name, participant, label, spans in tiers_of(talk):
        owner = f' PARTICIPANT="{escape(participant)}"' if participant else ""
        body.append(f'  <TIER LINGUISTIC_TYPE_REF="{label}"{owner} TIER_ID="{escape(name)}">')
        for start, end in spans:
            if milliseconds(start) < milliseconds(end):
                slots += (milliseconds(start), milliseconds(end))
                body.append(
                    f'    <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{len(slots) // 2}" '
                    f'TIME_SLOT_REF1="ts{len(slots) - 1}" TIME_SLOT_REF2="ts{len(slots)}">'
                    f"<ANNOTATION_VALUE>{label}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"
                )
        body.append("  </TIER>")
    in_order = sorted(enumerate(slots, 1), key=lambda slot: slot[1])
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
        *(f'    <TIME_SLOT TIME_SLOT_ID="ts{number}" TIME_VALUE="{time}"/>' for number, time in in_order),
        "  </TIME_ORDER>",
        *body,
        *(
            f'  <LINGUISTIC_TYPE GRAPHIC_REFERENCES="false" LINGUISTIC_TYPE_ID="{label}" TIME_ALIGNABLE="true"/>'
            for label in ("speech", "laughter", "unobserved")
        ),
        "</ANNOTATION_DOCUMENT>",
    ]
    return "\n".join(lines) + "\n"
