"""From tiers, as Praat and ELAN keep them, to participants, and back."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, quoted
from turnscope.core.limits import MAX_TIERS
from turnscope.core.spans import Spans
from turnscope.io.annotations import speakers, tiernames
from turnscope.io.annotations.labels import PAUSES, Meaning, Style, meaning, meanings
from turnscope.io.annotations.layout import Part
from turnscope.io.annotations.tiernames import Kind
from turnscope.io.annotations.timingfile import TierChoice
from turnscope.io.annotations.timings import UNNAMED
from turnscope.io.annotations.transcript import Transcript
from turnscope.io.tiers.report import report_speaker_tier, report_use
from turnscope.io.tiers.selection import ask_to_choose, map_tiers
from turnscope.io.tiers.tiermap import (
    LAUGHTER_LABEL,
    LAUGHTER_SUFFIX,
    SPEECH_LABEL,
    UNOBSERVED_LABEL,
    Entry,
    Tier,
    TierMap,
    is_sign,
)
from turnscope.io.tiers.times import exclude_unsampled_time

_SPEAKER_ID = re.compile(r"[A-Z]{1,3}|[A-Za-z_ ]*\d+|(?i:speaker|spk)[ _]?\w")
_SPEAKER_TIER_NAME = re.compile(rf"{tiernames.SPEAKER_WORD}|turns?|who", re.IGNORECASE)


def check_tier_count(count: int) -> None:
    """Refuse a file with more tiers than the limit."""
    if count > MAX_TIERS:
        raise InputError(f"{count} tiers are more than the limit of {MAX_TIERS}")


def add_tiers(transcript: Transcript, tiers: list[Tier], choice: TierChoice, point_tiers: Sequence[str] = ()) -> None:
    """Add the speech and laughter in `tiers` to a transcript, with notes and parts that say what became of each.

    `point_tiers` names the file's tiers of instants, which hold no speech.
    """
    check_tier_count(len(tiers))
    repeated_names = _repeated_speech_names(tiers)
    _number_repeats(tiers)
    names = [tier.name for tier in tiers]
    choice.seen.update(dict.fromkeys(names))
    if choice.optional:
        choice = choice.restricted_to(names)
    tiers = _take_unobserved(transcript, tiers)
    if repeated_names and not choice.speech:
        raise ask_to_choose(f"several tiers are called {quoted(repeated_names[0])}", tiers)

    mapping = map_tiers(tiers, choice)
    speaker_tier = _find_speaker_tier(mapping)
    if speaker_tier is not None:
        _add_speaker_tier(transcript, speaker_tier)
        report_speaker_tier(transcript.timings, tiers, speaker_tier, point_tiers)
        return
    used_speech = {person: _add_speech(transcript, person, mapping) for person in mapping.speech}
    for person, laughter_tiers in mapping.laughter.items():
        for tier in laughter_tiers:
            _add_laughter(transcript, tier, person)
    for tier in mapping.shared_laughter:
        _add_laughter(transcript, tier, person=None)
    report_use(transcript.timings, tiers, used_speech, mapping, point_tiers, choice)
    exclude_unsampled_time(transcript.timings, tiers, mapping)
    transcript.timings.participants_are_settled = bool(choice.speech) or len(mapping.speech) > 1


def _repeated_speech_names(tiers: list[Tier]) -> list[str]:
    """Return the names that several filled tiers of speech share."""
    counts = Counter(tier.name for tier in tiers if tier.entries and tiernames.parse(tier.name).kind.is_speech)
    return [name for name, count in counts.items() if count > 1]


def _number_repeats(tiers: list[Tier]) -> None:
    """Add `_2`, `_3`... to later tiers of the same name. Filled tiers are numbered before empty ones."""
    counts: Counter[str] = Counter()
    for tier in sorted(tiers, key=lambda tier: not tier.entries):
        counts[tier.name] += 1
        if counts[tier.name] > 1:
            tier.name += f"_{counts[tier.name]}"


def _take_unobserved(transcript: Transcript, tiers: list[Tier]) -> list[Tier]:
    """Add the tiers that mark unobserved time to the transcript, and return the others."""
    others = []
    for tier in tiers:
        if tier.holds_only(UNOBSERVED_LABEL):
            for start, end, _ in tier.entries:
                transcript.timings.unobserved.extend((start or 0, end or 0))
            transcript.timings.parts.append(Part("tier", tier.name, "unobserved time"))
        else:
            others.append(tier)
    return others


def _find_speaker_tier(mapping: TierMap) -> Tier | None:
    """In a file whose tiers name nobody, find a tier whose labels say who speaks."""
    if list(mapping.speech) != [UNNAMED]:
        return None
    tiers = mapping.speech[UNNAMED]
    for tier in tiers:
        if not _SPEAKER_TIER_NAME.fullmatch(tier.name.strip()):
            continue
        names = {speaker for speaker, _ in speakers.attribute_labels(tier.labels) if speaker}
        if len(names) < 2:
            continue
        if all(map(_SPEAKER_ID.fullmatch, names)):
            return tier
        # One person's words also come on tiers called `Speaker` or `turns`, and short ones look like names.
        words_are_elsewhere = len(tiers) > 1 and mapping.kinds[tier] is not Kind.TURNS
        names_recur = len(names) * speakers.USES_OF_RECURRING_NAME <= len(tier.entries)
        if all(name.istitle() for name in names) and (words_are_elsewhere or names_recur):
            return tier
    return None


def _add_speaker_tier(transcript: Transcript, tier: Tier) -> None:
    for (start, end, _), (speaker, what) in zip(tier.entries, speakers.attribute_labels(tier.labels), strict=True):
        transcript.add(speaker, start, end, what)


def _add_speech(transcript: Transcript, person: str, mapping: TierMap) -> list[Tier]:
    """Add a person's finest tier, and from each coarser one what the finer ones lack. Return the tiers used."""
    transcript.declare(person)
    tiers = mapping.speech[person]
    used = []
    annotated = Spans()
    for tier in tiers:
        entries = _entries_outside(tier.entries, annotated)
        held = list(_meanings(entries, mapping.kinds[tier]))
        for (start, end, _), what in zip(entries, held, strict=True):
            transcript.add(person, start, end, what)
        transcript.restart()
        if tier is tiers[0] or any(held):
            used.append(tier)
        if tier is not tiers[-1]:
            annotated |= tier.spans(lambda label: label.lower() not in PAUSES)
    return used


