"""Valence in the GAP corpus, one group held out at a time: python -m benchmarks.valence

An utterance without a sentiment is neutral. The corpus has no laughter times: an utterance whose text has a `$` is
taken as laughter for its whole length, and as speech too if it has words.
"""

import csv
import re
from collections import defaultdict
from pathlib import Path

import turnscope as ts
from benchmarks.labelling import show
from training.corpora import data_folder
from turnscope.core.time import TICKS_PER_SECOND, parse_time
from turnscope.engines.crossvalidation import group_folds
from turnscope.io.files import read_text
from turnscope.labelling.example import Example
from turnscope.labelling.talk.valence import ValenceLabeller
from turnscope.labelling.training.fitting import train_labeller

UTTERANCE_ID = re.compile(r"\d+\.(?P<speaker>\D+)\.\d+")


def read_meeting(path: Path) -> Example:
    """One group's transcript, with a label for each utterance."""
    speech = defaultdict(list)
    laughter = defaultdict(list)
    labels = []
    for row in csv.DictReader(read_text(path).splitlines()):
        match = UTTERANCE_ID.fullmatch(row["Participant"].strip())
        if not match:
            continue
        speaker = match["speaker"]
        start, end = sorted(parse_time(row[edge]) / TICKS_PER_SECOND for edge in ("Start", "End"))
        spoken = speech[speaker]  # someone who only laughs is a participant too
        if re.search(r"\w", row["Sentence"]):
            spoken.append((start, end))
        if "$" in row["Sentence"]:
            laughter[speaker].append((start, end))
        sentiment = row["Sentiment"].strip().lower()
        valence = sentiment if sentiment in ("positive", "negative") else "neutral"
        labels.append(ts.Label(path.stem, speaker, valence, start, end))
    return Example(ts.Conversation(speech, path.stem, laughter=laughter), labels)


def main() -> None:
    meetings = [read_meeting(path) for path in sorted((data_folder() / "corpora/gap").glob("*/Merged/*.csv"))]
    folds = list(group_folds([[meeting] for meeting in meetings], len(meetings)))
    for cues in (("interaction",), ("laughter",), ("interaction", "laughter")):
        validation = train_labeller(ValenceLabeller(task="valence", cues=cues), meetings, folds).validation
        show(" + ".join(cues), validation)
    print(len(meetings), "groups:", {score.label: score.count for score in validation.labels})


if __name__ == "__main__":
    main()
