"""Made-up conversations in which people have speaking styles, and stretches have labels that timing gives away."""

import numpy as np

import turnscope as ts

STYLES = {"slow": (2.5, 0.7), "brisk": (0.7, 0.25), "plain": (1.4, 0.45), "halting": (0.6, 1.0)}
"""The usual length of a talkspurt, and of a pause, in seconds."""
TALKSPURTS_PER_TURN = 4
JOKE_PROBABILITY = 0.3


def meeting(name, styles, seed, seconds=150, merry=np.inf):
    """Participants `p0`, `p1`... of these styles. Returns the conversation, and its labels for each task of talk.

    A listener's short sound is a `nod`. The last talkspurt before everyone laughs is a joke, and positive.
    Nobody jokes after `merry` seconds.
    """
    rng = np.random.default_rng(seed)
    people = [f"p{number}" for number in range(len(styles))]
    speech = {person: [] for person in people}
    laughter = {person: [] for person in people}
    labels = {"acts": [], "humour": [], "valence": []}

    def say(person, start, end, act, is_joke=False):
        span = round(start, 2), round(end, 2)
        speech[person].append(span)
        labels["acts"].append(ts.Label(name, person, act, *span))
        labels["valence"].append(ts.Label(name, person, "positive" if is_joke else "neutral", *span))
        if is_joke:
            labels["humour"].append(ts.Label(name, person, "joke", *span))

    time = 1.0
    speaker = 0
    while time < seconds:
        speaker = (speaker + rng.integers(1, len(people))) % len(people)
        length, pause = STYLES[styles[speaker]]
        ends_in_joke = rng.random() < JOKE_PROBABILITY and time < merry
        for talkspurt in range(TALKSPURTS_PER_TURN):
            end = time + length * rng.uniform(0.7, 1.4)
            say(people[speaker], time, end, "talk", ends_in_joke and talkspurt == TALKSPURTS_PER_TURN - 1)
            if talkspurt == 1:
                say(people[speaker - 1], time + 0.1, time + 0.35, "nod")
            time = end + pause * rng.uniform(0.9, 1.4)
        if ends_in_joke:
            for person in people:
                laughter[person].append((round(end + 0.1, 2), round(end + 1.6, 2)))
            time += 2
    return ts.Conversation(speech, name, laughter=laughter), labels


def meetings(count, styles=("slow", "brisk", "plain"), first=0):
    """Each with the styles in another order. Returns the conversations, and labels that name each one's style."""
    talks = []
    labels = []
    for seed in range(first, first + count):
        order = [str(style) for style in np.random.default_rng(seed).permutation(styles)]
        talks.append(meeting(f"m{seed}", order, seed)[0])
        labels += [ts.Label(f"m{seed}", f"p{number}", style) for number, style in enumerate(order)]
    return talks, labels


def as_csv(labels, timed=False):
    """The text of a labels file."""
    columns = ["recording", "participant", "label"]
    if timed:
        columns += ["start", "end"]
    rows = [(row.recording, row.participant or "", row.label, row.start, row.end)[: len(columns)] for row in labels]
    return "".join(",".join(map(str, row)) + "\n" for row in [columns, *rows])
