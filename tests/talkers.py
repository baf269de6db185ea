"""Made-up conversations in which people have habits, and stretches have labels that timing gives away."""

import numpy as np

import turnscope as ts

STYLES = {"slow": (2.5, 0.7), "brisk": (0.7, 0.25), "plain": (1.4, 0.45), "halting": (0.6, 1.0)}
"""The usual length of a talkspurt, and of a pause."""


def meeting(name, styles, seed, seconds=150, merry=np.inf):
    """Participants `p0`, `p1`... of these styles. Returns the conversation, and its labels for each task of talk.

    A listener's short sound is a `nod`. The last talkspurt before everyone laughs is a joke, and positive.
    Nobody jokes after `merry` seconds.
    """
    rng = np.random.default_rng(seed)
    people = [f"p{number}" for number in range(len(styles))]
    speech, laughter = ({person: [] for person in people} for _ in range(2))
    labels, time, turn = {"acts": [], "humour": [], "valence": []}, 1.0, 0

    def say(person, start, end, act, joke=False):
        span = round(start, 2), round(end, 2)
        speech[person].append(span)
        labels["acts"].append(ts.Label(name, person, act, *span))
        labels["valence"].append(ts.Label(name, person, "positive" if joke else "neutral", *span))
        labels["humour"] += [ts.Label(name, person, "joke", *span)] * joke

    while time < seconds:
        turn = (turn + rng.integers(1, len(people))) % len(people)
        (length, pause), joke = STYLES[styles[turn]], bool(rng.random() < 0.3 and time < merry)
        for left in range(3, -1, -1):
            say(people[turn], time, end := time + length * rng.uniform(0.7, 1.4), "talk", joke and not left)
            if left == 2:
                say(people[turn - 1], time + 0.1, time + 0.35, "nod")
            time = end + pause * rng.uniform(0.9, 1.4)
        if joke:
            for person in people:
                laughter[person].append((round(end + 0.1, 2), round(end + 1.6, 2)))
            time += 2
    return ts.Conversation(speech, name, laughter=laughter), labels


def meetings(count, styles=("slow", "brisk", "plain"), first=0):
    """Each with the styles in another order. Returns the conversations, and labels that name each one's style."""
    talks, labels = [], []
    for seed in range(first, first + count):
        order = [str(style) for style in np.random.default_rng(seed).permutation(styles)]
        talks.append(meeting(f"m{seed}", order, seed)[0])
        labels += [ts.Label(f"m{seed}", f"p{number}", style) for number, style in enumerate(order)]
    return talks, labels


def as_csv(labels, timed=False):
    rows = (f"{x.recording},{x.participant or ''},{x.label}" + f",{x.start},{x.end}" * timed for x in labels)
    return "\n".join(["recording,participant,label" + ",start,end" * timed, *rows, ""])
