"""Deciding which tiers hold whose speech and laughter, and asking where that is not plain."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from turnscope.core.errors import InputError, listed, quoted
from turnscope.core.spans import Spans
from turnscope.io.annotations import tiernames
from turnscope.io.annotations.labels import Meaning, meaning
from turnscope.io.annotations.tiernames import Kind
from turnscope.io.annotations.timingfile import TierChoice

Entry = tuple[int | None, int | None, str]
"""Start and end in ticks, and the label."""


@dataclass(eq=False)
class Tier:
    name: str
    entries: list[Entry]
    participant: str = ""
    """As the file states it."""
    type_name: str = ""
    parent: Tier | None = None
    own_times: bool = True
    """False for a tier that only repeats or subdivides its parent's annotations."""

    @cached_property
    def speech(self) -> Spans:
        return self.spans(lambda label: Meaning.SPEECH in meaning(label))

    def spans(self, wanted: Callable[[str], bool]) -> Spans:
        timed = [(start, end) for start, end, label in self.entries if start is not None and end and wanted(label)]
        return Spans.from_ticks(*np.array(timed, np.int64).reshape(-1, 2).T)

    def holds_only(self, label: str) -> bool:
        return bool(self.entries) and all(entry[2] == label for entry in self.entries)


@dataclass
class TierMap:
    speech: dict[str, list[Tier]] = field(default_factory=dict)
    """Each person's tiers, the finest first. An empty name stands for a person who is not named."""
    laughter: dict[str, list[Tier]] = field(default_factory=dict)
    shared_laughter: list[Tier] = field(default_factory=list)
    """Tiers whose labels say who laughs."""
    kinds: dict[Tier, Kind] = field(default_factory=dict)


def map_tiers(tiers: list[Tier], choice: TierChoice) -> TierMap:
    """Parents must come before their dependants."""
    mapper = _Mapper(tiers)
    names = [tier.name for tier in tiers]
    chosen, laughs = (
        [tier for tier in tiers if tier.name in wanted]
        for wanted in (
            {name for pattern in patterns for name in choice.matches(pattern, names)}
            for patterns in (choice.speech, choice.laughter)
        )
    )
    if choice.speech:
        chosen = [tier for tier in chosen if tier not in laughs]
        if not chosen and not laughs:
            raise mapper.question(f"no tier matches {listed(list(choice.speech))}")
        # A glob such as `A*` also catches `A-laughter`.
        speech = mapper.chosen_speech(
            [t for t in chosen if mapper.kinds[t] is not Kind.LAUGHTER or t.name in choice.speech]
        )
    else:
        speech = mapper.plain_speech([tier for tier in tiers if tier not in laughs])
    result = TierMap(speech, kinds=mapper.kinds)
    used = set(itertools.chain(*speech.values()))
    for tier in laughs if choice.laughter else (t for t in tiers if mapper.kinds[t] is Kind.LAUGHTER and t not in used):
        person = mapper.owner(tier, list(speech))
        if person is not None:
            result.laughter.setdefault(person, []).append(tier)
        elif tier.entries and all(label.strip() in speech for _, _, label in tier.entries):
            result.shared_laughter.append(tier)
        elif not speech or (mapper.people[tier] and not choice.speech and not choice.laughter):
            result.laughter.setdefault(mapper.people[tier], []).append(tier)
        elif choice.laughter:
            raise mapper.question(f"the laughter tier {quoted(tier.name)} names none of {listed(list(speech))}")
    return result


def ask_to_choose(cause: str, tiers: list[Tier]) -> InputError:
    names = listed([tier.name for tier in tiers], most=40)
    return InputError(f"{cause}; choose with --tier and --laughter-tier from {names}")


