"""Working out whose each tier is and what it holds, from its name, labels, type and parent."""

import re
from collections import defaultdict

from turnscope.core.limits import MAX_PARTICIPANTS
from turnscope.io.annotations import tiernames
from turnscope.io.annotations.coverage import take_turns
from turnscope.io.annotations.labels import Meaning, meaning
from turnscope.io.annotations.tiernames import Kind, TierName
from turnscope.io.tiers.content import Profile
from turnscope.io.tiers.tiermap import LAUGHTER_LABEL, LAUGHTER_SUFFIX, SPEECH_LABEL, Tier

_MAX_INITIALS = 2
"""A participant's name of up to this many characters may occur in a tier's name by chance, as `A` in `Acts`."""
_DEFAULT_TIER = "default"
"""The tier that ELAN starts with, which people use for their first speaker."""


class TierRoles:
    """The person and the kind of each tier in a file. Parents must come before their dependants."""

    def __init__(self, tiers: list[Tier]) -> None:
        self.tiers = tiers
        self.people: dict[Tier, str] = {}
        """Whose each tier is. The name is empty if nothing says so."""
        self.kinds: dict[Tier, Kind] = {}
        """What each tier holds."""
        self.labelled_speech = {tier for tier in tiers if tier.holds_only(SPEECH_LABEL)}
        """The tiers whose every label is `speech`, which leaves no doubt about what they hold."""
        self.profiles = {tier: Profile(tier) for tier in tiers}
        """What each tier's labels look like."""

        self._clear_placeholders()
        paired = _speech_and_laughter_pairs(tiers)
        # `B-laughter` is Bob's if `B-words` states that it is, and `spk_1-words` goes with `Spk1-turns`.
        people_by_key = {
            _person_key(tiernames.parse(tier.name).person): tier.participant for tier in tiers if tier.participant
        }
        for tier in tiers:
            if tier in paired:
                person, kind = paired[tier]
            else:
                person, kind = self._infer(tier)
                if person and not tier.participant and kind is not Kind.UNKNOWN:
                    person = people_by_key.setdefault(_person_key(person), person)
            self.people[tier] = person
            self.kinds[tier] = kind
        self._restore_speakers()

    def acts_like_speaker(self, tier: Tier, others: list[Tier]) -> bool:
        """Whether a tier takes turns with `others`, and has a name, labels or a share of the talk like a speaker's."""
        return self.profiles[tier].acts_like_speaker([self.profiles[other] for other in others if other is not tier])

    def named_owner(self, tier: Tier, people: list[str]) -> str | None:
        """Return the one of `people` whom a tier belongs to or mentions in its name, if there is one."""
        names = [name for name in people if name]
        for name in names:
            if name in (self.people[tier], tier.name.removesuffix(LAUGHTER_SUFFIX)):
                return name
        if tier.participant:
            return None
        tier_words = _spaced_tokens(tier.name)
        mentioned = [name for name in names if _spaced_tokens(name) in tier_words]
        return max(mentioned, key=len, default=None)

    def likely_owner(self, tier: Tier, people: list[str]) -> str | None:
        """Like `named_owner`, but a lone person owns every tier except one of laughter that names someone else."""
        owner = self.named_owner(tier, people)
        if owner is not None or len(people) != 1:
            return owner
        only_person = people[0]
        if only_person and self.people[tier] and self.kinds[tier] is Kind.LAUGHTER:
            return None
        return only_person

    def _clear_placeholders(self) -> None:
        """Take away a participant that the tiers of several people state, such as the code of a family."""
        by_participant = defaultdict[str, dict[Tier, str]](dict)
        for tier in self.tiers:
            if tier.participant and tier.entries and not tier.parent and not tier.stated_kind:
                person, kind = tiernames.parse(tier.name)
                if person and kind.is_speech and not tiernames.adds_words(person, tier.participant):
                    by_participant[tier.participant][tier] = person
        for participant, names in by_participant.items():
            if 1 < len(names) <= MAX_PARTICIPANTS and self._are_several_people(
                names, is_only_participant=len(by_participant) == 1
            ):
                for tier in self.tiers:
                    if tier.participant == participant and tier.name != participant:
                        tier.participant = ""

    def _are_several_people(self, names: dict[Tier, str], is_only_participant: bool) -> bool:
        """Whether tiers with these people in their names, which state one participant, are different speakers'."""
        first_tiers = {name: tier for tier, name in reversed(names.items()) if self.profiles[tier].is_talk}
        namesakes = {name for tier, name in names.items() if tier.name == tier.participant}
        if any(tiernames.are_alike(name, other) for name in namesakes or first_tiers for other in first_tiers):
            return take_turns([tier.speech for tier in first_tiers.values()])
        if namesakes or not is_only_participant:
            return False
        talk = list(first_tiers.values())
        return sum(self.acts_like_speaker(tier, talk) for tier in talk) > 1

    def _restore_speakers(self) -> None:
        """Find people whose names look like kinds, such as `MB` beside `JK`, `Head teacher` and ELAN's `default`."""
        roots = [tier for tier in self.tiers if tier.entries and not tier.parent]
        named = [tier for tier in roots if self.kinds[tier] is Kind.UNKNOWN]
        for tier in roots:
            kind = self.kinds[tier]
            if not named or tier.participant or tier.stated_kind or kind in (Kind.UNKNOWN, Kind.LAUGHTER):
                continue
            in_same_case = [other.name for other in named if other.name.istitle() == tier.name.istitle()]
            is_in_series = any(tiernames.are_alike(tier.name.upper(), name.upper()) for name in in_same_case)
            is_owned = self.named_owner(tier, [self.people[other] for other in named]) is not None
            may_be_name = (is_in_series and not self.people[tier]) or tier.name == _DEFAULT_TIER
            may_be_title = kind is Kind.LIKELY_OTHER and self.people[tier] and self.profiles[tier].has_feedback
            if (may_be_name or may_be_title) and not is_owned and self.profiles[tier].is_talk:
                talk = [other for other in named if self.profiles[other].is_talk]
                if talk and self.acts_like_speaker(tier, talk):
                    self.people[tier] = tier.name.strip()
                    self.kinds[tier] = Kind.UNKNOWN

    def _infer(self, tier: Tier) -> TierName:
        person, kind = _parse_name(tier)
        if tier.stated_kind is not None:
            return TierName(tier.participant, tier.stated_kind)
        if tier in self.labelled_speech:
            # The labels overrule the name: a tier of speech called `Head` or `Speaker` is a person of that name.
            nameless_among_others = not person and not tier.participant and len(self.tiers) > 1
            if not kind.is_speech or nameless_among_others:
                person = tier.name
                kind = Kind.UNKNOWN
        elif kind is Kind.UNKNOWN:
            kind = _kind_by_labels_and_type(tier)
        if tier.parent:
            person, kind = self._as_dependant(tier, tier.parent, TierName(person, kind))
        return TierName(tier.participant or person, kind)

    def _as_dependant(self, tier: Tier, parent: Tier, own: TierName) -> TierName:
        """Revise what a tier says of itself in the light of its parent."""
        if parent not in self.people:  # the parent marks unobserved time, and this tier comments on that
            return TierName("", Kind.OTHER)
        person = self.people[parent]
        if not person and own.kind is not Kind.WORDS and "@" in tier.name:
            person = own.person
        if tier.own_times or not own.kind.is_speech:
            return TierName(person, own.kind)
        # Without times of its own, it can only stand in for a parent that holds reference numbers in place of speech.
        stands_in = self.kinds[parent] in (Kind.LIKELY_OTHER, Kind.OTHER)
        return TierName(person, Kind.UTTERANCES if stands_in else Kind.OTHER)


