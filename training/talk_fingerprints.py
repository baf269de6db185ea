"""Fingerprint the meetings that the shipped talk networks were trained on: python -m training.talk_fingerprints

It then prints the match scores of excerpts of those meetings, and of other talk, to be held against `MATCH_SCORE`.
"""

import numpy as np

import turnscope as ts
from training import segmentation
from training.corpora import ami_meetings
from training.labelled_talk import meeting, meeting_names
from turnscope.labelling.talk.fingerprints import FINGERPRINTS_FILE, MATCH_SCORE, fingerprint, match_score

EXCERPT_START_SECONDS = 300.13  # not a multiple of the fingerprints' step
EXCERPT_SECONDS = (60, 120, 300, np.inf)
STYLES = {
    "word times": lambda talk, rng: talk,
    "as detected": segmentation.as_detector_output,
    "utterances": lambda talk, rng: segmentation.recut(talk, "utterances", rng),
    "subtitle cues": lambda talk, rng: segmentation.recut(talk, "cues", rng),
}


def write_fingerprints(talks: list[ts.Conversation]) -> None:
    fingerprints = [fingerprint(talk) for talk in talks]
    longest = max(map(len, fingerprints))
    padded = [np.pad(steps, (0, longest - len(steps))) for steps in fingerprints]
    np.savez_compressed(FINGERPRINTS_FILE, fingerprints=np.array(padded))


def print_scores(title: str, talks: list[ts.Conversation]) -> None:
    scores = np.array([match_score(talk) for talk in talks])
    matches = (scores > MATCH_SCORE).sum()
    print(f"{title}: {matches} of {len(talks)} match, scores {scores.min():.1f} to {scores.max():.1f}", flush=True)


def main() -> None:
    seen = [meeting(name) for name in sorted(meeting_names("training", "development"))]
    write_fingerprints(seen)
    print_scores("AMI, unseen", ami_meetings("training"))
    rng = np.random.default_rng(0)
    for seconds in EXCERPT_SECONDS:
        excerpts = [_excerpt(talk, seconds) for talk in seen[::4]]
        for style, segment in STYLES.items():
            print_scores(f"ICSI, {seconds} s, {style}", [segment(talk, rng) for talk in excerpts])


def _excerpt(talk: ts.Conversation, seconds: float) -> ts.Conversation:
    return talk if seconds == np.inf else talk.crop(EXCERPT_START_SECONDS, EXCERPT_START_SECONDS + seconds)


if __name__ == "__main__":
    main()
