"""Valence in the GAP corpus, one group held out at a time: python -m benchmarks.valence

An utterance without a sentiment is neutral. The corpus has no laughter times: an utterance whose text has a `$` is
taken as laughter for its whole length, and as speech too if it has words.
"""

import csv
import re
from collections import defaultdict

import turnscope as ts
from benchmarks.labelling import show
from training.corpora import data_folder
from turnscope.core.time import TICKS_PER_SECOND, parse_time
from turnscope.explain.case import Case
from turnscope.explain.training import dealt, trained
from turnscope.explain.valence import Valence
from turnscope.io.files import read_text


def group(path) -> Case:
    speech, laughter, labels = defaultdict(list), defaultdict(list), []
    for row in csv.DictReader(read_text(path).splitlines()):
        if who := re.fullmatch(r"\d+\.(\D+)\.\d+", row["Participant"].strip()):
            span = sorted(parse_time(row[edge]) / TICKS_PER_SECOND for edge in ("Start", "End"))
            speech[who[1]] += [span] * bool(re.search(r"\w", row["Sentence"]))
            laughter[who[1]] += [span] * ("$" in row["Sentence"])
            sentiment = row["Sentiment"].strip().lower()
            labels.append(
                ts.Label(path.stem, who[1], sentiment if sentiment in ("positive", "negative") else "neutral", *span)
            )
    return Case(ts.Conversation(speech, path.stem, laughter=laughter), labels)


if __name__ == "__main__":
    groups = [group(path) for path in sorted((data_folder() / "corpora/gap").glob("*/Merged/*.csv"))]
    for cues in (("interaction",), ("laughter",), ("interaction", "laughter")):
        model = trained(Valence(task="valence", cues=cues), groups, dealt([[one] for one in groups], len(groups)))
        show(" + ".join(cues), model.validation)
    print(len(groups), "groups:", {score.label: score.count for score in model.validation.labels})
