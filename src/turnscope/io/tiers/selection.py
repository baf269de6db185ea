"""Selecting the tiers that hold each person's speech and laughter, and asking the user where that is in doubt."""

from collections import Counter
from itertools import permutations

import numpy as np

from turnscope.core.errors import InputError, listed, quoted
from turnscope.core.limits import MAX_PARTICIPANTS
from turnscope.core.spans import Spans
from turnscope.io.annotations import tiernames
from turnscope.io.annotations.coverage import share_within, shares_of_overlap, take_turns
from turnscope.io.annotations.tiernames import Kind
from turnscope.io.annotations.timingfile import MAX_TIERS_IN_MESSAGE, TierChoice, matching_names
from turnscope.io.tiers.content import Content
from turnscope.io.tiers.roles import TierRoles
from turnscope.io.tiers.screening import Screening
from turnscope.io.tiers.tiermap import Tier, TierMap

_MAX_UNCOVERED_FRACTION = 0.05
"""One tier covers another if it leaves at most this fraction of the other's speech outside."""
_COVER_BRIDGE_SECONDS = 1
"""Gaps shorter than this in people's own tiers count as covered, when a tier that is nobody's is compared to them."""
_MIN_NESTED_SPANS = 5
"""With fewer spans than this, one person's speech may lie within another's by chance."""
_MIN_OVERLAP_OF_NOTES = 0.35
"""The fraction of its time that a tier must share with the speakers' to confirm a name such as `Research notes`."""
_MAX_FEEDBACK_SHARE = 0.35
"""Listeners speak for at most this fraction of a lecturer's time."""
_SIDES = {"left", "right", "l", "r"}
"""Words in a name such as `right hand` that are not a person."""


def map_tiers(tiers: list[Tier], choice: TierChoice) -> TierMap:
    """Decide which tiers hold whose speech and laughter. Parents must come before their dependants."""
    roles = TierRoles(tiers)
    chosen_laughter = _matching_tiers(choice.laughter, tiers)
    mapping = TierMap({}, roles.kinds)
    if choice.speech:
        speech_tiers = _chosen_speech(roles, choice, chosen_laughter)
    else:
        candidates = [tier for tier in tiers if tier not in chosen_laughter]
        mapping.reasons = _screen(roles, candidates)
        speech_tiers = _inferred_speech(roles, [tier for tier in candidates if tier not in mapping.reasons])

    for tier in sorted(speech_tiers, key=lambda tier: roles.kinds[tier]):
        mapping.speech.setdefault(roles.people[tier], []).append(tier)
    if choice.laughter:
        laughter_tiers = chosen_laughter
    else:
        laughter_tiers = [tier for tier in tiers if roles.kinds[tier] is Kind.LAUGHTER and tier not in speech_tiers]
    for tier in laughter_tiers:
        _assign_laughter(tier, mapping, roles, choice)
    return mapping


def ask_to_choose(cause: str, tiers: list[Tier]) -> InputError:
    """Make the error that lists a file's tiers and asks the user to choose among them."""
    names = listed([tier.name for tier in tiers], MAX_TIERS_IN_MESSAGE)
    return InputError(f"{cause}; choose with --tier and --laughter-tier from {names}")


def _matching_tiers(patterns: tuple[str, ...], tiers: list[Tier]) -> list[Tier]:
    names = [tier.name for tier in tiers]
    wanted = {name for pattern in patterns for name in matching_names(pattern, names)}
    return [tier for tier in tiers if tier.name in wanted]


def _assign_laughter(tier: Tier, mapping: TierMap, roles: TierRoles, choice: TierChoice) -> None:
    """Give a tier of laughter to a speaker, to everyone, or to a person who only laughs."""
    speakers = list(mapping.speech)
    owner = roles.likely_owner(tier, speakers)
    user_chose = bool(choice.speech or choice.laughter)
    if owner is not None:
        mapping.laughter.setdefault(owner, []).append(tier)
    elif tier.entries and all(label.strip() in mapping.speech for label in tier.labels):
        mapping.shared_laughter.append(tier)
    elif not speakers or (roles.people[tier] and not user_chose):
        mapping.laughter.setdefault(roles.people[tier], []).append(tier)
    elif choice.laughter:
        raise ask_to_choose(f"the laughter tier {quoted(tier.name)} names none of {listed(speakers)}", roles.tiers)