class _Mapper:
    def __init__(self, tiers: list[Tier]) -> None:
        self._tiers = tiers
        self.people: dict[Tier, str] = {}
        self.kinds: dict[Tier, Kind] = {}
        self._marked = {tier for tier in tiers if tier.holds_only("speech")}
        # `B-laughter` is Bob's if `B-words` says that it is.
        spellings = {_spelling(tiernames.parse(tier.name)[0]): tier.participant for tier in tiers if tier.participant}
        paired = _speech_and_laughter_pairs(tiers)
        for tier in tiers:
            if tier in paired:
                self.people[tier], self.kinds[tier] = paired[tier]
                continue
            person, self.kinds[tier] = self._describe(tier)
            if person and not tier.participant and self.kinds[tier] is not Kind.UNKNOWN:
                person = spellings.setdefault(_spelling(person), person)
            self.people[tier] = person

    def _describe(self, tier: Tier) -> tuple[str, Kind]:
        own = tier.participant
        rest = tier.name.replace(own, " ", 1) if len(own) > 2 or tier.name == own else tier.name
        person, kind = tiernames.parse(rest)
        if not rest.strip() and own:
            kind = Kind.UNKNOWN
        if tier in self._marked and (kind >= Kind.LAUGHTER or not (person or own or len(self._tiers) == 1)):
            person, kind = tier.name, Kind.UNKNOWN
        if kind is Kind.UNKNOWN and tier not in self._marked:
            by_type = tiernames.parse(tier.type_name)[1] if tier.type_name else kind
            laughs = bool(tier.entries) and all(meaning(entry[2]) is Meaning.LAUGHTER for entry in tier.entries)
            if laughs or (by_type >= Kind.LAUGHTER):
                kind = Kind.LAUGHTER if laughs else by_type
            elif tier.parent:
                kind = by_type if by_type is Kind.WORDS else Kind.OTHER
        if tier.parent:
            person = self.people[tier.parent] or (person if kind is not Kind.WORDS and "@" in tier.name else "")
            if not tier.own_times and kind < Kind.LAUGHTER:
                # It can only stand in for a parent that holds reference numbers in place of speech.
                kind = Kind.UTTERANCES if self.kinds[tier.parent] > Kind.LAUGHTER else Kind.OTHER
        return own or person, kind

    def question(self, cause: str) -> InputError:
        return ask_to_choose(cause, self._tiers)

    def chosen_speech(self, tiers: list[Tier]) -> dict[str, list[Tier]]:
        bare = [tier for tier in tiers if self.kinds[tier] is Kind.UNKNOWN and not tier.participant]
        shortened = tiernames.without_shared_ending([self.people[tier] for tier in bare])
        self.people.update(zip(bare, shortened, strict=True))
        if len({self.people[tier] for tier in tiers}) > 1:
            self.people.update((tier, tier.name) for tier in tiers if not self.people[tier])
        return self._by_person(tiers)

    def plain_speech(self, tiers: list[Tier]) -> dict[str, list[Tier]]:
        speech = [tier for tier in tiers if self.kinds[tier] < Kind.LAUGHTER]
        known = {self.people[tier] for tier in speech}
        for tier in tiers:
            if self.kinds[tier] is Kind.LIKELY_OTHER and tier.entries and self._is_stranger(tier, known):
                raise self.question(f"the tier {quoted(tier.name)} may or may not be a participant's speech")
        described = [tier for tier in speech if tier.entries and self.kinds[tier] is not Kind.UNKNOWN]
        bare = self._peoples_own([tier for tier in speech if tier.entries and tier not in described], described)
        self._check_distinct([tier for tier in bare if tier not in self._marked])
        filled = self._without_repeats([tier for tier in speech if tier in described or tier in bare])
        if not filled and not any(self.kinds[tier] is Kind.LAUGHTER and tier.entries for tier in self._tiers):
            if any(tier.entries for tier in tiers):
                raise self.question("no tier is plainly speech")
            return {}
        return self._by_person([*filled, *self._silent(speech, filled)])

    def _peoples_own(self, bare: list[Tier], described: list[Tier]) -> list[Tier]:
        """Beside `A-words`, a tier `A` is more of A's speech and `A-anything` is not. `B` may be anything."""
        people = list(dict.fromkeys(self.people[tier] for tier in described))
        own = [tier for tier in bare if tier.name in people]
        strangers = [tier for tier in bare if self.owner(tier, people, guess=False) is None]
        for tier in strangers if people and not own else ():
            if tier not in self._marked and not tier.participant:
                raise self.question(f"the tier {quoted(tier.name)} may or may not be a participant's speech")
        return own + strangers

    def _without_repeats(self, tiers: list[Tier]) -> list[Tier]:
        """Beside people's own tiers, one that is nobody's must hold nothing more than they do."""
        named = [tier for tier in tiers if self.people[tier]]
        if not 0 < len(named) < len(tiers):
            return tiers
        covered = Spans.union(tier.speech for tier in named).bridge(1)
        for tier in tiers:
            if (tier.speech - covered).duration > 0.05 * tier.speech.duration:
                raise self.question(f"the tier {quoted(tier.name)} does not say whose speech it holds")
        return named

    def _silent(self, speech: list[Tier], filled: list[Tier]) -> list[Tier]:
        """An empty tier is a silent participant only where it stands among others of its sort."""
        heard = {"", *(self.people[tier] for tier in filled)}
        sorts = {self.kinds[tier] for tier in filled if self.people[tier]} - {Kind.UNKNOWN}
        if self._marked or not filled:
            sorts.add(Kind.UNKNOWN)
        empty = [tier for tier in speech if not tier.entries and self.people[tier] not in heard]
        return [tier for tier in empty if tier.participant or self.kinds[tier] in sorts]

    def _is_stranger(self, tier: Tier, known: set[str]) -> bool:
        """Whether a tier such as `Head teacher` has more in its name than a kind and a known person."""
        rest = set(tiernames.tokens(self.people[tier])) - {"left", "right", "l", "r"}
        return bool(rest) and not tier.parent and not tier.participant and self.owner(tier, list(known), False) is None

    def _check_distinct(self, bare: list[Tier]) -> None:
        """Ask unless each of the tiers with nothing but a name is a different person."""
        people = Counter(self.people[tier] for tier in bare)
        for tier in bare:
            if people[self.people[tier]] > 1:
                raise self.question(f"several tiers may hold the speech of {quoted(self.people[tier])}")
        words = {tier: tiernames.tokens(tier.name) for tier in bare if not tier.participant}
        firsts, lasts = (Counter(found[at] for found in words.values() if len(found) > 1) for at in (0, -1))
        for tier, found in words.items():
            if len(found) > 1 and firsts[found[0]] > 1 and lasts[found[-1]] > 1 and len(firsts) > 1 < len(lasts):
                raise self.question(f"{quoted(tier.name)} looks like one of several tiers of one person")
        for tier in words if len(words) > 2 else ():
            others = Spans.union(other.speech for other in words if other is not tier)
            if others and (others - tier.speech).duration <= 0.05 * others.duration:
                raise self.question(f"the tier {quoted(tier.name)} spans everyone's speech, and may be nobody's")
        for inner, outer in itertools.permutations([tier for tier in words if tier.speech], 2):
            extends = len(words[inner]) > len(words[outer]) > 0 and not words[inner][-1].isdigit()
            if (extends and inner.name.startswith(outer.name) and not inner.name[len(outer.name)].isalnum()) or (
                _lies_within(inner.speech, outer.speech)
            ):
                raise self.question(
                    f"{quoted(inner.name)} and {quoted(outer.name)} may be one person's or two people's"
                )

    def _by_person(self, tiers: list[Tier]) -> dict[str, list[Tier]]:
        result = defaultdict(list)
        for tier in sorted(tiers, key=self.kinds.__getitem__):
            result[self.people[tier]].append(tier)
        return dict(result)

    def owner(self, tier: Tier, people: list[str], guess: bool = True) -> str | None:
        """Which of `people` a tier is about. With `guess`, a tier that names nobody is the only person's."""
        person = self.people[tier]
        for name in people:
            if name and name in (person, tier.name.removesuffix("-laughter")):
                return name
        words = f" {' '.join(tiernames.tokens(tier.name))} "
        found = [name for name in people if name and f" {' '.join(tiernames.tokens(name))} " in words]
        if found and not tier.participant:
            return max(found, key=len)
        alone = len(people) == 1 and not (person and people[0] and self.kinds[tier] is Kind.LAUGHTER)
        return people[0] if guess and alone else None


