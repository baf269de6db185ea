"""Telling the user what became of each tier: in notes, and in the parts that `inspect` shows."""

from collections import defaultdict
from collections.abc import Sequence

from turnscope.core.errors import listed, quoted
from turnscope.io.annotations.layout import Part
from turnscope.io.annotations.tiernames import Kind
from turnscope.io.annotations.timingfile import TierChoice
from turnscope.io.annotations.timings import Timings
from turnscope.io.tiers.tiermap import Tier, TierMap

_MAX_TIERS_IN_LIST = 20


def report_use(
    timings: Timings,
    tiers: list[Tier],
    used_speech: dict[str, list[Tier]],
    mapping: TierMap,
    point_tiers: Sequence[str],
    choice: TierChoice,
) -> None:
    """Say which tier was read as whose speech or laughter, and why the others were not."""
    clauses = []
    uses = dict.fromkeys(mapping.shared_laughter, "laughter of those whom its labels name")
    for behaviour, layer in (("speech", used_speech), ("laughter", mapping.laughter)):
        for person, sources in layer.items():
            uses |= dict.fromkeys(sources, f"{behaviour} of {person}" if person else behaviour)
            prefix = f"{person}: " if person else ""
            names = " and ".join(quoted(tier.name) for tier in sources)
            clauses.append(f"{prefix}{behaviour} from {names}")
    clauses += [f"everyone's laughter from {quoted(tier.name)}" for tier in mapping.shared_laughter]
    unused = [tier.name for tier in tiers if tier.entries and tier not in uses] + list(point_tiers)
    if unused:
        clauses.append(f"not used: {listed(unused, _MAX_TIERS_IN_LIST)}")
    timings.notes.append(f"Tiers: {'; '.join(clauses)}.")
    if mapping.reasons:
        timings.notes.append(_explain_screening(mapping.reasons))

    for tier in tiers:
        use = uses.get(tier) or f"left out: {_why_unused(tier, mapping, choice)}"
        timings.parts.append(Part("tier", tier.name, use))
    _add_point_tiers(timings, point_tiers)


def report_speaker_tier(timings: Timings, tiers: list[Tier], speaker_tier: Tier, point_tiers: Sequence[str]) -> None:
    """Say that one tier's labels were read as the speakers, and no other tier was."""
    note = f"The labels of tier {quoted(speaker_tier.name)} were taken as the speakers' names."
    unused = [tier.name for tier in tiers if tier.entries and tier is not speaker_tier] + list(point_tiers)
    if unused:
        note += f" Not used: {listed(unused, _MAX_TIERS_IN_LIST)}."
    timings.notes.append(note)
    for tier in tiers:
        use = "speech of those whom its labels name" if tier is speaker_tier else "left out: another says who speaks"
        timings.parts.append(Part("tier", tier.name, use))
    _add_point_tiers(timings, point_tiers)


def _add_point_tiers(timings: Timings, names: Sequence[str]) -> None:
    timings.parts += [Part("tier", name, "left out: it holds points in time") for name in names]


def _explain_screening(reasons: dict[Tier, str]) -> str:
    names_by_reason = defaultdict[str, list[str]](list)
    for tier, reason in reasons.items():
        names_by_reason[reason].append(tier.name)
    clauses = [f"{listed(names, _MAX_TIERS_IN_LIST)} ({reason})" for reason, names in names_by_reason.items()]
    return f"Taken as nobody's speech, unless chosen with --tier: {'; '.join(clauses)}."


def _why_unused(tier: Tier, mapping: TierMap, choice: TierChoice) -> str:
    kind = mapping.kinds[tier]
    if not tier.entries:
        return "it is empty"
    if tier in mapping.reasons:
        return mapping.reasons[tier]
    if any(tier in own for own in mapping.speech.values()):
        return "a finer tier holds the same speech"
    if choice.speech or (choice.laughter and kind is Kind.LAUGHTER):
        return "other tiers were chosen"
    if kind is Kind.LAUGHTER:
        return "it does not say who laughs"
    if kind.is_speech:
        return "the speakers' own tiers hold their speech"
    if tier.parent:
        return f"it annotates {quoted(tier.parent.name)}"
    return "its name or type is that of something other than speech"