def _chosen_speech(roles: TierRoles, choice: TierChoice, chosen_laughter: list[Tier]) -> list[Tier]:
    """Return the tiers of speech that the user chose, and settle their people's names in `roles`."""
    matching = [tier for tier in _matching_tiers(choice.speech, roles.tiers) if tier not in chosen_laughter]
    if not matching and not chosen_laughter:
        raise ask_to_choose(f"no tier matches {listed(list(choice.speech))}", roles.tiers)
    # A glob such as `A*` also catches `A-laughter`, which is speech only if it is chosen by its exact name.
    tiers = [tier for tier in matching if roles.kinds[tier] is not Kind.LAUGHTER or tier.name in choice.speech]

    name_only = [tier for tier in tiers if roles.kinds[tier] is Kind.UNKNOWN and not tier.participant]
    short_names = tiernames.without_shared_ending([roles.people[tier] for tier in name_only])
    roles.people.update(zip(name_only, short_names, strict=True))
    if len({roles.people[tier] for tier in tiers}) > 1:
        for tier in tiers:
            roles.people[tier] = roles.people[tier] or tier.name
    return tiers


def _screen(roles: TierRoles, candidates: list[Tier]) -> dict[Tier, str]:
    """Return why each tier is nobody's speech whose name would allow it to be, or ask if one is in doubt."""
    filled = [tier for tier in candidates if tier.entries and roles.kinds[tier].is_speech]
    if len({roles.people[tier] for tier in filled}) > MAX_PARTICIPANTS:
        raise ask_to_choose(f"the tiers name more participants than the limit of {MAX_PARTICIPANTS}", roles.tiers)
    screening = Screening(roles, filled)
    if screening.doubtful:
        raise _ask_if_speech(roles, screening.doubtful[0])
    if len({roles.people[tier] for tier in screening.kept}) == 1:
        for tier in screening.reasons:
            names = set(tier.labels)
            if len(names) > 1 and roles.profiles[tier].labels_recur and all(name[0].isupper() for name in names):
                raise ask_to_choose(f"the labels of tier {quoted(tier.name)} may be speakers or codes", roles.tiers)
    return screening.reasons


def _inferred_speech(roles: TierRoles, candidates: list[Tier]) -> list[Tier]:
    """Return the tiers that plainly hold speech, or ask if any is in doubt.

    A tier either has a kind in its name, as `A-words` does, or a name only, as `A` does.
    """
    speech_tiers = [tier for tier in candidates if roles.kinds[tier].is_speech]
    filled = [tier for tier in speech_tiers if tier.entries]
    _check_likely_others(roles, candidates, speech_tiers)

    with_kind = [tier for tier in filled if roles.kinds[tier] is not Kind.UNKNOWN]
    name_only = [tier for tier in filled if roles.kinds[tier] is Kind.UNKNOWN]
    name_only = _name_only_speech(roles, name_only, with_kind)
    _check_different_people(roles, [tier for tier in name_only if tier not in roles.labelled_speech])
    selected = [tier for tier in filled if tier in with_kind or tier in name_only]
    selected = _without_redundant_nameless(roles, selected)

    has_laughter = any(roles.kinds[tier] is Kind.LAUGHTER and tier.entries for tier in roles.tiers)
    if selected or has_laughter:
        return selected + _silent_participants(roles, speech_tiers, selected)
    if any(tier.entries for tier in candidates):
        raise ask_to_choose("no tier is plainly speech", roles.tiers)
    return []


def _ask_if_speech(roles: TierRoles, tier: Tier) -> InputError:
    return ask_to_choose(f"the tier {quoted(tier.name)} may or may not be a participant's speech", roles.tiers)


