"""From tiers, as Praat and ELAN keep them, to participants, and back."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, listed, quoted
from turnscope.core.limits import MAX_TIERS
from turnscope.core.spans import Spans
from turnscope.io.annotations import speakers, tiernames
from turnscope.io.annotations.labels import PAUSES, Meaning, Style, meaning
from turnscope.io.annotations.tiermap import Entry, Tier, TierMap, ask_to_choose, map_tiers
from turnscope.io.annotations.tiernames import Kind
from turnscope.io.annotations.timingfile import TierChoice
from turnscope.io.annotations.transcript import Transcript

_SPEAKER_ID = re.compile(r"[A-Z]{1,3}|[A-Za-z_ ]*\d+|(?i:speaker|spk)[ _]?\w")
_SPEAKER_TIERS = {"speaker", "speakers", "spk", "turn", "turns", "diarization", "diarisation", "who"}


def check_tier_count(count: int) -> None:
    if count > MAX_TIERS:
        raise InputError(f"{count} tiers are more than the limit of {MAX_TIERS}")


def add_tiers(transcript: Transcript, tiers: list[Tier], choice: TierChoice) -> None:
    """Add the speech and laughter in `tiers`, and a note of which were used."""
    check_tier_count(len(tiers))
    repeated = _number_repeats(tiers)
    choice.seen.update(dict.fromkeys(tier.name for tier in tiers))
    if choice.optional:
        names = [tier.name for tier in tiers]
        speech, laughter = (
            tuple(p for p in some if choice.matches(p, names)) for some in (choice.speech, choice.laughter)
        )
        choice = TierChoice(speech, laughter)
    for hole in [tier for tier in tiers if tier.holds_only("unobserved")]:
        tiers.remove(hole)
        transcript.timings.unobserved.extend(edge or 0 for entry in hole.entries for edge in entry[:2])
    if repeated and not choice.speech:
        raise ask_to_choose(f"several tiers are called {quoted(repeated[0])}", tiers)
    mapping = map_tiers(tiers, choice)
    if (tier := _tier_of_speakers(mapping)) is not None:
        labelled = speakers.by_label([label for _, _, label in tier.entries])
        for (start, end, _), (speaker, what) in zip(tier.entries, labelled, strict=True):
            transcript.add(speaker, start, end, what)
        transcript.timings.notes.append(f"The labels of tier {quoted(tier.name)} were taken as the speakers' names.")
        return

    used = {person: own[:1] for person, own in mapping.speech.items()}
    for person, own in mapping.speech.items():
        transcript.declare(person)
        done = Spans()
        for tier in own:
            # A coarser tier counts only where the finer ones have nothing to say.
            entries = list(_outside(tier.entries, done))
            for (start, end, _), what in zip(entries, _meanings(entries, mapping.kinds[tier]), strict=True):
                transcript.add(person, start, end, what)
                if what and tier not in used[person]:
                    used[person].append(tier)
            transcript.restart()
            if tier is not own[-1]:
                done |= tier.spans(lambda label: label.lower() not in PAUSES)
    laughs = [(person, tier) for person, own in mapping.laughter.items() for tier in own]
    for owner, tier in [*laughs, *((None, tier) for tier in mapping.shared_laughter)]:
        transcript.timings.marks_laughter = True
        for start, end, label in tier.entries:
            if meaning(label) or not any(map(str.isalnum, label)):
                transcript.add(label if owner is None else owner, start, end, Meaning.LAUGHTER)
    transcript.timings.notes.append(_described(replace(mapping, speech=used), tiers))


def _number_repeats(tiers: list[Tier]) -> list[str]:
    """Give later tiers of the same name `_2`, `_3`..., and return the names that filled tiers share."""
    filled = Counter(tier.name for tier in tiers if tier.entries and tiernames.parse(tier.name)[1] < Kind.LAUGHTER)
    copies: Counter[str] = Counter()
    for tier in sorted(tiers, key=lambda tier: not tier.entries):
        copies[tier.name] += 1
        if copies[tier.name] > 1:
            tier.name += f"_{copies[tier.name]}"
    return [name for name, count in filled.items() if count > 1]


def _tier_of_speakers(mapping: TierMap) -> Tier | None:
    """A tier that is nobody's, and whose labels say who speaks."""
    for tier in mapping.speech[""] if list(mapping.speech) == [""] else ():
        if tier.name.strip().casefold() in _SPEAKER_TIERS:
            names = {speaker for speaker, _ in speakers.by_label([label for _, _, label in tier.entries]) if speaker}
            # One person's words also come on tiers called `Speaker` or `turns`, and short ones look like names.
            beside_words = len(mapping.speech[""]) > 1 and mapping.kinds[tier] is not Kind.TURNS
            likely = all(map(str.istitle, names)) and (beside_words or 3 * len(names) <= len(tier.entries))
            if len(names) > 1 and (likely or all(map(_SPEAKER_ID.fullmatch, names))):
                return tier
    return None


def _outside(entries: list[Entry], done: Spans) -> Iterator[Entry]:
    starts, ends = (done.covered_before(np.array([entry[at] or 0 for entry in entries], np.int64)) for at in (0, 1))
    return (entry for entry, before, after in zip(entries, starts, ends, strict=True) if before == after)


def _meanings(entries: list[Entry], kind: Kind) -> Iterator[Meaning]:
    if len({label for _, _, label in entries}) == 1 and not any(map(str.isalnum, entries[0][2])):
        yield from [Meaning.SPEECH] * len(entries)  # one sign, such as `*`, marks each stretch
        return
    spoken_until = None
    for start, end, label in entries:
        # In a run of words or phones, `laugh` is something that was said.
        running = kind <= Kind.PHONES and start == spoken_until and label.lower() not in PAUSES
        what = meaning(label, Style.WORD if running else Style.UTTERANCE)
        spoken_until = end if what is Meaning.SPEECH else None
        yield what


def _described(mapping: TierMap, tiers: list[Tier]) -> str:
    parts, used = [], set(mapping.shared_laughter)
    for what, layer in (("speech", mapping.speech), ("laughter", mapping.laughter)):
        for person, own in layer.items():
            used.update(own)
            parts.append(f"{f'{person}: ' * bool(person)}{what} from {' and '.join(quoted(t.name) for t in own)}")
    parts += (f"everyone's laughter from {quoted(tier.name)}" for tier in mapping.shared_laughter)
    if unused := [tier.name for tier in tiers if tier not in used and tier.entries]:
        parts.append(f"not used: {listed(unused, most=20)}")
    return f"Tiers: {'; '.join(parts)}."


def tiers_of(talk: Conversation) -> list[tuple[str, str, str, Spans]]:
    """Name, participant, label and spans: speech, laughter if it is known, and unobserved holes if there are any."""
    tiers = [(name, name, "speech", spans) for name, spans in talk.speech.items()]
    extra = [(f"{name}-laughter", name, "laughter", spans) for name, spans in (talk.laughter or {}).items()]
    if holes := talk.observed.extent - talk.observed:
        extra.append(("unobserved", "", "unobserved", holes))
    for name, participant, label, spans in extra:
        while any(name == tier[0] for tier in tiers):
            name += "_"
        tiers.append((name, participant, label, spans))
    return tiers