def _speech_and_laughter_pairs(tiers: list[Tier]) -> dict[Tier, tuple[str, Kind]]:
    """Tiers `X` and `X-laughter` with no labels but `speech` and `laughter` are those of a person called X."""
    plain = {tier.name: tier for tier in tiers if tier.name.strip() and not tier.participant and not tier.parent}
    paired = {}
    for name in sorted(plain, key=len, reverse=True):  # a person may even be called `X-laughter`
        speech = plain[name]
        laughter = plain.get(f"{name}-laughter")
        if laughter is None or laughter in paired:
            continue
        if {entry[2] for entry in speech.entries} <= {"speech"} and {e[2] for e in laughter.entries} <= {"laughter"}:
            paired[speech] = (name.strip(), Kind.UNKNOWN)
            paired[laughter] = (name.strip(), Kind.LAUGHTER)
    return paired


def _spelling(person: str) -> tuple[str, ...]:
    return tuple(tiernames.tokens(person)) or (person,)


def _lies_within(inner: Spans, outer: Spans) -> bool:
    """Two people's speech seldom does this; two descriptions of one person's always do."""
    if (inner - outer).duration > 0.05 * inner.duration:
        return False
    return len(inner) >= 5 or bool(np.isin(inner.starts, outer.starts).all() and np.isin(inner.ends, outer.ends).all())