def _check_likely_others(roles: TierRoles, tiers: list[Tier], speech_tiers: list[Tier]) -> None:
    """Ask about a tier such as `Head teacher`, which has more in its name than a kind and a known speaker.

    It is no speaker's if it is written or timed unlike speech, or if speakers' tiers state their participants.
    """
    speakers = [roles.people[tier] for tier in speech_tiers]
    filled = [tier for tier in speech_tiers if tier.entries]
    if filled and all(tier.participant for tier in filled):
        return
    for tier in tiers:
        if roles.kinds[tier] is not Kind.LIKELY_OTHER or not tier.entries or tier.parent or tier.participant:
            continue
        other_words = set(tiernames.tokens(roles.people[tier])) - _SIDES
        if not other_words or roles.named_owner(tier, speakers) is not None:
            continue
        is_written_otherwise = tier.name.islower() and not any(other.name.islower() for other in filled)
        talk = Spans.union(other.speech for other in filled)
        takes_turns = roles.profiles[tier].has_feedback or share_within(tier.speech, talk) < _MIN_OVERLAP_OF_NOTES
        if not filled or (roles.profiles[tier].is_talk and takes_turns and not is_written_otherwise):
            raise _ask_if_speech(roles, tier)


def _name_only_speech(roles: TierRoles, name_only: list[Tier], with_kind: list[Tier]) -> list[Tier]:
    """Return those of the tiers with a name only that hold speech.

    Beside `A-words`, a tier `A` is more of A's speech and `A-anything` is not. `B` may be anything, unless a tier
    `A` shows that this file names tiers after people.
    """
    people = list(dict.fromkeys(roles.people[tier] for tier in with_kind))
    of_known_people = [tier for tier in name_only if tier.name in people]
    of_new_people = [tier for tier in name_only if roles.named_owner(tier, people) is None]
    share_nameless_tiers = people == [""] and take_turns([tier.speech for tier in of_new_people])
    if people and not of_known_people and not share_nameless_tiers:
        for tier in of_new_people:
            is_certain = tier in roles.labelled_speech or tier.participant
            if not is_certain and not roles.acts_like_speaker(tier, with_kind):
                raise _ask_if_speech(roles, tier)
    return of_known_people + of_new_people


def _without_redundant_nameless(roles: TierRoles, tiers: list[Tier]) -> list[Tier]:
    """Beside people's own tiers, drop those that are nobody's. Ask if one holds speech that theirs do not."""
    named = [tier for tier in tiers if roles.people[tier]]
    if not named or len(named) == len(tiers):
        return tiers
    named_speech = Spans.union(tier.speech for tier in named).bridge(_COVER_BRIDGE_SECONDS)
    for tier in tiers:
        if not _covers(named_speech, tier.speech):
            raise ask_to_choose(f"the tier {quoted(tier.name)} does not say whose speech it holds", roles.tiers)
    return named


def _silent_participants(roles: TierRoles, speech_tiers: list[Tier], selected: list[Tier]) -> list[Tier]:
    """Return the empty tiers that stand for participants: those that state one, or lie among others of their kind."""
    speakers = {roles.people[tier] for tier in selected}
    kinds_in_use = {roles.kinds[tier] for tier in selected if roles.people[tier]} - {Kind.UNKNOWN}
    if roles.labelled_speech or not selected:
        kinds_in_use.add(Kind.UNKNOWN)
    silent = []
    for tier in speech_tiers:
        person = roles.people[tier]
        if tier.entries or not person or person in speakers:
            continue
        if tier.participant or roles.kinds[tier] in kinds_in_use:
            silent.append(tier)
    return silent