def _speech_and_laughter_pairs(tiers: list[Tier]) -> dict[Tier, TierName]:
    """Find tiers `X` and `X-laughter` with no labels but `speech` and `laughter`, as turnscope writes them.

    They are those of a person called X, even if X would otherwise be taken for a kind of tier or for nobody.
    """
    candidates = {tier.name: tier for tier in tiers if tier.name.strip() and not tier.participant and not tier.parent}
    paired: dict[Tier, TierName] = {}
    for name in sorted(candidates, key=len, reverse=True):  # a person may even be called `X-laughter`
        speech = candidates[name]
        laughter = candidates.get(name + LAUGHTER_SUFFIX)
        if laughter is None or laughter in paired:
            continue
        if speech.has_no_label_but(SPEECH_LABEL) and laughter.has_no_label_but(LAUGHTER_LABEL):
            paired[speech] = TierName(name.strip(), Kind.UNKNOWN)
            paired[laughter] = TierName(name.strip(), Kind.LAUGHTER)
    return paired


def _parse_name(tier: Tier) -> TierName:
    """Parse a tier's name without its stated participant, whose own name might look like a kind."""
    name = tier.name
    if len(tier.participant) > _MAX_INITIALS or name == tier.participant:
        name = name.replace(tier.participant, " ", 1)
    elif tier.participant:
        name = re.sub(rf"(?<![^\W_]){re.escape(tier.participant)}(?![^\W_])", " ", name, count=1)
    if tier.participant and not name.strip():
        return TierName("", Kind.UNKNOWN)
    return tiernames.parse(name)


def _kind_by_labels_and_type(tier: Tier) -> Kind:
    """Find the kind of a tier whose name does not give one."""
    if tier.entries and all(meaning(label) is Meaning.LAUGHTER for _, _, label in tier.entries):
        return Kind.LAUGHTER
    kind_of_type = tiernames.parse(tier.type_name).kind
    if not kind_of_type.is_speech:
        return kind_of_type
    if tier.parent:
        return Kind.WORDS if kind_of_type is Kind.WORDS else Kind.OTHER
    return Kind.UNKNOWN


def _person_key(person: str) -> tuple[str, ...]:
    """Return a key that ignores letter case and separators."""
    return tuple(tiernames.tokens(person)) or (person,)


def _spaced_tokens(name: str) -> str:
    """Put spaces around every token, so that a search for one name in another finds only whole words."""
    return f" {' '.join(tiernames.tokens(name))} "
