"""Leaving out the tiers that are nobody's speech, whatever they are called, one test after another."""

from collections import Counter
from collections.abc import Collection

from turnscope.core.spans import Spans
from turnscope.io.annotations import tiernames
from turnscope.io.annotations.coverage import (
    MAX_OVERLAP_OF_SPEAKERS,
    find_summary,
    share_within,
    shares_of_overlap,
    take_turns,
)
from turnscope.io.annotations.labels import PAUSES, meaning
from turnscope.io.annotations.tiernames import Kind
from turnscope.io.tiers.content import Content
from turnscope.io.tiers.judging import NEARLY_ALL, Suspect, Verdict
from turnscope.io.tiers.roles import TierRoles
from turnscope.io.tiers.tiermap import Tier


class Screening:
    """Sorts the filled tiers whose names allow them to hold speech. One of them is always kept."""

    def __init__(self, roles: TierRoles, tiers: list[Tier]) -> None:
        self._roles = roles
        self._profiles = roles.profiles
        self.kept = dict.fromkeys(tiers)
        """The tiers that may still be speech, as an ordered set."""
        self.reasons: dict[Tier, str] = {}
        """Why each of the others is not."""
        self.doubtful: list[Tier] = []
        """Those of the kept tiers that only the user can decide on."""

        if len(tiers) < 2 or not self._suspects():
            return
        shares = shares_of_overlap([tier.speech for tier in tiers])
        self._overlapping = {tier for tier, share in zip(tiers, shares, strict=True) if share > MAX_OVERLAP_OF_SPEAKERS}
        self._drop_by_labels()
        if self._overlapping:
            self._drop_summary()
            self._drop_frames()
        self._drop_annotations()
        self.doubtful = [tier for tier in self.doubtful if tier in self.kept]

    def _drop_by_labels(self) -> None:
        """Drop descriptions, and codes that fill the recording or belong to someone with a tier of talk."""
        for tier in self._suspects(Kind.UNKNOWN):
            profile = self._profiles[tier]
            if self._holds_no_voice(tier) and not self._is_named_like_speaker(tier, self.kept):
                self._apply(tier, Verdict.NO_SPEECH)
            elif not profile.has_feedback and self._is_beside_main_tier(tier):
                self._apply(tier, Verdict.OTHER_TIER_OF_SPEAKER)
            elif profile.content is not Content.CODES:
                continue
            elif self._overlapping and (profile.labels_recur or tier.controlled) and self._tiles(tier):
                self._apply(tier, Verdict.TILES)
            elif not profile.has_feedback and self._has_speaking_owner(tier):
                self._apply(tier, Verdict.OTHER_TIER_OF_SPEAKER)

    def _drop_summary(self) -> None:
        """Drop a tier that marks whenever anyone speaks, unless it is a person's, as `A-turns` is beside `A-words`."""
        people = self._roles.people
        tier_counts = Counter(people[tier] for tier in self.kept)
        if len(tier_counts) < 2:
            return
        roots = {tier.name: tier for tier in self.kept if not tier.parent}
        name = find_summary({name: tier.speech for name, tier in roots.items()})
        if name is not None and not roots[name].participant and tier_counts[people[roots[name]]] == 1:
            self._apply(roots[name], Verdict.SUMS_UP)

    def _drop_frames(self) -> None:
        talk = self._talk()
        for tier in sorted(self._suspects(), key=lambda tier: self._profiles[tier].span_seconds):
            if self._profiles[tier].may_be_frame:
                self._apply(tier, self._compare(tier, talk).judge_as_frame())

    def _drop_annotations(self) -> None:
        """Go from the last tier to the first, so that of two with the same times the later one is dropped."""
        states_participants = any(tier.participant for tier in self.kept)
        suspects = [
            tier
            for tier in self._suspects(Kind.UNKNOWN)
            if tier in self._overlapping
            or not self._profiles[tier].is_talk
            or (states_participants and not tier.participant)
        ]
        talk = self._talk().difference(self.doubtful) if suspects else set()
        for tier in reversed(suspects):
            if tier.speech and tier.name != tier.participant:
                self._apply(tier, self._compare(tier, talk).judge_as_annotation())

    def _apply(self, tier: Tier, verdict: Verdict | None) -> None:
        if verdict is Verdict.DOUBTFUL:
            self.doubtful.append(tier)
        elif verdict is not None:
            family = {tier: verdict}
            for other in self.kept:  # parents come before their dependants
                if other.parent in family:
                    family[other] = Verdict.DEPENDS
            if len(family) < len(self.kept):
                self.reasons |= family
                self.kept = {other: None for other in self.kept if other not in family}

    def _suspects(self, kind: Kind | None = None) -> list[Tier]:
        """Return the kept tiers of one kind or of any, but for words, phones, dependants and those of `speech`."""
        kinds = self._roles.kinds
        wanted = [tier for tier in self.kept if kinds[tier] > Kind.PHONES and kind in (None, kinds[tier])]
        return [tier for tier in wanted if tier not in self._roles.labelled_speech and tier.parent not in self.kept]

    def _talk(self) -> set[Tier]:
        """Return the tiers that are labelled as speech is. Failing those, speakers may share a set of codes."""
        profiles = [self._profiles[tier] for tier in self.kept if tier.speech]
        talk = [profile for profile in profiles if profile.is_talk]
        coded = [profile for profile in profiles if not profile.is_talk]
        tiers = {profile.tier for profile in talk}
        # A tier with very few of the codes passes for text.
        if sum(not any(map(profile.shares_codes_with, coded)) for profile in talk) > 1:
            return tiers
        seen = set[Tier]()
        for profile in coded:
            if profile.tier not in seen:
                peers = {other.tier for other in profiles if profile.shares_codes_with(other)}
                seen |= peers
                if take_turns([peer.speech for peer in peers]):
                    tiers |= peers
        return tiers

    def _compare(self, tier: Tier, talk: set[Tier]) -> Suspect:
        others = self._others(tier)
        if tier in talk:  # a tier called `words` may hold this speaker's words among the others'
            others = [other for other in others if self._roles.people[other]]
        return Suspect(
            self._profiles[tier],
            talk=[self._profiles[other] for other in others if other in talk],
            coded=[self._profiles[other] for other in others if other not in talk],
            is_named_like_speaker=self._is_named_like_speaker(tier, talk or self.kept),
        )

    def _others(self, tier: Tier) -> list[Tier]:
        """Return the kept tiers with speech, without those that are known to go with `tier`, as `A-words` with `A`."""
        people = self._roles.people
        kinds = self._roles.kinds
        return [
            other
            for other in self.kept
            if other is not tier
            and other.speech
            and (people[other] != people[tier] or kinds[other] is kinds[tier] is Kind.UNKNOWN)
        ]

    def _is_named_like_speaker(self, tier: Tier, speakers: Collection[Tier]) -> bool:
        """Whether the tier is a stated participant's only one, or is to one of `speakers` as `FA1` is to `CHI`."""
        people = self._roles.people
        others = {people[other] for other in self.kept if other is not tier}
        if tier.participant:
            return people[tier] not in others
        if people[tier] and people[tier] in others:  # `A` beside `A-words`
            return True
        return any(tiernames.are_alike(people[tier], people[other]) for other in speakers)

    def _holds_no_voice(self, tier: Tier) -> bool:
        """Whether all labels are descriptions. A tier of one long pause is a silent participant's."""
        if tier.speech:
            return self._profiles[tier].only_describes and not self._profiles[tier].has_feedback
        is_one_pause = len(tier.entries) == 1 and tier.labels[0].lower() in PAUSES
        return not is_one_pause and not any(map(meaning, tier.labels))

    def _tiles(self, tier: Tier) -> bool:
        """Whether several labels leave no gap from the first speech of the others to the last."""
        extent = Spans.around(other.speech for other in self._others(tier))
        return len(set(tier.labels)) > 1 and share_within(extent, tier.speech) >= NEARLY_ALL

    def _is_beside_main_tier(self, tier: Tier) -> bool:
        """Whether the tier is one such as `Ann eyebrows`, and its participant has another that is called just `Ann`."""
        if not tier.participant or tier.name == tier.participant:
            return False
        main = [other for other in self.kept if other.name == other.participant == tier.participant]
        if not main:
            return False
        return tiernames.adds_words(tier.name, tier.participant) or not self._roles.acts_like_speaker(tier, main)

    def _has_speaking_owner(self, tier: Tier) -> bool:
        """Whether another tier holds the talk of this one's participant, or of someone in its name."""
        people = self._roles.people
        if tier.name == tier.participant:
            return False
        for other in self.kept:
            if other is tier or not people[other]:
                continue
            is_theirs = people[other] == people[tier] or tiernames.adds_words(people[tier], people[other])
            if is_theirs and (other.name == tier.participant or self._profiles[other].is_talk):
                return True
        return False