def _check_different_people(roles: TierRoles, name_only: list[Tier]) -> None:
    """Ask unless each of the tiers with a name only is a different person."""
    tier_counts = Counter(roles.people[tier] for tier in name_only)
    for person, count in tier_counts.items():
        if count > 1:
            raise ask_to_choose(f"several tiers may hold the speech of {quoted(person)}", roles.tiers)
    unstated = [tier for tier in name_only if not tier.participant]
    if len(unstated) < 2:
        return
    with_speech = [tier for tier in unstated if tier.speech]
    shares = dict(zip(with_speech, shares_of_overlap([tier.speech for tier in with_speech]), strict=True))
    doubt = (
        _doubt_of_crossed_names(unstated) or _doubt_of_covering_tier(shares) or _doubt_of_nested_tiers(roles, shares)
    )
    if doubt:
        raise ask_to_choose(doubt, roles.tiers)


def _doubt_of_crossed_names(tiers: list[Tier]) -> str | None:
    """Look for names that cross people with unknown kinds, as `A-foo`, `A-bar`, `B-foo` and `B-bar` do."""
    words_by_tier = {tier: tiernames.tokens(tier.name) for tier in tiers}
    compound = {tier: words for tier, words in words_by_tier.items() if len(words) > 1}
    first_words = Counter(words[0] for words in compound.values())
    last_words = Counter(words[-1] for words in compound.values())
    if len(first_words) > 1 and len(last_words) > 1:
        for tier, words in compound.items():
            if first_words[words[0]] > 1 and last_words[words[-1]] > 1:
                return f"{quoted(tier.name)} looks like one of several tiers of one person"
    return None


def _doubt_of_covering_tier(overlap_shares: dict[Tier, float]) -> str | None:
    """Look among three or more tiers for one that covers all the others, who are more than its listeners."""
    for tier, share in overlap_shares.items():
        if len(overlap_shares) > 2 and share > _MAX_FEEDBACK_SHARE:
            others = Spans.union(other.speech for other in overlap_shares if other is not tier)
            if _covers(tier.speech, others):
                return f"the tier {quoted(tier.name)} spans everyone's speech, and may be nobody's"
    return None


def _doubt_of_nested_tiers(roles: TierRoles, overlap_shares: dict[Tier, float]) -> str | None:
    """Look for a tier that seems to describe another, by its name or by its times."""
    for inner, outer in permutations(overlap_shares, 2):
        is_covered = overlap_shares[inner] >= 1 - _MAX_UNCOVERED_FRACTION
        is_nested = is_covered and _lies_within(inner.speech, outer.speech)
        if (is_nested and not _is_listener(roles, inner, outer)) or _extends_name(inner.name, outer.name):
            return f"{quoted(inner.name)} and {quoted(outer.name)} may be one person's or two people's"
    return None


def _is_listener(roles: TierRoles, inner: Tier, outer: Tier) -> bool:
    """Whether a tier that lies within another is a second person's, by its name or by what and how little it holds."""
    profile = roles.profiles[inner]
    is_marked_alike = profile.content is not Content.TEXT and profile.is_labelled_like(roles.profiles[outer])
    is_brief = inner.speech.duration <= _MAX_FEEDBACK_SHARE * outer.speech.duration
    return is_brief and (profile.has_feedback or is_marked_alike or tiernames.are_alike(inner.name, outer.name))


def _extends_name(longer: str, shorter: str) -> bool:
    """Whether a name is another with words added, as `A-foo` is. `Child 2` beside `Child` is a second person."""
    if not longer.startswith(shorter):
        return False
    words = tiernames.tokens(longer)
    adds_words = len(words) > len(tiernames.tokens(shorter)) > 0
    return adds_words and not words[-1].isdigit() and not longer[len(shorter)].isalnum()


def _lies_within(inner: Spans, outer: Spans) -> bool:
    """Whether speech lies within other speech. Two people's seldom does, and two descriptions of one always do."""
    if not _covers(outer, inner):
        return False
    if len(inner) >= _MIN_NESTED_SPANS:
        return True
    return bool(np.isin(inner.starts, outer.starts).all() and np.isin(inner.ends, outer.ends).all())


def _covers(outer: Spans, inner: Spans) -> bool:
    return (inner - outer).duration <= _MAX_UNCOVERED_FRACTION * inner.duration