def _entries_outside(entries: list[Entry], spans: Spans) -> list[Entry]:
    """Return the entries that share no time with `spans`."""
    if not spans:
        return entries
    starts = np.array([start or 0 for start, _, _ in entries], np.int64)
    ends = np.array([end or 0 for _, end, _ in entries], np.int64)
    is_outside = spans.covered_before(starts) == spans.covered_before(ends)
    return [entry for entry, outside in zip(entries, is_outside, strict=True) if outside]


def _meanings(entries: list[Entry], kind: Kind) -> Iterator[Meaning]:
    """Yield what each entry on a tier of speech holds."""
    labels = {label for _, _, label in entries}
    if len(labels) == 1 and is_sign(labels.pop()):  # one sign, such as `*`, marks each stretch of speech
        yield from [Meaning.SPEECH] * len(entries)
        return
    holds_words = kind in (Kind.WORDS, Kind.PHONES)
    speech_end = None
    as_said: list[Meaning] = []  # few tiers need it
    for index, (start, end, label) in enumerate(entries):
        # In a run of words or phones, `laugh` is something that was said.
        continues_speech = holds_words and start == speech_end and label.lower() not in PAUSES
        what = meaning(label, Style.WORD if continues_speech else Style.UTTERANCE)
        if not what and (label == "0" or label.istitle()):  # among words, a rare `Music` is an answer
            as_said = as_said or meanings([text for _, _, text in entries])
            what = as_said[index]
        speech_end = end if what is Meaning.SPEECH else None
        yield what


def _add_laughter(transcript: Transcript, tier: Tier, person: str | None) -> None:
    """Add a tier of laughter, on which any label but a pause or a noise is a laugh. With no person, labels name one."""
    transcript.timings.marks_laughter = True
    for start, end, label in tier.entries:
        if meaning(label) or is_sign(label):
            transcript.add(label if person is None else person, start, end, Meaning.LAUGHTER)


class OutputTier(NamedTuple):
    """A tier to write, whose annotations all have the same label."""

    name: str
    participant: str
    """Empty for the tier of unobserved time."""
    label: str
    spans: Spans


def tiers_of(talk: Conversation) -> list[OutputTier]:
    """List the tiers to write: speech, laughter if it is known, and holes in the observed time if there are any."""
    tiers = [OutputTier(name, name, SPEECH_LABEL, spans) for name, spans in talk.speech.items()]

    def append(name: str, participant: str, label: str, spans: Spans) -> None:
        while any(tier.name == name for tier in tiers):  # a participant may have this very name
            name += "_"
        tiers.append(OutputTier(name, participant, label, spans))

    for participant, spans in (talk.laughter or {}).items():
        append(participant + LAUGHTER_SUFFIX, participant, LAUGHTER_LABEL, spans)
    holes = talk.observed.extent - talk.observed
    if holes:
        append("unobserved", "", UNOBSERVED_LABEL, holes)
    return tiers
